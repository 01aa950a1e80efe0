package agent

import (
	"context"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Review is what a change does to the checks, as `fgc diff` finds it. It is empty if the change does nothing to them.
type Review struct {
	// ChecksChanged names what is changed, and Checks says how and to what effect.
	ChecksChanged []string         `json:"checks_changed,omitempty"`
	Checks        *compare.Summary `json:"checks,omitempty"`
}

func (s *Service) reviewed(checks *compare.Summary) Review {
	if checks == nil {
		return Review{}
	}
	return Review{s.few(checks.Subjects, 12), s.fitted(checks, 8)}
}

// fitted cuts a summary, which may be nil, to two shares of the room.
func (s *Service) fitted(checks *compare.Summary, shares int) *compare.Summary {
	if checks == nil {
		return nil
	}
	return &compare.Summary{
		Verdict: checks.Verdict, Changes: s.few(checks.Changes, shares), Trace: s.clip(checks.Trace, shares),
	}
}

// checksText shows a summary, which may be nil, under a heading.
func checksText(heading string, checks *compare.Summary) string {
	if checks == nil {
		return ""
	}
	list := labelled("", heading+": "+string(checks.Verdict)) + labelled("  ", checks.Changes...)
	return report.Paragraphs(list, checks.Trace)
}

// sinceBaseline compares a flow that is being enabled with the version that a person has last seen.
func (e *Enabled) sinceBaseline(ctx context.Context, v *workspace.View, m *verify.Model, options verify.Options) error {
	baseline, err := v.Baseline(e.Path)
	if err != nil {
		return err
	}
	result, err := compare.Since(ctx, baseline.Source, m, options)
	if err != nil {
		return err
	}
	e.Since = baseline.What
	e.Checks = result.Summary()
	return nil
}
