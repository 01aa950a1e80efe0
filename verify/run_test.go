package verify

import (
	"context"
	"strings"
	"testing"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify/internal/buildcache"
)

// endless has far more states than any test explores, and a violation that is found at once.
const endless = `
state { members: set[1..60] }
action Add(n: 1..60) { members.add(n) }
invariant NotFirst: members != {1}`

func mustLoad(t *testing.T, text string) *Model {
	t.Helper()
	m, problems := Load(Source{Path: "m.flow", Read: func(string) ([]byte, error) { return []byte(text), nil }})
	if m == nil {
		t.Fatal(problems.Err())
	}
	return m
}

func mustRun(ctx context.Context, t *testing.T, m *Model, options Options) *report.Report {
	t.Helper()
	options.Stats = true
	r, err := m.Run(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func useToolchain(t *testing.T) {
	if testing.Short() {
		t.Skip("builds an explorer")
	}
	t.Setenv("FGC_CACHE", t.TempDir())
}

func TestAutoBuildsOnlyForALargeModel(t *testing.T) {
	useToolchain(t)
	small := mustLoad(t, "state { on: bool }\naction Flip() { on = !on }")
	r := mustRun(t.Context(), t, small, Options{})
	if _, built := buildcache.Cached(small.Schema); built || r.Effort.Engine != "interpreted" {
		t.Errorf("a small model ran %s, and was built: %v", r.Effort.Engine, built)
	}

	// The explorer starts afresh, so its count falls behind the interpreter's. It is stopped once it has caught up.
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var last, interpreted explore.Progress
	large := mustLoad(t, endless)
	r = mustRun(ctx, t, large, Options{Options: standalone.Options{Threads: 1}, Progress: func(p explore.Progress) {
		if p.Elapsed < last.Elapsed {
			interpreted = last
		}
		if last = p; interpreted.States > 0 && p.States > 2*interpreted.States {
			interrupt()
		}
	}})
	if _, built := buildcache.Cached(large.Schema); !built || r.Effort.Engine != "compiled" || len(r.Findings) != 1 {
		t.Errorf("built: %v; report:\n%s", built, r.Text(report.Style{}))
	}
}

func TestAnInterruptKeepsTheFindingsSoFar(t *testing.T) {
	useToolchain(t)
	for _, engine := range []Engine{Interpreted, Compiled, Auto} {
		ctx, interrupt := context.WithCancel(t.Context())
		r := mustRun(ctx, t, mustLoad(t, endless), Options{Engine: engine, Progress: func(explore.Progress) { interrupt() }})
		if r.Stopped != report.StoppedInterrupt || len(r.Findings) != 1 || len(r.Largest) != 1 {
			t.Errorf("%s:\n%s", engine, r.Text(report.Style{}))
		}
		// Before anything is found, there is still a report, and it is no pass.
		r = mustRun(ctx, t, mustLoad(t, strings.Replace(endless, "!= {1}", "== members", 1)), Options{Engine: engine})
		if r.Verdict != report.Incomplete {
			t.Errorf("%s, interrupted at once:\n%s", engine, r.Text(report.Style{}))
		}
	}
}

func TestWithoutGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GOROOT", t.TempDir())
	m := mustLoad(t, endless)
	if _, err := m.Run(t.Context(), Options{Engine: Compiled}); err == nil || !strings.Contains(err.Error(), "needs Go") {
		t.Errorf("the compiled engine gave %v", err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var warning string
	r := mustRun(ctx, t, m, Options{Warn: func(message string) { warning = message; interrupt() }})
	if !strings.Contains(warning, "going on in process") || len(r.Findings) != 1 {
		t.Errorf("warned %q; report:\n%s", warning, r.Text(report.Style{}))
	}
}

func TestAFaultThatDependsOnOrderIsJudgedWithoutSymmetry(t *testing.T) {
	useToolchain(t)
	m := mustLoad(t, `
id Node = 2
state { load: map[Node]0..1 }
action Take(n: Node) { load[n] = 1 }
invariant Divides: (forall n in Node: load[n] == 0) || exists n in Node: 1 / load[n] == 1`)
	if m.Schema.Symmetry == nil || !m.Schema.Symmetry.Fragile {
		t.Fatalf("the model's symmetry is not fragile: %s", m.Schema.NoSymmetry)
	}
	for _, engine := range []Engine{Interpreted, Compiled} {
		r := mustRun(t.Context(), t, m, Options{Engine: engine})
		if r.Symmetry || len(r.Findings) != 1 || r.Findings[0].Trace[0].Input != "Take(Node(2))" {
			t.Errorf("%s:\n%s", engine, r.Text(report.Style{}))
		}
	}
}
