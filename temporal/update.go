package temporal

import (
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
	name := in.name
	if in.wasReset() {
		return exported(resetError(name))
	}
	if in.full(c) {
		return exported(failure(durable.ErrRefused,
			"the history of instance %s is full: try again when its calls in flight have returned", name))
	}
	if in.repeats(c) {
		return nil
	}
	if id := c.keyedID(); id != "" && in.Keys.has(id) {
		return exported(failure(durable.ErrRefused,
			"instance %s has served this request key, too long ago to say what came of it: see its log", name))
	}
	if in.Chain.Head != "" {
		if err := in.Chain.Takes(in.host.AuditKey); err != nil {
			return exported(failure(durable.ErrRefused, "the worker cannot advance instance %s: %v", name, err))
		}
	}
	if err := in.checkSource(c); err != nil {
		return exported(err)
	}
	m, err := in.modelAfter(c)
	if err == nil {
		_, _, err = in.try(ctx, m, c.Event)
	}
	return exported(err)
}

// full reports whether the execution has no room for a command. It keeps some for cancelling runs.
func (in *instance) full(c command) bool {
	if c.Event.Kind == durable.Cancel {
		return in.updates >= fullUpdates+cancelReserve
	}
	return in.updates >= fullUpdates ||
		in.info.GetCurrentHistoryLength() >= fullEvents || in.info.GetCurrentHistorySize() >= fullBytes
}

// obey applies a command. Another may have moved the instance since this one was validated.
func (in *instance) obey(ctx workflow.Context, c command) (*durable.Change, error) {
	if err := in.checkSource(c); err != nil && c.Exact {
		return nil, err
	}
	m, err := in.modelAfter(c)
	if err != nil {
		return nil, err
	}
	return in.apply(ctx, m, c.Event)
}

func (in *instance) repeats(c command) bool {
	return in.receipt(c.ID) != nil || c.Event.Kind == durable.Start && in.row(c.Event.Run) != nil
}

// update applies a command, and waits for what comes of it unless that would keep others waiting.
func (in *instance) update(ctx workflow.Context, c command) (converter.RawValue, error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	in.updates++
	if !in.repeats(c) {
		change, err := in.obey(ctx, c)
		if err != nil {
			return converter.RawValue{}, exported(err)
		}
		in.acknowledge(c, change)
	}
	q := question{Run: c.Event.Run, Command: c.ID}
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
