package audit

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/runtime/report"
)

// Text is one summary of the search, the scenarios, the mutants, the raised bounds, the intent and the gaps. It ends
// by saying what the confidence is about.
func (a *Audit) Text(s report.Style) string {
	var parts []string
	for i := range a.Findings {
		parts = append(parts, a.Findings[i].Text(s))
	}
	search := *a.Report
	search.Gaps = nil
	section := func(title, summary, body string) {
		if body != "" || summary != "" {
			heading := strings.TrimSuffix(s.Paint(report.Bold, title)+"  "+summary, "  ")
			parts = append(parts, heading+"\n"+body)
		}
	}
	section("Search", search.Size(), search.PropertiesText(s)+search.StopText(s))
	a.Sections(s, section)
	section("Gaps", "", report.GapsText(s, a.Gaps))
	verdict := fmt.Sprintf("%s  %s: %s\n", a.Verdict.Text(s), report.Harmless(a.Model), a.Totals())
	return report.Paragraphs(append(parts, a.ScopeText(s)+verdict+a.ConfidenceText(s))...)
}

// Totals counts the findings, scenarios and gaps.
func (a *Audit) Totals() string {
	suite := report.Suite{Scenarios: a.Scenarios}
	return report.Count(len(a.Findings), "finding") + ", " + suite.Size() + ", " + report.Count(len(a.Gaps), "gap")
}

// Sections visits what an audit says beyond a search. A summary or a body may be empty.
func (a *Audit) Sections(s report.Style, section func(title, summary, body string)) {
	suite := report.Suite{Scenarios: a.Scenarios}
	section("Scenarios", suite.Size(), suite.ScenariosText(s, false))
	section("Mutation", report.Count(a.Mutation.Mutants, "mutant")+" tried", a.Mutation.text(s))
	if !a.searchPassed() {
		section("Raised bounds", "none tried, since the search did not pass", "")
	} else if len(a.Raised) > 0 {
		section("Raised bounds", "each by one, in turn", a.raisedText(s))
	}
	section("Unseen repeats", "", a.repeatsText(s))
	section("Intent", "", a.intentText(s))
}

// raisedText has a row for each bound, and then the first trace of each failure that the intent does not admit.
func (a *Audit) raisedText(s report.Style) string {
	var rows [][]report.Cell
	var traces []string
	for _, r := range a.Raised {
		name := strings.ReplaceAll(r.change(), "`", "")
		rows = append(rows, row(r.Status == Holds, name, r.summary(), s.Where(r.Place)))
		if r.Status == Fails && r.AdmittedBy == "" {
			traces = append(traces, traceUnder(s, "With "+r.change()+r.widenings()+":", r.Findings[0]))
		}
	}
	return report.Paragraphs(append([]string{s.Table("", rows)}, traces...)...)
}

func (r *Raised) summary() string {
	states := report.Count(r.States, "state")
	switch r.Status {
	case Holds:
		if len(r.Widened) > 0 {
			return "holds in " + states + ", with " + report.Count(len(r.Widened), "type") + " widened"
		}
		return "holds in " + states
	case Fails:
		if r.AdmittedBy != "" {
			return failing(r.Findings) + `, which the intent admits: "` + r.AdmittedBy + `"`
		}
		return failing(r.Findings)
	case Overflows:
		return "not judged, since the model's own type is too small: " + r.Problem
	case Invalid:
		return "not tried, since the model does not compile: " + r.Problem
	case Unfinished:
		if r.States == 0 {
			return "not tried, since the budget was spent"
		}
		return "not finished, after " + states
	}
	panic("a raised bound has the status " + r.Status)
}

// widenings lists the types that were given more room, as the end of a sentence.
func (result *Result) widenings() (text string) {
	for _, w := range result.Widened {
		text += ", and `" + w.To + "` for `" + w.From + "`"
		if w.Line > 0 {
			text += fmt.Sprint(" on line ", w.Line)
		}
	}
	return text
}

func (a *Audit) repeatsText(s report.Style) string {
	var traces []string
	for _, r := range a.Repeats {
		traces = append(traces, traceUnder(s, "If `"+r.Write+"` did not hide a repeat of "+r.Block+":", r.Finding))
	}
	return report.Paragraphs(traces...)
}

// traceUnder indents a variant's finding under a heading, so that it is not taken for one of the model's own.
func traceUnder(s report.Style, heading string, f report.Finding) string {
	// Advice would be about the variant.
	f.Hints = nil
	text := report.Harmless(heading) + "\n"
	for line := range strings.Lines(f.Text(s)) {
		if line != "\n" {
			text += "  "
		}
		text += line
	}
	return text
}

func row(good bool, name, detail, where string) []report.Cell {
	label := report.Cell{Colour: report.Yellow, Text: "?   "}
	if good {
		label = report.Cell{Colour: report.Green, Text: "ok  "}
	}
	return []report.Cell{label, {Text: name}, {Text: detail}, {Colour: report.Dim, Text: where}}
}

func (m Mutation) text(s report.Style) string {
	var rows [][]report.Cell
	for _, p := range m.Properties {
		if p.BrokenBy == nil {
			rows = append(rows, row(false, p.Name, "no mutant breaks it", ""))
		} else {
			rows = append(rows, row(true, p.Name, "fails if "+p.BrokenBy.What, s.Where(p.BrokenBy.Place)))
		}
	}
	return s.Table("", rows)
}

func (a *Audit) intentText(s report.Style) string {
	var rows [][]report.Cell
	for _, risk := range a.Risks {
		if len(risk.Checks) == 0 {
			rows = append(rows, row(false, "risk "+risk.Name, "nothing bears on it", ""))
		} else {
			rows = append(rows, row(true, "risk "+risk.Name, strings.Join(risk.Checks, ", "), ""))
		}
	}
	for _, blindspot := range a.Blindspots {
		rows = append(rows, []report.Cell{{Text: "    "}, {Text: "blindspot"}, {Text: blindspot}})
	}
	return s.Table("", rows)
}

// ConfidenceText says whether the audit speaks of the model only, or of code too.
func (a *Audit) ConfidenceText(s report.Style) (text string) {
	for _, e := range a.Evidence {
		result := s.Paint(report.Red, "fails")
		if e.Passed {
			result = "passes"
		}
		text += report.Harmless("Code: "+e.Kind) + " " + result + ": " + report.Harmless(e.Summary) + "\n"
	}
	if a.Confidence == ModelAndCode {
		return text + "The confidence is about the model, and about the code as far as that was held against it.\n"
	}
	return text + "The confidence is about the model only: no code is known to conform to it.\n"
}
