package examples

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// gallery has each model's states as it stands, and its findings with the lengths of their traces.
var gallery = map[string]string{
	"agent.flow":     "36 WithinQuota:8",
	"booking.flow":   "129 PaidOnce:7",
	"cache.flow":     "345 Fresh:7",
	"lease.flow":     "228 NewestWins:7",
	"matching.flow":  "165 OneDecision:5 AppliedOnce:5",
	"migration.flow": "627 NothingLost:7",
	"outbox.flow":    "22 NoneLost:2",
	"release.flow":   "165 OnlyReviewed:6",
	"retry.flow":     "27 AtMostOnce:3",
	"saga.flow":      "20 NoLeakedStock:3",
	"shop/shop.flow": "160 PaidIsReserved:5",
	"webhook.flow":   "51 ChargedOnce:6",
}

func load(t *testing.T, path string) *verify.Model {
	t.Helper()
	model, problems := compile.Validate(verify.Source{Path: path})
	if len(problems) > 0 {
		t.Fatal(problems[0].Span.Location(), problems[0].Message)
	}
	return model
}

func TestEveryExampleIsPinned(t *testing.T) {
	paths, _ := filepath.Glob("*.flow")
	for _, path := range paths {
		if gallery[path] == "" {
			t.Errorf("%s is not in the gallery", path)
		}
	}
}

func TestCounterexamples(t *testing.T) {
	for path, want := range gallery {
		r, err := load(t, path).Run(t.Context(), verify.Options{Engine: verify.Interpreted})
		if err != nil {
			t.Fatal(err)
		}
		got := []string{fmt.Sprint(r.States)}
		for _, finding := range r.Findings {
			got = append(got, fmt.Sprintf("%s:%d", finding.Name, len(finding.Trace)))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestRightFixesPassAStrictAudit(t *testing.T) {
	for path := range gallery {
		model := load(t, path)
		scenario, _ := model.Scenario("RightFix")
		plan := slices.IndexFunc(scenario.Schema.Bounds.Constants, func(c machine.Setting) bool { return c.Name == "Plan" })
		options := typecheck.Options{Defines: map[string]string{"Plan": scenario.Schema.Bounds.Constants[plan].Value}}
		fixed, _ := model.Variant(model.Checked.Files, options)
		a, err := audit.Run(t.Context(), fixed, audit.Options{Options: verify.Options{Engine: verify.Interpreted}})
		if err != nil {
			t.Fatal(err)
		}
		if a.Verdict != report.Pass {
			t.Errorf("%s:\n%s", path, a.Text(report.Style{}))
		}
	}
}

func TestTemptingFixesFailAndRightOnesPassWithoutGaps(t *testing.T) {
	for path := range gallery {
		model := load(t, path)
		suite, err := model.Test(t.Context(), "", verify.Options{Engine: verify.Interpreted})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, scenario := range suite.Scenarios[:3] {
			got = append(got, fmt.Sprint(scenario.Name, " ", scenario.Status))
		}
		want := []string{"Bug expected_violation_observed", "TemptingFix expected_violation_observed", "RightFix pass"}
		if !slices.Equal(got, want) || suite.Verdict != report.Pass {
			t.Errorf("%s: %s with %q", path, suite.Verdict, got)
		}
		fixed, _ := model.Scenario("RightFix")
		if r, err := fixed.Run(t.Context(), verify.Options{Engine: verify.Interpreted}); err != nil || r.Verdict != report.Pass {
			t.Errorf("%s: the right fix gives %+v, %v", path, r.Gaps, err)
		}
	}
}
