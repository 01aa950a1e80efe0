package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/runs/command"
	"github.com/fgc/fgc/temporal"
)

// temporalHost is the command.Host that has workers execute runs, through a Temporal server.
type temporalHost struct {
	address, namespace string
	options            temporal.ClientOptions

	// Open sets these.
	connection client.Client
	client     *temporal.Client
	// place names the server and the namespace in the record of where models have been executed.
	place string

	lookedForWorker bool
}

var _ command.Submitter = (*temporalHost)(nil)

// Open connects as the temporal command does. Flags outrank the environment and the profile.
func (h *temporalHost) Open(ctx context.Context, options command.Options) error {
	dial, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return err
	}
	dial.HostPort = cmp.Or(h.address, dial.HostPort, client.DefaultHostPort)
	dial.Namespace = cmp.Or(h.namespace, dial.Namespace)
	h.place = "temporal:" + dial.HostPort + "/" + cmp.Or(dial.Namespace, client.DefaultNamespace)
	warnings := slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	dial.Logger = log.NewStructuredLogger(slog.New(warnings))
	h.connection, err = client.DialContext(ctx, dial)
	if err != nil {
		return fmt.Errorf("cannot connect to Temporal at %s: %w", dial.HostPort, err)
	}
	h.options.Check = options.Check
	h.options.AuditKey = []byte(os.Getenv(host.KeyVariable))
	h.client = temporal.NewClient(h.connection, h.options)
	return nil
}

func (h *temporalHost) Close() { h.connection.Close() }

// served returns the client for a request that a worker must answer. It warns once if there is no worker, as the
// command would otherwise wait in silence.
func (h *temporalHost) served(ctx context.Context) *temporal.Client {
	if h.lookedForWorker {
		return h.client
	}
	h.lookedForWorker = true
	queue, err := h.connection.DescribeTaskQueue(ctx, h.options.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(queue.Pollers) == 0 {
		warn("no worker serves the task queue " + h.options.TaskQueue + " yet: start one with `fgc-temporal worker`")
	}
	return h.client
}

func (h *temporalHost) Start(ctx context.Context, model *compile.Model, request host.Request) (*host.Outcome, error) {
	model, err := h.remembering(model, &request)
	if err != nil {
		return nil, err
	}
	return h.served(ctx).Start(ctx, model, request)
}

func (h *temporalHost) Submit(ctx context.Context, model *compile.Model, request host.Request) (*host.Outcome, error) {
	model, err := h.remembering(model, &request)
	if err != nil {
		return nil, err
	}
	return h.served(ctx).Submit(ctx, model, request)
}

func (h *temporalHost) Signal(ctx context.Context, signal host.Signal) (*host.Signalled, error) {
	if signal.Model == nil {
		return h.served(ctx).Signal(ctx, signal)
	}
	model, remember, err := h.named(signal.Model, signal.Fresh)
	if err != nil {
		return nil, err
	}
	signal.Model = model
	result, err := h.served(ctx).Signal(ctx, signal)
	if err == nil {
		remember()
	}
	return result, err
}

func (h *temporalHost) Retry(
	ctx context.Context, model *compile.Model, target command.Target, retry host.Retry,
) (*host.Outcome, error) {
	model, remember, err := h.named(model, false)
	if err != nil {
		return nil, err
	}
	retry.Run = target.Run
	retry.Accepted = after(remember, retry.Accepted)
	return h.served(ctx).Retry(ctx, model, target.Instance, retry)
}

func (h *temporalHost) Migrate(ctx context.Context, model *compile.Model, migration host.Migration) ([]host.Migrated, error) {
	model, _, err := h.named(model, false)
	if err != nil {
		return nil, err
	}
	return h.served(ctx).Migrate(ctx, model, migration)
}

func (h *temporalHost) Resume(ctx context.Context, target command.Target, answer host.Answer) (*host.Outcome, error) {
	return h.served(ctx).Resume(ctx, target.Instance, target.Run, answer)
}

func (h *temporalHost) Cancel(ctx context.Context, target command.Target) (*host.Outcome, error) {
	return h.served(ctx).Cancel(ctx, target.Instance, target.Run)
}

func (h *temporalHost) Show(ctx context.Context, target command.Target) (*host.Outcome, error) {
	return h.served(ctx).Show(ctx, target.Instance, target.Run)
}

func (h *temporalHost) Runs(ctx context.Context, filter host.Filter) ([]host.Run, error) {
	return h.served(ctx).Runs(ctx, filter)
}

func (h *temporalHost) Verify(ctx context.Context, target command.Target, head string) (host.Verified, error) {
	return h.client.Verify(ctx, target.Instance, head)
}

func (h *temporalHost) VerifyAll(ctx context.Context) ([]host.Verified, error) {
	return h.client.VerifyAll(ctx)
}
