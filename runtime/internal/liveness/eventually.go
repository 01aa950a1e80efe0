package liveness

import (
	"maps"
	"slices"
)

// An eventually fails where a path without the target leads from the premise to a state in which nothing is owed, or
// to a fair cycle. The cycles are sought in the components of the states without the target.
//
// A walk round all of a component is the fairest that it has. If a weak duty is owed in every state and no edge inside
// discharges it, that holds of every smaller cycle too, and the component has no fair one. If a strong duty is owed
// somewhere and no edge inside discharges it, a fair cycle must avoid the states that owe it: they are taken out and
// the components of the rest are judged in turn (Emerson and Lei's refinement for Streett conditions). Each round is
// rid of a duty for good, so a state is looked at once more, at most, for each strong duty.

func (p *pass) judgeEventually() uint32 {
	if p.oneDutyHelps() {
		return noState
	}
	p.finder.reset(target, 0)
	visit := func(members []uint32) {
		if p.markStaying(members) || p.leadsTo(members, anyStep, doomed) {
			p.flag(members, doomed)
		}
	}
	for s := p.g.states - 1; s >= 0; s-- {
		if p.flags[s]&premise != 0 {
			p.finder.from(uint32(s), anyStep, visit)
		}
	}
	return p.nearest(premise|doomed, premise|doomed)
}

func (p *pass) mayStop(state uint32) bool {
	return !slices.ContainsFunc(p.g.edges(state), owedStep.admits)
}

// markStaying flags the states of a component where a fair path can end or go round, and reports whether there are any.
func (p *pass) markStaying(members []uint32) (found bool) {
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
	}
	if len(rest) == 0 {
		return fair
	}
	if p.refiner.rank == nil {
		p.refiner.reset(0, 1) // no flags match, so all is closed, as every refinement leaves it
	}
	for pending := [][]uint32{rest}; len(pending) > 0; {
		states := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, s := range states {
			p.refiner.rank[s] = 0
		}
		for _, s := range states {
			p.refiner.from(s, anyStep, func(members []uint32) {
				if fair, rest := p.judgeCycles(&p.refiner, members); fair {
					p.flag(members, stays)
					found = true
				} else if len(rest) > 0 {
					pending = append(pending, rest)
				}
			})
		}
	}
	return found
}

// judgeCycles says whether a walk round the whole component is fair, and if not, among which states one still may be.
func (p *pass) judgeCycles(f *componentFinder, members []uint32) (fair bool, rest []uint32) {
	if len(members) == 1 && !slices.ContainsFunc(p.g.edges(members[0]), f.inside) {
		return false, nil
	}
	p.unpaid = appendDuties(p.unpaid[:0], p.labels.weakDebts(members[0]))
	for i := 0; i < len(members) && len(p.unpaid) > 0; i++ {
		p.tick()
		edges := p.g.edges(members[i])
		p.unpaid = stillOwed(p.unpaid, p.labels.weakDebts(members[i]), func(i int) bool { return f.inside(edges[i]) })
	}
	if len(p.unpaid) > 0 || !p.fairMarks {
		return len(p.unpaid) == 0, nil
	}
	paid := map[duty]bool{}
	for _, s := range members {
		for _, d := range p.labels.strongDebts(s) {
			paid[d.duty] = paid[d.duty] || f.inside(p.g.edges(s)[d.edge])
		}
	}
	if !slices.Contains(slices.Collect(maps.Values(paid)), false) {
		return true, nil
	}
	return false, slices.DeleteFunc(slices.Clone(members), func(s uint32) bool {
		return slices.ContainsFunc(p.labels.strongDebts(s), func(d debt) bool { return !paid[d.duty] })
	})
}
