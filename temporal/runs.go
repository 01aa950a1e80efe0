package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

// The bounds of the pause between two queries about a run that is under way.
const shortestPause, longestPause = 5 * time.Millisecond, 500 * time.Millisecond

// listPage is how many instances are asked about their runs at a time.
const listPage = 20

func notFound(instance string) error {
	return fmt.Errorf("instance %s was %w on Temporal", instance, host.ErrNotFound)
}

func (c *Client) whyNotOpen(ctx context.Context, instance string) error {
	described, err := c.temporal.DescribeWorkflow(ctx, workflowID(instance), "")
	if isA[*serviceerror.NotFound](err) {
		return notFound(instance)
	} else if err != nil {
		return err
	}
	closed := failure(durable.ErrRefused, "instance %s is closed: its workflow is %s", instance,
		strings.ToLower(described.Status.String()))
	return cmp.Or(c.terminated(ctx, instance), closed)
}

func (c *Client) ask(ctx context.Context, instance string, q question) (*status, error) {
	answer := &status{}
	value, err := c.temporal.QueryWorkflow(ctx, workflowID(instance), "", statusQuery, q)
	if isA[*serviceerror.NotFound](err) {
		return nil, notFound(instance)
	} else if err != nil {
		return nil, cmp.Or(c.terminated(ctx, instance), fmt.Errorf("no worker has answered for instance %s: %w", instance, err))
	}
	err = value.Get(answer)
	if answer.Reset {
		return nil, resetError(instance)
	}
	return answer, err
}

// terminated returns an error if an instance's workflow is known to have been terminated.
func (c *Client) terminated(ctx context.Context, instance string) error {
	described, _ := c.temporal.DescribeWorkflow(ctx, workflowID(instance), "")
	if described == nil || described.Status != enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED {
		return nil
	}
	return failure(durable.ErrRefused,
		"instance %s is closed: its workflow is terminated, and `fgc-temporal restore` goes on from the end of its log", instance)
}

// follow polls an instance until it has answered, and with wait set until the answer is final. It outlasts a time with
// no worker.
func (c *Client) follow(ctx context.Context, instance string, q question, answer *status, wait bool) (*status, error) {
	var pause time.Duration
	for !answer.Final && (wait || answer.Runs == nil) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		var err error
		answer, err = c.ask(ctx, instance, q)
		if unanswered(err) {
			answer = &status{}
		} else if err != nil {
			return nil, err
		}
		if pause == longestPause && !answer.Final {
			if err := c.terminated(ctx, instance); err != nil {
				return nil, err
			}
		}
		pause = min(max(2*pause, shortestPause), longestPause)
	}
	return answer, nil
}

// unanswered reports whether a query failed only for now, and is worth asking again.
func unanswered(err error) bool {
	return isA[*serviceerror.DeadlineExceeded](err) || isA[*serviceerror.FailedPrecondition](err) ||
		isA[*serviceerror.WorkflowNotReady](err) || isA[*serviceerror.ResourceExhausted](err) ||
		errors.Is(err, context.DeadlineExceeded)
}

func (s *status) outcome(instance, run string) (*host.Outcome, error) {
	if len(s.Runs) == 0 || s.Runs[0].ID != run {
		return nil, fmt.Errorf("run %q was %w among the open and the last %d ended runs of instance %s",
			run, host.ErrNotFound, rememberedRuns, instance)
	}
	return &host.Outcome{Run: s.Runs[0], Standing: s.Standing, Others: s.Runs[1:], Replies: s.Replies}, nil
}

// Status is how a run stands, and for a frozen call what could be said of it.
func (c *Client) Status(ctx context.Context, instance, run string) (*host.Outcome, error) {
	answer, err := c.ask(ctx, instance, question{Run: run})
	if err != nil {
		return nil, err
	}
	return answer.outcome(instance, run)
}

// Show is Status with the run's entries, and the signals that came while it was open.
func (c *Client) Show(ctx context.Context, instance, run string) (*host.Outcome, error) {
	outcome, err := c.Status(ctx, instance, run)
	if err != nil {
		return nil, err
	}
	open := false
	return outcome, c.Log(ctx, instance, func(record durable.Record) error {
		entry, err := record.Entry()
		if entry.Run == run || open && entry.Run == "" {
			outcome.Entries = append(outcome.Entries, entry)
			open = entry.Kind != durable.EntryEnded
		}
		return err
	})
}

// Wait is Status once the run has ended, is parked or is frozen.
func (c *Client) Wait(ctx context.Context, instance, run string) (*host.Outcome, error) {
	answer, err := c.follow(ctx, instance, question{Run: run}, &status{}, true)
	if err != nil {
		return nil, err
	}
	return answer.outcome(instance, run)
}

// RunsOf lists the open runs of an instance and the last that ended, newest first.
func (c *Client) RunsOf(ctx context.Context, instance string) ([]host.Run, error) {
	answer, err := c.ask(ctx, instance, question{})
	if err != nil {
		return nil, err
	}
	slices.Reverse(answer.Runs)
	slices.SortStableFunc(answer.Runs, func(a, b host.Run) int { return b.Started.Compare(a.Started) })
	return answer.Runs, nil
}

// Runs lists the runs of the task queue, an instance after another. It reads Temporal's visibility store, which lags
// by a moment. A run whose workflow was terminated under it is host.Interrupted.
func (c *Client) Runs(ctx context.Context, filter host.Filter) ([]host.Run, error) {
	if filter.Instance != "" {
		runs, err := c.RunsOf(ctx, filter.Instance)
		return pick(runs, filter), err
	}
	runs := []host.Run{}
	for executions, err := range c.executions(ctx, filter) {
		if err != nil {
			return nil, err
		}
		found := make([][]host.Run, len(executions))
		group, ctx := errgroup.WithContext(ctx)
		for i, execution := range executions {
			group.Go(func() (err error) {
				found[i], err = c.runsIn(ctx, execution)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		runs = append(runs, slices.Concat(found...)...)
		runs = pick(runs, filter)
		if filter.Limit > 0 && len(runs) == filter.Limit {
			break
		}
	}
	return runs, nil
}

// pick keeps the runs that match a filter, up to its limit.
func pick(runs []host.Run, filter host.Filter) []host.Run {
	runs = slices.DeleteFunc(runs, func(run host.Run) bool { return !filter.Matches(run) })
	if filter.Limit > 0 && len(runs) > filter.Limit {
		return runs[:filter.Limit]
	}
	return runs
}

// runsIn lists the runs of a workflow execution. Those that were open when it closed are interrupted.
func (c *Client) runsIn(ctx context.Context, execution *workflowpb.WorkflowExecutionInfo) ([]host.Run, error) {
	name := instanceNamed(execution.Execution.WorkflowId)
	runs, err := c.RunsOf(ctx, name)
	if errors.Is(err, durable.ErrRefused) {
		// An instance that cannot name its runs has one row, which says why.
		row := host.Run{Status: host.Interrupted, Reason: err.Error(), Started: execution.StartTime.AsTime()}
		row.Updated = row.Started
		row.Model, row.Instance, _ = strings.Cut(name, "/")
		return []host.Run{row}, nil
	}
	if errors.Is(err, host.ErrNotFound) {
		return nil, nil // its retention has just ended
	}
	for i := range runs {
		if execution.Status != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING && !runs[i].Status.Ended() {
			runs[i].Status = host.Interrupted
			runs[i].Reason = "its workflow is " + strings.ToLower(execution.Status.String())
		}
	}
	return runs, err
}

// executions yields pages with the latest execution of each instance that may have runs which a filter picks.
func (c *Client) executions(ctx context.Context, filter host.Filter) iter.Seq2[[]*workflowpb.WorkflowExecutionInfo, error] {
	query := fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus != 'ContinuedAsNew'", WorkflowType)
	if filter.Status != "" && !filter.Status.Ended() {
		query += " AND ExecutionStatus != 'Completed'"
	}
	return func(yield func([]*workflowpb.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: listPage}
		seen := map[string]bool{}
		for {
			listed, err := c.temporal.ListWorkflow(ctx, request)
			// Names are compared here, so that none is ever read as part of a query.
			picked := slices.DeleteFunc(listed.GetExecutions(), func(e *workflowpb.WorkflowExecutionInfo) bool {
				id := e.Execution.WorkflowId
				repeated := seen[id]
				seen[id] = true
				otherModel := filter.Model != "" && !strings.HasPrefix(id, workflowID(filter.Model)+"/")
				return repeated || otherModel || e.TaskQueue != c.options.TaskQueue
			})
			request.NextPageToken = listed.GetNextPageToken()
			if !yield(picked, err) || len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}
