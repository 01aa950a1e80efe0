package durable

import (
	"fmt"
	"slices"
)

// The model takes a call as one atomic step, and a real call takes time. So from its intent until its result a call
// holds its footprint, as a reader-writer lock would, and every step that conflicts with it waits. Steps that do not
// conflict commute, so what happens is equal to some order of atomic steps, which the check has explored.

// Footprint is what a step touches: indexes of fields, and for a Seen mark its index plus the number of fields.
type Footprint struct{ Reads, Writes []int }

// conflicts reports whether one of two steps writes what the other touches.
func (f Footprint) conflicts(other Footprint) bool {
	return overlap(f.Writes, other.Reads) || overlap(f.Writes, other.Writes) || overlap(f.Reads, other.Writes)
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// holder is a run whose pending call keeps a step waiting, or nil. A frozen one is preferred, as it needs a person.
func (t *turn) holder(step Footprint) (holder *Run) {
	for i := range t.in.Runs {
		run := &t.in.Runs[i]
		holds := run.pending() && t.facts.Blocks[t.blockOf(run)].conflicts(step)
		if holds && (holder == nil || run.Status == Frozen) {
			holder = run
		}
	}
	return holder
}

// waitFor makes a run wait for the call of another.
func (t *turn) waitFor(run, holder *Run) {
	status := Waiting
	if holder.Status == Frozen {
		status = Parked
	}
	run.setStatus(status, t.describeWait(holder))
}

func (t *turn) describeWait(holder *Run) string {
	text := fmt.Sprintf("it waits for the call of %s by run %s", t.blockName(holder), holder.ID)
	if holder.Status == Frozen {
		text += ", which is frozen"
	}
	return text
}

// signalFirst reports whether a new call would hold up a queued signal that is soon to have its turn.
func (t *turn) signalFirst(call Footprint) bool {
	return slices.ContainsFunc(t.in.Signals, func(q Queued) bool {
		action := t.facts.Transitions[t.transitionNamed(q.Event.Name)]
		holder := t.holder(action)
		return action.conflicts(call) && (holder == nil || holder.Status != Frozen)
	})
}
