package durable

import "github.com/fgc/fgc/runtime/machine"

// signal fires an action, or queues it behind a call or a signal that it conflicts with. Asking the sender to try
// again instead would let a loop of calls starve it.
func (t *turn) signal() error {
	transition, err := t.transition(t.event.Name, false)
	if err != nil {
		return err
	}
	if err := t.checkHome(transition); err != nil {
		return err
	}
	c := t.recycling(codec{Instance: t.in})
	args, err := t.admit(transition, t.event.Input, c)
	if err != nil && c.recycler != nil && c.recycler.mayFree {
		return refuse("%v; the signal is not stored, so send it again when one of those runs has ended", err)
	}
	if err != nil {
		return err
	}
	t.noteRoute(transition)
	obstacle := t.obstacleTo(transition, t.in.Signals)
	if obstacle == "" {
		return t.fire(transition, args, t.event.Reply, 0)
	}
	if len(t.in.Signals) >= MaxOpen {
		return refuse("the instance has %d signals waiting, which is the limit", MaxOpen)
	}
	name := t.Transitions[transition].Name
	t.log(Entry{Kind: EntryQueued, Name: name, Args: t.brief(args), Message: obstacle})
	event := Event{Kind: Signal, Name: name, Input: t.event.Input, Reply: t.event.Reply}
	t.in.Signals = append(t.in.Signals, Queued{Seq: t.in.Seq, Event: event})
	return nil
}

// obstacleTo says what an action must wait for, given the queued signals that came before it. It is empty for nothing.
func (t *turn) obstacleTo(transition int, earlier []Queued) string {
	footprint := t.facts.Transitions[transition]
	if holder := t.holder(footprint); holder != nil {
		return t.describeWait(holder)
	}
	if t.overtakes(footprint, earlier) {
		return behindSignal
	}
	return ""
}

// fire takes an action's step. The reply may be nil, and queuedAt is 0 for a signal that did not wait.
func (t *turn) fire(transition int, args machine.Value, reply *Reply, queuedAt int) error {
	action := t.Transitions[transition]
	outcomes := t.starts(transition, args)
	if len(outcomes) == 0 {
		if t.pastLimit(transition, args) {
			return refuse("%s has reached its `limit` in this instance", action.Name)
		}
		return refuse("%s is not possible now: its `when` is false, or an argument is not in its collection", action.Name)
	}
	if reply == nil {
		reply = &Reply{}
	}
	reported := filter(outcomes, func(o *machine.Outcome) bool { return t.fitsMark(o, reply.Mark) })
	if risk := t.risk(reported); risk != "" {
		return refuse("the instance is off the model, and %s could break %s", action.Name, risk)
	}
	matched, err := t.match(subject{name: action.Name, writes: action.Writes}, [][]*machine.Outcome{outcomes}, reply)
	if err != nil {
		return badInput("%v", err)
	}
	o := matched[0]
	t.push(o.Appends)
	t.log(Entry{
		Kind: EntrySignalled, Name: action.Name, Queued: queuedAt,
		Args: t.brief(args), Marks: t.markNames(o.Marks), Writes: t.writes(t.in.current(), o.Next),
	})
	t.moveTo(nextStates(matched))
	return nil
}

// fireQueued fires the signals that need wait no longer. Their senders have gone, so a refusal is only logged.
func (t *turn) fireQueued() {
	var waiting []Queued
	for _, q := range t.in.Signals {
		transition := t.transitionNamed(q.Event.Name)
		if t.obstacleTo(transition, waiting) != "" {
			waiting = append(waiting, q)
			continue
		}
		input, err := t.readInput(transition, q.Event.Input, codec{Instance: t.in})
		if err == nil {
			err = t.fire(transition, input.args, q.Event.Reply, q.Seq)
		}
		if err != nil {
			t.log(Entry{Kind: EntryRefused, Name: q.Event.Name, Queued: q.Seq, Message: err.Error()})
		}
	}
	t.in.Signals = waiting
}
