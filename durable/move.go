package durable

import (
	"encoding/json"
	"slices"
)

// An instance moves to another version of its model by an event, which the new version's Program applies. The event
// holds the state in a form that needs no old Program, and a Replay sees that it is the state which the log led to.
// It is for the host to see that the new model passes its check from there: see Program.Arrival.

// Move is the content of a Migrate event.
type Move struct {
	// Model is the hash of the model that the instance moves to.
	Model string `json:"model"`
	// Seq is the length of the log when the move was prepared. If that has grown, the event is stale.
	Seq int `json:"seq"`
	// State is nil if there is none to carry over.
	State *Carried `json:"state,omitempty"`
	// Values has, by name, the values that a person gives to parts of the state.
	Values map[string]json.RawMessage `json:"values,omitempty"`
	// Redo is set if the move goes back to before a run, to retry it.
	Redo *Redo `json:"redo,omitempty"`
}

// Live reports whether an instance has begun, and has not been retired since.
func (in *Instance) Live() bool { return in.Seq > 0 && !in.Retired }

// Idle reports whether an instance has no open run and no queued signal.
func (in *Instance) Idle() bool { return len(in.Runs)+len(in.Signals) == 0 }

// MoveTo prepares the event that takes an instance from this program to another.
func (p *Program) MoveTo(next *Program, in *Instance, values map[string]json.RawMessage) Event {
	return Event{Kind: Migrate, Move: &Move{Model: next.Hash, Seq: in.Seq, State: p.carry(in), Values: values}}
}

// Arrival returns an instance with the state from which a Migrate event goes on, or nil if that is an initial one.
func (p *Program) Arrival(in *Instance, event Event) (*Instance, error) {
	t := p.newTurn(in, &event)
	defer t.release()
	if err := t.enter(); err != nil || t.in.Retired {
		return nil, err
	}
	return t.in, nil
}

// migrate moves the instance to this program.
func (t *turn) migrate() error {
	move := t.event.Move
	before := t.in.clone()
	if err := t.enter(); err != nil {
		return err
	}
	t.fillArrays()
	t.log(Entry{Kind: EntryMigrated, Model: t.Hash, Writes: move.Values})
	if move.Redo == nil {
		return nil
	}
	if frozen := before.Run(move.Redo.Run); frozen != nil {
		t.end(frozen, Cancelled, "it is retried as run "+t.event.Run)
	}
	return t.redo(move.Redo, before.Signals)
}

// enter replaces the instance's state by the one that the event carries.
func (t *turn) enter() error {
	move := t.event.Move
	switch {
	case move == nil || move.Model != t.Hash:
		return badInput("the move is not one to this model")
	case move.Seq != t.in.Seq:
		return kindError{ErrStale, "the instance has changed since the move was prepared"}
	case move.Redo != nil:
		t.rewind(move.Redo)
	}
	if err := t.checkIdle(); err != nil {
		return err
	}
	t.in.Layout = t.layout
	if move.State != nil {
		return t.arrive(move.State, move.Values)
	}
	if len(move.Values) > 0 {
		return badInput("it starts afresh, so it has no state to give values to")
	}
	t.reset()
	return nil
}

func (t *turn) checkIdle() error {
	if len(t.in.Runs) > 0 {
		run := t.in.Runs[0]
		return refuse("run %s is %s, and a run finishes on the source that it began with", run.ID, run.Status)
	}
	if len(t.in.Signals) > 0 {
		return refuse("a signal of %s is queued", t.in.Signals[0].Event.Name)
	}
	return nil
}

// reset leaves the instance as one that the next start creates. Its log goes on, and no handle is used twice.
func (t *turn) reset() {
	initial := slices.Clone(t.stepper.Init()[0])
	t.in.Retired = true
	t.in.Names = nil
	t.in.Given = nil
	t.in.NoRunYet = false
	t.moveTo([][]uint64{initial})
}

// retire gives up an instance's state, so that its name is free for a fresh one.
func (t *turn) retire() error {
	if !t.in.Live() {
		return refuse("it has been retired already")
	}
	if err := t.checkIdle(); err != nil {
		return err
	}
	t.log(Entry{Kind: EntryRetired})
	*t.in = Instance{Layout: t.in.Layout, Seq: t.in.Seq, Handles: t.in.Handles, Payloads: t.in.Payloads}
	t.reset()
	return nil
}
