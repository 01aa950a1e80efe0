package temporal

// A marker is a workflow that no worker runs. It keeps one fact in the namespace, and stays open so that retention
// does not delete it.

import (
	"context"
	"crypto/sha256"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/fgc/fgc/durable"
)

// begunType is the type of the marker which says that an instance has begun, and so must not begin again.
const begunType = "fgc.begun"

// mark starts a marker, unless it is there.
func (c *Client) mark(ctx context.Context, kind, id string, memo map[string]any) error {
	// The delay keeps its first task out of the queue.
	options := client.StartWorkflowOptions{ID: id, TaskQueue: kind, StartDelay: forever, Memo: memo}
	_, err := c.temporal.ExecuteWorkflow(ctx, options, kind)
	return err
}

// begunID ends in a digest, since an instance's own id may be as long as Temporal allows.
func begunID(instance string) string {
	return fmt.Sprintf("%s/%.200s/%.16x", begunType, workflowID(instance), sha256.Sum256([]byte(instance)))
}

// begin starts and marks the workflow of an instance that is to stay open. The mark comes before the first event, and
// after the start, so a sender that dies on the way leaves at most an empty instance.
func (c *Client) begin(ctx context.Context, instance string, start client.StartWorkflowOptions, input packed) error {
	lost, err := c.isLost(ctx, instance)
	if err != nil {
		return err
	}
	if lost {
		return failure(durable.ErrRefused, "Temporal has deleted the workflow of instance %s, so what it did is forgotten: "+
			"if it is meant to begin empty, name it to `fgc-temporal migrate --retire --instance`", instance)
	}
	if _, err := c.temporal.ExecuteWorkflow(ctx, start, WorkflowType, input.raw()); err != nil {
		return err
	}
	return c.mark(ctx, begunType, begunID(instance), nil)
}

// isLost reports whether an instance has begun and has no workflow, as when retention follows a termination.
func (c *Client) isLost(ctx context.Context, instance string) (bool, error) {
	marker, err := c.temporal.DescribeWorkflow(ctx, begunID(instance), "")
	if isA[*serviceerror.NotFound](err) {
		return false, nil
	}
	if err != nil || marker.Status != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return false, err
	}
	_, err = c.temporal.DescribeWorkflow(ctx, workflowID(instance), "")
	if isA[*serviceerror.NotFound](err) {
		return true, nil
	}
	return false, err
}

// retireLost lets a lost instance begin empty.
func (c *Client) retireLost(ctx context.Context, instance string) error {
	return c.temporal.TerminateWorkflow(ctx, begunID(instance), "", "its instance was retired")
}
