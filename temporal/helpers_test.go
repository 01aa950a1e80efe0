package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/verify"
)

const serverVariable = "FGC_TEST_TEMPORAL"

var (
	interpreted = compile.CheckOptions{Engine: verify.Interpreted}
	quiet       = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
)

func sure[T any](value T, err error) T {
	must(err)
	return value
}

func dial() client.Client {
	return sure(client.Dial(client.Options{HostPort: os.Getenv(serverVariable), Logger: quiet, Identity: "test"}))
}

// rig is a client with a task queue of its own.
type rig struct {
	*Client
	t   testing.TB
	ctx context.Context
	// unique keeps a test's instances apart from those of earlier tests on the same server.
	unique string
}

func newRig(t testing.TB, options ClientOptions) *rig {
	if os.Getenv(serverVariable) == "" {
		t.Skip("this needs a Temporal server: run .ci/temporal.sh, or set " + serverVariable + " to a development server's HOST:PORT")
	}
	connection := dial()
	t.Cleanup(connection.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	options.TaskQueue, options.Check = rand.Text()[:10], interpreted
	return &rig{NewClient(connection, options), t, ctx, options.TaskQueue}
}

func (r *rig) serve(options WorkerOptions) worker.Worker {
	options.TaskQueue, options.Stdout = r.options.TaskQueue, cmp.Or(options.Stdout, io.Discard)
	options.Worker.StickyScheduleToStartTimeout = time.Second
	w := NewWorker(r.temporal, options)
	must(w.Start())
	r.t.Cleanup(w.Stop)
	return w
}

func (r *rig) order() engine.Request {
	return engine.Request{Input: fmt.Appendf(nil, `{"o": %q}`, r.unique)}
}

// expect takes the results of a call, and holds them to a status and a part of the reason.
func (r *rig) expect(outcome *engine.Outcome, err error) func(durable.Status, string) *engine.Outcome {
	return func(status durable.Status, reason string) *engine.Outcome {
		r.t.Helper()
		if err != nil || outcome.Status != status || !strings.Contains(outcome.Reason, reason) {
			r.t.Fatalf("got %.600s, %v; want %s with %q", pack(outcome), err, status, reason)
		}
		return outcome
	}
}

func (r *rig) refused(_ any, err error) func(kind error, message string) {
	return func(kind error, message string) {
		r.t.Helper()
		if !errors.Is(err, kind) || !strings.Contains(err.Error(), message) {
			r.t.Fatalf("got %v; want %v with %q", err, kind, message)
		}
	}
}

func (r *rig) verified(instance, head string) Verified {
	r.t.Helper()
	v, err := r.Verify(r.ctx, instance, head)
	if err != nil || v.Problem != "" || v.Missing > 0 || v.Entries == 0 {
		r.t.Fatalf("%+v, %v", v, err)
	}
	return v
}

func (r *rig) entries(instance string) (entries []durable.Entry) {
	must(r.Log(r.ctx, instance, func(record durable.Record) error {
		entries = append(entries, sure(record.Entry()))
		return nil
	}))
	return entries
}

// histories has those of all an instance's executions, oldest first.
func (r *rig) histories(instance string) (all []*historypb.History) {
	must(newHistory(r.temporal, nil, instance).each(r.ctx, func(e *execution) error {
		whole := &historypb.History{}
		for events := r.temporal.GetWorkflowHistory(r.ctx, workflowID(instance), e.id, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			whole.Events = append(whole.Events, sure(events.Next()))
		}
		all = append(all, whole)
		return nil
	}))
	return all
}

func replay(h *historypb.History) error {
	return sure(NewReplayer(worker.WorkflowReplayerOptions{})).ReplayWorkflowHistory(quiet, h)
}

func (r *rig) replays(instance string) (executions int) {
	r.t.Helper()
	all := r.histories(instance)
	for i, h := range all {
		if err := replay(h); err != nil {
			r.t.Fatalf("execution %d of %s does not replay: %v", i, instance, err)
		}
	}
	return len(all)
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("it never came about that " + what)
		}
	}
}

func load(path string, replacements ...string) *compile.Model {
	return sure(compile.Read(path, compile.Settings{}, func(path string) ([]byte, error) {
		text, err := os.ReadFile(path)
		return []byte(strings.NewReplacer(replacements...).Replace(string(text))), err
	}))
}

func fromText(text string) *compile.Model {
	return sure(compile.Source{Path: "test.flow", Files: map[string][]byte{"test.flow": []byte(text)}}.Compile())
}

// handling has one handler for some blocks.
func handling(handler durable.Handler, blocks ...string) bind.Registry {
	registry := bind.Registry{}
	for _, block := range blocks {
		registry.Handle(block, handler)
	}
	return registry
}

func fulfil(_ context.Context, call *durable.Call) (durable.Reply, error) {
	if call.Block == "Charge" {
		return durable.Reply{Output: []byte(`"<paid & done>"`)}, nil
	}
	return durable.Reply{}, nil
}

// countdown is the payload of steps.flow, and turn what its step returns.
type countdown struct {
	Left    int    `json:"left"`
	Padding string `json:"padding,omitempty"`
}

type turn struct {
	More  bool      `json:"more"`
	Value countdown `json:"value"`
}

func (c countdown) next() turn {
	c.Left--
	return turn{c.Left > 0, c}
}

func (c countdown) request() engine.Request { return engine.Request{Input: json.RawMessage(pack(c))} }

func step(_ context.Context, call *durable.Call) (durable.Reply, error) {
	var c countdown
	err := json.Unmarshal(call.Args["value"], &c)
	return durable.Reply{Output: json.RawMessage(pack(c.next()))}, err
}
