package durable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// step takes outcomes that agree, and logs the first. The message is the handler's, if it failed.
func (t *turn) step(run *Run, outcomes []*machine.Outcome, message string) {
	o := outcomes[0]
	t.push(o.Appends)
	entry := Entry{Kind: EntryBegun, Run: run.ID, Name: run.Flow, Marks: t.markNames(o.Marks)}
	if run.Begun {
		run.Spent++
		entry.Kind, entry.Name = EntryStep, t.Blocks[t.blockOf(run)].Name
		entry.Args, entry.Output, entry.Writes = t.brief(o.CallArgs), t.brief(o.Result), t.writes(t.in.States[0], o.Next)
	}
	if run.pending() {
		entry.Key, run.Failure = run.Key(), ""
	}
	if o.Failed >= 0 {
		entry.Fail = t.Marks[o.Failed].Name
		entry.Message = message
		run.Failure = joinReason(entry.Name+" failed with "+entry.Fail, message)
	}
	if o.LawBroken < 0 || !t.Laws[o.LawBroken].Before {
		t.log(entry)
	}
	for _, law := range o.LawsHeld {
		t.log(Entry{Kind: EntryLawPassed, Run: run.ID, Name: t.Laws[law].Name})
	}
	for _, mark := range o.Caught {
		t.log(Entry{Kind: EntryCaught, Run: run.ID, Name: t.Marks[mark].Name, Message: message})
	}
	t.moveTo(nextStates(outcomes))
	run.Begun, run.Intent = true, Intent{}
	if o.ParkedAt >= 0 {
		run.Packed = o.Parked.Words
	} else {
		t.finish(run, o, entry)
	}
}

// finish ends a run after its last step.
func (t *turn) finish(run *Run, o *machine.Outcome, last Entry) {
	flowMarks := last.Marks
	if o.PC >= 0 {
		flowMarks = flowMarks[o.BlockMarks:]
	}
	switch {
	case o.LawBroken >= 0:
		law, when := t.Laws[o.LawBroken], "after"
		if law.Before {
			when = "before"
		}
		t.log(Entry{Kind: EntryLawFailed, Run: run.ID, Name: law.Name})
		t.end(run, Aborted, joinReason(fmt.Sprintf("law %s is false %s %s", law.Name, when, last.Name), run.Failure))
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
