package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// longestPinned is the most steps that a scenario writes out, as inputs or as a comment.
const longestPinned = 100

// AsScenarios writes findings as scenarios that expect them, each checked by playing it. A finding gets the inputs
// of its trace if they show it when each runs to its end before the next. The others, such as races, share one
// scenario with no inputs, which explores the whole model.
func (m *Model) AsScenarios(ctx context.Context, findings []report.Finding, options Options) (string, error) {
	var texts []string
	var rest []report.Finding
	for _, f := range findings {
		d := m.newDraft(f.Name + "_" + f.Kind)
		for _, step := range f.Trace {
			if step.Input != "" {
				d.inputs = append(d.inputs, step.Input)
			}
		}
		if len(d.inputs) > 0 && len(f.Trace) <= longestPinned {
			played, err := m.tryDraft(ctx, d, options)
			if err != nil {
				return "", err
			}
			if played != nil && d.expect(played, f) {
				texts = append(texts, d.String())
				continue
			}
		}
		rest = append(rest, f)
	}
	if len(rest) > 0 {
		text, err := m.pinWholeModel(ctx, rest, options)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n"), nil
}

func (m *Model) pinWholeModel(ctx context.Context, findings []report.Finding, options Options) (string, error) {
	d := m.newDraft(findings[0].Name + "_" + findings[0].Kind)
	played, err := m.tryDraft(ctx, d, options)
	if err != nil {
		return "", err
	}
	if played == nil || !d.expect(played, findings...) {
		return "", fmt.Errorf("no scenario shows %s %s: a scenario cannot say --serial, and its search must not be stopped early",
			findings[0].Kind, findings[0].Name)
	}
	d.comments = append(d.comments, "Inputs taken one after another do not show this, so the whole model is explored.")
	if played.Stopped != "" {
		d.comments = append(d.comments, "That search was not finished, so it may have more violations than these.")
	}
	return d.String(), nil
}

// expect makes a draft expect all that was observed when it was played, if that includes the wanted findings
// and no input was refused.
func (d *draft) expect(played *report.Scenario, wanted ...report.Finding) bool {
	for _, f := range played.Findings {
		if f.Kind == machine.KindExpect {
			return false
		}
		if !slices.Contains(d.violations, f.Name) {
			d.violations = append(d.violations, f.Name)
		}
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(played.Findings, func(f report.Finding) bool { return f.Kind == want.Kind && f.Name == want.Name }) {
			return false
		}
		d.comments = append(d.comments, want.Title())
		for i, step := range want.Trace[:min(len(want.Trace), longestPinned)] {
			d.comments = append(d.comments, fmt.Sprintf("  %d. %s", i+1, step.Summary()))
		}
	}
	return true
}
