package explore

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// stillSteps is the most steps that are taken a second time, to see whether one of them changes anything.
const stillSteps = 1 << 16

// isStill reports whether no step of a finished search changes what a property could see.
func (s *search) isStill() bool {
	isMark := func(counter machine.Field) bool { return strings.HasPrefix(counter.Name, "saw(") }
	visible := slices.Clone(s.Fields)
	for _, counter := range s.Counters {
		// A model with no field is about its runs alone.
		if isMark(counter) || len(s.Fields) == 0 {
			visible = append(visible, counter)
		}
	}
	differ := func(a, b []uint64) bool {
		return slices.ContainsFunc(visible, func(f machine.Field) bool { return !f.In(a).Equal(f.In(b)) })
	}
	if s.initial == 1 {
		first := s.state(0)
		var state []uint64
		for number := range s.set.Len() {
			state = s.set.Read(state[:0], number, number+1)
			if differ(first, state) {
				return false
			}
		}
		return true
	}
	// With several initial states, a change may lead from one to another, and only the steps show it.
	if s.transitions == 0 || s.transitions > stillSteps {
		return s.transitions == 0
	}
	stepper := s.NewStepper()
	for number := range s.set.Len() {
		state := s.state(number)
		changes := func(o machine.Outcome) bool { return differ(state, o.Next) }
		if slices.ContainsFunc(stepper.Steps(state), changes) {
			return false
		}
	}
	return true
}
