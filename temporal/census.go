package temporal

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// placedByMemo is the memo of a workflow that holds the By of its instance's Home. Format 1 has none.
const placedByMemo = "fgc.placed_by"

// updateMemo keeps the memo, which the start of the workflow has set, in step with the instance.
func updateMemo(ctx workflow.Context, before, after *durable.Instance) {
	if before.Seq == 0 || after.Home == nil || before.Home != nil && before.Home.By == after.Home.By {
		return
	}
	must(workflow.UpsertMemo(ctx, map[string]any{placedByMemo: after.Home.By}))
}

// runIDs matches the ids that format 1 gave to runs, with and without a request key.
var runIDs = regexp.MustCompile(`^([0-9a-z]{18}|[0-9a-f]{24})$`)

// census is the host.Census of a namespace. It reads the visibility store, which lags by a moment.
type census struct{ *Client }

func (c census) Instances(ctx context.Context, m *compile.Model) ([]host.Listed, error) {
	alike, err := c.alwaysRoutedAlike(ctx, m)
	if err != nil {
		return nil, err
	}
	if alike {
		// This stands for all of them, as they are all in place.
		return []host.Listed{{By: m.Routes()}}, nil
	}
	all, err := c.all(ctx, m)
	if err != nil {
		return nil, err
	}
	return all, c.markFirstListing(ctx, m, all)
}

// all lists every instance of a model, but for the closed ones that were retired.
func (c census) all(ctx context.Context, m *compile.Model) (all []host.Listed, err error) {
	// The model's name is an identifier, so once it is percent-encoded it has no quote.
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s/' AND "+
		"ExecutionStatus IN ('Running', 'Completed', 'Terminated')", WorkflowType, workflowID(m.Model))
	executions, err := c.list(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("cannot list the instances of %s: %w", m.Model, err)
	}
	retiredClosed := sync.OnceValues(func() (map[string]bool, error) { return c.retiredClosed(ctx, m.Model) })
	for _, execution := range latestOfEach(executions) {
		listed, err := c.describe(execution)
		if err != nil {
			return nil, err
		}
		var retired map[string]bool
		if listed.By == "" && execution.Status == enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED {
			retired, err = retiredClosed()
		}
		if err != nil {
			return nil, err
		}
		if !retired[execution.Execution.WorkflowId] {
			all = append(all, listed)
		}
	}
	return all, nil
}

// latestOfEach keeps the last execution of each workflow, as a reset or a restore leaves earlier ones.
func latestOfEach(executions []*workflowpb.WorkflowExecutionInfo) []*workflowpb.WorkflowExecutionInfo {
	slices.SortFunc(executions, newestFirst)
	seen := map[string]bool{}
	return slices.DeleteFunc(executions, func(e *workflowpb.WorkflowExecutionInfo) bool {
		repeated := seen[e.Execution.WorkflowId]
		seen[e.Execution.WorkflowId] = true
		return repeated
	})
}

func newestFirst(a, b *workflowpb.WorkflowExecutionInfo) int {
	return b.StartTime.AsTime().Compare(a.StartTime.AsTime())
}

// list returns all the executions that match a query of the visibility store.
func (c *Client) list(ctx context.Context, query string) (all []*workflowpb.WorkflowExecutionInfo, _ error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for {
		page, err := c.temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, err
		}
		all = append(all, page.Executions...)
		request.NextPageToken = page.NextPageToken
		if len(request.NextPageToken) == 0 {
			return all, nil
		}
	}
}

// placedBy reads a workflow's placedByMemo. It is empty if there is none.
func (c *Client) placedBy(execution *workflowpb.WorkflowExecutionInfo) (by string, _ error) {
	memo := execution.GetMemo().GetFields()[placedByMemo]
	if memo == nil {
		return "", nil
	}
	decoder := cmp.Or(c.options.DataConverter, converter.GetDefaultDataConverter())
	if err := decoder.FromPayload(memo, &by); err != nil {
		return "", fmt.Errorf("cannot read the memo of workflow %s: %w", execution.Execution.WorkflowId, err)
	}
	return by, nil
}

func (c census) describe(execution *workflowpb.WorkflowExecutionInfo) (host.Listed, error) {
	by, err := c.placedBy(execution)
	if err != nil {
		return host.Listed{}, err
	}
	listed := host.Listed{Name: instanceNamed(execution.Execution.WorkflowId), By: by}
	// The instances that one routing made for keys are alike. Those that format 1 made for runs may be of any flow.
	_, name, _ := strings.Cut(listed.Name, "/")
	if !runIDs.MatchString(name) {
		listed.Likeness = "keyed by " + listed.By
	}
	return listed, nil
}
