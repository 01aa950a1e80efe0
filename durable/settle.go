package durable

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// entriesPerTurn is about how many entries one event makes before the host gets to commit them. Runs that could go
// on are then left Running, which makes the instance Ready.
const entriesPerTurn = 1000

// settle gives each run a step in turn, until none can take one. Every step is logged, so a round that logs nothing
// is the last.
func (t *turn) settle() {
	for {
		logged := len(t.Entries)
		t.round(logged >= entriesPerTurn)
		if len(t.Entries) == logged {
			break
		}
	}
	if t.in.Busy() {
		return
	}
	// With no run under way there is nothing to wait for but a signal or a person.
	for i := range t.in.Runs {
		if run := &t.in.Runs[i]; run.Status == Waiting {
			run.Status = Parked
		}
	}
}

// round fires the queued signals that it can, and then moves each run once. If the turn is full it only marks the
// runs that the next turn must look at.
func (t *turn) round(full bool) {
	t.fireQueued()
	for i := 0; i < len(t.in.Runs); {
		open := len(t.in.Runs)
		t.move(&t.in.Runs[i], full)
		// If the run has ended, the next one has taken its index.
		if len(t.in.Runs) == open {
			i++
		}
	}
}

// move takes a run's next step, or sets its status to say why it cannot.
func (t *turn) move(run *Run, full bool) {
	if run.Status == Frozen || run.Calling() {
		return
	}
	run.setStatus(Running, "")
	switch {
	case full:
	case t.holds(run):
		t.repeat(run)
	case run.Begun:
		t.advance(run)
	case run.admitted():
		t.begin(run)
	default:
		t.admitWaiting(run)
	}
}

// repeat makes another attempt at a call that has held its footprint since the last.
func (t *turn) repeat(run *Run) {
	if risk := t.riskOfRepeat(run); risk != "" {
		run.Intent().Due = false
		t.freeze(run, Violation, risk)
		return
	}
	t.call(run, t.advances(t.candidates(), run))
}

// begin takes a run's first step in the model, which leads up to its first call.
func (t *turn) begin(run *Run) {
	transition := t.transitionNamed(run.Flow)
	args := t.packed(run)
	if t.pastLimit(transition, args) {
		t.end(run, Aborted, run.Flow+" has reached its `limit` in this instance")
		return
	}
	if t.mustWait(run, t.facts.Transitions[transition]) {
		return
	}
	outcomes := withoutCrash(t.starts(transition, args))
	if len(outcomes) == 0 {
		run.setStatus(Waiting, run.Flow+" cannot begin: its `when` is false, or its concurrency is used up")
		return
	}
	t.stepAlone(run, outcomes)
}

// advance takes a run through the block at which it stands, or for an extern block up to its call.
func (t *turn) advance(run *Run) {
	index := t.blockOf(run)
	block := t.Blocks[index]
	footprint := t.facts.Blocks[index]
	if t.mustWait(run, footprint) {
		return
	}
	outcomes := withoutCrash(t.advances(t.candidates(), run))
	forbidden := filter(outcomes, t.forbiddenByLaw)
	switch {
	case len(outcomes) == 0:
		run.parkAtGuard(block)
	case !block.Extern && t.changesNothing(outcomes[0]):
		run.setStatus(Parked, block.Name+" changes nothing, and the flow would only call it again")
	case t.overDefaultBudget(run):
		t.log(Entry{Kind: EntryBudget, Run: run.ID})
		t.freeze(run, OverBudget, fmt.Sprintf("the run has made %d calls, and its flow has no `budget`", DefaultBudget))
	case len(forbidden) > 0:
		run.Intents = nil // A call that was not made the first time is not made at all.
		t.stepAlone(run, forbidden)
	case !block.Extern:
		t.stepAlone(run, outcomes)
	case !t.rules.ordersSignals() && t.signalFirst(footprint):
		run.setStatus(Waiting, behindSignal)
	default:
		t.callIfSound(run, outcomes)
	}
}

func (r *Run) parkAtGuard(block machine.Block) {
	r.setStatus(Parked, fmt.Sprintf("%s waits until `%s`", block.Name, block.Guard))
}

// changesNothing reports whether an outcome leaves the fields and the run as they are, as a loop that polls does.
func (t *turn) changesNothing(o *machine.Outcome) bool {
	return !o.Cut && t.tracked.Agree(o.Next, t.in.current())
}

func (t *turn) overDefaultBudget(run *Run) bool {
	return run.Spent >= DefaultBudget && !slices.Contains(t.facts.Budgeted, t.transitionNamed(run.Flow))
}

// stepAlone takes a step that needs no reply.
func (t *turn) stepAlone(run *Run, outcomes []*machine.Outcome) {
	if sound := t.soundOrFreeze(run, outcomes); len(sound) > 0 {
		t.step(run, t.agreeing(sound, sound[0]), "")
	}
}

// callIfSound makes a run's call, unless that could break a check.
func (t *turn) callIfSound(run *Run, outcomes []*machine.Outcome) {
	if sound := t.soundOrFreeze(run, outcomes); len(sound) > 0 {
		t.call(run, sound)
	}
}

// soundOrFreeze returns the sound outcomes of a run's step. If the step must not be taken it freezes the run instead.
func (t *turn) soundOrFreeze(run *Run, outcomes []*machine.Outcome) []*machine.Outcome {
	if risk := t.risk(outcomes); risk != "" {
		t.freeze(run, Violation, risk)
		return nil
	}
	sound, broken := t.sound(outcomes)
	if len(sound) == 0 {
		t.freeze(run, Violation, broken)
	}
	return sound
}

// call records the intent of a run's call, or of another attempt at it, and hands the call to the host.
func (t *turn) call(run *Run, outcomes []*machine.Outcome) {
	if len(outcomes) > 0 && t.reuse(run, outcomes[0].CallArgs) {
		return
	}
	if t.event.Hold {
		return
	}
	index := t.blockOf(run)
	block := t.Blocks[index]
	if len(outcomes) == 0 {
		run.parkAtGuard(block)
		return
	}
	if t.freezeBeforeRepeat(run) {
		return
	}
	args := outcomes[0].CallArgs
	if !run.pending() {
		run.Calls++
		run.Intents = []Intent{{Call: run.Calls, Key: t.keyFor(run, args)}}
	}
	intent := run.Intent()
	if intent.Lost > 0 {
		t.closeQuestion(run)
	}
	intent.Attempt++
	intent.Due = false

	call := Call{
		Run: run.ID, Flow: run.Flow, Block: block.Name,
		Number: intent.Call, Key: intent.Key, Attempt: intent.Attempt,
	}
	call.Args = t.argsForHandler(block, args)
	call.Fields = t.fieldsForHandler(t.facts.Blocks[index])
	call.Env = run.Env
	call.Unconfined = run.Env == nil
	t.Calls = append(t.Calls, call)
	t.log(Entry{
		Kind: EntryCall, Run: run.ID, Name: block.Name,
		Call: intent.Call, Key: intent.Key, Attempt: intent.Attempt, Args: t.brief(args),
	})
}

func (t *turn) argsForHandler(block machine.Block, args machine.Value) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for i, param := range block.Params.Fields {
		values[param.Name] = args.Field(i).AppendJSON(nil, codec{Instance: t.in, pin: true})
	}
	return values
}

// fieldsForHandler is the tracked fields that a block touches.
func (t *turn) fieldsForHandler(footprint Footprint) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, i := range slices.Concat(footprint.Reads, footprint.Writes) {
		isMark := i >= len(t.Fields)
		withheld := t.in.Began.withholdsArrays() && slices.Contains(footprint.Pushes, i)
		if !isMark && !withheld && !t.isWorld(i) && values[t.Fields[i].Name] == nil {
			values[t.Fields[i].Name] = t.value(t.in, i)
		}
	}
	return values
}
