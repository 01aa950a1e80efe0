package liveness

import (
	"context"
	"slices"

	"github.com/fgc/fgc/runtime/witness"
)

// A goal says that from every state with the premise, some path without a crash reaches the target. In CTL that is
// AG(premise => EF target), and it is judged by reachability backwards from the target.

// judgeGoal returns the first state with the premise that cannot reach the target in at most bound steps, or at all
// if bound is negative. It returns noState if there is none.
func (p *pass) judgeGoal(bound int) uint32 {
	if bound < 0 {
		p.flagReaching()
	} else {
		p.flagReachingWithin(bound)
	}
	return p.firstState(stateFilter{mask: premise | reaches, want: premise})
}

// flagReaching flags at least those states with the premise that reach the target.
func (p *pass) flagReaching() {
	// A few sweeps in the order of memory usually settle everything, and together cost about as much as the
	// components, which finish the job if they do not.
	const sweeps = 8
	unflagged := p.g.states
	for sweep := range sweeps {
		before := unflagged
		unflagged = p.sweepReaching(sweep%2 == 0)
		if unflagged == 0 || unflagged == before {
			return
		}
	}
	p.finder.reset(lacking(reaches))
	p.visitFromPremises(noCrash, func(members []uint32) {
		if p.hasEdgeTo(members, noCrash, reaches) {
			p.flag(members, reaches)
		}
	})
}

// sweepReaching flags each state that is a target or has a flagged successor, and counts the others.
func (p *pass) sweepReaching(deepestFirst bool) (unflagged int) {
	flags := p.flags
	leadsOn := func(e edge) bool { return flags[e.to]&(reaches|target) != 0 && noCrash.admits(e) }
	for s := range flags {
		if deepestFirst {
			s = len(flags) - 1 - s
		}
		if flags[s]&reaches != 0 {
			continue
		}
		p.tick()
		if flags[s]&target != 0 || slices.ContainsFunc(p.g.edges(uint32(s)), leadsOn) {
			flags[s] |= reaches
		} else {
			unflagged++
		}
	}
	return unflagged
}

// flagReachingWithin searches breadth first from the targets, over reversed edges, for bound levels.
func (p *pass) flagReachingWithin(bound int) {
	back := p.reversed()
	// This does not return if a cancellation left back nil.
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

// reversedGraph lists the predecessors of each state s, crashes aside, as sources[first[s]:first[s+1]]. Only a goal
// with a bound needs it.
type reversedGraph struct {
	first   []int
	sources []uint32
}

// reverse is a counting sort of the edges by where they lead. It returns nil if ctx ends.
func reverse(ctx context.Context, g *Graph) *reversedGraph {
	eachEdge := func(visit func(from, to uint32)) (finished bool) {
		for s := range uint32(g.states) {
			if s%ticksPerPoll == 0 && ctx.Err() != nil {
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
	first := make([]int, g.states+1)
	count := func(_, to uint32) { first[to]++ }
	if !eachEdge(count) {
		return nil
	}
	// Each entry becomes the end of its state's list, and filling that list backwards brings it to the start.
	for s := range g.states {
		first[s+1] += first[s]
	}
	sources := make([]uint32, first[g.states])
	place := func(from, to uint32) {
		first[to]--
		sources[first[to]] = from
	}
	if !eachEdge(place) {
		return nil
	}
	return &reversedGraph{first, sources}
}

// trap explains why the goal just judged fails from a state. Either the target is too far, or the state leads to a
// bottom component, which no step leaves.
func (p *pass) trap(from uint32) *witness.Trap {
	p.finder.allocate()
	if path, found := p.shortestPath(from, noCrash, everyState, p.arrivesAt(target)); found {
		return &witness.Trap{Needs: len(path)}
	}
	p.finder.reset(everyState)
	p.finder.visitFrom(from, noCrash, func(members []uint32) {
		if !p.finder.hasExit(members, noCrash) {
			p.flag(members, stays)
		}
	})
	path, entry := p.pathToStay(from, noCrash, everyState)
	members := p.componentOf(entry, noCrash)
	return &witness.Trap{
		Size:        len(members),
		Distance:    len(path),
		State:       p.g.words(entry),
		Transitions: p.transitionsIn(members),
	}
}

// transitionsIn lists, ascending, the transitions that can move in any of some states.
func (p *pass) transitionsIn(states []uint32) (transitions []int) {
	canMove := make([]bool, len(p.m.Transitions))
	for _, s := range states {
		for _, outcome := range p.labels.outcomes(s) {
			canMove[outcome.Transition] = true
		}
	}
	for transition, can := range canMove {
		if can {
			transitions = append(transitions, transition)
		}
	}
	return transitions
}
