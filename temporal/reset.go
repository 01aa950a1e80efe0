package temporal

// A reset copies the start of a history into a new execution, which knows nothing of the calls that were made since.
// Such an execution records nothing and calls nothing. It stays open, so that the instance's name stays taken.

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

func resetError(instance string) error {
	return failure(durable.ErrRefused, "the workflow of instance %s was reset, and has forgotten what it did since: "+
		"`fgc-temporal restore` goes on from the end of its log", instance)
}

func (in *instance) wasReset() bool { return in.info.OriginalRunID != in.info.WorkflowExecution.RunID }

// haltIfReset never returns once the copied events have been replayed. GetVersion tells those from new ones, and does
// so again in later replays.
func (in *instance) haltIfReset(ctx workflow.Context) {
	if !in.wasReset() {
		return
	}
	in.resetAsked++
	change := fmt.Sprint("fgc.reset.", in.resetAsked)
	if workflow.GetVersion(ctx, change, workflow.DefaultVersion, 1) != workflow.DefaultVersion {
		must(workflow.Await(ctx, func() bool { return false }))
	}
}

// checkOrigin refuses a call that a reset has copied, which Temporal hands out again.
func (h *workerHost) checkOrigin(ctx context.Context, o order) error {
	current := activity.GetInfo(ctx).WorkflowExecution
	name := instanceNamed(current.ID)
	if o.Execution == "" { // An order of format 1 does not say.
		e, err := newHistory(activity.GetClient(ctx), h.DataConverter, name).open(ctx, current.RunID)
		if err != nil {
			return err
		}
		o.Execution = e.original
	}
	if o.Execution != current.RunID {
		return resetError(name)
	}
	return nil
}
