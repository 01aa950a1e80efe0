package durable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// returned takes the Report of a call, or the news that there will be none.
func (t *turn) returned(run *Run) {
	event := t.event
	id := run.ID
	block := t.Blocks[t.blockOf(run)].Name
	switch {
	case event.Kind == Lost:
		t.log(Entry{Kind: EntryLost, Run: id, Name: block, Key: run.Key(), Attempt: run.Intent.Attempt})
		if run.Cancelling {
			break
		}
		t.in.Crashes++
		if obstacle := t.unexplored(run, machine.Resume); obstacle != "" {
			t.freeze(run, Unknown, fmt.Sprintf("the process died while it called %s, and the call is not repeated, as %s", block, obstacle))
		} else {
			run.Intent.Lost = run.Intent.Lost + 1
			run.Intent.Due = true
		}
	case event.Reply == nil:
		t.freeze(run, cmp.Or(event.Freeze, Unknown), block+": "+event.Error)
	default:
		if err := t.complete(run, event.Reply); err != nil {
			t.freeze(run, InvalidReply, joinReason(err.Error(), event.Reply.Message))
		}
	}
	run = t.in.Run(id)
	if run != nil && run.Cancelling {
		t.drop(run)
	}
}

// unexplored says why the check does not cover the instance's latest crash under a policy, and is empty if it does.
func (t *turn) unexplored(run *Run, policy machine.CrashPolicy) string {
	switch {
	case t.in.OffModel:
		return "the instance is off the model"
	case !slices.Contains(t.Transitions[t.transitionNamed(run.Flow)].OnCrash, policy):
		return fmt.Sprintf("%s was not checked with `on crash %s`", run.Flow, policy)
	case t.in.Crashes > t.Bounds.Crashes:
		return fmt.Sprintf("the model was checked with `crashes %d`, and this is crash %d", t.Bounds.Crashes, t.in.Crashes)
	}
	return ""
}

// complete takes the step of a run's pending call.
func (t *turn) complete(run *Run, reply *Reply) error {
	matched, err := t.match(t.subjectOf(run), t.attempts(run), reply)
	if err != nil {
		return err
	}
	id := run.ID
	run.Status = Running
	run.Freeze = ""
	run.Reason = ""
	t.step(run, matched, reply.Message)
	// The run goes to the back, so that those which waited for its call come first.
	if i := slices.IndexFunc(t.in.Runs, func(r Run) bool { return r.ID == id }); i >= 0 {
		moved := t.in.Runs[i]
		t.in.Runs = append(slices.Delete(t.in.Runs, i, i+1), moved)
	}
	return nil
}

func (t *turn) resume(run *Run) error {
	reply, retry := t.event.Reply, t.event.Retry
	switch {
	case run.Status != Frozen && !run.Intent.Due:
		return refuse("run %s is %s, not frozen", run.ID, run.Status)
	case reply != nil && retry:
		return badInput("a call either went through, with a reply, or is to be retried")
	case !run.pending() && (reply != nil || retry):
		return refuse("run %s has no call to answer or retry", run.ID)
	case run.pending() && run.Status == Frozen && run.Freeze != NotSent && reply == nil && !retry:
		return refuse("say what became of the call of %s with the key %s: give its reply if it went through, or retry it if it did not",
			t.Blocks[t.blockOf(run)].Name, run.Key())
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
		run.Intent.Lost++
		t.leaveModel(run, "a call that was answered is repeated", t.unexplored(run, machine.Resume))
	}
	if run.Freeze == OverBudget {
		run.Spent = 0
	}
	run.Status, run.Freeze, run.Reason, run.Intent.Due = Running, "", "", run.pending()
	return nil
}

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

// dropped is the states without a run, whether or not its pending call had an effect.
func (t *turn) dropped(run *Run) (states [][]uint64) {
	for _, state := range t.worlds() {
		states = append(states, t.without(state, run))
	}
	if !run.pending() || run.Intent.Lost == 0 && (run.Freeze == NotSent || run.Intent.Due) {
		return states
	}
	for _, outcomes := range t.attempts(run) {
		for _, next := range t.afterCrash(outcomes, machine.Drop) {
			if t.agree(next, states[0]) {
				states = append(states, next)
			} else {
				t.leaveModel(run, "the run is dropped", "its call may have had an effect that the state does not show")
			}
		}
	}
	return states
}

func (t *turn) without(state []uint64, run *Run) []uint64 {
	transition := t.transitionNamed(run.Flow)
	next := slices.Clone(state)
	before := t.Program.Runs(state, transition)
	after := t.Program.Runs(next, transition)
	after.Clear()
	for i, gone := 0, before.Find(t.packed(run)); i < before.Len(); i++ {
		if i != gone {
			after.Add(before.At(i))
		}
	}
	if crashes := t.counter("crashes"); crashes.Type != nil {
		crashes.In(next).SetInt(crashes.In(next).Int() + 1) // which does nothing past the bound
	}
	return next
}
