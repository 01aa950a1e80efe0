package liveness

import (
	"context"
	"slices"

	"github.com/fgc/fgc/runtime/witness"
)

// judgeGoal flags the states that reach the target in at most bound steps, or at all if bound is negative.
func (p *pass) judgeGoal(bound int) uint32 {
	if bound < 0 {
		p.spreadBack()
	} else {
		p.spreadBackWithin(bound)
	}
	return p.nearest(premise|reaches, premise)
}

func (p *pass) spreadBack() {
	// A few sweeps in the order of memory usually settle everything, and together cost about as much as the
	// components, which finish the job if they do not.
	const sweeps = 8
	for sweep, open := 0, p.g.states; sweep < sweeps; sweep++ {
		before := open
		open = p.sweepBack(sweep%2 == 0)
		if open == 0 || open == before {
			return
		}
	}
	p.finder.reset(reaches, 0)
	visit := func(members []uint32) {
		if p.leadsTo(members, noCrash, reaches) {
			p.flag(members, reaches)
		}
	}
	for s := p.g.states - 1; s >= 0; s-- {
		if p.flags[s]&premise != 0 {
			p.finder.from(uint32(s), noCrash, visit)
		}
	}
}

// sweepBack flags each state that is a target or has a flagged successor, and counts the others.
func (p *pass) sweepBack(deepestFirst bool) (open int) {
	flags := p.flags
	for s := range flags {
		if deepestFirst {
			s = len(flags) - 1 - s
		}
		if flags[s]&reaches != 0 {
			continue
		}
		p.tick()
		if flags[s]&target != 0 || slices.ContainsFunc(p.g.edges(uint32(s)), func(e edge) bool {
			return flags[e.to]&(reaches|target) != 0 && noCrash.admits(e)
		}) {
			flags[s] |= reaches
		} else {
			open++
		}
	}
	return open
}

func (p *pass) spreadBackWithin(bound int) {
	back := p.reversed()
	p.poll()
	p.finder.allocate()
	queue := p.finder.stack[:0]
	for s, flags := range p.flags {
		if flags&target != 0 {
			p.flags[s] |= reaches
			queue = append(queue, uint32(s))
		}
	}
	for ; bound > 0 && len(queue) > 0; bound-- {
		level := queue
		queue = queue[len(queue):]
		for _, s := range level {
			p.tick()
			for _, source := range back.sources[back.first[s]:back.first[s+1]] {
				if p.flags[source]&reaches == 0 {
					p.flags[source] |= reaches
					queue = append(queue, source)
				}
			}
		}
	}
}

// reversal lists each state's predecessors without a crash. Only `within` needs it.
type reversal struct {
	first   []int
	sources []uint32
}

// reverse returns nil if ctx ends.
func reverse(ctx context.Context, g *Graph) *reversal {
	first := make([]int, g.states+1)
	eachEdge := func(visit func(from, to uint32)) bool {
		for s := range uint32(g.states) {
			if s%4096 == 0 && ctx.Err() != nil {
				return false
			}
			for _, e := range g.edges(s) {
				if noCrash.admits(e) {
					visit(s, e.to)
				}
			}
		}
		return true
	}
	if !eachEdge(func(_, to uint32) { first[to]++ }) {
		return nil
	}
	for s := range g.states {
		first[s+1] += first[s]
	}
	sources := make([]uint32, first[g.states])
	if !eachEdge(func(from, to uint32) { first[to]--; sources[first[to]] = from }) {
		return nil
	}
	return &reversal{first, sources}
}

// trap explains why the goal just judged fails from a state.
func (p *pass) trap(from uint32) *witness.Trap {
	p.finder.allocate()
	if path, ok := p.shortestPath(from, noCrash, 0, 0, p.arrivesAt(target)); ok {
		return &witness.Trap{Needs: len(path)}
	}
	p.finder.reset(0, 0)
	p.finder.from(from, noCrash, func(members []uint32) {
		if !p.finder.hasExit(members, noCrash) {
			p.flag(members, stays)
		}
	})
	path, entry := p.pathToStay(from, noCrash, 0, 0)
	members := p.componentOf(entry, noCrash)
	trap := &witness.Trap{Size: len(members), Distance: len(path), State: p.g.words(entry)}
	moves := make([]bool, len(p.m.Transitions))
	for _, s := range members {
		for _, outcome := range p.labels.outcomes(s) {
			moves[outcome.Transition] = true
		}
	}
	for transition, can := range moves {
		if can {
			trap.Transitions = append(trap.Transitions, transition)
		}
	}
	return trap
}
