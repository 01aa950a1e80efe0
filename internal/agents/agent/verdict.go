package agent

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/runtime/report"
)

// Valid is the verdict on a model that has no errors, and has not been explored.
const Valid report.Verdict = "valid"

// Check is what is known about a model: one trace, and the rest by name.
type Check struct {
	Model       string         `json:"model,omitempty"`
	Verdict     report.Verdict `json:"verdict"`
	Diagnostics []Problem      `json:"diagnostics,omitempty"`
	Omitted     int            `json:"diagnostics_omitted,omitempty"`
	// Findings are named as KIND:NAME, and Trace shows the one with the shortest.
	Findings  []string `json:"findings,omitempty"`
	Trace     string   `json:"trace,omitempty"`
	Scenarios []string `json:"scenarios,omitempty"`
	Gaps      []string `json:"gaps,omitempty"`
	// Scope is how much was explored, and under which bounds.
	Scope string `json:"scope,omitempty"`
	Audit string `json:"audit,omitempty"`
	Next  string `json:"next,omitempty"`

	rendered string // the diagnostics, for a terminal
}

func styleFor(name string) report.Style {
	if dir := path.Dir(name); dir != "." {
		return report.Style{Dir: dir}
	}
	return report.Style{}
}

func (s *Service) diagnosed(name string, list diag.List) *Check {
	c := &Check{Model: name, Verdict: Valid}
	if list.HasErrors() {
		c.Verdict = workspace.Invalid
		c.Next = "Fix the errors. The catalog explains each code."
	}
	s.addDiagnostics(c, list)
	return c
}

func (s *Service) addDiagnostics(c *Check, list diag.List) {
	c.Diagnostics, c.Omitted = s.problems(list)
	if s.options.Room == 0 && len(list) > 0 {
		c.rendered = s.local(list.Text(false))
	}
}

func findingName(f report.Finding) string { return f.Kind + ":" + f.Name }

// length puts a finding with no trace last, since it says least.
func length(f report.Finding) int {
	if f.Initial == nil {
		return math.MaxInt
	}
	return len(f.Trace) + len(f.Cycle)
}

// explored sums up a search. It shows the finding that is wanted, or else the one with the shortest trace.
func (s *Service) explored(name string, r *report.Report, wanted string) *Check {
	style := styleFor(name)
	c := &Check{Model: name, Verdict: r.Verdict, Gaps: s.gaps(style, r.Gaps)}
	c.Scope = s.clip(strings.TrimSpace(r.Size()+"\n"+r.StopText(style)+r.ScopeText(style)), 12)
	for _, p := range r.Properties {
		if len(p.RestsOn) > 0 {
			c.Scope += "\n" + p.Kind + " " + p.Name + " " + p.Proviso()
		}
	}
	for _, f := range r.Findings {
		c.Findings = append(c.Findings, findingName(f))
	}
	c.Findings = s.few(c.Findings, 12)
	if len(r.Findings) > 0 {
		shown := slices.MinFunc(r.Findings, func(a, b report.Finding) int { return cmp.Compare(length(a), length(b)) })
		isWanted := func(f report.Finding) bool { return f.Name == wanted || findingName(f) == wanted }
		if i := slices.IndexFunc(r.Findings, isWanted); i >= 0 {
			shown = r.Findings[i]
		}
		c.Trace = s.clip(shown.Text(style), 3)
	}
	c.Next = map[report.Verdict]string{
		report.Fail:         "Find the step of the trace that the design should forbid, and change the design there. Never weaken a property to pass.",
		report.Incomplete:   "This is not a pass. Shrink the model's bounds, or allow more seconds.",
		report.PassWithGaps: "Close each gap, or report it.",
	}[r.Verdict]
	return c
}

func (s *Service) gaps(style report.Style, gaps []report.Gap) (lines []string) {
	for _, gap := range gaps {
		lines = append(lines, strings.TrimPrefix(style.Where(gap.Place)+": "+gap.Message, ": "))
	}
	return s.few(lines, 12)
}

// addScenarios lists the scenarios that did not simply go as expected, and shows the first that fails.
func (s *Service) addScenarios(c *Check, scenarios []report.Scenario) {
	for _, scenario := range scenarios {
		if status := scenario.Status; status.Fails() || status.IsGap() || status == report.ScenarioIncomplete {
			c.Scenarios = append(c.Scenarios, scenario.Name+": "+string(status))
		}
		if scenario.Status.Fails() && c.Trace == "" {
			c.Trace = s.clip(scenario.Text(styleFor(c.Model), false), 3)
			c.Next = "Make the model do what the scenario expects. Change the scenario only if the expectation itself is wrong."
		}
	}
	c.Scenarios = s.few(c.Scenarios, 12)
}

func (s *Service) judged(j *workspace.Judgement) *Check {
	if j.Verdict == workspace.Invalid {
		return s.diagnosed(j.Name, j.Diagnostics)
	}
	whole := *j.Report
	whole.Verdict = j.Verdict
	c := s.explored(j.Name, &whole, "")
	s.addDiagnostics(c, j.Diagnostics)
	s.addScenarios(c, j.Suite.Scenarios)
	return c
}
