// Package audit asks how much a pass is worth. It explores a model, plays its scenarios, holds its checks against its
// intent, tests its properties by mutation, and looks just past its bounds.
package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// DefaultBudget is how long mutants and other variants of the model are explored for, unless Options says otherwise.
const DefaultBudget = 30 * time.Second

// Options bounds an audit. The caps apply to the search and to each scenario.
type Options struct {
	verify.Options
	Budget   time.Duration // for all mutants, raised bounds and repeats together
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
	GapFailsPastBound   = "fails_past_bound"
	GapExcludedRisk     = "excluded_risk"
	GapUnseenRepeat     = "unseen_repeat"
	GapUnfinishedAudit  = "unfinished_audit"
)

// Audit is the search's report, with the Verdict and Gaps of the whole audit.
type Audit struct {
	*report.Report
	Search     report.Verdict    `json:"search_verdict"`
	Scenarios  []report.Scenario `json:"scenarios"`
	Mutation   Mutation          `json:"mutation"`
	Raised     []*Raised         `json:"raised_bounds"`
	Repeats    []Repeat          `json:"unseen_repeats"`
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
		Raised: []*Raised{}, Repeats: []Repeat{},
		Risks: []Risk{}, Blindspots: []string{}, Evidence: []Evidence{}, Confidence: ModelOnly,
	}
	// A model needs no scenario, since the search plays every input.
	if len(suite.Scenarios) > 0 {
		a.Gaps = append(a.Gaps, suite.Gaps...)
	}
	if err := a.vary(ctx, m, options); err != nil {
		return nil, err
	}
	a.Gaps = append(a.Gaps, relianceGaps(m.Checked, search)...)
	codeFails := a.weigh(options.Evidence)
	reviewer := &review{Audit: a, model: m.Checked}
	reviewer.intent()

	failed := a.Search == report.Fail || suite.Verdict == report.Fail || codeFails
	incomplete := a.Search == report.Incomplete || suite.Verdict == report.Incomplete || ctx.Err() != nil
	a.Verdict = report.VerdictOf(failed, incomplete, len(a.Gaps) > 0)
	return a, nil
}

// vary spends the budget on changed copies of the model. Mutants may take two thirds of it, and the others the rest.
func (a *Audit) vary(ctx context.Context, m *verify.Model, options Options) error {
	budget := cmp.Or(options.Budget, DefaultBudget)
	if deadline, ok := ctx.Deadline(); ok {
		// To overrun the caller's deadline would make the whole audit incomplete.
		budget = min(budget, time.Until(deadline)/10*9)
	}
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	forMutants, cancelMutants := context.WithTimeout(ctx, budget/3*2)
	defer cancelMutants()
	mutable, err := m.Editable()
	if err != nil {
		return err
	}
	a.Mutation, err = mutate(forMutants, mutable, a.Report, options)
	if err != nil {
		return err
	}
	a.Gaps = append(a.Gaps, a.Mutation.gaps()...)
	if !a.searchPassed() {
		return nil
	}
	return a.lookFurther(ctx, m, options.Options)
}

// searchPassed reports whether there is a pass to look beyond.
func (a *Audit) searchPassed() bool {
	return a.Search == report.Pass || a.Search == report.PassWithGaps
}

// lookFurther raises each bound, and looks for effects that repeat unseen.
func (a *Audit) lookFurther(ctx context.Context, m *verify.Model, options verify.Options) error {
	suspected, variants := suspects(m)
	raised, larger := raise(m)
	variants = append(variants, larger...)
	if err := searchAll(ctx, m, variants, options); err != nil {
		return err
	}
	a.Raised = raised
	a.Repeats = repeatsAmong(m, suspected)
	a.Gaps = slices.Concat(a.Gaps, raisedGaps(a.Raised), repeatGaps(a.Repeats))
	var unfinished []string
	for _, v := range variants {
		if v.result.Status == Unfinished {
			unfinished = append(unfinished, v.name)
		}
	}
	if len(unfinished) > 0 {
		message := "the budget or a cap ended the search with " + strings.Join(slices.Compact(unfinished), ", with ")
		a.Gaps = append(a.Gaps, report.Gap{Kind: GapUnfinishedAudit, Name: a.Model, Message: message})
	}
	return nil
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
