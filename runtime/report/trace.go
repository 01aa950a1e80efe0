package report

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// tracer follows one path through a machine, and describes its steps.
//
// A state keeps its runs unordered and nameless, because names would multiply the states. A reader needs to tell the
// runs apart, so the tracer numbers them as they start, and recognises each one by its value. Two runs with the same
// value are interchangeable, and the older one is said to move first.
type tracer struct {
	*machine.Schema
	options  Options
	state    []uint64    // the state after the steps taken so far
	inFlight []run       // oldest first
	started  map[int]int // how many runs of each transition have started
	steps    int         // how many steps have been taken
	recent   []taken     // the last of them
	overlap  overlap
}

// overlap says which runs have been in flight at once.
type overlap struct {
	sameArgs  int  // a flow of which two runs had the same arguments, or -1
	otherArgs bool // two runs of a flow had different arguments
	flows     bool // runs of different flows
}

// run is a run in flight. Its value is its program counter and its locals.
type run struct {
	transition, number int
	value              machine.Value
}

func newTracer(s *machine.Schema, initial []uint64, options Options) *tracer {
	t := &tracer{Schema: s, options: options, state: initial, started: map[int]int{}, overlap: overlap{sameArgs: -1}}
	// A trace whose start was left out may begin with runs in flight.
	for transition := range s.Transitions {
		for value := range s.Runs(initial, transition).Elements() {
			t.started[transition]++
			t.inFlight = append(t.inFlight, run{transition, t.started[transition], value})
		}
	}
	return t
}

// describe takes a step, and describes it.
func (t *tracer) describe(o *machine.Outcome) Step {
	step := StepOf(t.Schema, t.state, o)
	step.Run = t.advance(o)
	if t.options.States {
		step.State = t.State(t.state).AppendJSON(nil, nil)
	}
	return step
}

// describePath takes the steps of a path. In place of the middle of a very long one it puts a StepOmitted.
func (t *tracer) describePath(stepper *machine.Stepper, path []witness.Step) (steps []Step) {
	middle := len(path) - 2*stepsKept
	for i, step := range path {
		o := stepper.Steps(step.From)[step.Outcome].Clone()
		if i < stepsKept || i >= stepsKept+middle {
			steps = append(steps, t.describe(&o))
			continue
		}
		t.advance(&o)
		if i == stepsKept {
			steps = append(steps, omitted(middle))
		}
	}
	return steps
}

// advance takes a step, and returns the number of its run, or 0 for an action.
func (t *tracer) advance(o *machine.Outcome) int {
	number := t.moveRun(o)
	t.steps++
	t.recent = append(t.recent, taken{t.state, o.Transition, number})
	if len(t.recent) > stepsRemembered {
		t.recent = t.recent[1:]
	}
	t.state = o.Next
	return number
}

// moveRun follows the run that takes a step, and returns its number, or 0 for an action.
func (t *tracer) moveRun(o *machine.Outcome) int {
	if !t.Transitions[o.Transition].Flow {
		return 0
	}
	i := slices.IndexFunc(t.inFlight, func(r run) bool { return r.transition == o.Transition && r.value.Equal(o.Run) })
	if i < 0 {
		i = t.start(o.Transition, o.Args)
	}
	number := t.inFlight[i].number
	t.inFlight[i].value = o.Parked
	if o.ParkedAt < 0 {
		t.inFlight = slices.Delete(t.inFlight, i, i+1)
	}
	return number
}

// start adds a new run of a flow, and returns its index in inFlight.
func (t *tracer) start(transition int, args machine.Value) int {
	for _, other := range t.inFlight {
		switch {
		case other.transition != transition:
			t.overlap.flows = true
		case argumentsOf(t.Transitions[transition], other.value).Equal(args):
			t.overlap.sameArgs = transition
		default:
			t.overlap.otherArgs = true
		}
	}
	t.started[transition]++
	t.inFlight = append(t.inFlight, run{transition: transition, number: t.started[transition]})
	return len(t.inFlight) - 1
}

// omitted is the step that stands for a number of others.
func omitted(steps int) Step {
	return Step{Kind: StepOmitted, Omitted: steps, Text: "… " + Count(steps, "step")}
}

// length is the number of steps, counting those omitted.
func length(steps []Step) (n int) {
	for i := range steps {
		n += max(1, steps[i].Omitted)
	}
	return n
}
