package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// visitWaiting visits each state that waits for the target: a path without the target leads there from the premise.
// It leaves the flags as they were.
func (p *pass) visitWaiting(follow edgeFilter, visit func(state uint32)) {
	var found []uint32
	add := func(state uint32) {
		if p.flags[state]&(target|waiting) == 0 {
			p.flags[state] |= waiting
			found = append(found, state)
		}
	}
	for state, flags := range p.flags {
		if flags&premise != 0 {
			add(uint32(state))
		}
	}
	for next := 0; next < len(found); next++ {
		p.tick()
		for _, e := range p.g.edges(found[next]) {
			if follow.admits(e) {
				add(e.to)
			}
		}
	}
	for _, state := range found {
		p.flags[state] &^= waiting
		visit(state)
	}
}

// firstFault returns the first waiting state in which the right side of a `leadsto` faults, or noState. The right side
// matters nowhere else. It comes after judgeStates.
func (p *pass) firstFault(property *machine.Property) uint32 {
	first := noState
	if len(p.faulted) == 0 {
		return first
	}
	follow := anyStep
	if property.Kind == machine.KindGoal {
		follow = noCrash
	}
	p.visitWaiting(follow, func(state uint32) {
		if _, faults := slices.BinarySearch(p.faulted, state); faults {
			first = min(first, state)
		}
	})
	return first
}
