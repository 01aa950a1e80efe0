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

// shortestPath searches breadth first for a path of at least one step, through the states that a filter admits.
// It borrows the finder's memory and leaves it blank, so that the next search costs only as much as it visits.
func (p *pass) shortestPath(from uint32, follow edgeFilter, through stateFilter, arrives arrival) ([]move, bool) {
	cameFrom := p.finder.rank // 1 plus the state from which each was first reached, or 0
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
			if !follow.admits(e) || !through.admits(p.flags[e.to]) {
				continue
			}
			if last := (move{s, uint32(i)}); arrives(last, e.to) {
				return p.retrace(from, last, follow, cameFrom), true
			}
			if cameFrom[e.to] == 0 && e.to != from {
				cameFrom[e.to] = s + 1
				queue = append(queue, e.to)
			}
		}
	}
	return nil, false
}

// retrace returns the path by which shortestPath came from a state to its last move.
func (p *pass) retrace(from uint32, last move, follow edgeFilter, cameFrom []uint32) []move {
	path := []move{last}
	for state := last.from; state != from; {
		parent := cameFrom[state] - 1
		index := slices.IndexFunc(p.g.edges(parent), func(e edge) bool { return e.to == state && follow.admits(e) })
		path = append(path, move{parent, uint32(index)})
		state = parent
	}
	slices.Reverse(path)
	return path
}

// pathToStay returns a shortest path, which may be empty, to a state that stays.
func (p *pass) pathToStay(from uint32, follow edgeFilter, through stateFilter) (path []move, end uint32) {
	if p.flags[from]&stays != 0 {
		return nil, from
	}
	path, found := p.shortestPath(from, follow, through, p.arrivesAt(stays))
	if !found {
		panic("liveness: a failing state leads to none that stays")
	}
	return path, p.g.to(path[len(path)-1])
}

// componentOf lists a state's component among the states that stay.
func (p *pass) componentOf(state uint32, follow edgeFilter) (component []uint32) {
	p.finder.reset(having(stays))
	p.finder.visitFrom(state, follow, func(members []uint32) {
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
