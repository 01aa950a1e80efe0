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
	errNoStep  = errors.New("no labelled step leads where the search went")
	errNoRaise = errors.New("no labelled step raises what the search found")
)

// tracer turns paths of stored states into traces. With symmetry the stored states are not a path at all, so it
// walks from a real initial state, and takes at each step an outcome whose canonical form is the next stored state.
type tracer struct {
	*lineage
	stepper   *machine.Stepper
	canonical []uint64
}

func (s *search) newTracer() *tracer {
	return &tracer{lineage: s.newLineage(), stepper: s.NewStepper()}
}

// canonicalOf returns a state's canonical form, which is good until the next call.
func (t *tracer) canonicalOf(state []uint64) []uint64 {
	t.canonical = append(t.canonical[:0], state...)
	t.canon.apply(t.canonical)
	return t.canonical
}

func (t *tracer) traceTo(state int) (*Trace, error) {
	path, err := t.path(state)
	if err != nil {
		return nil, err
	}
	trace := &Trace{Initial: t.state(path[0])}
	if t.canon != nil {
		initial := t.stepper.Init()
		at := slices.IndexFunc(initial, func(state []uint64) bool { return slices.Equal(t.canonicalOf(state), trace.Initial) })
		if at < 0 {
			return nil, errUnrepeatable
		}
		copy(trace.Initial, initial[at])
	}
	steps := len(path) - 1
	trace.Skipped = steps - t.affordable(steps)
	trace.Steps = make([]machine.Outcome, 0, steps-trace.Skipped+1)
	for i, next := range path[1:] {
		outcomes := t.stepper.Steps(trace.Last())
		target := t.read(next)
		at := slices.IndexFunc(outcomes, func(o machine.Outcome) bool { return !o.Cut && slices.Equal(t.canonicalOf(o.Next), target) })
		switch {
		case at < 0:
			return nil, errNoStep
		case i < trace.Skipped:
			copy(trace.Initial, outcomes[at].Next)
		default:
			trace.Steps = append(trace.Steps, outcomes[at].Clone())
		}
	}
	return trace, nil
}

// affordable is how many of a trace's steps fit in memory.
func (t *tracer) affordable(steps int) int {
	// The caller will want several times as much to print them.
	perStep := 6 * (int64(unsafe.Sizeof(machine.Outcome{})) + 128 + 8*int64(t.Words))
	if steps <= stepsAlwaysKept || steps <= stepsEverKept && t.budget.Reserve(int64(steps)*perStep) {
		return steps
	}
	return stepsAlwaysKept
}

// explain finds the raise of a site in the state where a trace ends, and adds the step if a step raises it.
func (t *tracer) explain(trace *Trace, site int) (machine.Violate, error) {
	same := func(r machine.Violate) bool { return r.Site == site }
	// In a renamed state another part of the same check may be the first to fail.
	alike := func(r machine.Violate) bool { return nameOf(&t.CheckSites[r.Site]) == nameOf(&t.CheckSites[site]) }
	for _, matches := range []func(machine.Violate) bool{same, alike} {
		if !t.CheckSites[site].Step {
			raises := t.stepper.Inspect(trace.Last())
			if at := slices.IndexFunc(raises, matches); at >= 0 {
				raises[at].Args = raises[at].Args.Clone()
				return raises[at], nil
			}
			continue
		}
		for _, outcome := range t.stepper.Steps(trace.Last()) {
			if at := slices.IndexFunc(outcome.Raises, matches); at >= 0 {
				last := outcome.Clone()
				trace.Steps = append(trace.Steps, last)
				return last.Raises[at], nil
			}
		}
	}
	if t.CheckSites[site].Step {
		return machine.Violate{Site: site}, errNoRaise
	}
	// Inspect speaks only of properties.
	return machine.Violate{Site: site}, nil
}
