package temporal

import (
	"context"
	"fmt"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

// Restore has an instance whose workflow was reset or terminated go on from the end of its log. Calls that were in
// flight then are lost, as in a crash. It needs a worker and the audit key.
func (c *Client) Restore(ctx context.Context, instance string) error {
	h := newHistory(c.temporal, c.options.DataConverter, instance)
	id := workflowID(instance)
	described, err := c.temporal.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return fmt.Errorf("instance %s: %w", instance, err)
	}
	current := described.RawResponse.WorkflowExecutionInfo
	halted, err := h.halted(ctx, current.Execution.RunId)
	if err != nil {
		return err
	}
	last := current
	if halted {
		last, err = c.beforeReset(ctx, h)
	} else if current.Status != enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED {
		err = failure(durable.ErrRefused, "instance %s is neither reset nor terminated", instance)
	}
	if err != nil {
		return err
	}
	h.latest = last.Execution.RunId
	b, err := c.successor(ctx, h)
	if err != nil {
		return err
	}
	// Only this execution is ended, so of two who restore at once one fails.
	if current.Status == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
		if err := c.temporal.TerminateWorkflow(ctx, id, current.Execution.RunId, "it was reset"); err != nil {
			return err
		}
	}
	start := client.StartWorkflowOptions{
		ID: id, TaskQueue: current.TaskQueue, WorkflowExecutionErrorWhenAlreadyStarted: true,
		WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}
	by, err := c.placedBy(last)
	if err != nil {
		return err
	}
	if by != "" {
		start.Memo = map[string]any{placedByMemo: by}
	}
	_, err = c.temporal.ExecuteWorkflow(ctx, start, WorkflowType, pack(b).raw())
	return err
}

// halted reports whether an execution comes from a reset, and has added nothing to the log since.
func (h history) halted(ctx context.Context, id string) (bool, error) {
	e, err := h.open(ctx, id)
	if err != nil || e.original == id {
		return false, err
	}
	err = h.pages(e, func(page) error { return nil })
	return !e.recordedSinceReset, err
}

// beforeReset finds the execution that has the end of the log. A reset may have gone back to any earlier one.
func (c *Client) beforeReset(ctx context.Context, h history) (*workflowpb.WorkflowExecutionInfo, error) {
	all, err := c.list(ctx, fmt.Sprintf("WorkflowId = %q", workflowID(h.instance)))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, newestFirst)
	for _, e := range all {
		halted, err := h.halted(ctx, e.Execution.RunId)
		if err != nil {
			return nil, err
		}
		if halted {
			continue
		}
		if e.Status == enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED || e.Status == enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED {
			return e, nil
		}
		break
	}
	return nil, failure(durable.ErrRefused, "Temporal does not list the execution of instance %s that the reset ended: "+
		"try again in a moment, unless retention has deleted it", h.instance)
}

// successor is the input of an execution that follows a closed one. The state comes from the log, and the request keys
// from a worker.
func (c *Client) successor(ctx context.Context, h history) (*beginning, error) {
	a := audit{Verified: Verified{Instance: h.instance}, key: c.options.AuditKey}
	if err := a.read(ctx, h); err != nil {
		return nil, err
	}
	if a.midEvent {
		return nil, failure(durable.ErrRefused, "the log of instance %s ends in the middle of an event", h.instance)
	}
	e, err := h.open(ctx, h.latest)
	if err != nil {
		return nil, err
	}
	b := &e.beginning
	recorded := b.Carried == nil && a.Entries > 0 || b.Carried != nil && b.Carried.Chain != a.replay.Chain
	if recorded {
		value, err := c.temporal.QueryWorkflow(ctx, workflowID(h.instance), h.latest, statusQuery, question{Whole: true})
		if err != nil {
			return nil, fmt.Errorf("no worker has answered for instance %s: %w", h.instance, err)
		}
		b = &beginning{}
		if err := value.Get(b); err != nil {
			return nil, err
		}
		if b.Carried == nil {
			return nil, fmt.Errorf("instance %s cannot be restored, as its worker is an older version of fgc", h.instance)
		}
		// The worker may have applied a report that the execution had no time to record.
		b.Carried.Instance = a.replay.Instance
		b.Carried.Chain = a.replay.Chain
	}
	b.Follows = h.latest
	return b, nil
}

// loseCalls deals with the calls that were in flight when the execution that this one restores was ended. Their workers
// have stopped them by the time that they are lost.
func (in *instance) loseCalls(ctx workflow.Context) {
	for _, run := range in.Instance.Runs {
		if row := in.row(run.ID); row != nil {
			row.Status = run.Status
		}
		if !run.Calling() {
			continue
		}
		lost := run.Lost()
		in.calling++
		workflow.Go(ctx, func(ctx workflow.Context) {
			must(workflow.Sleep(ctx, in.host.LostAfter))
			in.calling--
			in.applyOwn(ctx, lost)
		})
	}
}
