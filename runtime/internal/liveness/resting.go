package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// restingSite is what is known of one check site while the resting sets are judged.
type restingSite struct {
	state   uint32 // the first resting state so far that violates it, or noState
	setSize int    // the size of that state's resting set
	tagged  int    // in how many states of the set in hand Rest has tagged it; 0 between sets
}

// offer records a violation in a resting set of some size, unless an earlier state has one.
func (r *restingSite) offer(state uint32, setSize int) {
	if state < r.state {
		r.state = state
		r.setSize = setSize
	}
}

// judgeResting finds the resting sets, which are the bottom components of the fair steps, and asks Rest about their
// states. A quotient by symmetry gives the same answers: a state that reaches a renaming of itself is reached from it
// too.
func (p *pass) judgeResting() (findings []witness.Finding) {
	sites := slices.Repeat([]restingSite{{state: noState}}, len(p.m.CheckSites))
	// A violation has hidden some of such a state's fair steps, so it cannot be said to rest.
	isCut := func(s uint32) bool { return p.g.endTag(s)&(machine.TagCut|machine.TagLeak) != 0 }
	visit := func(members []uint32) {
		if !p.finder.hasExit(members, fairStep) && !slices.ContainsFunc(members, isCut) {
			p.judgeRestingSet(members, sites)
		}
	}
	p.finder.allocate()
	clear(p.finder.rank)
	// Most edges lead to later states. Taken from the end, most components are found without descending.
	for s := p.g.states - 1; s >= 0; s-- {
		p.finder.visitFrom(uint32(s), fairStep, visit)
	}
	for i, site := range sites {
		if site.state != noState {
			findings = append(findings, witness.Finding{Site: i, Property: -1, State: int(site.state), Resting: site.setSize})
		}
	}
	return findings
}

// judgeRestingSet records a settled that fails in any state of the set, and a flow that is stuck in all of them.
func (p *pass) judgeRestingSet(members []uint32, sites []restingSite) {
	var tagged []uint32
	for _, s := range members {
		p.tick()
		w := p.call(machine.Rest, int(s), int(s)+1)
		for _, v := range w.Violations {
			sites[v.Site].offer(s, len(members))
		}
		// The last tag is the TagEnd.
		for _, site := range w.Tags[:len(w.Tags)-1] {
			if sites[site].tagged == 0 {
				tagged = append(tagged, site)
			}
			sites[site].tagged++
		}
	}
	for _, site := range tagged {
		if sites[site].tagged == len(members) {
			sites[site].offer(slices.Min(members), len(members))
		}
		sites[site].tagged = 0
	}
}
