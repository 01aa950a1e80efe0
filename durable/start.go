package durable

import "github.com/fgc/fgc/runtime/machine"

// start accepts a run. It begins in the model when its flow's clauses allow.
func (t *turn) start() error {
	transition, err := t.transition(t.event.Name, true)
	if err != nil {
		return err
	}
	args, err := t.admit(transition)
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
	case t.pastLimit(transition, args):
		return refuse("%s has reached its `limit` in this instance", flow)
	}
	t.in.Runs = append(t.in.Runs, Run{ID: id, Flow: flow, Status: Running, Packed: args.Words})
	t.log(Entry{Kind: EntryStarted, Run: id, Name: flow, Model: t.Hash, Args: t.brief(args)})
	return nil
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
