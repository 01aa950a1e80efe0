package adoption

import (
	"context"
	"fmt"

	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// examine adds to a task what one of its models shows.
func (l Log) examine(ctx context.Context, task *Task, name string, options verify.Options) error {
	model, problems := verify.Load(verify.Source{Path: l.modelPath(name), Read: l.Read})
	if model == nil {
		return &verify.BadModel{Diagnostics: problems}
	}
	r, err := model.Run(ctx, options)
	if err != nil {
		return err
	}
	suite, err := model.Test(ctx, "", options)
	if err != nil {
		return err
	}
	checks, err := l.review(ctx, task.ID, model, options)
	if err != nil {
		return err
	}
	if checks != nil {
		task.Checks = append(task.Checks, Checks{name, *checks})
	}
	evidence := []Evidence{ofRun(r), ofTest(suite)}
	// An audit asks what a pass is worth, and comes last because it takes the time that is left.
	if passes(r.Verdict) && passes(suite.Verdict) {
		a, err := audit.Run(ctx, model, audit.Options{Options: options, Budget: options.MaxTime})
		if err != nil {
			return err
		}
		evidence = append(evidence, ofAudit(a, r))
	}
	for _, e := range evidence {
		e.Model = name
		e.Hash = r.Hash
		task.Evidence = append(task.Evidence, e)
	}
	return nil
}

func passes(verdict report.Verdict) bool { return verdict.ExitStatus(false) == report.ExitPass }

// outcome is the status of a task whose models have been examined.
func (t *Task) outcome() Status {
	for _, e := range t.Evidence {
		if !passes(e.Verdict) {
			return Failed
		}
	}
	for _, checks := range t.Checks {
		if checks.Verdict != compare.Clean {
			return NeedsReview
		}
	}
	return Completed
}

func ofRun(r *report.Report) Evidence {
	e := Evidence{Command: "run", Verdict: r.Verdict, Summary: r.Size() + "; " + r.Bounds.String()}
	for _, finding := range r.Findings {
		e.Findings = append(e.Findings, finding.Title())
	}
	for _, gap := range r.Gaps {
		e.Gaps = append(e.Gaps, gap.Message)
	}
	return e
}

func ofTest(suite *report.Suite) Evidence {
	e := Evidence{Command: "test", Verdict: suite.Verdict, Summary: suite.Size() + "; " + suite.Bounds.String()}
	for _, scenario := range suite.Scenarios {
		line := fmt.Sprintf("scenario %s: %s", scenario.Name, scenario.Status)
		if scenario.Status.Fails() {
			e.Findings = append(e.Findings, line)
		} else if scenario.Status.IsGap() {
			e.Gaps = append(e.Gaps, line)
		}
	}
	return e
}

// ofAudit has the gaps that the search alone did not.
func ofAudit(a *audit.Audit, search *report.Report) Evidence {
	e := Evidence{Command: "audit", Verdict: a.Verdict, Summary: report.Count(a.Mutation.Mutants, "mutant")}
	known := map[string]bool{}
	for _, gap := range search.Gaps {
		known[gap.Message] = true
	}
	for _, gap := range a.Gaps {
		if !known[gap.Message] {
			e.Gaps = append(e.Gaps, gap.Message)
		}
	}
	return e
}
