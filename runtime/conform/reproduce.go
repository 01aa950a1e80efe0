package conform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Reproduction says whether the code has the bug that a counterexample shows.
type Reproduction struct {
	Reproduced bool
	// Path has what the code did. If it was not Reproduced, the last step is where it left the counterexample.
	Path []report.Step
	// Reason says what happened at the end.
	Reason string
}

func (r *Reproduction) String() string {
	head := "The code does not follow the counterexample.\n"
	if r.Reproduced {
		head = "The code has the bug.\n"
	}
	return report.Paragraphs(head, pathText(r.Path), "  "+report.Harmless(r.Reason)+"\n")
}

// Reproduce takes the code along a finding's trace, and once round its cycle. The finding comes from the generated
// Check function, or from `fgc run --json`. Of the options it uses Hidden and Steer.
func Reproduce(system *System, f report.Finding, options Options) (*Reproduction, error) {
	d, err := newDriver(system, options)
	if err != nil {
		return nil, err
	}
	for _, field := range f.Observed {
		if slices.Contains(options.Hidden, field.Name) {
			return nil, fmt.Errorf("%s reads %s, which is hidden, so the code cannot be seen to break it",
				f.Name, field.Name)
		}
	}
	initial, path, err := d.retrace(f)
	if err != nil {
		return nil, err
	}
	d.begin(initial)
	r := &Reproduction{Reason: f.Title()}
	left := ""
	for i := 0; i < len(path) && left == "" && !d.stopped(); i++ {
		left = d.repeat(&path[i])
	}
	r.Path = d.trace()
	switch {
	case d.broken != nil:
		return nil, d.broken
	case d.mismatch != nil && d.mismatch.Err != nil:
		return nil, fmt.Errorf("at %s: %w", d.mismatch.Where(), d.mismatch.Err)
	case d.mismatch != nil:
		r.Reason = "The model does not allow that: " + d.mismatch.Observed
	case left != "":
		r.Reason = left
	default:
		r.Reproduced = true
	}
	return r, nil
}

// repeat has the code take an outcome of the counterexample, and says what it did instead, if anything.
func (d *driver) repeat(target *machine.Outcome) (instead string) {
	s, _ := d.stepOf(target)
	d.consider(s)
	wanted := d.effect(d.answerOf(target), target.Next)
	m := d.toward(target)
	if !target.Cut {
		d.take(m)
		isTarget := func(state []uint64) bool { return slices.Equal(state, target.Next) }
		if d.stopped() || d.narrow(isTarget) && d.answers(target, d.path[len(d.path)-1].answer) {
			return ""
		}
		return "The counterexample needs: " + wanted
	}
	// A step that stops half way has nothing to compare. The code has come to where it would be made.
	for _, violation := range target.Violations {
		if stopsHalfWay[d.CheckSites[violation.Site].Kind] {
			return ""
		}
	}
	r, err := d.perform(m)
	d.path = append(d.path, r)
	if err != nil {
		d.mismatch = d.newMismatch(err)
	} else if !d.answers(target, r.answer) || !d.mask.Agree(target.Next, r.state) {
		return "The counterexample needs: " + wanted
	}
	return ""
}

// stopsHalfWay has the kinds of violation that end a step before it has a result or a next state.
var stopsHalfWay = map[string]bool{
	machine.KindRequires: true, machine.KindAssert: true, machine.KindFault: true,
	machine.KindDeadBranch: true, machine.KindIdempotent: true,
}

// retrace finds the outcomes that a trace describes. Several may read alike, so it follows them all, with a layer of
// nodes for each step. A state may recur in a later layer, as it does in a cycle.
func (d *driver) retrace(f report.Finding) (initial int, path []machine.Outcome, err error) {
	if f.Initial == nil {
		return 0, nil, errors.New("the finding has no trace")
	}
	g := newGraph(d.Machine)
	for i, state := range d.initials {
		if sameJSON(d.State(state), f.Initial) {
			g.add(edge{-1, i}, state)
		}
	}
	from := 0
	for _, step := range slices.Concat(f.Trace, f.Cycle) {
		step.Run = 0
		step.State = nil
		g.seen = machine.StateSet{}
		to := len(g.nodes)
		for at := from; at < to; at++ {
			state := g.nodes[at].state
			for i, o := range g.Steps(state) {
				if d.Transitions[o.Transition].Name == step.Mover && sameJSON(report.StepOf(d.Schema, state, &o), step) {
					g.add(edge{at, i}, o.Next)
				}
			}
		}
		from = to
	}
	if from == len(g.nodes) {
		return 0, nil, fmt.Errorf("the trace is not a whole path of this version of %s", d.Model)
	}
	initial, path = g.pathTo(g.nodes[from].edge)
	return initial, path, nil
}

func sameJSON(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
