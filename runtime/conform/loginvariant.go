package conform

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// invariants remembers the last state that kept them all. Most steps change nothing that they can see: the fields
// that they read, the counters behind `saw`, and whether any run is in flight.
type invariants struct {
	exist bool            // the model has an invariant
	read  []machine.Field // the fields and counters that they may read
	runs  []machine.Field // the counters that hold runs
	kept  []uint64
}

func newInvariants(s *machine.Schema) (v invariants) {
	var read []int
	for _, p := range s.Properties {
		if p.Kind == machine.KindInvariant {
			v.exist = true
			read = append(read, p.Reads...)
		}
	}
	for i, field := range s.Fields {
		if slices.Contains(read, i) {
			v.read = append(v.read, field)
		}
	}
	for i, counter := range s.Counters {
		if slices.ContainsFunc(s.Transitions, func(m machine.Transition) bool { return m.Runs == i }) {
			v.runs = append(v.runs, counter)
		} else {
			v.read = append(v.read, counter)
		}
	}
	return v
}

func (v *invariants) knownToHold(state []uint64) bool {
	busy := func(state []uint64) bool {
		return slices.ContainsFunc(v.runs, func(f machine.Field) bool { return !f.In(state).IsZero() })
	}
	return v.kept != nil && busy(state) == busy(v.kept) &&
		!slices.ContainsFunc(v.read, func(f machine.Field) bool { return !f.In(state).Equal(f.In(v.kept)) })
}

func (r *replay) keepsInvariants(state []uint64) bool {
	if r.invariants.knownToHold(state) {
		return true
	}
	for _, violation := range r.Inspect(state) {
		if p := r.CheckSites[violation.Site].Property; p >= 0 && r.Properties[p].Kind == machine.KindInvariant {
			r.finding = r.describeViolation(violation)
			return false
		}
	}
	r.invariants.kept = append(r.invariants.kept[:0], state...)
	return true
}
