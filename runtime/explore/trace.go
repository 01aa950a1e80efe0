package explore

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/fgc/fgc/runtime/machine"
)

const (
	// A trace of up to this many steps is kept whole, even by a search that ran out of memory.
	stepsAlwaysKept = 10_000
	// Nobody reads a longer one, and it would take more time and memory than the search.
	stepsEverKept = 1_000_000
)

var (
	errNoStep      = errors.New("no labelled step leads where the search went")
	errNoViolation = errors.New("no labelled step violates what the search found")
)

// tracer turns paths of stored states into traces. With symmetry the stored states are not a path at all, so it
// walks from a real initial state, and takes at each step an outcome whose canonical form is the next stored state.
type tracer struct {
	*predecessorSearch
	stepper   *machine.Stepper
	canonical []uint64 // for canonicalOf
}

func (s *search) newTracer() *tracer {
	return &tracer{predecessorSearch: s.newPredecessorSearch(), stepper: s.NewStepper()}
}

// canonicalOf returns a state's canonical form, which is valid until the next call.
func (t *tracer) canonicalOf(state []uint64) []uint64 {
	t.canonical = append(t.canonical[:0], state...)
	t.canon.apply(t.canonical)
	return t.canonical
}

// traceTo returns the first shortest trace to a stored state.
func (t *tracer) traceTo(state int) (*Trace, error) {
	path, err := t.path(state)
	if err != nil {
		return nil, err
	}
	initial, err := t.concreteInitial(path[0])
	if err != nil {
		return nil, err
	}
	steps := len(path) - 1
	kept := t.affordableSteps(steps)
	// The caller may add the step that fails.
	trace := &Trace{Initial: initial, Skipped: steps - kept, Steps: make([]machine.Outcome, 0, kept+1)}
	for i, next := range path[1:] {
		step, err := t.stepTo(trace.Last(), next)
		if err != nil {
			return nil, err
		}
		if i < trace.Skipped {
			copy(trace.Initial, step.Next)
		} else {
			trace.Steps = append(trace.Steps, step.Clone())
		}
	}
	return trace, nil
}

// concreteInitial returns a copy of the first initial state whose canonical form is a stored state.
func (t *tracer) concreteInitial(number int) ([]uint64, error) {
	stored := t.state(number)
	if t.canon == nil {
		return stored, nil
	}
	for _, initial := range t.stepper.Init() {
		if slices.Equal(t.canonicalOf(initial), stored) {
			return slices.Clone(initial), nil
		}
	}
	return nil, errUnrepeatable
}

// stepTo returns the first outcome from a concrete state that leads to a stored one. It is valid until the next step.
func (t *tracer) stepTo(from []uint64, to int) (*machine.Outcome, error) {
	outcomes := t.stepper.Steps(from)
	target := t.read(to)
	for i := range outcomes {
		if o := &outcomes[i]; !o.Cut && slices.Equal(t.canonicalOf(o.Next), target) {
			return o, nil
		}
	}
	return nil, errNoStep
}

// affordableSteps returns how many of a trace's steps fit in memory, and charges the budget for a long trace.
func (t *tracer) affordableSteps(steps int) int {
	if steps <= stepsAlwaysKept {
		return steps
	}
	// An outcome points at some labels and a state, and the caller will want several times as much to print them.
	const labelBytes, copies = 128, 6
	bytesPerStep := copies * (int64(unsafe.Sizeof(machine.Outcome{})) + labelBytes + 8*int64(t.Words))
	if steps <= stepsEverKept && t.budget.Reserve(int64(steps)*bytesPerStep) {
		return steps
	}
	return stepsAlwaysKept
}

// explain finds the violation of a check site in the state where a trace ends. If it takes a step to fail, that step
// is added to the trace.
func (t *tracer) explain(trace *Trace, site int) (machine.ViolationEvent, error) {
	check := &t.CheckSites[site]
	find := t.findInState
	if check.Step {
		find = t.findInStep
	}
	sameSite := func(v machine.ViolationEvent) bool { return v.Site == site }
	if found, ok := find(trace, sameSite); ok {
		return found, nil
	}
	// In a renamed state another part of the same check may be the first to fail.
	sameName := func(v machine.ViolationEvent) bool { return nameOf(&t.CheckSites[v.Site]) == nameOf(check) }
	if found, ok := find(trace, sameName); ok {
		return found, nil
	}
	if check.Step {
		return machine.ViolationEvent{Site: site}, errNoViolation
	}
	// Inspect reports only properties, so other checks of a state have no details.
	return machine.ViolationEvent{Site: site}, nil
}

func (t *tracer) findInState(trace *Trace, wanted func(machine.ViolationEvent) bool) (machine.ViolationEvent, bool) {
	for _, v := range t.stepper.Inspect(trace.Last()) {
		if wanted(v) {
			return v.Clone(), true
		}
	}
	return machine.ViolationEvent{}, false
}

// findInStep appends to the trace the first step that has a wanted violation.
func (t *tracer) findInStep(trace *Trace, wanted func(machine.ViolationEvent) bool) (machine.ViolationEvent, bool) {
	for _, outcome := range t.stepper.Steps(trace.Last()) {
		if at := slices.IndexFunc(outcome.Violations, wanted); at >= 0 {
			last := outcome.Clone()
			trace.Steps = append(trace.Steps, last)
			return last.Violations[at], true
		}
	}
	return machine.ViolationEvent{}, false
}
