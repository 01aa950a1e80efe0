package typed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// SupportsGeneratedPackageVersion1 is named by generated code, so that code and runtime that disagree fail to build.
const SupportsGeneratedPackageVersion1 = true

// Options bounds a search. The zero value explores everything on all cores.
type Options = standalone.Options

// T is the part of *testing.T that is needed here. It keeps package testing out of users' programs.
type T interface {
	Helper()
	Name() string
	Context() context.Context
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Explorer is a generated machine.
type Explorer struct {
	// Dir is the model's folder, seen from the package's.
	Dir     string
	Machine func() *machine.Machine
	// Fallback is the machine without symmetry, where a search may need it.
	Fallback func() *machine.Machine
}

// Check explores every path. The report has the whole state after each step of a trace.
func (e Explorer) Check(ctx context.Context, options Options) (*report.Report, error) {
	options.States = true
	search := standalone.Search{Options: options, Machine: e.Machine(), Fallback: e.Fallback, Engine: "compiled"}
	return search.Run(ctx)
}

// Test fails a test where `fgc run` would fail, or for a scenario's machine `fgc test`.
func (e Explorer) Test(t T) {
	t.Helper()
	r, err := e.Check(t.Context(), Options{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	style := report.Style{Dir: filepath.FromSlash(e.Dir)}
	verdict := r.Verdict
	text := r.Text(style)
	if schema := e.Machine().Schema; schema.Scenario != nil {
		suite := report.NewSuite(schema, []report.Scenario{report.JudgeScenario(schema.Scenario, r)})
		verdict = suite.Verdict
		text = suite.Text(style, false)
	}
	say := t.Logf
	if verdict.ExitStatus(false) != report.ExitPass {
		say = t.Fatalf
	}
	say("\n%s", text)
}

// States decodes the states along a finding's trace: the initial one, then the one after each step.
func States[S any](schema *machine.Schema, codec Codec[S], f report.Finding) (states []S, err error) {
	if f.Initial == nil {
		return nil, nil
	}
	for i, step := range slices.Concat([]report.Step{{State: f.Initial}}, f.Trace, f.Cycle) {
		state, err := machine.ParseJSON(schema.State(nil).Type, step.State, nil)
		if err != nil {
			return nil, fmt.Errorf("step %d has no state of %s: %w", i, schema.Model, err)
		}
		states = append(states, codec.Get(state))
	}
	return states, nil
}

// Source is a file of a model, seen from the package's folder, with its Digest when the package was generated.
type Source struct{ Path, Digest string }

// Digest identifies a file's text, whatever its line endings and byte-order mark.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(machine.PlainText(text)))
	return hex.EncodeToString(sum[:16])
}

// RequireFresh ends a test if a model has changed since its package was generated.
func RequireFresh(t T, sources ...Source) {
	t.Helper()
	var changed []string
	for _, source := range sources {
		text, err := os.ReadFile(filepath.FromSlash(source.Path))
		if err != nil {
			t.Fatalf("cannot tell whether the generated code is up to date: %v", err)
		}
		if Digest(string(text)) != source.Digest {
			changed = append(changed, source.Path)
		}
	}
	if len(changed) > 0 {
		t.Fatalf("%s changed after this code was generated; run `go generate`", strings.Join(changed, " and "))
	}
}
