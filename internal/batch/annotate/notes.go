// Package annotate puts diagnostics, findings and gaps on the lines of a repository, as SARIF and as the annotations
// of GitHub Actions.
package annotate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Model is the file that was run, and the -D values that it had.
type Model struct{ Path, Settings string }

// Notes is all that a command has to say about places in the source.
type Notes struct {
	list   []note
	strict bool
	seen   map[string]bool // the diagnostics
	paths  repositoryPaths
}

type note struct {
	rule     string
	severity diag.Severity
	remark
	// detail has further lines of plain text.
	detail  string
	trace   []remark
	related []remark
}

// remark is one line of text about a place.
type remark struct {
	place
	text string
}

// place has a path as repositoryPaths gives it. Its column and end are 0 where they are not known.
type place struct {
	path                             string
	line, column, endLine, endColumn int
}

// NewNotes starts with none. Under strict, gaps and warnings are errors.
func NewNotes(strict bool) *Notes {
	return &Notes{strict: strict, seen: map[string]bool{}, paths: repositoryPaths{}}
}

func (n *Notes) add(m Model, added note) {
	if m.Settings != "" {
		added.text += " (with " + m.Settings + ")"
	}
	if n.strict {
		added.severity = diag.Error
	}
	n.list = append(n.list, added)
}

// AddDiagnostics adds those that no other model or setting has given.
func (n *Notes) AddDiagnostics(m Model, problems diag.List) {
	for _, d := range problems {
		at := n.spanPlace(m, d.Span)
		key := fmt.Sprint(at, d.Code, d.Message)
		if n.seen[key] {
			continue
		}
		n.seen[key] = true
		added := note{rule: string(d.Code), severity: d.Severity, remark: remark{at, d.Message}}
		for _, related := range d.Notes {
			added.related = append(added.related, remark{n.spanPlace(m, related.Span), related.Message})
		}
		if d.Fix != nil {
			added.detail = "fix: " + report.Harmless(d.Fix.Title)
		}
		n.add(m, added)
	}
}

// AddResults adds a model's findings, the scenarios that failed, and the gaps.
func (n *Notes) AddResults(m Model, findings []report.Finding, scenarios []report.Scenario, gaps []report.Gap) {
	style := report.Style{Dir: filepath.Dir(m.Path)}
	for _, f := range findings {
		n.add(m, note{
			rule: f.Kind, severity: diag.Error, remark: remark{n.findingPlace(m, &f), f.Title()},
			detail: withoutHeading(f.Text(style)), trace: n.trace(m, &f),
		})
	}
	for _, s := range scenarios {
		if !s.Status.Fails() {
			continue
		}
		text := "scenario " + s.Name + ": expected " + s.Expected + "; observed " + s.Observed
		added := note{
			rule: string(s.Status), severity: diag.Error, remark: remark{n.place(m, s.Place), text},
			detail: withoutHeading(s.Text(style, false)),
		}
		unexpected := slices.IndexFunc(s.Findings, func(f report.Finding) bool {
			return f.Kind == machine.KindExpect || !slices.Contains(s.Violations, f.Name)
		})
		if unexpected >= 0 {
			added.trace = n.trace(m, &s.Findings[unexpected])
		}
		n.add(m, added)
	}
	for _, gap := range gaps {
		n.add(m, note{rule: gap.Kind, severity: diag.Warning, remark: remark{n.place(m, gap.Place), gap.Message}})
	}
}

// AddProblem adds an error about a model as a whole.
func (n *Notes) AddProblem(m Model, rule, message string) {
	n.add(m, note{rule: rule, severity: diag.Error, remark: remark{n.place(m, report.Place{}), message}})
}

func withoutHeading(text string) string {
	_, rest, _ := strings.Cut(text, "\n")
	return strings.Trim(rest, "\n")
}

// stepsKept is how many steps a code flow keeps at each end. GitHub shows a thousand places of one.
const stepsKept = 495

// trace has a finding's steps, then those of its cycle, and last the check that fails.
func (n *Notes) trace(m Model, f *report.Finding) []remark {
	var steps []remark
	for i, step := range slices.Concat(f.Trace, f.Cycle) {
		text := strings.TrimSpace(step.Summary())
		if i >= len(f.Trace) {
			text = "for ever: " + text
		}
		steps = append(steps, remark{n.place(m, step.Place), text})
	}
	if end := len(steps) - stepsKept; end > stepsKept+1 {
		middle := remark{steps[stepsKept].place, "the middle of the trace is left out"}
		steps = slices.Replace(steps, stepsKept, end, middle)
	}
	return append(steps, remark{n.findingPlace(m, f), f.Title()})
}

// findingPlace is where the check is written or, for a finding with no such place, where its trace ends.
func (n *Notes) findingPlace(m Model, f *report.Finding) place {
	if f.File == "" && len(f.Trace) > 0 {
		return n.place(m, f.Trace[len(f.Trace)-1].Place)
	}
	return n.place(m, f.Place)
}

// place falls back on the model's first line, since a note with no place is not shown.
func (n *Notes) place(m Model, p report.Place) place {
	if p.File == "" {
		return place{path: n.paths.of(m.Path), line: 1}
	}
	file := filepath.FromSlash(p.File)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(m.Path), file)
	}
	return place{path: n.paths.of(file), line: max(1, p.Line), column: p.Column}
}

func (n *Notes) spanPlace(m Model, span diag.Span) place {
	if span.File == nil {
		return n.place(m, report.Place{})
	}
	at := place{path: n.paths.of(span.File.Name)}
	at.line, at.column = span.File.Position(span.Start)
	at.endLine, at.endColumn = span.File.Position(span.End)
	return at
}

// message is the whole text of a note.
func (n note) message() string { return strings.TrimSpace(report.Harmless(n.text) + "\n" + n.detail) }
