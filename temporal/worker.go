package temporal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// WorkerOptions configure a worker. All the workers of a task queue need the same Handlers and AuditKey.
type WorkerOptions struct {
	TaskQueue string
	Handlers  bind.Registry
	// Stdout takes what steps print, a write at a time. The default is os.Stdout.
	Stdout io.Writer
	// AuditKey, if set, makes the hashes of new instances HMACs. It is never sent to Temporal.
	AuditKey []byte
	// LostAfter is how long the worker that makes a call may be silent before the call is lost. The default is 30 s.
	LostAfter time.Duration
	// CallTimeout is how long a call may take before it is cancelled and lost. The default is 24 hours.
	CallTimeout time.Duration
	// DataConverter must be that of the Temporal client, if it has its own.
	DataConverter converter.DataConverter
	// Worker is passed to the SDK. Its WorkerStopTimeout, which is how long Stop waits for calls, defaults to 30 s here.
	Worker worker.Options
}

// workerHost is what a worker's workflows and activities share.
type workerHost struct {
	WorkerOptions
	printing sync.Mutex
	loading  sync.Mutex
	models   map[string]func() (*model, error)
}

type model struct {
	*compile.Model
	digest   string
	handlers func() (map[string]durable.Handler, error)
}

const (
	cachedModels = 256
	// maxMessage bounds what a handler says of a failure, which is repeated in entries and reasons.
	maxMessage = 2 << 10
)

func newWorkerHost(options WorkerOptions) *workerHost {
	options.LostAfter = cmp.Or(options.LostAfter, 30*time.Second)
	options.CallTimeout = cmp.Or(options.CallTimeout, 24*time.Hour)
	options.Stdout = cmp.Or[io.Writer](options.Stdout, os.Stdout)
	return &workerHost{WorkerOptions: options, models: map[string]func() (*model, error){}}
}

// NewWorker makes a worker that advances instances and makes their calls. It needs no model, as each instance brings
// its own: whoever may start workflows on the task queue may call every handler.
func NewWorker(c client.Client, options WorkerOptions) worker.Worker {
	h := newWorkerHost(options)
	own := options.Worker
	own.WorkerStopTimeout = cmp.Or(own.WorkerStopTimeout, 30*time.Second)
	// A workflow task may have to compile a model, for which the SDK's one second can be too little.
	own.DeadlockDetectionTimeout = cmp.Or(own.DeadlockDetectionTimeout, 8*time.Second)
	w := worker.New(c, cmp.Or(options.TaskQueue, DefaultTaskQueue), own)
	if !own.DisableWorkflowWorker {
		w.RegisterWorkflowWithOptions(h.workflow, workflow.RegisterOptions{Name: WorkflowType})
	}
	w.RegisterActivityWithOptions(func() error { return nil }, activity.RegisterOptions{Name: pauseActivity})
	w.RegisterActivityWithOptions(h.call, activity.RegisterOptions{Name: callActivity})
	return w
}

// NewReplayer makes a replayer of instances' histories, which shows whether this version of fgc can go on with them.
func NewReplayer(options worker.WorkflowReplayerOptions) (worker.WorkflowReplayer, error) {
	replayer, err := worker.NewWorkflowReplayerWithOptions(options)
	if err == nil {
		h := newWorkerHost(WorkerOptions{})
		replayer.RegisterWorkflowWithOptions(h.workflow, workflow.RegisterOptions{Name: WorkflowType})
	}
	return replayer, err
}

// compile makes the model that an instance began with.
func (b *beginning) compile() (*compile.Model, error) {
	if b.Format < oldestFormat || b.Format > format {
		return nil, fmt.Errorf("the instance is stored in format %d, and this version of fgc reads formats %d to %d",
			b.Format, oldestFormat, format)
	}
	compiled, err := b.Source.Compile()
	if err != nil {
		return nil, fmt.Errorf("the instance's source does not compile: %s", err.Error())
	} else if compiled.Hash != b.Hash {
		return nil, fmt.Errorf("the instance's source has the hash %.12s, and %.12s was checked", compiled.Hash, b.Hash)
	}
	return compiled, nil
}

// modelOf compiles the model that an instance began with, once for all the instances that share it.
func (h *workerHost) modelOf(b *beginning) (*model, error) {
	digest := fmt.Sprintf("%.16x", sha256.Sum256(pack([]any{b.Format, b.Hash, b.Source})))
	h.loading.Lock()
	load := h.models[digest]
	if load == nil {
		if len(h.models) == cachedModels {
			clear(h.models)
		}
		load = sync.OnceValues(func() (*model, error) {
			compiled, err := b.compile()
			handlers := sync.OnceValues(func() (map[string]durable.Handler, error) { return host.Bind(compiled, h.Handlers) })
			return &model{compiled, digest, handlers}, err
		})
		h.models[digest] = load
	}
	h.loading.Unlock()
	return load()
}

// modelFor reads the source from the workflow's history if this worker has not met it, which keeps it out of every call.
func (h *workerHost) modelFor(ctx context.Context, digest string) (*model, error) {
	h.loading.Lock()
	load := h.models[digest]
	h.loading.Unlock()
	if load != nil {
		return load()
	}
	info := activity.GetInfo(ctx)
	stored := newHistory(activity.GetClient(ctx), h.DataConverter, instanceNamed(info.WorkflowExecution.ID))
	first, err := stored.open(ctx, info.WorkflowExecution.RunID)
	if err != nil {
		return nil, err
	}
	if m, err := h.modelOf(&first.beginning); err != nil || m.digest == digest {
		return m, err
	}
	if err := stored.pages(first, func(page) error { return nil }); err != nil {
		return nil, err
	}
	for _, b := range slices.Backward(first.moves) {
		if m, err := h.modelOf(b); err != nil || m.digest == digest {
			return m, err
		}
	}
	return nil, errors.New("the instance's history lacks the source of the call")
}

// call is the activity. It fails only where the call is lost: all else is a report.
func (h *workerHost) call(ctx context.Context, o order) (converter.RawValue, error) {
	ctx, release := lease(ctx, o.Timeout)
	defer release()
	if err := h.checkOrigin(ctx, o); err != nil {
		return converter.RawValue{}, err
	}
	o.Call.Stdout = h
	report := durable.Invoke(ctx, func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		m, err := h.modelFor(ctx, o.Source)
		var handlers map[string]durable.Handler
		if err == nil {
			handlers, err = m.handlers()
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return durable.Reply{}, durable.NotMade(err)
		}
		return handlers[call.Block](ctx, call)
	}, o.Call)
	if durable.CutShort(ctx, report) {
		return converter.RawValue{}, ctx.Err()
	}
	report.Error = clip(report.Error, maxMessage)
	if report.Reply != nil {
		report.Reply.Message = clip(report.Reply.Message, maxMessage)
	}
	result := pack(report)
	if err := result.within("the reply", MaxPayload); err != nil {
		result = pack(withoutReply(report, durable.InvalidReply, err))
	}
	return result.raw(), nil
}

func withoutReply(report durable.Event, cause durable.Freeze, why error) durable.Event {
	report.Reply = nil
	report.Freeze = cause
	report.Error = why.Error()
	return report
}

// Write lets one call print at a time.
func (h *workerHost) Write(p []byte) (int, error) {
	h.printing.Lock()
	defer h.printing.Unlock()
	return h.Stdout.Write(p)
}
