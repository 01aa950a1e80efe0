package conform

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// marksOfFlow is the marks that the flow's own code made.
func (cs *candidates) marksOfFlow(o *machine.Outcome) []int {
	if cs.isStart(o) {
		return o.Marks
	}
	return o.Marks[o.BlockMarks:]
}

// sameBranch reports whether a block or action went the same way in two outcomes, whatever the run did next.
func (cs *candidates) sameBranch(a, b *machine.Outcome) bool {
	if cs.isStart(a) {
		return true
	}
	differs := func(f machine.Field) bool { return !f.In(a.Next).Equal(f.In(b.Next)) }
	return a.Failed == b.Failed && a.Result.Equal(b.Result) &&
		slices.Equal(a.Marks[:a.BlockMarks], b.Marks[:b.BlockMarks]) && !slices.ContainsFunc(cs.Fields, differs)
}

// listChoices has an outcome for each way in which the block or action can go in the first candidate. The outcomes of
// one way are neighbours, since a block's choices come before the run's.
func (d *driver) listChoices() []*machine.Outcome {
	d.choices = d.choices[:0]
	outcomes := d.outcomesIn(0)
	for i := range outcomes {
		if o := &outcomes[i]; i == 0 || !d.sameBranch(o, &outcomes[i-1]) {
			d.choices = append(d.choices, o)
		}
	}
	return d.choices
}

// aimAt describes, for Options.Steer, the way in which a move would like a block or action to go.
func (d *driver) aimAt(m move, name string) Aim {
	choices := d.listChoices()
	aim := Aim{Call: d.callOf(m.step), Step: name, Choice: m.aim % len(choices), Choices: len(choices)}
	aimed := choices[aim.Choice]
	for _, mark := range aimed.Marks[:aimed.BlockMarks] {
		// A mark that every choice makes is the answer, and no aim.
		lacksMark := func(o *machine.Outcome) bool { return !slices.Contains(o.Marks[:o.BlockMarks], mark) }
		if slices.ContainsFunc(choices, lacksMark) {
			aim.Marks = append(aim.Marks, Mark(d.Marks[mark].Name))
		}
	}
	return aim
}

// continuation picks how the run goes on, among the outcomes that fit what the system did. It is nil if none fits
// without a crash: the system has not crashed, and a crash would excuse it from a law.
func (d *driver) continuation(m move, fits func(*machine.Outcome) bool) *machine.Outcome {
	for i := range d.all {
		outcomes := d.outcomesIn(i)
		pick := func(crash machine.CrashPolicy) *machine.Outcome {
			d.choices = d.choices[:0]
			for k := range outcomes {
				if o := &outcomes[k]; o.Crash == crash && fits(o) {
					d.choices = append(d.choices, o)
				}
			}
			if len(d.choices) == 0 {
				return nil
			}
			return d.choices[m.turn%len(d.choices)]
		}
		if plain := pick(machine.NoCrash); plain != nil {
			if m.crash != machine.NoCrash {
				if crashed := pick(m.crash); crashed != nil {
					return crashed
				}
			}
			return plain
		}
	}
	return nil
}

// runOf is the number of the run whose call has an outcome. Of two runs with the same value the older moves.
func (cs *candidates) runOf(x candidate, o *machine.Outcome) (int, bool) {
	for i := range cs.runCount(x) {
		if number, transition, value := cs.runAt(x, i); transition == o.Transition && value.Equal(o.Run) {
			return number, true
		}
	}
	return 0, false
}

// stepOf is the step that has an outcome.
func (d *driver) stepOf(o *machine.Outcome) (s step, ok bool) {
	if o.PC < 0 {
		return d.newStart(o.Transition, o.Args.Clone()), true
	}
	run, ok := d.runOf(d.all[0], o)
	return step{transition: o.Transition, run: run}, ok
}

// newStart is the step that fires an action or starts a run. A run gets the number after that of the last one.
func (d *driver) newStart(transition int, args machine.Value) step {
	s := step{transition: transition, args: args}
	if !d.Transitions[transition].Flow {
		return s
	}
	s.run = 1
	for i := len(d.path) - 1; i >= 0; i-- {
		if r := &d.path[i]; r.run != 0 && !r.isCall() {
			s.run = r.run + 1
			break
		}
	}
	return s
}

// toward is the move of the step under consideration that is most likely to end in an outcome.
func (d *driver) toward(target *machine.Outcome) move {
	m := move{step: d.step, crash: target.Crash}
	isTarget := func(o *machine.Outcome) bool { return d.sameBranch(o, target) }
	m.aim = max(0, slices.IndexFunc(d.listChoices(), isTarget))
	// The turn is the target's index among the outcomes that continuation will choose from.
	outcomes := d.outcomesIn(0)
	for i := range outcomes {
		o := &outcomes[i]
		if o.Cut || o.Crash != m.crash || !d.answers(o, d.answerOf(target)) || !d.mask.Agree(o.Next, target.Next) {
			continue
		}
		if o.Parked.Equal(target.Parked) && slices.Equal(o.Marks, target.Marks) &&
			slices.Equal(o.CoveragePoints, target.CoveragePoints) {
			break
		}
		m.turn++
	}
	return m
}

// follow takes the step that has an outcome, if it is possible, and tries for that outcome.
func (d *driver) follow(target *machine.Outcome) bool {
	s, ok := d.stepOf(target)
	ok = ok && d.possible(s)
	if ok {
		d.take(d.toward(target))
	}
	return ok
}
