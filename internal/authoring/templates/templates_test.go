package templates

import (
	"testing"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

func TestEachPassesItsAuditAndHoldsABrokenVariant(t *testing.T) {
	if len(All()) != 10 {
		t.Errorf("%d templates", len(All()))
	}
	for _, template := range All() {
		model, problems := compile.Validate(verify.Source{Path: template.Name + ".flow"})
		if len(problems) > 0 {
			t.Fatal(problems.Text(false))
		}
		a, err := audit.Run(t.Context(), model, audit.Options{Options: verify.Options{Engine: verify.Interpreted}})
		if err != nil {
			t.Fatal(err)
		}
		if a.Verdict != report.Pass || a.Scenarios[0].Status != "expected_violation_observed" {
			t.Error(a.Text(report.Style{}))
		}
	}
}
