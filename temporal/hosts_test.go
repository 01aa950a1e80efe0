package temporal

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
)

const examples = "../examples/execution/"

type eitherHost interface {
	Start(context.Context, *compile.Model, engine.Request) (*engine.Outcome, error)
	Signal(context.Context, engine.Signal) (*engine.Signalled, error)
}

// spell is a log without what differs between two runs on one host: the clock and the run's id.
func spell(entries []durable.Entry, run string) string {
	var text strings.Builder
	for _, entry := range entries {
		if entry.Cause != nil {
			cause := *entry.Cause
			cause.At, entry.Cause = time.Time{}, &cause
		}
		fmt.Fprintf(&text, "%s\n", pack(entry))
	}
	return strings.ReplaceAll(text.String(), run, "RUN")
}

func TestExamplesGiveTheSameLogOnBothHosts(t *testing.T) {
	t.Parallel()
	const secret, auditKey, columns = "provider-secret-7", "audit-key-9", `{"columns": ["id", "amount"], `
	r := newRig(t, ClientOptions{AuditKey: []byte(auditKey)})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			t.Error("a call came without its secret")
		} else if r.FormValue("q") == "down" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintf(w, `{"text": "<draft> & %s", "final": %t}`, r.Header.Get("Authorization"), r.FormValue("turn") == r.FormValue("q"))
	}))
	defer provider.Close()
	handlers := steps.Registry(steps.Options{Getenv: func(string) string { return secret }})
	var printedHere, printedThere bytes.Buffer
	var committed []durable.Entry
	local := sure(engine.Open(t.TempDir(), engine.Options{
		Handlers: handlers, Stdout: &printedHere, Relaxed: true, Check: interpreted,
		Committed: func(_ string, entries []durable.Entry) { committed = append(committed, entries...) },
	}))
	defer local.Close()
	r.serve(WorkerOptions{Handlers: handlers, Stdout: &printedThere, AuditKey: []byte(auditKey)})

	cases := []struct {
		file, flow, input, action string
		status                    durable.Status
	}{
		{"release.flow", "", `{"title": "<Fix> & é \u2028", "failures": 0, "review": "approved", "digest": "9f2c"}`, "", durable.Completed},
		{"release.flow", "", `{"title": "Fix", "failures": 0, "review": "approved"}`, "", durable.Aborted},
		{"release.flow", "", `{"title": "Fix", "failures": 0, "review": "perhaps"}`, "", durable.Frozen},
		{"ingest.flow", "", columns + `"rows": 12345678901234567890, "quality": 0.950}`, "", durable.Completed},
		{"ingest.flow", "", columns + `"rows": 500, "quality": "NaN"}`, "", durable.Failed},
		{"tracks.flow", "", `{"source": 100, "destination": 50, "frozen": false, "job": {}}`, "", durable.Completed},
		{"tracks.flow", "", `{"source": 10, "destination": 50, "frozen": false, "job": {}}`, "", durable.Aborted},
		{"tool.flow", "UseTool", `{"reply": {"value": "` + strings.Repeat("<long>", 100) + `", "status": "ok"}}`, "", durable.Completed},
		{"ponder.flow", "Ponder", `{"done": false}`, "", durable.Aborted},
		{"grade.yaml", "", `{"name": "Ada", "points": 17}`, "", durable.Completed},
		{"grade.yaml", "", `{"points": 17}`, "", durable.Failed},
		{"agent.flow", "", `{"question": "2"}`, "Approve", durable.Parked},
		{"agent.flow", "", `{"question": "down"}`, "Reject", durable.Parked},
	}
	covered := map[string]bool{}
	for i, c := range cases {
		covered[c.file], committed = true, nil
		m := load(examples+c.file, "https://api.example.com", provider.URL)
		play := func(h eitherHost) *engine.Outcome {
			request := engine.Request{Flow: c.flow, Input: []byte(c.input)}
			if c.action != "" {
				request.Instance = fmt.Sprint(r.unique, " é/%2", i)
			}
			outcome := r.expect(h.Start(r.ctx, m, request))(c.status, "")
			if c.action != "" {
				signalled := sure(h.Signal(r.ctx, engine.Signal{Model: m, Instance: request.Instance, Action: c.action}))
				outcome = r.expect(&engine.Outcome{Run: signalled.Runs[0], Standing: signalled.Standing}, nil)(durable.Completed, "")
			}
			return outcome
		}
		here, there := play(local), play(r.Client)
		instance := InstanceOf(there.Run)
		if want, got := spell(committed, here.ID), spell(r.entries(instance), there.ID); got != want {
			t.Errorf("%s %s\non Temporal:\n%s\non SQLite:\n%s", c.file, c.input, got, want)
		}
		if !bytes.Equal(pack(here.State), pack(there.State)) {
			t.Errorf("%s: the state is %s on Temporal, and %s on SQLite", c.file, pack(there.State), pack(here.State))
		}
		if v := r.verified(instance, there.Head); v.HeadAt != len(committed) {
			t.Errorf("%s: the head is that of entry %d of %d", c.file, v.HeadAt, len(committed))
		}
		r.replays(instance)
		all := r.histories(instance)
		stored := sure(proto.Marshal(all[0]))
		if bytes.Contains(stored, []byte(secret)) || bytes.Contains(stored, []byte(auditKey)) || c.action != "" && !bytes.Contains(stored, []byte("[redacted]")) {
			t.Errorf("%s: the history has a secret, or no sign of the one that was echoed", c.file)
		}
	}
	if printedHere.String() != printedThere.String() || printedHere.Len() == 0 {
		t.Errorf("printed on Temporal:\n%s\non SQLite:\n%s", &printedThere, &printedHere)
	}
	for _, path := range append(sure(filepath.Glob(examples+"*.flow")), sure(filepath.Glob(examples+"*.yaml"))...) {
		if !covered[filepath.Base(path)] {
			t.Errorf("%s has no case", path)
		}
	}
}
