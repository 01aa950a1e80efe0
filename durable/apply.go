package durable

import (
	"errors"

	"github.com/fgc/fgc/runtime/machine"
)

// Change is what an event does.
type Change struct {
	Instance *Instance
	// Entries is never empty. The first holds the event as its Cause.
	Entries []Entry
	// Calls are to be made once the rest is committed, and may be made at the same time.
	Calls []Call
	// Runs is those that are new, or whose Status or Reason has changed. Those that ended are only here.
	Runs []Run
}

// turn is the work on one event. It builds the Change on a copy of the instance, which an error throws away.
type turn struct {
	*Program
	Change
	in      *Instance // the copy
	event   *Event
	rules   Rules
	stepper *machine.Stepper
	// widened says that in.States already has every state that unobserved actions lead to.
	widened bool
	// holdings keeps the result of holdsOnIdentities, or is nil.
	holdings holdings
}

// Apply takes an event, and then every step that it makes possible, up to the calls of extern blocks.
// It leaves its arguments as they are.
func (p *Program) Apply(in *Instance, event Event) (*Change, error) {
	if !p.Reads(in) && event.Kind != Migrate {
		return nil, errors.New("the instance was stored by a version of fgc that packs its state in another way")
	}
	rules, err := event.chooseRules()
	if err != nil {
		return nil, err
	}
	if event.Input, err = compact("the input", event.Input); err != nil {
		return nil, err
	}
	if event.Reply, err = event.Reply.checked(); err != nil {
		return nil, err
	}
	t := p.newTurn(in, &event)
	defer t.release()
	t.rules = rules
	if event.Kind != Migrate {
		t.fillArrays()
	}
	if err := t.take(); err != nil {
		return nil, err
	}
	t.in.Latest = event.Rules
	t.settle()
	t.dropUnusedPayloads()
	t.listChangedRuns(in)
	if len(t.Entries) == 0 {
		panic("durable: an event was taken without an entry to hold it")
	}
	t.Entries[0].Cause = &event
	t.Instance = t.in
	return &t.Change, nil
}

// listChangedRuns adds to the Change the open runs whose status or reason is not what it was before the turn.
// A run is logged as parked only here, as it may park and wake many times within a turn.
func (t *turn) listChangedRuns(before *Instance) {
	for _, run := range t.in.Runs {
		old := before.Run(run.ID)
		if old != nil && old.Status == run.Status && old.Reason == run.Reason {
			continue
		}
		t.Runs = append(t.Runs, run)
		if run.Status == Parked {
			t.log(Entry{Kind: EntryParked, Run: run.ID, Message: run.Reason})
		}
	}
}

func (p *Program) newTurn(in *Instance, event *Event) *turn {
	stepper := p.steppers.Get().(*machine.Stepper)
	return &turn{Program: p, in: in.clone(), event: event, rules: NewestRules, stepper: stepper}
}

func (t *turn) release() { t.steppers.Put(t.stepper) }

// take does what the event itself asks, before any run moves on.
func (t *turn) take() error {
	event := t.event
	run := t.in.Run(event.Run)
	switch event.Kind {
	case Start:
		return t.start()
	case Signal:
		return t.signal()
	case Migrate:
		return t.migrate()
	case Retire:
		return t.retire()
	case Proceed:
		if !t.in.Ready() {
			return ErrStale
		}
		t.log(Entry{Kind: EntryContinued})
		return nil
	case Report, Lost:
		if run == nil || !run.awaits(event) {
			return ErrStale
		}
		t.returned(run)
		return nil
	case Resume, Cancel:
		if run == nil {
			return refuse("run %s has ended", event.Run)
		}
		if event.Kind == Resume {
			return t.resume(run)
		}
		t.cancel(run)
		return nil
	}
	return badInput("there is no event called %q", event.Kind)
}

// log numbers an entry and adds it to the Change.
func (t *turn) log(entry Entry) {
	t.holdings = nil
	t.in.Seq++
	entry.Seq = t.in.Seq
	if !t.rules.numbersCalls() {
		entry.Call = 0
	}
	t.Entries = append(t.Entries, entry)
}

// end closes a run. It moves the others, so all pointers to runs become invalid.
func (t *turn) end(run *Run, status Status, reason string) {
	if !status.Ended() {
		panic("durable: a run ends as " + status)
	}
	t.log(Entry{Kind: EntryEnded, Run: run.ID, Status: status, Message: reason})
	t.Runs = append(t.Runs, Run{ID: run.ID, Flow: run.Flow, Status: status, Reason: reason, Calls: run.Calls})
	t.in.remove(run.ID)
}

// freeze stops a run until it is resumed or cancelled.
func (t *turn) freeze(run *Run, cause Freeze, reason string) {
	run.setStatus(Frozen, reason)
	run.Freeze = cause
	if run.pending() {
		run.Intent().Freeze = cause
	}
	t.log(Entry{Kind: EntryFrozen, Run: run.ID, Name: string(cause), Message: reason})
}
