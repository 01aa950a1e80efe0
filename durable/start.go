package durable

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// start accepts a run. It begins in the model when its flow's clauses allow.
func (t *turn) start() error {
	transition, err := t.transition(t.event.Name, true)
	if err != nil {
		return err
	}
	args, err := t.admit(transition)
	name := t.Transitions[transition].Name
	switch {
	case err != nil:
		return err
	case t.event.Run == "" || t.in.Run(t.event.Run) != nil:
		return badInput("a run needs an id of its own")
	case len(t.in.Runs) >= MaxOpen:
		return refuse("the instance has %d runs that have not ended, which is the limit", MaxOpen)
	case t.pastLimit(transition, args):
		return refuse("%s has reached its `limit` in this instance", name)
	}
	t.in.Runs = append(t.in.Runs, Run{ID: t.event.Run, Flow: name, Status: Running, Packed: args.Words})
	t.log(Entry{Kind: EntryStarted, Run: t.event.Run, Name: name, Model: t.Hash, Args: t.brief(args)})
	return nil
}

// pastLimit reports whether a transition can never start again with some arguments.
func (t *turn) pastLimit(transition int, args machine.Value) bool {
	counter := t.counter("limit of " + t.Transitions[transition].Name)
	if counter.Type == nil {
		return false
	}
	starts := counter.In(t.in.States[0])
	if starts.Type.Kind == machine.Map {
		key := machine.NewValue(starts.Type.Key)
		for i, field := range key.Type.Fields {
			key.Field(i).Set(args.Field(machine.FieldIndex(args.Type.Fields, field.Name)))
		}
		starts = starts.Entry(key.Index())
	}
	return starts.Int() == starts.Type.Hi
}

// signal fires an action, or queues it behind a call. Asking the sender to try again would let a loop of calls starve it.
func (t *turn) signal() error {
	transition, err := t.transition(t.event.Name, false)
	if err != nil {
		return err
	}
	args, err := t.admit(transition)
	if err != nil {
		return err
	}
	holder := t.holder(t.facts.Transitions[transition])
	if holder == nil {
		return t.fire(transition, args, t.event.Reply, 0)
	}
	if len(t.in.Signals) >= MaxOpen {
		return refuse("the instance has %d signals waiting, which is the limit", MaxOpen)
	}
	name := t.Transitions[transition].Name
	t.log(Entry{Kind: EntryQueued, Name: name, Args: t.brief(args), Message: t.waitsFor(holder)})
	t.in.Signals = append(t.in.Signals, Queued{t.in.Seq, Event{Kind: Signal, Name: name, Input: t.event.Input, Reply: t.event.Reply}})
	return nil
}

func (t *turn) fire(transition int, args machine.Value, reply *Reply, queued int) error {
	action := t.Transitions[transition]
	outcomes := t.starts(transition, args)
	if len(outcomes) == 0 && t.pastLimit(transition, args) {
		return refuse("%s has reached its `limit` in this instance", action.Name)
	} else if len(outcomes) == 0 {
		return refuse("%s is not possible now: its `when` is false, or an argument is not in its collection", action.Name)
	}
	if reply == nil {
		reply = &Reply{}
	}
	matched, err := t.match(subject{action.Name, nil, action.Writes}, [][]*machine.Outcome{outcomes}, reply)
	if err != nil {
		return badInput("%v", err)
	}
	o := matched[0]
	t.push(o.Appends)
	t.log(Entry{
		Kind: EntrySignalled, Name: action.Name, Queued: queued,
		Args: t.brief(args), Marks: t.markNames(o.Marks), Writes: t.writes(t.in.States[0], o.Next),
	})
	t.moveTo(nextStates(matched))
	return nil
}

// fireQueued fires the signals that need wait no longer.
func (t *turn) fireQueued() {
	t.in.Signals = slices.DeleteFunc(t.in.Signals, func(q Queued) bool {
		transition := t.transitionNamed(q.Event.Name)
		if t.holder(t.facts.Transitions[transition]) != nil {
			return false
		}
		input, err := t.readInput(transition, q.Event.Input, codec{Instance: t.in})
		if err == nil {
			err = t.fire(transition, input.args, q.Event.Reply, q.Seq)
		}
		if err != nil {
			t.log(Entry{Kind: EntryRefused, Name: q.Event.Name, Queued: q.Seq, Message: err.Error()})
		}
		return true
	})
}

// holder is a run whose call, between its intent and its result, keeps a step waiting. A frozen one comes first.
func (t *turn) holder(step Footprint) (holder *Run) {
	for i := range t.in.Runs {
		run := &t.in.Runs[i]
		if run.pending() && t.facts.Blocks[t.blockOf(run)].conflicts(step) && (holder == nil || run.Status == Frozen) {
			holder = run
		}
	}
	return holder
}

func (t *turn) waitsFor(holder *Run) string {
	text := fmt.Sprintf("it waits for the call of %s by run %s", t.Blocks[t.blockOf(holder)].Name, holder.ID)
	if holder.Status == Frozen {
		text += ", which is frozen"
	}
	return text
}
