package durable

import (
	"encoding/json"
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// start accepts a run. It begins in the model when its flow's clauses allow.
func (t *turn) start() error {
	transition, err := t.transition(t.event.Name, true)
	if err != nil {
		return err
	}
	args, short, err := t.admitRun(transition, t.event.Input)
	if err != nil {
		return err
	}
	id := t.event.Run
	flow := t.Transitions[transition].Name
	switch {
	case id == "" || t.in.Run(id) != nil:
		return badInput("a run needs an id of its own")
	case len(t.in.Runs) >= MaxOpen:
		return refuse("the instance has %d runs that have not ended, which is the limit", MaxOpen)
	case short == nil && t.pastLimit(transition, args):
		return refuse("%s has reached its `limit` in this instance", flow)
	}
	run := Run{ID: id, Flow: flow, Status: Running}
	if t.rules.confinesRuns() {
		run.Env = append([]string{}, t.event.Env...)
	}
	entry := Entry{Kind: EntryStarted, Run: id, Name: flow, Model: t.Hash}
	if short == nil {
		run.Packed = args.Words
		entry.Args = t.brief(args)
	} else {
		// The rest of the input is checked now, while its sender can still be told.
		names := scratch(&Instance{})
		input, err := t.readInput(transition, t.event.Input, names)
		if err != nil {
			return err
		}
		names.brief = true
		run.Input = t.event.Input
		entry.Args = input.args.AppendJSON(nil, names)
	}
	t.in.Runs = append(t.in.Runs, run)
	t.in.NoRunYet = false
	t.noteRoute(transition)
	t.log(entry)
	return nil
}

// admitRun is admit for a run, which can wait. If it lacks an identity that another run may free, it returns the type.
// Unless it returns the arguments, it leaves the instance's names as they were.
func (t *turn) admitRun(transition int, text json.RawMessage) (args machine.Value, short *machine.Type, err error) {
	names := t.in.Names
	handles := t.in.Handles
	c := t.recycling(codec{Instance: t.in})
	args, err = t.admit(transition, text, c)
	if err == nil {
		return args, nil, nil
	}
	t.in.Names = names
	t.in.Handles = handles
	if c.recycler != nil && c.recycler.mayFree {
		return machine.Value{}, c.recycler.short, nil
	}
	return machine.Value{}, nil, err
}

// admitWaiting begins a run that waits for an identity if one is free, and ends it if no run can free one any more.
func (t *turn) admitWaiting(run *Run) {
	args, short, err := t.admitRun(t.transitionNamed(run.Flow), run.Input)
	switch {
	case err != nil:
		t.end(run, Aborted, err.Error())
	case short != nil:
		run.setStatus(Waiting, fmt.Sprintf("it waits for another run to end, as the model was checked with `id %s = %d`",
			short.Name, short.Count))
	default:
		run.Input = nil
		run.Packed = args.Words
		t.holdings = nil
		t.begin(run)
	}
}

// pastLimit reports whether a transition can never start again with some arguments.
func (t *turn) pastLimit(transition int, args machine.Value) bool {
	counter := t.counter("limit of " + t.Transitions[transition].Name)
	if counter.Type == nil {
		return false
	}
	starts := counter.In(t.in.current())
	if starts.Type.Kind == machine.Map {
		// A limit with `each` is counted by a record of the parameters, without those of type data.
		key := machine.NewValue(starts.Type.Key)
		for i, field := range key.Type.Fields {
			param := machine.FieldIndex(args.Type.Fields, field.Name)
			key.Field(i).Set(args.Field(param))
		}
		starts = starts.Entry(key.Index())
	}
	return starts.Int() == starts.Type.Hi
}
