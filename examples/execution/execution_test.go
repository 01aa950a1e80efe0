package execution

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

func TestEveryFlowIsProvedWithoutGaps(t *testing.T) {
	paths, _ := filepath.Glob("*.flow")
	for _, path := range paths {
		model, problems := compile.Validate(verify.Source{Path: path})
		if len(problems) > 0 {
			t.Fatal(problems.Text(false))
		}
		options := verify.Options{Engine: verify.Interpreted}
		if r, err := model.Run(t.Context(), options); err != nil || r.Verdict != report.Pass {
			t.Errorf("%s: %+v, %v", path, r, err)
		}
		if suite, err := model.Test(t.Context(), "", options); err != nil || suite.Verdict == report.Fail {
			t.Errorf("%s: %+v, %v", path, suite, err)
		}
	}
}

// TestTheLawsAreWhatMakesThemPass takes the laws out, so that no invariant holds for want of anything to say.
func TestTheLawsAreWhatMakesThemPass(t *testing.T) {
	for _, path := range []string{"release.flow", "ingest.flow", "tracks.flow", "tool.flow"} {
		_, err := compileWith(t, path, "\nlaw ", "\n// law ").Check(t.Context(), compile.CheckOptions{Engine: verify.Interpreted})
		if _, failed := errors.AsType[*compile.NotPassed](err); !failed {
			t.Errorf("%s without its laws: %v", path, err)
		}
	}
}

func compileWith(t *testing.T, path string, replacements ...string) *compile.Model {
	t.Helper()
	model, err := compile.Read(path, compile.Settings{}, func(path string) ([]byte, error) {
		text, err := os.ReadFile(path)
		return []byte(strings.NewReplacer(replacements...).Replace(string(text))), err
	})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// workspace executes flows as `fgc exec` does, and notes the blocks that they call.
type workspace struct {
	execute.Service
	printed bytes.Buffer
	story   []string
}

func newWorkspace(t *testing.T) *workspace {
	t.Setenv("FGC_STATE", t.TempDir())
	w := &workspace{}
	w.Service = execute.Service{Dir: t.TempDir(), Options: engine.Options{
		Stdout: &w.printed, Relaxed: true, Check: compile.CheckOptions{Engine: verify.Interpreted},
		Committed: func(_ string, entries []durable.Entry) {
			for _, entry := range entries {
				w.story = append(w.story, describe(entry)...)
			}
		},
	}}
	return w
}

func describe(entry durable.Entry) []string {
	switch entry.Kind { //nolint:exhaustive // The tests compare only these kinds of entry.
	case durable.EntryStep:
		return []string{entry.Name}
	case durable.EntryLawFailed:
		return []string{"!" + entry.Name}
	case durable.EntryCaught, durable.EntryBudget, durable.EntryParked:
		return []string{string(entry.Kind)}
	case durable.EntryEnded:
		return []string{string(entry.Status)}
	}
	return nil
}

// expect checks what has happened since it was last called: the story, and after a colon what was printed.
func (w *workspace) expect(t *testing.T, err error, want string) {
	t.Helper()
	got := strings.TrimSpace(strings.Join(w.story, " ") + ": " + w.printed.String())
	if got = strings.TrimSuffix(got, ":"); got != want || err != nil {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
	w.story = nil
	w.printed.Reset()
}

func TestOutcomes(t *testing.T) {
	const columns = `{"columns": ["id", "amount"], `
	for path, cases := range map[string][][2]string{
		"release.flow": {
			{`{"title": "Fix", "failures": 0, "review": "approved", "digest": "9f2c"}`, "Plan Implement Test Review Publish completed: published Fix (9f2c)"},
			{`{"title": "Fix", "failures": 2, "review": "approved", "digest": "9f2c"}`, "Plan Implement Test !TestsPass aborted"},
			{`{"title": "Fix", "failures": 0, "review": "pending", "digest": "9f2c"}`, "Plan Implement Test Review !ReviewApproved aborted"},
			{`{"title": "Fix", "failures": 0, "review": "approved"}`, "Plan Implement Test Review !ReadyToPublish aborted"},
		},
		"ingest.flow": {
			{columns + `"rows": 500, "quality": 0.95}`, "Receive Validate Stage Promote completed: ingesting 500 rows\npromoted 500 rows"},
			{columns + `"rows": 500, "quality": 0.4}`, "Receive Validate Stage !QualityHigh aborted: ingesting 500 rows"},
			{columns + `"rows": 0, "quality": 0.95}`, "Receive Validate !SchemaValidWithRows aborted: ingesting 0 rows"},
			{columns + `"rows": 500, "quality": "NaN"}`, "Receive Validate Stage error_caught failed: ingesting 500 rows"},
		},
		"tracks.flow": {
			{`{"source": 100, "destination": 50, "frozen": false, "job": {}}`, "Build Compare Publish completed: published 100 over 50"},
			{`{"source": 0, "destination": 0, "frozen": false, "job": {}}`, "Build Compare Publish completed: published 0 over 0"},
			{`{"source": 10, "destination": 50, "frozen": false, "job": {}}`, "Build Compare !NotBehind aborted"},
			{`{"source": 100, "destination": 50, "frozen": true, "job": {"frozen": false}}`, "Build !FreezeUntouched aborted"},
		},
		"tool.flow": {
			{`{"reply": {"value": 42, "status": "ok"}}`, "Plan CallTool Inspect Apply completed: applied 42"},
			{`{"reply": {"status": "ok"}}`, "Plan CallTool Inspect !ExactKeys aborted"},
			{`{"reply": {"status": "ok", "value": 1, "extra": 2}}`, "Plan CallTool Inspect !ExactKeys aborted"},
			{`{"reply": {"status": "error", "value": null}}`, "Plan CallTool Inspect !StatusOk aborted"},
		},
		"ponder.flow": {
			{`{"done": false}`, "Think Think Think Think Think budget_exhausted aborted"},
			{`{"done": true}`, "Think completed"},
		},
		"grade.yaml": {
			{`{"name": "Ada", "points": 17}`, "start scale route passed done completed: Ada passed with 85."},
			{`{"name": "Ada", "points": 15}`, "start scale route retake done completed: Ada needs 5 more."},
			{`{"name": "Ada"}`, "start scale error_caught unmarked completed: No points were given."},
			{`{"points": 17}`, "start scale route passed error_caught failed"},
		},
	} {
		w, model := newWorkspace(t), compileWith(t, path)
		for _, c := range cases {
			_, err := w.Start(t.Context(), model, engine.Request{Input: []byte(c[0])})
			w.expect(t, err, c[1])
		}
	}
}

func TestAgent(t *testing.T) {
	var bills atomic.Int32
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bills.Add(1); r.Header.Get("Authorization") != "Bearer test-key" || r.FormValue("q") == "down" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintf(w, `{"text": "draft %s", "final": %t}`, r.FormValue("turn"), r.FormValue("turn") == r.FormValue("q"))
	}))
	defer provider.Close()
	t.Setenv("MODEL_API_KEY", "test-key")
	w, model := newWorkspace(t), compileWith(t, "agent.flow", "https://api.example.com", provider.URL)

	const turn, apology = "NextTurn Ask IsFinal ", "AwaitDecision Send completed: sent: A person will get back to you."
	for _, c := range []struct {
		question, drafting, action, ending string
		bills                              int32
	}{
		{"2", turn + turn, "Approve", "AwaitDecision Send completed: sent: draft 2", 2},
		{"1", turn, "Reject", "AwaitDecision completed", 1},
		{"down", "NextTurn Ask error_caught Fallback ", "Approve", apology, 1},
		{"never", turn + turn + turn + "NextTurn Fallback ", "Approve", apology, 3},
	} {
		input := fmt.Appendf(nil, `{"question": %q, "decision": "Approved"}`, c.question)
		_, err := w.Start(t.Context(), model, engine.Request{Instance: c.question, Input: input})
		w.expect(t, err, c.drafting+"Submit parked")
		_, err = w.Signal(t.Context(), engine.Signal{Model: model, Instance: c.question, Action: c.action})
		w.expect(t, err, c.ending)
		if got := bills.Swap(0); got != c.bills {
			t.Errorf("%s: %d paid calls, want %d", c.question, got, c.bills)
		}
	}
}
