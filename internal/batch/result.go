package batch

import (
	"errors"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// badInput is the verdict of a job that has no other, because its file or its settings are bad.
const badInput report.Verdict = "error"

// Outcome is what a command makes of one model.
type Outcome struct {
	Verdict report.Verdict
	// Size sums it up in a few words, for the table of verdicts.
	Size string
	// Report is printed as JSON, or else Text is.
	Report any
	Text   func(report.Style) string

	// These become SARIF and annotations.
	Findings  []report.Finding
	Scenarios []report.Scenario
	Gaps      []report.Gap
	// Failure says how real code failed against the model, if it did.
	Failure string
}

// result is a job that has been done.
type result struct {
	job
	Outcome
	// warnings are those of a model that loaded, and refusals say why one did not, or cannot be played.
	warnings, refusals diag.List
}

// load loads a job's model, which is nil if it has errors. The result is final for a command with no more work.
func (c *Command) load(j job) (*result, *verify.Model) {
	r := &result{job: j}
	if j.err != nil {
		r.record(Outcome{}, j.err)
		return r, nil
	}
	source := c.Source
	source.Path = j.path
	source.Defines = j.defines
	model, problems := c.Load(source)
	if model == nil {
		r.record(Outcome{}, &verify.BadModel{Diagnostics: problems})
		return r, nil
	}
	r.warnings = problems
	r.Verdict = report.VerdictOf(false, false, len(problems) > 0)
	if len(problems) > 0 {
		r.Size = report.Count(len(problems), "warning")
	}
	return r, model
}

// record takes in what the work on a model returned.
func (r *result) record(outcome Outcome, err error) {
	r.Outcome = outcome
	if bad, ok := errors.AsType[*verify.BadModel](err); ok {
		r.refusals = bad.Diagnostics
		first := slices.IndexFunc(r.refusals, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
		r.Outcome = Outcome{Verdict: badInput, Size: r.refusals[first].Message}
	} else if err != nil {
		r.err = err
		r.Outcome = Outcome{Verdict: badInput, Size: err.Error()}
	}
}

func (r *result) diagnostics() diag.List { return slices.Concat(r.warnings, r.refusals).Sorted() }

// allDiagnostics has each diagnostic once, though several models or settings may give it.
func allDiagnostics(results []*result) diag.List {
	var all diag.List
	for _, r := range results {
		all = append(all, r.diagnostics()...)
	}
	return all.Sorted()
}

// worstFirst is the order in which verdicts decide that of a whole batch.
var worstFirst = []report.Verdict{badInput, report.Fail, report.Incomplete, report.PassWithGaps, report.Pass}

func worst(results []*result) report.Verdict {
	rank := len(worstFirst) - 1
	for _, r := range results {
		rank = min(rank, slices.Index(worstFirst, r.Verdict))
	}
	return worstFirst[rank]
}

// exitStatus is that of the worst result. Under strict a gap is a failure, and so counts before an incomplete search.
func exitStatus(results []*result, strict bool) int {
	verdict := worst(results)
	if verdict == badInput {
		return report.ExitBadInput
	}
	if slices.ContainsFunc(results, func(r *result) bool { return r.Verdict.ExitStatus(strict) == report.ExitFail }) {
		return report.ExitFail
	}
	return verdict.ExitStatus(strict)
}
