package durable

import (
	"fmt"
	"slices"
)

// The model takes a call as one atomic step, and a real call takes time. So from its intent until its result a call
// holds its footprint, as a reader-writer lock would, and every step that conflicts with it waits. Steps that do not
// conflict commute, so what happens is equal to some order of atomic steps, which the check has explored.

// Footprint is what a step touches: indexes of fields, and for a Seen mark its index plus the number of fields.
type Footprint struct {
	Reads, Writes []int
	// Pushes is the `data append` fields among those, if the step is a block that only pushes onto them.
	Pushes []int
}

// conflicts reports whether one of two steps writes what the other touches.
func (f Footprint) conflicts(other Footprint) bool {
	return overlap(f.Writes, other.Reads) || overlap(f.Writes, other.Writes) || overlap(f.Reads, other.Writes)
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// behindSignal is the reason of a run whose step waits for a queued signal.
const behindSignal = "it waits for a signal that is queued"

// holds reports whether a run has a call that holds its footprint. One that has certainly not been made holds nothing,
// and its guard and laws are asked again before it is.
func (t *turn) holds(run *Run) bool {
	return run.pending() && (!t.rules.ordersSignals() || !run.Intent().unsent())
}

// mustWait reports whether a run's step has to wait for a call or a queued signal, and if so sets the run's status.
func (t *turn) mustWait(run *Run, step Footprint) bool {
	if holder := t.holder(step); holder != nil {
		t.waitFor(run, holder)
		return true
	}
	if t.overtakes(step, t.in.Signals) {
		run.setStatus(Waiting, behindSignal)
		return true
	}
	return false
}

// overtakes reports whether a step conflicts with one of some signals that came before it.
func (t *turn) overtakes(step Footprint, earlier []Queued) bool {
	return t.rules.ordersSignals() && slices.ContainsFunc(earlier, func(q Queued) bool {
		return t.facts.Transitions[t.transitionNamed(q.Event.Name)].conflicts(step)
	})
}

// holder is a run whose pending call keeps a step waiting, or nil. A frozen one is preferred, as it needs a person.
func (t *turn) holder(step Footprint) (holder *Run) {
	for i := range t.in.Runs {
		run := &t.in.Runs[i]
		holds := t.holds(run) && t.facts.Blocks[t.blockOf(run)].conflicts(step)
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

// signalFirst is the first rules' form of overtakes. It reports whether a new call would hold up a queued signal
// that is soon to have its turn.
func (t *turn) signalFirst(call Footprint) bool {
	return slices.ContainsFunc(t.in.Signals, func(q Queued) bool {
		action := t.facts.Transitions[t.transitionNamed(q.Event.Name)]
		holder := t.holder(action)
		return action.conflicts(call) && (holder == nil || holder.Status != Frozen)
	})
}
