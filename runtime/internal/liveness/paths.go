package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/witness"
)

// arrival says whether a path may end with a move.
type arrival func(last move, to uint32) bool

func (p *pass) arrivesAt(flag uint8) arrival {
	return func(_ move, to uint32) bool { return p.flags[to]&flag != 0 }
}

// shortestPath finds the edges of a path of at least one step, through states whose flags under mask are want.
// It borrows the finder's memory and leaves it blank, so that the next search costs only as much as it visits.
func (p *pass) shortestPath(from uint32, follow filter, mask, want uint8, arrives arrival) ([]move, bool) {
	cameFrom := p.finder.rank // 1 plus the state from which each was first reached
	if !p.finder.blank {
		clear(cameFrom)
		p.finder.blank = true
	}
	queue := append(p.finder.stack[:0], from)
	defer func() {
		for _, s := range queue {
			cameFrom[s] = 0
		}
	}()
	for head := 0; head < len(queue); head++ {
		p.tick()
		s := queue[head]
		for i, e := range p.g.edges(s) {
			if !follow.admits(e) || p.flags[e.to]&mask != want {
				continue
			}
			if last := (move{s, uint32(i)}); arrives(last, e.to) {
				path := []move{last}
				for ; s != from; s = cameFrom[s] - 1 {
					index := slices.IndexFunc(p.g.edges(cameFrom[s]-1), func(e edge) bool { return e.to == s && follow.admits(e) })
					path = append(path, move{cameFrom[s] - 1, uint32(index)})
				}
				slices.Reverse(path)
				return path, true
			}
			if cameFrom[e.to] == 0 && e.to != from {
				cameFrom[e.to] = s + 1
				queue = append(queue, e.to)
			}
		}
	}
	return nil, false
}

// pathToStay leads to the nearest state that stays, of which there must be one.
func (p *pass) pathToStay(from uint32, follow filter, mask, want uint8) (path []move, end uint32) {
	if p.flags[from]&stays != 0 {
		return nil, from
	}
	path, _ = p.shortestPath(from, follow, mask, want, p.arrivesAt(stays))
	return path, p.g.to(path[len(path)-1])
}

// componentOf lists a state's component among the states that stay.
func (p *pass) componentOf(state uint32, follow filter) (component []uint32) {
	p.finder.reset(stays, stays)
	p.finder.from(state, follow, func(members []uint32) {
		if members[0] == state {
			component = slices.Clone(members)
		}
	})
	return component
}

// steps copies a path out of the graph, so that a finding does not keep the graph alive.
func (p *pass) steps(path []move) []witness.Step {
	steps := make([]witness.Step, len(path))
	words := make([]uint64, 0, len(path)*p.m.Words)
	for i, m := range path {
		words = p.g.Read(words, int(m.from), int(m.from)+1)
		steps[i] = witness.Step{From: slices.Clip(words[i*p.m.Words:]), Outcome: int(m.index)}
	}
	return steps
}
