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
		if err := t.complete(run, event.Reply); err != nil {
			t.freeze(run, InvalidReply, joinReason(err.Error(), event.Reply.Message))
		}
	}
	// The step may have ended the run, or moved it in the list.
	run = t.in.Run(id)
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
	if obstacle := t.unexplored(run, machine.Resume); obstacle != "" {
		reason := fmt.Sprintf("the process died while it called %s, and the call is not repeated, as %s", block, obstacle)
		t.freeze(run, Unknown, reason)
		return
	}
	intent.Lost++
	intent.Due = true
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

// resume lets a frozen run go on, with what a person says became of its call.
func (t *turn) resume(run *Run) error {
	reply := t.event.Reply
	answered := reply != nil || t.event.Retry
	inDoubt := run.pending() && run.Status == Frozen && run.Freeze != NotSent
	switch {
	case run.Status != Frozen && !run.due():
		return refuse("run %s is %s, not frozen", run.ID, run.Status)
	case reply != nil && t.event.Retry:
		return badInput("a call either went through, with a reply, or is to be retried")
	case answered && !run.pending():
		return refuse("run %s has no call to answer or retry", run.ID)
	case inDoubt && !answered:
		return refuse("say what became of the call of %s with the key %s: "+
			"give its reply if it went through, or retry it if it did not", t.blockName(run), run.Key())
	}
	t.log(Entry{Kind: EntryResumed, Run: run.ID})
	if reply != nil {
		if err := t.complete(run, reply); err != nil {
			return badInput("%v", err)
		}
		return nil
	}
	if run.Freeze == InvalidReply {
		// The handler answered, so the call did have its effect.
		t.in.Crashes++
		run.Intent().Lost++
		t.leaveModel(run, "a call that was answered is repeated", t.unexplored(run, machine.Resume))
	}
	if run.Freeze == OverBudget {
		run.Spent = 0
	}
	run.thaw()
	if run.pending() {
		run.Intent().Due = true
	}
	return nil
}

// leaveModel records that an instance is off the model from here on, unless the obstacle is empty.
func (t *turn) leaveModel(run *Run, what, obstacle string) {
	if obstacle != "" && !t.in.OffModel {
		t.in.OffModel = true
		t.log(Entry{Kind: EntryOffModel, Run: run.ID, Message: what + ", and " + obstacle})
	}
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
func (t *turn) drop(run *Run) {
	t.log(Entry{Kind: EntryCancelled, Run: run.ID})
	if run.Begun {
		t.in.Crashes++
		t.leaveModel(run, "the run is dropped", t.unexplored(run, machine.Drop))
		t.moveTo(t.dropped(run))
	}
	t.end(run, Cancelled, "")
}

// dropped is the candidate states without a run, whether or not its pending call had an effect.
func (t *turn) dropped(run *Run) (states [][]uint64) {
	for _, state := range t.candidates() {
		states = append(states, t.without(state, run))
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
