package durable

import (
	"errors"
	"slices"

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

// turn is the work on one event.
type turn struct {
	*Program
	Change
	in      *Instance
	event   *Event
	stepper *machine.Stepper
	// widened says that in.States holds all that unobserved actions lead to.
	widened bool
}

// Apply takes an event, and then every step that it makes possible, up to the calls of extern blocks.
// It leaves its arguments as they are.
func (p *Program) Apply(in *Instance, event Event) (*Change, error) {
	if !p.Reads(in) {
		return nil, errors.New("the instance was stored by a version of fgc that packs its state in another way")
	}
	var err error
	if event.Input, err = compact("the input", event.Input); err != nil {
		return nil, err
	}
	if event.Reply, err = event.Reply.checked(); err != nil {
		return nil, err
	}
	t := p.newTurn(in, &event)
	defer t.release()
	if err := t.take(); err != nil {
		return nil, err
	}
	t.settle()
	t.forgetPayloads()
	for _, run := range t.in.Runs {
		if old := in.Run(run.ID); old == nil || old.Status != run.Status || old.Reason != run.Reason {
			t.Runs = append(t.Runs, run)
			if run.Status == Parked {
				t.log(Entry{Kind: EntryParked, Run: run.ID, Message: run.Reason})
			}
		}
	}
	t.Instance, t.Entries[0].Cause = t.in, &event
	return &t.Change, nil
}

func (p *Program) newTurn(in *Instance, event *Event) *turn {
	return &turn{Program: p, in: in.clone(), event: event, stepper: p.steppers.Get().(*machine.Stepper)}
}

func (t *turn) release() { t.steppers.Put(t.stepper) }

func (t *turn) take() error {
	event := t.event
	switch event.Kind {
	case Start:
		return t.start()
	case Signal:
		return t.signal()
	case Proceed:
		if !t.in.Ready() {
			return ErrStale
		}
		t.log(Entry{Kind: EntryContinued})
		return nil
	}
	run := t.in.Run(event.Run)
	switch event.Kind {
	case Report, Lost:
		if run == nil || !run.Calling() || run.Key() != event.Key || run.Intent.Attempt != event.Attempt {
			return ErrStale
		}
		t.returned(run)
		return nil
	case Resume, Cancel:
		if run == nil {
			return refuse("run %s has ended", event.Run)
		} else if event.Kind == Resume {
			return t.resume(run)
		}
		t.cancel(run)
		return nil
	}
	return badInput("there is no event called %q", event.Kind)
}

func (t *turn) log(entry Entry) {
	t.in.Seq++
	entry.Seq = t.in.Seq
	t.Entries = append(t.Entries, entry)
}

// end closes a run. Pointers to runs are good no longer.
func (t *turn) end(run *Run, status Status, reason string) {
	ended := Run{ID: run.ID, Flow: run.Flow, Status: status, Reason: reason, Calls: run.Calls}
	t.log(Entry{Kind: EntryEnded, Run: run.ID, Status: status, Message: reason})
	t.Runs = append(t.Runs, ended)
	t.in.Runs = slices.DeleteFunc(t.in.Runs, func(r Run) bool { return r.ID == ended.ID })
}

func (t *turn) freeze(run *Run, cause Freeze, reason string) {
	run.Status = Frozen
	run.Freeze = cause
	run.Reason = reason
	t.log(Entry{Kind: EntryFrozen, Run: run.ID, Name: string(cause), Message: reason})
}
