package durable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// A call whose outcome is lost, and a run that is cancelled, are both crashes to the model. Execution repeats a lost
// call by itself only if the check explored that. A person may go further, and the instance is then off the model.

// returned takes the Report of a call, or the news that there will be none.
func (t *turn) returned(run *Run) {
	event := t.event
	id := run.ID
	switch {
	case event.Kind == Lost:
		t.lost(run)
	case event.Reply == nil:
		t.freeze(run, cmp.Or(event.Freeze, Unknown), t.blockName(run)+": "+event.Error)
	default:
		t.replied(run, event.Reply)
	}
	t.dropIfCancelling(id)
}

// replied takes a handler's reply, or freezes the run if that does not say how the state stands.
func (t *turn) replied(run *Run, reply *Reply) {
	if field := t.doubtOfFailure(run, reply); field != "" {
		reason := fmt.Sprintf("%s failed with %s, but an attempt that was lost may have changed %s",
			t.blockName(run), reply.Fail, field)
		t.freeze(run, Unknown, joinReason(reason, reply.Message))
		return
	}
	if err := t.complete(run, reply); err != nil {
		t.freeze(run, freezeFor(reply), joinReason(err.Error(), reply.Message))
	}
}

// dropIfCancelling looks a run up again, as its step may have ended it or moved it in the list.
func (t *turn) dropIfCancelling(id string) {
	run := t.in.Run(id)
	if run != nil && run.Cancelling {
		t.drop(run)
	}
}

// lost allows another attempt at a call whose maker has died, or freezes the run if the check did not explore one.
func (t *turn) lost(run *Run) {
	block := t.blockName(run)
	intent := run.Intent()
	t.log(Entry{Kind: EntryLost, Run: run.ID, Name: block, Call: intent.Call, Key: intent.Key, Attempt: intent.Attempt})
	if run.Cancelling {
		return // Dropping the run counts the crash.
	}
	t.in.Crashes++
	if obstacle := t.obstacleToRepeat(run); obstacle != "" {
		reason := fmt.Sprintf("the process died while it called %s, and the call is not repeated, as %s", block, obstacle)
		t.freeze(run, Unknown, reason)
		return
	}
	intent.Lost++
	intent.Due = true
	t.noteRepeat(run)
}

// obstacleToRepeat says why a lost call is not to be repeated unasked, and is empty if it is.
func (t *turn) obstacleToRepeat(run *Run) string {
	if obstacle := t.unexplored(run, machine.Resume); obstacle != "" {
		return obstacle
	}
	if field := t.doubtOfRepeat(run); field != "" {
		return "no reply would show whether it has already changed " + field
	}
	return ""
}

// unexplored says why the check does not cover the instance's latest crash under a policy, and is empty if it does.
func (t *turn) unexplored(run *Run, policy machine.CrashPolicy) string {
	flow := t.Transitions[t.transitionNamed(run.Flow)]
	switch {
	case t.in.OffModel:
		return "the instance is off the model"
	case !slices.Contains(flow.OnCrash, policy):
		return fmt.Sprintf("%s was not checked with `on crash %s`", run.Flow, policy)
	case t.in.Crashes > t.Bounds.Crashes:
		return fmt.Sprintf("the model was checked with `crashes %d`, and this is crash %d", t.Bounds.Crashes, t.in.Crashes)
	}
	return ""
}

// complete takes the step of a run's pending call. If the reply fits no outcome, nothing changes.
func (t *turn) complete(run *Run, reply *Reply) error {
	if !run.pending() {
		panic("durable: a reply is taken for a run with no pending call")
	}
	matched, err := t.match(t.subjectOf(run), t.attempts(run), reply)
	if err != nil {
		return err
	}
	id := run.ID
	t.noteEffect(run, matched, reply.Unsure)
	run.thaw()
	t.step(run, matched, reply.Message)
	// The run goes to the back, so that those which waited for its call come first.
	if run = t.in.Run(id); run != nil {
		moved := *run
		t.in.remove(id)
		t.in.Runs = append(t.in.Runs, moved)
	}
	return nil
}

// cancel drops a run. A call in flight is left to return first, so that its result is not lost.
func (t *turn) cancel(run *Run) {
	if run.Calling() {
		run.Cancelling = true
		t.log(Entry{Kind: EntryCancelling, Run: run.ID})
	} else {
		t.drop(run)
	}
}

// drop takes a run out, as if its last step had ended in a crash under `drop`.
// If its call may have changed a tracked field, later steps would act on a value that may be false. The run then
// stays frozen, and is dropped once a person has said what became of the call.
func (t *turn) drop(run *Run) {
	if t.rules.looksAhead() && t.mayHaveWritten(run) {
		run.Cancelling = true
		run.Intent().Due = false
		t.freeze(run, Unknown, "it is cancelled once it is known what became of its call of "+t.blockName(run)+
			", which may have changed the state")
		return
	}
	t.log(Entry{Kind: EntryCancelled, Run: run.ID})
	if run.Begun {
		t.in.Crashes++
		t.leaveModel(run, "the run is dropped", t.unexplored(run, machine.Drop))
		t.moveTo(t.dropped(run))
	}
	t.end(run, Cancelled, "")
}

// mayHaveWritten reports whether a run's call may have had an effect on what execution tracks.
func (t *turn) mayHaveWritten(run *Run) bool {
	return slices.ContainsFunc(t.unreportedBy(run), func(state []uint64) bool {
		return !t.tracked.Agree(state, t.in.current())
	})
}

// unreportedBy is the states that the attempts at a run's pending call may have left.
func (t *turn) unreportedBy(run *Run) [][]uint64 {
	if !run.pending() || run.Intent().unsent() {
		return nil
	}
	return t.unreported(slices.Concat(t.attempts(run)...))
}

// dropped is the candidate states without a run, whether or not its pending call had an effect.
func (t *turn) dropped(run *Run) (states [][]uint64) {
	for _, state := range t.candidates() {
		states = append(states, t.without(state, run))
	}
	if t.rules.looksAhead() {
		for _, state := range t.unreportedBy(run) {
			states = append(states, t.without(state, run))
		}
		return states
	}
	if !run.pending() || run.Intent().unsent() {
		return states
	}
	for _, outcomes := range t.attempts(run) {
		for _, next := range t.afterCrash(outcomes, machine.Drop) {
			if t.tracked.Agree(next, states[0]) {
				states = append(states, next)
			} else {
				t.leaveModel(run, "the run is dropped", "its call may have had an effect that the state does not show")
			}
		}
	}
	return states
}

// without is a copy of a state in which a run is gone and one more crash is counted.
func (t *turn) without(state []uint64, run *Run) []uint64 {
	transition := t.transitionNamed(run.Flow)
	next := slices.Clone(state)
	before := t.Program.Runs(state, transition)
	after := t.Program.Runs(next, transition)
	gone := before.Find(t.packed(run))
	after.Clear()
	for i := range before.Len() {
		if i != gone {
			after.Add(before.At(i))
		}
	}
	if counter := t.counter("crashes"); counter.Type != nil {
		crashes := counter.In(next)
		crashes.SetInt(crashes.Int() + 1) // This does nothing past the bound.
	}
	return next
}
