// Package audit asks how much a pass is worth. It explores a model, plays its scenarios, holds its checks against its
// intent, and tests its properties by mutation.
package audit

import (
	"context"
	"time"

	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// DefaultBudget is how long mutants are explored for, unless Options says otherwise.
const DefaultBudget = 30 * time.Second

// Options bounds an audit. The caps apply to the search and to each scenario.
type Options struct {
	verify.Options
	Budget   time.Duration // for all mutants together
	Evidence []Evidence
}

// Evidence is the result of holding real code against a model. It counts only while the model has that Hash.
type Evidence = evidence.Evidence

// KindConformance is the evidence that code behaves as the model does, and the name of the risk that it does not.
const KindConformance = evidence.Conformance

// What the confidence is about.
const (
	ModelOnly    = "model_only"
	ModelAndCode = "model_and_code"
)

// The kinds of gap that only an audit finds.
const (
	GapUntestedProperty = "untested_property"
	GapMissingIntent    = "missing_intent"
	GapThinIntent       = "thin_intent"
	GapUncoveredRisk    = "uncovered_risk"
	GapUncaughtFailure  = "uncaught_failure"
	GapSkippedCheck     = "skipped_check"
	GapStaleEvidence    = "stale_evidence"
)

// Audit is the search's report, with the Verdict and Gaps of the whole audit.
type Audit struct {
	*report.Report
	Search     report.Verdict    `json:"search_verdict"`
	Scenarios  []report.Scenario `json:"scenarios"`
	Mutation   Mutation          `json:"mutation"`
	Risks      []Risk            `json:"risks"`
	Blindspots []string          `json:"blindspots"`
	Evidence   []Evidence        `json:"evidence"`
	Confidence string            `json:"confidence"`
}

// Run audits a model. When the context ends it reports what is known so far, which is never a pass.
func Run(ctx context.Context, m *verify.Model, options Options) (*Audit, error) {
	suite, err := m.Test(ctx, "", options.Options)
	if err != nil {
		return nil, err
	}
	options.First = false
	search, err := m.Run(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	a := &Audit{
		Report: search, Search: search.Verdict, Scenarios: suite.Scenarios,
		Risks: []Risk{}, Blindspots: []string{}, Evidence: []Evidence{}, Confidence: ModelOnly,
	}
	a.Mutation, err = mutate(ctx, m, search, options)
	if err != nil {
		return nil, err
	}
	// A model needs no scenario, since the search plays every input.
	if len(suite.Scenarios) > 0 {
		a.Gaps = append(a.Gaps, suite.Gaps...)
	}
	a.Gaps = append(a.Gaps, a.Mutation.gaps()...)
	codeFails := a.weigh(options.Evidence)
	reviewer := &review{Audit: a, model: m.Checked}
	reviewer.intent()

	failed := a.Search == report.Fail || suite.Verdict == report.Fail || codeFails
	incomplete := a.Search == report.Incomplete || suite.Verdict == report.Incomplete || ctx.Err() != nil
	a.Verdict = report.VerdictOf(failed, incomplete, len(a.Gaps) > 0)
	return a, nil
}

// weigh takes in the evidence that is about this very model, and reports whether any of it is a failure.
func (a *Audit) weigh(results []Evidence) (failed bool) {
	conforms := false
	for _, e := range results {
		if e.Hash != a.Hash {
			a.Gaps = append(a.Gaps, report.Gap{
				Kind: GapStaleEvidence, Name: e.Kind,
				Message: "the " + e.Kind + " result is for another version of the model, or other bounds, and does not count",
			})
			continue
		}
		a.Evidence = append(a.Evidence, e)
		a.Gaps = append(a.Gaps, e.Gaps...)
		failed = failed || !e.Passed
		conforms = conforms || e.Kind == KindConformance
	}
	if conforms && !failed {
		a.Confidence = ModelAndCode
	}
	return failed
}
