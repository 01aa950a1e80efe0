package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Text explains each scenario that failed, then lists them all. Under verbose it shows expected findings too.
func (suite *Suite) Text(s Style, verbose bool) string {
	verdict := suite.Verdict.Text(s) + "  " + Harmless(suite.Model) + ": " + suite.Size() + "\n"
	scope := suite.BoundsText() + assumptionsText(suite.Assumptions)
	return Paragraphs(suite.ScenariosText(s, verbose), GapsText(s, suite.Gaps), scope+verdict)
}

// BoundsText states the model's bounds, and then those of each scenario that has others.
func (suite *Suite) BoundsText() string {
	usual := suite.Bounds.String()
	text := suite.Bounds.Text()
	for _, scenario := range suite.Scenarios {
		if own := scenario.Bounds.String(); own != usual {
			text += Harmless("Bounds of "+scenario.Name+": "+own) + "\n"
		}
	}
	return text
}

// ScenariosText is Text without the gaps and the verdict.
func (suite *Suite) ScenariosText(s Style, verbose bool) string {
	var parts []string
	var rows [][]Cell
	for i := range suite.Scenarios {
		scenario := &suite.Scenarios[i]
		label := Cell{Green, "ok  "}
		if scenario.Status.Fails() {
			label = Cell{Red, "FAIL"}
		} else if scenario.Status != ScenarioPass && scenario.Status != ExpectedViolationObserved {
			label = Cell{Yellow, "?   "}
		}
		states := Count(scenario.States, "state")
		rows = append(rows, []Cell{label, {Plain, scenario.Name}, {Plain, string(scenario.Status)}, {Dim, states}})
		if verbose || scenario.Status.Fails() || scenario.Status == ScenarioIncomplete {
			parts = append(parts, scenario.Text(s, verbose))
		}
	}
	return Paragraphs(append(parts, s.Table("", rows))...)
}

// Size counts the scenarios, and those that failed.
func (suite *Suite) Size() string {
	failed := 0
	for _, scenario := range suite.Scenarios {
		if scenario.Status.Fails() {
			failed++
		}
	}
	if failed == 0 {
		return Count(len(suite.Scenarios), "scenario")
	}
	return fmt.Sprintf("%d of %s failed", failed, Count(len(suite.Scenarios), "scenario"))
}

// Text puts expected beside observed, and shows the findings that were not expected, or under verbose all.
func (sc *Scenario) Text(s Style, verbose bool) string {
	title := s.Paint(Bold, "scenario "+sc.Name+": "+string(sc.Status))
	where := s.Paint(Dim, s.Where(sc.Place))
	summary := indented(s, Plain, "expected  "+sc.Expected, "observed  "+sc.Observed, "bounds    "+sc.Bounds.String())
	parts := []string{title + "    " + where + "\n" + summary}
	for _, f := range sc.Findings {
		if verbose || f.Kind == machine.KindExpect || !slices.Contains(sc.Violations, f.Name) {
			parts = append(parts, nested(f.Text(s)))
		}
	}
	return Paragraphs(parts...)
}

// nested indents the lines of a text that is painted already.
func nested(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString("  ")
		}
		b.WriteString(line)
	}
	return b.String()
}
