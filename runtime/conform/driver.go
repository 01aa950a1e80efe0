package conform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// move is all that the driver decides about a step. The code decides how a block or action goes, and the driver
// decides the rest: who moves, whether the run then crashes, and the choices in the flow's own code. The numbers are
// taken modulo what there is to choose from, so that a move still means something when earlier ones are left out.
type move struct {
	step
	aim   int // which way the code is asked to go
	crash machine.CrashPolicy
	turn  int // which way the flow's own code then goes
}

// answer is how a block or action ended.
type answer struct {
	result  machine.Value
	failed  int // a mark, or -1
	aborted bool
}

// record is a move that was made, and what was seen.
type record struct {
	move
	answer
	pc       int // or -1
	callArgs machine.Value
	state    []uint64 // as projected
}

// driver takes a system and its model along one path at a time.
type driver struct {
	*candidates
	system   *System
	options  Options
	visible  []int         // the fields that are projected
	mask     machine.Mask  // their bits
	view     machine.Value // a state as the adapter reads and writes it
	initials [][]uint64
	cover    *coverage
	witness  witness

	// These describe the present path.
	initial  int // an index of initials
	path     []record
	seen     []uint64 // the last projection
	mismatch *Mismatch
	// broken is set if the test cannot go on, for a reason that is not the code's fault.
	broken error

	// These buffers are reused from step to step.
	choices   []*machine.Outcome
	flowMarks []int

	steps, paths int // the totals so far
}

func newDriver(system *System, options Options) (*driver, error) {
	m := system.machine()
	d := &driver{
		candidates: newCandidates(m, len(m.CoveragePoints)),
		system:     system, options: options, view: m.State(nil), cover: newCoverage(m.Schema),
	}
	for _, name := range options.Hidden {
		if machine.FieldIndex(m.Fields, name) < 0 {
			return nil, fmt.Errorf("%s has no field %q to hide; it has %s", m.Model, name, fieldNames(m.Fields))
		}
	}
	var projected []machine.Field
	for i, field := range m.Fields {
		if !slices.Contains(options.Hidden, field.Name) {
			d.visible = append(d.visible, i)
			projected = append(projected, field)
		}
	}
	d.mask = m.MaskOf(projected)
	for _, state := range d.Init() {
		d.initials = append(d.initials, slices.Clone(state))
	}
	return d, nil
}

func fieldNames(fields []machine.Field) string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return strings.Join(names, ", ")
}

func (d *driver) stopped() bool { return d.mismatch != nil || d.broken != nil }

// begin resets the system to one of the initial states.
func (d *driver) begin(initial int) {
	d.initial = initial
	d.path = d.path[:0]
	d.mismatch = nil
	d.seen = d.initials[initial]
	d.paths++
	d.reset(d.seen)
	d.view.Words = d.seen
	err := guarded(func() error { return d.system.reset(d.view) })
	d.confirm("Reset", err)
}

// confirm checks the system's state after a Reset or Crash, which is no step of the model. The error is that call's.
func (d *driver) confirm(what string, err error) {
	var state []uint64
	if err == nil {
		state, err = d.project()
	}
	if err != nil || !d.narrow(func(expected []uint64) bool { return d.mask.Agree(expected, state) }) {
		d.mismatch = d.describeNonStep(what, state, err)
	}
}

// project asks the system for its state. Hidden fields are zero.
func (d *driver) project() ([]uint64, error) {
	d.view.Words = make([]uint64, d.Words)
	if err := guarded(func() error { return d.system.project(d.view, d.visible) }); err != nil {
		return nil, fmt.Errorf("in Project: %w", err)
	}
	return d.view.Words, nil
}

// possible reports whether a step can be asked of the system, whichever candidate it is in. Where the model itself
// goes wrong it says nothing about what follows.
func (d *driver) possible(s step) bool {
	d.consider(s)
	for i := len(d.all) - 1; i >= 0; i-- {
		if outcomes := d.outcomesIn(i); len(outcomes) == 0 || anyCut(outcomes) {
			return false
		}
	}
	return true
}

func anyCut(outcomes []machine.Outcome) bool {
	for i := range outcomes {
		if outcomes[i].Cut {
			return true
		}
	}
	return false
}

// take makes a move whose step was the last to be considered.
func (d *driver) take(m move) {
	r, err := d.perform(m)
	fits := func(o *machine.Outcome) bool {
		return !o.Cut && d.answers(o, r.answer) && d.mask.Agree(o.Next, r.state)
	}
	var chosen *machine.Outcome
	if err == nil {
		chosen = d.continuation(m, fits)
	}
	r.crash = machine.NoCrash
	if chosen == nil {
		d.path = append(d.path, r)
		d.mismatch = d.describeStep(err)
		return
	}
	r.crash = chosen.Crash
	// These are copied, as stepping another candidate overwrites the chosen outcome.
	d.flowMarks = append(d.flowMarks[:0], d.marksOfFlow(chosen)...)
	parked := chosen.Parked.Clone()
	d.cover.recordStep(d.candidates, d.all[0], chosen)
	d.witness.observe(d, &r)
	d.advance(func(o *machine.Outcome) bool {
		return o.Crash == r.crash && o.Parked.Equal(parked) && slices.Equal(d.marksOfFlow(o), d.flowMarks) && fits(o)
	})
	d.path = append(d.path, r)
	d.seen = r.state
	if len(d.all) > MaxCandidates {
		d.broken = fmt.Errorf("after %s the model could be in more than %d states; hide fewer fields",
			d.nameOf(r.transition, r.pc), MaxCandidates)
	} else if r.crash != machine.NoCrash && d.system.crash != nil {
		err := guarded(func() error { return d.system.crash(d.callOf(m.step), r.crash) })
		d.confirm("Crash", err)
	}
	if !d.stopped() {
		d.cover.recordPoints(d.candidates)
	}
}

// perform has the system take the step, and sees what it did.
func (d *driver) perform(m move) (r record, err error) {
	d.steps++
	first := &d.outcomesIn(0)[0]
	r = record{move: m, answer: answer{failed: -1}, pc: first.PC, callArgs: m.args}
	if m.isCall() {
		r.callArgs = first.CallArgs.Clone()
		if t := d.Blocks[d.ProgramCounters[r.pc].Block].Result; t != nil {
			r.result = machine.NewValue(t)
		}
	}
	name := d.nameOf(m.transition, r.pc)
	err = guarded(func() error {
		r.aim = 0
		if d.options.Steer != nil && !d.isStart(first) {
			aim := d.aimAt(m, name)
			r.aim = aim.Choice
			d.options.Steer(aim)
		}
		if call := d.system.steps[name]; call != nil {
			return call(d.callOf(m.step), r.callArgs, r.result)
		}
		return nil
	})
	if err != nil {
		r.result = machine.Value{}
		r.aborted = errors.Is(err, ErrAborted)
		if mark, ok := errors.AsType[Mark](err); ok {
			r.failed = markIndex(d.Schema, string(mark))
		}
		if !m.isCall() || r.failed < 0 && !r.aborted {
			return r, err
		}
	}
	r.state, err = d.project()
	return r, err
}

func markIndex(s *machine.Schema, name string) int {
	return slices.IndexFunc(s.Marks, func(m machine.Mark) bool { return m.Name == name })
}

// nameOf names the block at a program counter, or else the transition.
func (cs *candidates) nameOf(transition, pc int) string {
	if pc < 0 {
		return cs.Transitions[transition].Name
	}
	return cs.Blocks[cs.ProgramCounters[pc].Block].Name
}

func (cs *candidates) isStart(o *machine.Outcome) bool {
	return o.PC < 0 && cs.Transitions[o.Transition].Flow
}

func (d *driver) callOf(s step) Call {
	if s.run == 0 {
		return Call{}
	}
	return Call{d.Transitions[s.transition].Name, s.run}
}

// answerOf is what a system that takes an outcome is seen to answer.
func (cs *candidates) answerOf(o *machine.Outcome) answer {
	switch {
	case o.PC < 0:
		return answer{failed: -1}
	case o.LawBroken >= 0:
		return answer{failed: -1, aborted: true}
	}
	return answer{result: o.Result, failed: o.Failed}
}

func (cs *candidates) answers(o *machine.Outcome, a answer) bool {
	b := cs.answerOf(o)
	return a.failed == b.failed && a.aborted == b.aborted && a.result.Equal(b.result)
}
