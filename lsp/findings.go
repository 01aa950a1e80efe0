package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// stepsShown is how many steps at each end of a long trace become related locations.
const stepsShown = 100

// places turns the places in a report back into nodes.
type places struct {
	root  *ast.File
	files map[string]*ast.File
}

func newPlaces(model *typecheck.Model) places {
	p := places{model.Files[0], map[string]*ast.File{}}
	for _, file := range model.Files {
		p.files[filepath.Clean(file.Source.Name)] = file
	}
	return p
}

// nodesAt lists the nodes around a place, outermost first, as far as the widest one that starts there.
func (p places) nodesAt(place report.Place) []ast.Node {
	path := filepath.FromSlash(place.File)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(p.root.Source.Name), path)
	}
	file := p.files[path]
	if file == nil || place.Line < 1 || place.Line > file.Source.LineCount() {
		return []ast.Node{diag.Span{File: p.root.Source}}
	}
	offset, column := file.Source.LineStart(place.Line), 0
	for i := range file.Source.Line(place.Line) {
		column++
		if column == place.Column {
			offset += i
			break
		}
	}
	nodes := refactor.Enclosing(file, offset)[1:]
	if widest := slices.IndexFunc(nodes, func(n ast.Node) bool { return n.Where().Start == offset }); widest >= 0 {
		return nodes[:widest+1]
	}
	return []ast.Node{diag.Span{File: file.Source, Start: offset, End: offset}}
}

// spanAt is what starts at a place, up to the end of its line.
func (p places) spanAt(place report.Place) diag.Span {
	nodes := p.nodesAt(place)
	span := nodes[len(nodes)-1].Where()
	if end := strings.IndexAny(span.Source(), "\r\n"); end >= 0 {
		span.End = span.Start + end
	}
	return span
}

func (p places) problemsOf(r *report.Report) (problems diag.List) {
	for _, finding := range r.Findings {
		message := strings.Join(append([]string{failure(finding)}, finding.Hints...), "\n")
		problems = append(problems, diag.Diagnostic{
			Code: diag.Code(finding.Kind), Severity: diag.Error, Span: p.spanAt(finding.Place),
			Message: message, Notes: p.trace(finding),
		})
	}
	for _, gap := range r.Gaps {
		d := diag.Diagnostic{Code: diag.Code(gap.Kind), Severity: gapSeverity, Span: p.spanAt(gap.Place), Message: gap.Message}
		switch nodes := p.nodesAt(gap.Place); gap.Kind {
		case "no_property":
			continue
		case "unreached_branch", "unreached_mark":
			d.Severity = dimmedSeverity
			d.Span = nodes[len(nodes)-1].Where()
		case "unreached_block", "unreached_action", "unreached_flow", "unreached_proc":
			d.Severity, d.Span = dimmedSeverity, nodes[0].Where()
		}
		problems = append(problems, d)
	}
	return problems
}

func failure(finding report.Finding) string {
	text := "fails: " + finding.Title()
	if len(finding.Trace) > 0 {
		text = fmt.Sprintf("fails in %s: %s", report.Count(len(finding.Trace), "step"), finding.Title())
	}
	if len(finding.Initially) > 0 {
		text += "\nInitially " + report.FormatSettings(finding.Initially)
	}
	for _, line := range finding.Explanation() {
		text += "\n" + line
	}
	if finding.Starved != "" {
		text += "\n" + finding.Starved
	}
	return text
}

func (p places) trace(finding report.Finding) (notes []diag.Note) {
	steps := slices.Concat(finding.Trace, finding.Cycle)
	for i, step := range steps {
		if i >= stepsShown && i < len(steps)-stepsShown {
			continue
		}
		text := fmt.Sprintf("%d. %s %s", i+1, step.Who(), step.Text)
		if effects := step.Effects(); len(effects) > 0 {
			text += " (" + strings.Join(effects, "; ") + ")"
		}
		if i >= len(finding.Trace) {
			text += ", again and again"
		}
		notes = append(notes, diag.Note{Span: p.spanAt(step.Place), Message: text})
	}
	return notes
}

func (p places) scenarioProblems(scenario *typecheck.Scenario, played report.Scenario) diag.List {
	if !played.Status.Fails() || played.Status == report.ScenarioIncomplete {
		return nil
	}
	d := diag.Errorf(diag.Code(played.Status), scenario.Ident.Span, "scenario %s fails\nExpected: %s\nObserved: %s",
		scenario.Name, played.Expected, played.Observed)
	for _, finding := range played.Findings {
		if !slices.Contains(played.Violations, finding.Name) {
			d.Notes = append(d.Notes, p.trace(finding)...)
			d.Notes = append(d.Notes, diag.Note{Span: p.spanAt(finding.Place), Message: finding.Title()})
		}
	}
	return diag.List{d}
}
