package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// nearestRest is the nearest state seen so far that shows a site, and the size of its resting set.
type nearestRest struct {
	state uint32
	size  int
}

// judgeResting finds the resting sets, which are the components of owed steps that none leaves, and asks Rest about
// their states. A quotient by symmetry gives the same answers: a state that reaches a renaming of itself is reached
// from it too.
func (p *pass) judgeResting() (findings []witness.Finding) {
	witnesses := slices.Repeat([]nearestRest{{state: noState}}, len(p.m.CheckSites))
	waitingIn := make([]int, len(p.m.CheckSites))
	unsettled := func(s uint32) bool { return p.g.end(s)&(machine.TagCut|machine.TagLeak) != 0 }
	visit := func(members []uint32) {
		if !p.finder.hasExit(members, owedStep) && !slices.ContainsFunc(members, unsettled) {
			p.judgeRestingSet(members, witnesses, waitingIn)
		}
	}
	p.finder.allocate()
	clear(p.finder.rank)
	// Most edges lead to later states. Taken from the end, most components are found without descending.
	for s := p.g.states - 1; s >= 0; s-- {
		p.finder.from(uint32(s), owedStep, visit)
	}
	for site, w := range witnesses {
		if w.state != noState {
			findings = append(findings, witness.Finding{Site: site, Property: -1, State: int(w.state), Resting: w.size})
		}
	}
	return findings
}

// judgeRestingSet counts in waitingIn, which it leaves zeroed, the states that tag each stuck site.
func (p *pass) judgeRestingSet(members []uint32, witnesses []nearestRest, waitingIn []int) {
	offer := func(site int, state uint32) {
		if state < witnesses[site].state {
			witnesses[site] = nearestRest{state, len(members)}
		}
	}
	var tagged []uint32
	for _, s := range members {
		p.tick()
		w := p.call(machine.Rest, int(s), int(s)+1)
		for _, raised := range w.Violations {
			offer(raised.Site, s)
		}
		for _, site := range w.Tags[:len(w.Tags)-1] {
			waitingIn[site]++
			if waitingIn[site] == 1 {
				tagged = append(tagged, site)
			}
		}
	}
	for _, site := range tagged {
		if waitingIn[site] == len(members) {
			for _, s := range members {
				offer(int(site), s)
			}
		}
		waitingIn[site] = 0
	}
}
