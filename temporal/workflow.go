package temporal

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

// instance is one execution of an instance's workflow.
type instance struct {
	carried
	host  *workerHost
	model *model
	began beginning
	info  *workflow.Info
	name  string
	// rules is the version of the core's rules that the last event had, and rulesAsked counts the events that asked.
	rules      durable.Rules
	rulesAsked int
	// resetAsked counts the times that an execution which comes from a reset has asked whether to halt.
	resetAsked int
	// size is that of the Instance as JSON.
	size int

	// The outbox: entries that are not in the history yet, and calls that are not scheduled yet.
	unrecorded  []durable.Entry
	unscheduled []durable.Call
	// calling counts the calls from their intent to their report.
	calling int
	// updates counts those that this execution has taken, and waiters those that wait for their result.
	updates, waiters int
	// task is the length of the history when the current workflow task began, and spent the bytes that it has sent.
	task, spent int
}

// Temporal ends a workflow at 51,200 events or 50 MiB, refuses updates after 2,000, and suggests continuing as new at
// 4,096 events or 4 MiB.
const (
	overdueEvents, overdueBytes, overdueUpdates = 20_000, 16 << 20, 1500
	fullEvents, fullBytes, fullUpdates          = 40_000, 32 << 20, 1700
	// cancelReserve is how many further updates may cancel runs.
	cancelReserve = 280
)

// workflow panics where it cannot go on. That fails the task and not the instance, which waits for a worker that can.
func (h *workerHost) workflow(ctx workflow.Context, b beginning) error {
	// Temporal's own cancellation would abandon calls in flight, and leave no trace in the log.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	m, err := h.modelOf(&b)
	must(err)
	in := &instance{carried: carried{Instance: &durable.Instance{}}, host: h, model: m, began: b, info: workflow.GetInfo(ctx)}
	in.name = instanceNamed(in.info.WorkflowExecution.ID)
	if b.Carried != nil {
		in.carried = *b.Carried
		in.size = len(pack(b.Carried.Instance))
	}
	if b.Follows != "" {
		in.began.Follows = ""
		in.loseCalls(ctx)
	}
	must(workflow.SetQueryHandler(ctx, statusQuery, in.query))
	validated := workflow.UpdateHandlerOptions{Validator: in.validate}
	must(workflow.SetUpdateHandlerWithOptions(ctx, eventUpdate, in.update, validated))
	for {
		must(workflow.Await(ctx, func() bool { return !in.sent() || in.mayProceed() || in.mayClose(ctx) }))
		switch {
		case len(in.unrecorded) > 0:
			in.record(ctx)
		case len(in.unscheduled) > 0:
			in.schedule(ctx)
		case in.mayProceed():
			in.applyOwn(ctx, durable.Event{Kind: durable.Proceed})
		case in.finished():
			in.haltIfReset(ctx)
			return nil
		default:
			in.haltIfReset(ctx)
			return workflow.NewContinueAsNewError(ctx, WorkflowType, pack(in.whole()).raw())
		}
	}
}

// whole is the input of an execution that goes on from here.
func (in *instance) whole() beginning {
	b := in.began
	b.Format = format
	b.Carried = &in.carried
	return b
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// sent reports whether the outbox is empty.
func (in *instance) sent() bool { return len(in.unrecorded)+len(in.unscheduled) == 0 }

func (in *instance) mayProceed() bool { return in.Instance.Ready() && !in.draining() }

// finished reports whether the one run that the instance was made for has ended.
func (in *instance) finished() bool {
	return in.began.Single && in.Instance.Seq > 0 && len(in.Instance.Runs) == 0
}

// mayClose reports whether the execution can complete, or continue as new, with nobody left waiting.
func (in *instance) mayClose(ctx workflow.Context) bool {
	return (in.finished() || in.draining() && in.calling == 0) && workflow.AllHandlersFinished(ctx)
}

// draining reports whether no call is to begin, as an activity cannot outlive its execution. It waits for a moment
// with no call in flight, so that a slow call holds up the other runs only when the history has grown very long.
func (in *instance) draining() bool {
	events := in.info.GetCurrentHistoryLength()
	due := in.info.GetContinueAsNewSuggested() || in.began.ContinueAfter > 0 && events >= in.began.ContinueAfter
	overdue := events >= overdueEvents || in.info.GetCurrentHistorySize() >= overdueBytes || in.updates >= overdueUpdates
	return overdue || due && in.calling == 0
}

// try returns what an event would do, and the size of the instance after it. It refuses data that would make the
// instance too large to continue as new.
func (in *instance) try(ctx workflow.Context, m *model, event durable.Event) (*durable.Change, int, error) {
	event.At = workflow.Now(ctx).UTC()
	event.Hold = in.draining()
	change, err := m.Apply(in.Instance, event)
	if err != nil {
		return nil, 0, err
	}
	state := pack(change.Instance)
	bringsData := event.Kind == durable.Start || event.Kind == durable.Signal || event.Reply != nil || event.Move != nil
	if bringsData && len(state) > in.size {
		err = state.within("with it the instance's state", MaxPayload)
	}
	return change, len(state), err
}

// apply advances the instance by an event of a model, and puts what follows from it in the outbox.
func (in *instance) apply(ctx workflow.Context, m *model, event durable.Event) (*durable.Change, error) {
	event.Rules = in.nextRules(ctx)
	change, size, err := in.try(ctx, m, event)
	if err != nil {
		return nil, err
	}
	in.moveTo(m)
	updateMemo(ctx, in.Instance, change.Instance)
	in.Instance = change.Instance
	in.size = size
	in.unrecorded = append(in.unrecorded, change.Entries...)
	in.unscheduled = append(in.unscheduled, change.Calls...)
	in.calling += len(change.Calls)
	in.track(change)
	return change, nil
}

// applyOwn applies an event that nobody waits to hear about.
func (in *instance) applyOwn(ctx workflow.Context, event durable.Event) {
	if in.size > MaxPayload {
		event.Error = clip(event.Error, maxReason) // it stays in the state
	}
	_, err := in.apply(ctx, in.model, event)
	if errors.Is(err, durable.ErrBadInput) && event.Reply != nil {
		_, err = in.apply(ctx, in.model, withoutReply(event, durable.InvalidReply, fmt.Errorf("the reply is not kept: %w", err)))
	}
	must(err)
}
