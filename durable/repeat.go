package durable

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// The check follows a repeated call both ways: with and without an effect of the attempt that was lost. Execution holds
// one value for each field, and takes the lost attempt to have done nothing unless a reply shows otherwise. That is
// harmless where both ways end alike, or differ only in a tally that steers nothing. Elsewhere a wrong guess would let
// through a step that the check saw stopped, as when two items have left a stock that counts one. So a person is asked.

// doubtOfRepeat names a steering field that might be wrong after another attempt at a run's lost call, or is empty.
func (t *turn) doubtOfRepeat(run *Run) string {
	return t.miscounted(run, func(o *machine.Outcome) bool { return o.Failed < 0 })
}

// doubtOfFailure is the same for a repeated call that has failed, which says nothing of the attempts before it.
func (t *turn) doubtOfFailure(run *Run, reply *Reply) string {
	if reply.Fail == "" || run.Intent().Lost == 0 {
		return ""
	}
	return t.miscounted(run, func(o *machine.Outcome) bool { return t.failure(o) == reply.Fail })
}

// miscounted names a steering field whose value, after one of some outcomes, depends on whether a lost attempt had
// its effect, although the reply does not. It also names one by which that effect would have closed the call's guard.
func (t *turn) miscounted(run *Run, matters func(*machine.Outcome) bool) string {
	if !t.rules.looksAhead() || !overlap(t.Blocks[t.blockOf(run)].Writes, t.facts.Steering) {
		return ""
	}
	outcomes := t.advances(t.candidates(), run)
	firsts := filter(withoutCrash(outcomes), matters)
	for _, state := range t.widen(t.unreported(outcomes)) {
		changed := t.steeringDifference(state, t.in.current())
		if changed == "" {
			continue
		}
		repeats := withoutCrash(t.advances([][]uint64{state}, run))
		if len(repeats) == 0 {
			return changed
		}
		for _, repeat := range repeats {
			for _, first := range firsts {
				if repeat.Cut || first.Cut || !t.readAlike(repeat, first) {
					continue
				}
				if field := t.steeringDifference(repeat.Next, first.Next); field != "" {
					return field
				}
			}
		}
	}
	return ""
}

// readAlike reports whether two outcomes of a block have the same reply.
func (p *Program) readAlike(a, b *machine.Outcome) bool {
	return a.Failed == b.Failed && a.Result.Equal(b.Result) && slices.Equal(p.blockMarks(a), p.blockMarks(b))
}

// steeringDifference names the first steering field in which two states differ, or is empty.
func (p *Program) steeringDifference(a, b []uint64) string {
	for _, i := range p.facts.Steering {
		if field := p.Fields[i]; !field.In(a).Equal(field.In(b)) {
			return field.Name
		}
	}
	return ""
}
