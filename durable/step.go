package durable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// step moves a run and the instance on by some outcomes, which must agree, and logs the first of them.
// The message is the handler's, if it failed.
func (t *turn) step(run *Run, outcomes []*machine.Outcome, message string) {
	o := outcomes[0]
	if len(t.agreeing(outcomes, o)) != len(outcomes) {
		panic("durable: the outcomes of a step disagree on what execution tracks")
	}
	t.push(o.Appends)
	entry := t.stepEntry(run, o, message)
	if run.Begun {
		run.Spent++
	}
	if run.pending() {
		run.Failure = ""
	}
	if o.Failed >= 0 {
		run.Failure = joinReason(entry.Name+" failed with "+entry.Fail, message)
	}

	if !t.forbiddenByLaw(o) {
		t.log(entry)
	}
	for _, law := range o.LawsHeld {
		t.log(Entry{Kind: EntryLawPassed, Run: run.ID, Name: t.Laws[law].Name})
	}
	for _, mark := range o.Caught {
		t.log(Entry{Kind: EntryCaught, Run: run.ID, Name: t.Marks[mark].Name, Message: message})
	}

	t.moveTo(nextStates(outcomes))
	run.Begun = true
	run.Intents = nil
	if o.ParkedAt >= 0 {
		run.Packed = o.Parked.Words
	} else {
		t.finish(run, o, entry)
	}
}

// stepEntry describes a step that the run and the instance have yet to take.
func (t *turn) stepEntry(run *Run, o *machine.Outcome, message string) Entry {
	entry := Entry{Kind: EntryBegun, Run: run.ID, Name: run.Flow, Marks: t.markNames(o.Marks)}
	if run.Begun {
		entry.Kind = EntryStep
		entry.Name = t.blockName(run)
		entry.Args = t.brief(o.CallArgs)
		entry.Output = t.brief(o.Result)
		entry.Writes = t.writes(t.in.current(), o.Next)
	}
	if run.pending() {
		entry.Call = run.Intent().Call
		entry.Key = run.Key()
	}
	if o.Failed >= 0 {
		entry.Fail = t.failure(o)
		entry.Message = message
	}
	return entry
}

// finish ends a run after its last step.
func (t *turn) finish(run *Run, o *machine.Outcome, last Entry) {
	flowMarks := last.Marks
	if o.PC >= 0 {
		flowMarks = flowMarks[o.BlockMarks:]
	}
	switch {
	case o.LawBroken >= 0:
		law := t.Laws[o.LawBroken]
		when := "after"
		if law.Before {
			when = "before"
		}
		reason := fmt.Sprintf("law %s is false %s %s", law.Name, when, last.Name)
		t.log(Entry{Kind: EntryLawFailed, Run: run.ID, Name: law.Name})
		t.end(run, Aborted, joinReason(reason, run.Failure))
	case o.OverBudget:
		t.log(Entry{Kind: EntryBudget, Run: run.ID})
		t.end(run, Aborted, joinReason("the run has used up its budget", run.Failure))
	case slices.Contains(flowMarks, string(Failed)):
		t.end(run, Failed, cmp.Or(run.Failure, "the flow made the mark `failed`"))
	default:
		t.end(run, Completed, "")
	}
}

func joinReason(reason, detail string) string {
	if detail == "" {
		return reason
	}
	return reason + ": " + detail
}
