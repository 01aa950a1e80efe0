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
	aim   int
	crash machine.CrashPolicy
	turn  int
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
	position int // or -1
	callArgs machine.Value
	state    []uint64 // as projected
}

// driver takes a system and its model along one path at a time.
type driver struct {
	*worlds
	system   *System
	options  Options
	visible  []int    // the fields that are projected
	mask     []uint64 // their bits
	view     machine.Value
	initials [][]uint64
	cover    *coverage
	witness  witness

	initial  int
	path     []record
	seen     []uint64 // the last projection
	mismatch *Mismatch
	// broken is set if the test cannot go on, for a reason that is not the code's fault.
	broken error

	choices      []*machine.Outcome
	flowMarks    []int
	steps, paths int
}

func newDriver(system *System, options Options) (*driver, error) {
	m := system.machine()
	d := &driver{worlds: newWorlds(m, len(m.CoveragePoints)), system: system, options: options, view: m.State(nil), cover: newCoverage(m.Schema)}
	for _, name := range options.Hidden {
		if machine.FieldIndex(m.Fields, name) < 0 {
			return nil, fmt.Errorf("%s has no field %q to hide; it has %s", m.Model, name, fieldNames(m.Fields))
		}
	}
	d.mask = make([]uint64, m.Words)
	for i, field := range m.Fields {
		if !slices.Contains(options.Hidden, field.Name) {
			d.visible = append(d.visible, i)
			for bit := field.Offset; bit < field.Offset+field.Type.Width; bit++ {
				d.mask[bit/64] |= 1 << (bit % 64)
			}
		}
	}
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
	d.initial, d.path, d.mismatch, d.seen = initial, d.path[:0], nil, d.initials[initial]
	d.paths++
	d.reset(d.seen)
	d.view.Words = d.seen
	err := guarded(func() error { return d.system.reset(d.view) })
	d.confirm("Reset", err)
}

// confirm checks that something that is no step of the model left the system in its state.
func (d *driver) confirm(what string, err error) {
	var state []uint64
	if err == nil {
		state, err = d.project()
	}
	if err != nil || !d.narrow(func(expected []uint64) bool { return d.looksLike(expected, state) }) {
		d.mismatch = d.describeJolt(what, state, err)
	}
}

func (d *driver) project() ([]uint64, error) {
	d.view.Words = make([]uint64, d.Words)
	if err := guarded(func() error { return d.system.project(d.view, d.visible) }); err != nil {
		return nil, fmt.Errorf("in Project: %w", err)
	}
	return d.view.Words, nil
}

func (d *driver) looksLike(a, b []uint64) bool {
	for i, mask := range d.mask {
		if (a[i]^b[i])&mask != 0 {
			return false
		}
	}
	return true
}

// possible reports whether a step can be asked of the system, whichever world it is in. Where the model itself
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
		return !o.Cut && d.answers(o, r.answer) && d.looksLike(o.Next, r.state)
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
	r.crash, d.flowMarks = chosen.Crash, append(d.flowMarks[:0], d.marksOfFlow(chosen)...)
	parked := chosen.Parked.Clone()
	d.cover.noteStep(d.worlds, d.all[0], chosen)
	d.witness.note(d, &r)
	d.advance(func(o *machine.Outcome) bool {
		return o.Crash == r.crash && o.Parked.Equal(parked) && slices.Equal(d.marksOfFlow(o), d.flowMarks) && fits(o)
	})
	d.path, d.seen = append(d.path, r), r.state
	if len(d.all) > MaxWorlds {
		d.broken = fmt.Errorf("after %s the model could be in more than %d states; hide fewer fields", d.nameOf(r.transition, r.position), MaxWorlds)
	} else if r.crash != machine.NoCrash && d.system.crash != nil {
		d.confirm("Crash", guarded(func() error { return d.system.crash(d.callOf(m.step), r.crash) }))
	}
	if !d.stopped() {
		d.cover.notePoints(d.worlds)
	}
}

// perform has the system take the step, and sees what it did.
func (d *driver) perform(m move) (r record, err error) {
	d.steps++
	first := &d.outcomesIn(0)[0]
	r = record{move: m, answer: answer{failed: -1}, position: first.PC, callArgs: m.args}
	if m.isCall() {
		r.callArgs = first.CallArgs.Clone()
		if t := d.Blocks[d.ProgramCounters[r.position].Block].Result; t != nil {
			r.result = machine.NewValue(t)
		}
	}
	name := d.nameOf(m.transition, r.position)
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
		r.result, r.aborted = machine.Value{}, errors.Is(err, ErrAborted)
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

// nameOf names the block at a position, or else the transition.
func (w *worlds) nameOf(transition, position int) string {
	if position < 0 {
		return w.Transitions[transition].Name
	}
	return w.Blocks[w.ProgramCounters[position].Block].Name
}

func (w *worlds) isStart(o *machine.Outcome) bool {
	return o.PC < 0 && w.Transitions[o.Transition].Flow
}

func (d *driver) callOf(s step) Call {
	if s.run == 0 {
		return Call{}
	}
	return Call{d.Transitions[s.transition].Name, s.run}
}

func (w *worlds) answerOf(o *machine.Outcome) answer {
	switch {
	case o.PC < 0:
		return answer{failed: -1}
	case o.LawBroken >= 0:
		return answer{failed: -1, aborted: true}
	}
	return answer{result: o.Result, failed: o.Failed}
}

func (w *worlds) answers(o *machine.Outcome, a answer) bool {
	b := w.answerOf(o)
	return a.failed == b.failed && a.aborted == b.aborted && a.result.Equal(b.result)
}
