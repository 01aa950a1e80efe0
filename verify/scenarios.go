package verify

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// Test plays the scenarios whose names match a regular expression; an empty one matches all. The caps apply to each.
// The error is a *BadModel if a scenario has errors, and then none is played.
func (m *Model) Test(ctx context.Context, pattern string, options Options) (*report.Suite, error) {
	chosen, err := m.matchingScenarios(pattern)
	if err != nil {
		return nil, err
	}
	var problems diag.List
	players := make([]*Model, len(chosen))
	for i, scenario := range chosen {
		var more diag.List
		players[i], more = m.Scenario(scenario.Name)
		problems = append(problems, underScenario(scenario, more)...)
	}
	if problems.HasErrors() {
		return nil, &BadModel{problems.Sorted()}
	}
	results := make([]report.Scenario, len(chosen))
	for i, player := range players {
		results[i], err = player.play(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", chosen[i].Name, err)
		}
	}
	return report.NewSuite(m.Schema, results), nil
}

func (m *Model) matchingScenarios(pattern string) (chosen []*typecheck.Scenario, err error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("the pattern for scenarios is no regular expression: %w", err)
	}
	var names []string
	for _, scenario := range m.Checked.Scenarios {
		names = append(names, scenario.Name)
		if wanted.MatchString(scenario.Name) {
			chosen = append(chosen, scenario)
		}
	}
	// A misspelt pattern must not pass.
	if len(chosen) == 0 && pattern != "" {
		return nil, fmt.Errorf("no scenario matches %q; the model has {%s}", pattern, strings.Join(names, ", "))
	}
	return chosen, nil
}

// play runs a model that Scenario returned.
func (m *Model) play(ctx context.Context, options Options) (report.Scenario, error) {
	start := time.Now()
	// Its status depends on all its findings.
	options.First = false
	r, err := m.runEngine(ctx, options)
	if err != nil {
		return report.Scenario{}, err
	}
	// A finding that the scenario expects needs no remedy.
	if !report.JudgeScenario(m.Schema.Scenario, r).Status.Fails() {
		dropRemedies(r)
	}
	m.advise(ctx, r, options.Options)
	result := report.JudgeScenario(m.Schema.Scenario, r)
	result.Seconds = time.Since(start).Seconds()
	return result, nil
}
