package temporal

import (
	"path"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

const (
	// maxWaiters keeps free some of the ten updates that Temporal lets a workflow have in flight. Other senders poll.
	maxWaiters = 4
	// maxResult bounds the result of an update. A sender gets a larger one by query.
	maxResult = 32 << 10
)

// validate keeps a command that would be refused out of the history.
func (in *instance) validate(ctx workflow.Context, c command) error {
	if in.repeats(c) {
		return nil
	}
	name := in.name
	if in.Chain.Head != "" {
		if err := in.Chain.Takes(in.host.AuditKey); err != nil {
			return exported(failure(durable.ErrRefused, "the worker cannot advance instance %s: %v", name, err))
		}
	}
	edited := c.Hash != "" && c.Hash != in.began.Hash
	if own := path.Base(in.began.Source.Path); edited && c.File != own {
		return exported(failure(durable.ErrBadInput,
			"instance %s belongs to %s, whose model has the same name as that of %s: give one a `model` line of its own",
			name, own, c.File))
	}
	if in.info.GetCurrentHistoryLength() >= fullEvents || in.info.GetCurrentHistorySize() >= fullBytes {
		return exported(failure(durable.ErrRefused,
			"the history of instance %s is full: try again when its calls in flight have returned", name))
	}
	_, _, err := in.try(ctx, c.Event)
	if err != nil && edited {
		err = failure(err, "%v (instance %s stays on the source that it began with, which the file no longer has)", err, name)
	}
	return exported(err)
}

func (in *instance) repeats(c command) bool {
	return in.receipt(c.ID) != nil || c.Event.Kind == durable.Start && in.row(c.Event.Run) != nil
}

// update applies a command, and waits for what comes of it unless that would keep others waiting.
func (in *instance) update(ctx workflow.Context, c command) (converter.RawValue, error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if !in.repeats(c) {
		change, err := in.apply(ctx, c.Event)
		if err != nil {
			return converter.RawValue{}, exported(err)
		}
		in.acknowledge(c, change)
	}
	in.updates++
	q := question{c.Event.Run, c.ID}
	if in.waiters < maxWaiters {
		in.waiters++
		must(workflow.Await(ctx, func() bool { return in.final(q) || in.draining() }))
		in.waiters--
	}
	result := pack(in.answer(q))
	if len(result) > maxResult {
		result = pack(status{})
	}
	return result.raw(), nil
}
