package temporal

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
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

func (c census) Instances(ctx context.Context, m *compile.Model) (all []host.Listed, err error) {
	// A workflow that was terminated is an instance that somebody has ended. The model's name is an identifier, so once
	// it is percent-encoded it has no quote.
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s/' AND "+
		"ExecutionStatus IN ('Running', 'Completed')", WorkflowType, workflowID(m.Model))
	retiredClosed := sync.OnceValues(func() (map[string]bool, error) { return c.retiredClosed(ctx, m.Model) })
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for {
		page, err := c.temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("cannot list the instances of %s: %w", m.Model, err)
		}
		for _, execution := range page.Executions {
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
		request.NextPageToken = page.NextPageToken
		if len(request.NextPageToken) == 0 {
			return all, nil
		}
	}
}

func (c census) describe(execution *workflowpb.WorkflowExecutionInfo) (host.Listed, error) {
	listed := host.Listed{Name: instanceNamed(execution.Execution.WorkflowId)}
	if memo := execution.GetMemo().GetFields()[placedByMemo]; memo != nil {
		decoder := cmp.Or(c.options.DataConverter, converter.GetDefaultDataConverter())
		if err := decoder.FromPayload(memo, &listed.By); err != nil {
			return listed, fmt.Errorf("cannot read the memo of instance %s: %w", listed.Name, err)
		}
	}
	// The instances that one routing made for keys are alike. Those that format 1 made for runs may be of any flow.
	_, name, _ := strings.Cut(listed.Name, "/")
	if !runIDs.MatchString(name) {
		listed.Likeness = "keyed by " + listed.By
	}
	return listed, nil
}
