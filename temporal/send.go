package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

const (
	maxWorkflowID = 1000
	resendAfter   = 10 * time.Second
)

// sending is a command on its way.
type sending struct {
	command
	// instance is the full name of the instance that gets the command.
	instance string
	// model is the sender's model, if it has one.
	model *compile.Model
	// create starts the instance's workflow if there is none.
	create bool
	// single says that the instance is made for this one run.
	single bool
	// detached says not to wait for what comes of the command.
	detached bool
	// accepted, if set, is called once the command is stored.
	accepted func()
}

// send delivers a command as an update, and returns the status that follows from it.
func (c *Client) send(ctx context.Context, s sending) (*status, error) {
	s.ID = cmp.Or(s.ID, rand.Text())
	if s.model != nil {
		s.Hash = s.model.Hash
		s.Create = s.create
		s.Exact = true
	}
	text, err := durable.Marshal(s.command)
	if err != nil {
		return nil, failure(durable.ErrBadInput, "the input is not JSON: %v", errors.Unwrap(err))
	}
	if err := packed(text).within("the input", MaxInput); err != nil {
		return nil, err
	}
	if s.instance == "" || len(workflowID(s.instance)) > maxWorkflowID {
		return nil, failure(durable.ErrBadInput, "on Temporal an instance needs a name, "+
			"which with its model's is at most %d bytes when percent-encoded", maxWorkflowID)
	}
	if s.model != nil && !s.single {
		if err := c.markRouting(ctx, s.model); err != nil {
			return nil, err
		}
	}
	update := client.UpdateWorkflowOptions{
		WorkflowID: workflowID(s.instance), UpdateID: cmp.Or(s.Sender, s.ID), UpdateName: eventUpdate, Args: []any{packed(text).raw()},
		WaitForStage: client.WorkflowUpdateStageCompleted,
	}
	if s.accepted != nil || s.detached {
		update.WaitForStage = client.WorkflowUpdateStageAccepted
	}
	handle, err := c.deliver(ctx, s, update)
	if errors.Is(err, host.ErrUnconfirmed) {
		return nil, s.unconfirmed(ctx.Err())
	}
	answer := &status{}
	notOpen := isA[*serviceerror.WorkflowExecutionAlreadyStarted](err) || isA[*serviceerror.NotFound](err)
	switch {
	case notOpen && s.single:
		err = nil // This repeats a request whose run has ended, and a query says how.
	case notOpen:
		err = c.whyNotOpen(ctx, s.instance)
	case err == nil:
		answer, err = receive(ctx, s, handle)
	}
	if err != nil {
		return nil, err
	}
	return c.follow(ctx, s.instance, question{Run: s.Event.Run, Command: s.ID}, answer, !s.detached)
}

// unconfirmed is the error of a sender who has stopped waiting for a worker. Temporal cannot take an update back.
func (s sending) unconfirmed(cause error) error {
	cause = errors.Join(cause, host.ErrUnconfirmed)
	if s.Event.Kind == durable.Start {
		return failure(cause, "no worker has confirmed run %s of instance %s, and it may still start: "+
			"see `list` before you start it again, or `cancel` it", s.Event.Run, s.instance)
	}
	return failure(cause, "no worker has confirmed the request to instance %s, and it may still take effect", s.instance)
}

// notSent is the error of a command whose instance could not be begun.
func (s sending) notSent(cause error) error {
	if errors.Is(cause, durable.ErrRefused) {
		return cause
	}
	return fmt.Errorf("nothing was sent to instance %s: %w", s.instance, cause)
}

func isA[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}

// receive gets the result of an update. The SDK shows a rejection only there.
func receive(ctx context.Context, s sending, handle client.WorkflowUpdateHandle) (*status, error) {
	answer := &status{}
	if s.accepted != nil || s.detached {
		// A handle that came with its result gives that without looking at the context.
		ended, cancel := context.WithCancel(ctx)
		cancel()
		err := handle.Get(ended, answer)
		if isA[*sdk.ApplicationError](err) {
			return nil, imported(err)
		}
		if s.accepted != nil {
			s.accepted()
		}
		if err == nil || s.detached {
			return answer, nil
		}
	}
	return answer, imported(handle.Get(ctx, answer))
}

// deliver sends an update to its instance. One that is new passes the gate, if it may be created.
func (c *Client) deliver(
	ctx context.Context, s sending, update client.UpdateWorkflowOptions,
) (client.WorkflowUpdateHandle, error) {
	if !s.single {
		handle, err := persist(ctx, func(ctx context.Context) (client.WorkflowUpdateHandle, error) {
			return c.temporal.UpdateWorkflow(ctx, update)
		})
		if !s.create || !isA[*serviceerror.NotFound](err) {
			return handle, err
		}
	}
	b := beginning{Format: format, Hash: s.Hash, Source: s.model.Source, Single: s.single, ContinueAfter: c.options.ContinueAfter}
	b.Source.Path = filepath.ToSlash(b.Source.Path)
	input := pack(b)
	if err := input.within("the model's source, encoded,", MaxInput); err != nil {
		return nil, err
	}
	if err := host.Try(s.model, s.Event); err != nil {
		return nil, err
	}
	if err := c.check(ctx, s.model); err != nil {
		return nil, err
	}
	start := client.StartWorkflowOptions{
		ID: update.WorkflowID, TaskQueue: c.options.TaskQueue,
		Memo:                     map[string]any{placedByMemo: s.Event.Home.By},
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		// To begin a closed instance again would forget what it has done.
		WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}
	if !s.single {
		if err := c.begin(ctx, s.instance, start, input); err != nil {
			return nil, s.notSent(err)
		}
	}
	return persist(ctx, func(ctx context.Context) (client.WorkflowUpdateHandle, error) {
		return c.temporal.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
			UpdateOptions:          update,
			StartWorkflowOperation: c.temporal.NewWithStartWorkflowOperation(start, WorkflowType, input.raw()),
		})
	})
}

// persist sends a command anew whenever it has taken long, which its id makes safe. The SDK's own retries are not enough:
// if a workflow closes before the update that started it has its turn, Temporal fails every retry of that request.
func persist(
	ctx context.Context, send func(context.Context) (client.WorkflowUpdateHandle, error),
) (client.WorkflowUpdateHandle, error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, resendAfter)
		handle, err := send(attempt)
		// The server may give up a moment before the deadline, and a closed connection fails at once.
		deadline, _ := attempt.Deadline()
		timedOut := attempt.Err() != nil || isA[*client.WorkflowUpdateServiceTimeoutOrCanceledError](err)
		late := timedOut && time.Until(deadline) < resendAfter/2
		cancel()
		if err != nil && ctx.Err() != nil {
			return nil, host.ErrUnconfirmed
		}
		if isA[*serviceerror.WorkflowNotReady](err) {
			time.Sleep(longestPause) // Its workflow task has failed or timed out, and the next may not.
		} else if err == nil || !late {
			return handle, err
		}
	}
}

// check explores a model unless it has passed for this client. One search runs at a time.
func (c *Client) check(ctx context.Context, m *compile.Model) error {
	if _, passed := c.passed.Load(m.Hash); passed {
		return nil
	}
	c.checking.Lock()
	defer c.checking.Unlock()
	if _, passed := c.passed.Load(m.Hash); !passed {
		if _, err := m.Check(ctx, c.options.Check); err != nil {
			return err
		}
		c.passed.Store(m.Hash, true)
	}
	return nil
}
