package durable

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// burst is about how many entries one event makes before the host gets to commit them.
const burst = 1000

// settle gives each run a step in turn, until none can take one.
func (t *turn) settle() {
	for before := -1; before != len(t.Entries); {
		before = len(t.Entries)
		t.fireQueued()
		for i := 0; i < len(t.in.Runs); {
			open := len(t.in.Runs)
			t.move(&t.in.Runs[i], before >= burst)
			if len(t.in.Runs) == open {
				i++
			}
		}
	}
	// With no run under way there is nothing to wait for but a signal or a person.
	if !t.in.Busy() {
		for i := range t.in.Runs {
			if run := &t.in.Runs[i]; run.Status == Waiting {
				run.Status = Parked
			}
		}
	}
}

func (t *turn) move(run *Run, tired bool) {
	if run.Status == Frozen || run.Calling() {
		return
	}
	run.Status, run.Reason = Running, ""
	switch {
	case tired:
	case run.Intent.Due:
		t.call(run, t.advances(t.worlds(), run))
	case run.Begun:
		t.advance(run)
	default:
		t.begin(run)
	}
}

// blocked makes a run wait if its next step conflicts with a call in flight.
func (t *turn) blocked(run *Run, step Footprint) bool {
	holder := t.holder(step)
	if holder != nil {
		run.Status, run.Reason = Waiting, t.waitsFor(holder)
		if holder.Status == Frozen {
			run.Status = Parked
		}
	}
	return holder != nil
}

func (t *turn) begin(run *Run) {
	transition, args := t.transitionNamed(run.Flow), t.packed(run)
	if t.pastLimit(transition, args) {
		t.end(run, Aborted, run.Flow+" has reached its `limit` in this instance")
		return
	}
	if t.blocked(run, t.facts.Transitions[transition]) {
		return
	}
	outcomes := crashing(t.starts(transition, args), machine.NoCrash)
	if len(outcomes) > 0 {
		t.stepAlone(run, outcomes)
		return
	}
	run.Status = Waiting
	run.Reason = run.Flow + " cannot begin: its `when` is false, or its concurrency is used up"
}

func (t *turn) advance(run *Run) {
	index := t.blockOf(run)
	block := t.Blocks[index]
	footprint := t.facts.Blocks[index]
	if t.blocked(run, footprint) {
		return
	}
	outcomes := crashing(t.advances(t.worlds(), run), machine.NoCrash)
	forbidden := those(outcomes, func(o *machine.Outcome) bool { return o.LawBroken >= 0 && t.Laws[o.LawBroken].Before })
	switch {
	case len(outcomes) == 0:
		run.Status, run.Reason = Parked, fmt.Sprintf("%s waits until `%s`", block.Name, block.Guard)
	case !block.Extern && !outcomes[0].Cut && t.agree(outcomes[0].Next, t.in.States[0]):
		run.Status = Parked
		run.Reason = block.Name + " changes nothing, and the flow would only call it again"
	case run.Spent >= DefaultBudget && !slices.Contains(t.facts.Budgeted, t.transitionNamed(run.Flow)):
		t.log(Entry{Kind: EntryBudget, Run: run.ID})
		t.freeze(run, OverBudget, fmt.Sprintf("the run has made %d calls, and its flow has no `budget`", DefaultBudget))
	case len(forbidden) > 0:
		t.stepAlone(run, forbidden)
	case !block.Extern:
		t.stepAlone(run, outcomes)
	case t.signalFirst(footprint):
		run.Status = Waiting
		run.Reason = "it waits for a signal that is queued"
	default:
		if sound, broken := t.sound(outcomes); len(sound) == 0 {
			t.freeze(run, Violation, broken)
		} else {
			t.call(run, sound)
		}
	}
}

// signalFirst reports whether a call would keep waiting a signal that is soon to have its turn.
func (t *turn) signalFirst(call Footprint) bool {
	return slices.ContainsFunc(t.in.Signals, func(q Queued) bool {
		action := t.facts.Transitions[t.transitionNamed(q.Event.Name)]
		holder := t.holder(action)
		return action.conflicts(call) && (holder == nil || holder.Status != Frozen)
	})
}

// stepAlone takes a step that needs no reply.
func (t *turn) stepAlone(run *Run, outcomes []*machine.Outcome) {
	sound, broken := t.sound(outcomes)
	if len(sound) == 0 {
		t.freeze(run, Violation, broken)
		return
	}
	t.step(run, those(sound, func(o *machine.Outcome) bool { return t.agree(o.Next, sound[0].Next) }), "")
}

// call records the intent of a run's call.
func (t *turn) call(run *Run, outcomes []*machine.Outcome) {
	index := t.blockOf(run)
	block := t.Blocks[index]
	if t.event.Hold {
		return
	}
	if len(outcomes) == 0 {
		run.Status, run.Reason = Parked, fmt.Sprintf("%s waits until `%s`", block.Name, block.Guard)
		return
	}
	if !run.pending() {
		run.Calls++
	}
	run.Intent.Attempt = run.Intent.Attempt + 1
	run.Intent.Due = false
	call := Call{
		Run: run.ID, Flow: run.Flow, Block: block.Name, Key: run.Key(), Attempt: run.Intent.Attempt,
		Args: map[string]json.RawMessage{}, Fields: map[string]json.RawMessage{},
	}
	args := outcomes[0].CallArgs
	for i, param := range block.Params.Fields {
		call.Args[param.Name] = args.Field(i).AppendJSON(nil, codec{Instance: t.in, pin: true})
	}
	for _, i := range slices.Concat(t.facts.Blocks[index].Reads, t.facts.Blocks[index].Writes) {
		if i < len(t.Fields) && !t.isWorld(i) && call.Fields[t.Fields[i].Name] == nil {
			call.Fields[t.Fields[i].Name] = t.value(t.in, i)
		}
	}
	t.Calls = append(t.Calls, call)
	t.log(Entry{Kind: EntryCall, Run: run.ID, Name: block.Name, Key: call.Key, Attempt: call.Attempt, Args: t.brief(args)})
}
