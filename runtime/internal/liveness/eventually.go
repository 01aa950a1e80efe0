package liveness

import "slices"

// An eventually fails where a path without the target leads from the premise to a state with no fair step, or to a
// fair cycle. The cycles are sought in the components of the states without the target.
//
// A walk round all of a component is the fairest that it has. If a weak constraint is enabled in every state and no edge
// inside takes it, that holds of every smaller cycle too, and the component has no fair one. If a strong constraint is
// enabled somewhere and no edge inside takes it, a fair cycle must avoid the states that enable it: they are taken out,
// and the components of the rest are judged in turn (Emerson and Lei's refinement for Streett conditions). Each round is
// rid of a constraint for good, so a state is looked at once more, at most, for each strong constraint.

// judgeEventually returns the first state with the premise from which a fair path avoids the target, or noState.
func (p *pass) judgeEventually() uint32 {
	if p.holdsByWF1() {
		return noState
	}
	p.finder.reset(lacking(target))
	p.visitFromPremises(anyStep, func(members []uint32) {
		canStay := p.flagStaying(members)
		if canStay || p.hasEdgeTo(members, anyStep, doomed) {
			p.flag(members, doomed)
		}
	})
	return p.firstState(having(premise | doomed))
}

// mayStop reports whether a fair path can end in a state.
func (p *pass) mayStop(state uint32) bool {
	return !slices.ContainsFunc(p.g.edges(state), fairStep.admits)
}

// flagStaying flags states of a component where a fair path can end or go round, and reports whether it has any.
func (p *pass) flagStaying(members []uint32) (found bool) {
	for _, s := range members {
		if p.mayStop(s) {
			p.flags[s] |= stays
			found = true
		}
	}
	if found {
		return true
	}
	fair, rest := p.judgeCycles(&p.finder, members)
	if fair {
		p.flag(members, stays)
		return true
	}
	return len(rest) > 0 && p.refine(rest)
}

// refine flags the fair components among some states, and reports whether there are any.
func (p *pass) refine(states []uint32) (found bool) {
	if p.refiner.rank == nil {
		// Every refinement leaves all states closed, so this is needed only once.
		p.refiner.reset(noStates)
	}
	pending := [][]uint32{states}
	visit := func(members []uint32) {
		fair, rest := p.judgeCycles(&p.refiner, members)
		if fair {
			p.flag(members, stays)
			found = true
		} else if len(rest) > 0 {
			pending = append(pending, rest)
		}
	}
	for len(pending) > 0 {
		states := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, s := range states {
			p.refiner.rank[s] = unvisited
		}
		for _, s := range states {
			p.refiner.visitFrom(s, anyStep, visit)
		}
	}
	return found
}

// judgeCycles says whether a walk round the whole of the component that f is visiting is fair, and if not, among which
// of its states a smaller cycle still may be.
func (p *pass) judgeCycles(f *componentFinder, members []uint32) (fair bool, rest []uint32) {
	hasCycle := len(members) > 1 || slices.ContainsFunc(p.g.edges(members[0]), f.inside)
	if !hasCycle || p.starvesWeak(f, members) {
		return false, nil
	}
	if !p.fairMarks {
		return true, nil
	}
	taken := map[constraint]bool{}
	for _, s := range members {
		for _, e := range p.labels.strongIn(s) {
			taken[e.constraint] = taken[e.constraint] || f.inside(p.g.edges(s)[e.edge])
		}
	}
	fair = true
	for _, isTaken := range taken {
		fair = fair && isTaken
	}
	if fair {
		return true, nil
	}
	isStarved := func(e enabling) bool { return !taken[e.constraint] }
	for _, s := range members {
		if !slices.ContainsFunc(p.labels.strongIn(s), isStarved) {
			rest = append(rest, s)
		}
	}
	return false, rest
}

// starvesWeak reports whether some weak constraint is enabled all over a component, and taken by no edge inside it.
func (p *pass) starvesWeak(f *componentFinder, members []uint32) bool {
	p.starved = appendConstraints(p.starved[:0], p.labels.weakIn(members[0]))
	for _, s := range members {
		if len(p.starved) == 0 {
			break
		}
		p.tick()
		edges := p.g.edges(s)
		staysInside := func(i int) bool { return f.inside(edges[i]) }
		p.starved = keepStarved(p.starved, p.labels.weakIn(s), staysInside)
	}
	return len(p.starved) > 0
}
