package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// editor adds declarations to the text of a model, as a user who followed a hint would. Every line keeps its number.
type editor struct {
	*typecheck.Model
	edits []textEdit
	// fair has the actions and flows to be made fair. The keyword would move the columns that later remedies name.
	fair []string
	// newMarks has the names of the marks that have been made up.
	newMarks []string
}

// textEdit replaces a span of a file.
type textEdit struct {
	diag.Span
	text string
}

// declaring returns the model with more declarations, and the instruction for each. The model is nil if one of them
// is there already, or goes against what the model says.
func (m *Model) declaring(declarations []report.Declaration) (*Model, []string) {
	e := &editor{Model: m.Checked}
	var advice []string
	for _, d := range declarations {
		instruction := e.declare(d)
		if instruction == "" {
			return nil, nil
		}
		advice = append(advice, instruction)
	}
	files := make([]*ast.File, len(e.Files))
	for i, file := range e.Files {
		files[i] = e.apply(file)
		if files[i] == nil {
			return nil, nil
		}
	}
	edited, _ := m.Variant(files, m.Source.Options)
	return edited, advice
}

// mostPlacings is how many branches of `either` are tried for one new mark.
const mostPlacings = 4

// placings lists the ways to read some declarations. A trace does not say which branch of an `either` a step took, so
// a new mark at their end is put in each in turn, and last where it says.
func (m *Model) placings(declarations []report.Declaration) (all [][]report.Declaration) {
	last := len(declarations) - 1
	if mark := declarations[last]; mark.Kind == report.DeclareNewFairMark {
		ast.Inspect(behaviourNamed(m.Checked, mark.Name).Decl, func(n ast.Node) bool {
			if branch, ok := n.(*ast.Branch); ok && branch.When == nil && len(all) < mostPlacings {
				placed := slices.Clone(declarations)
				placed[last].Place = report.Place(m.Checked.PosOf(branch.Body))
				all = append(all, placed)
			}
			return true
		})
	}
	return append(all, declarations)
}

// declare makes the edits for a declaration, and returns its instruction. That is empty if it does not apply.
func (e *editor) declare(d report.Declaration) string {
	switch d.Kind {
	case report.DeclareFair:
		decl := behaviourNamed(e.Model, d.Name).Decl
		e.fair = append(e.fair, d.Name)
		return fmt.Sprintf("declare `fair %s %s`", decl.Kind, d.Name)
	case report.DeclareFairMark:
		return e.addDeclaration("fair mark " + d.Name)
	case report.DeclareNewFairMark:
		return e.addFairMark(d.Place)
	case report.DeclareSerial:
		if slices.ContainsFunc(e.Behaviours, statesOverlap) {
			return ""
		}
		return e.addDeclaration("serial")
	case report.DeclareConcurrency:
		flow := behaviourNamed(e.Model, d.Name)
		if quota := flow.Concurrency; statesOverlap(flow) && (quota.Each || d.Value == "1") {
			return ""
		}
		return e.setClause(flow, ast.ClauseConcurrency, d.Value)
	case report.DeclareOnCrash:
		return e.setClause(behaviourNamed(e.Model, d.Name), ast.ClauseOnCrash, d.Value)
	}
	panic("verify: unknown kind of declaration " + d.Kind)
}

// statesOverlap reports whether a flow says itself that its runs overlap. Advice to the contrary would hide a race.
func statesOverlap(b *typecheck.Behaviour) bool {
	return b.Concurrency != nil && (b.Concurrency.Each || b.Concurrency.N > 1)
}

func behaviourNamed(m *typecheck.Model, name string) *typecheck.Behaviour {
	i := slices.IndexFunc(m.Behaviours, func(b *typecheck.Behaviour) bool { return b.Name == name })
	return m.Behaviours[i]
}

func (e *editor) insert(file *diag.File, offset int, text string) {
	e.edits = append(e.edits, textEdit{diag.Span{File: file, Start: offset, End: offset}, text})
}

// addDeclaration adds a line at the end of the root file.
func (e *editor) addDeclaration(text string) string {
	root := e.Files[0].Source
	e.insert(root, len(root.Text), "\n"+text+"\n")
	return "declare `" + text + "`"
}

// setClause gives a flow a clause, in place of any that it has with that keyword.
func (e *editor) setClause(flow *typecheck.Behaviour, keyword ast.ClauseKeyword, value string) string {
	text := string(keyword) + " " + value
	decl := flow.Decl
	i := slices.IndexFunc(decl.Clauses, func(clause *ast.Clause) bool { return clause.Keyword == keyword })
	if i >= 0 {
		e.edits = append(e.edits, textEdit{decl.Clauses[i].Span, text})
	} else {
		e.insert(decl.File, decl.Body.Start, " "+text+" ")
	}
	return "declare `" + text + "` on " + flow.Name
}

// addFairMark makes a new mark at the start of the first body at or after a place, and declares it fair.
func (e *editor) addFairMark(place report.Place) string {
	var body *ast.Body
	for _, b := range e.Behaviours {
		ast.Inspect(b.Decl, func(n ast.Node) bool {
			if candidate, ok := n.(*ast.Body); ok && body == nil && e.startsFrom(candidate, place) {
				body = candidate
			}
			return body == nil
		})
	}
	if body == nil {
		return ""
	}
	name := e.freshMark()
	e.insert(body.File, body.Start+len("{"), "mark "+name+";")
	pos := e.PosOf(body)
	where := fmt.Sprintf("%s:%d:%d", pos.File, pos.Line, pos.Column)
	return "put `mark " + name + "` after the `{` at " + where + " and " + e.addDeclaration("fair mark "+name)
}

func (e *editor) startsFrom(n ast.Node, place report.Place) bool {
	pos := e.PosOf(n)
	return pos.File == place.File && (pos.Line > place.Line || pos.Line == place.Line && pos.Column >= place.Column)
}

// freshMark is a name that no mark has.
func (e *editor) freshMark() string {
	name := "m"
	isTaken := func(mark *typecheck.Mark) bool { return mark.Name == name }
	for n := 2; slices.ContainsFunc(e.Marks, isTaken) || slices.Contains(e.newMarks, name); n++ {
		name = fmt.Sprint("m", n)
	}
	e.newMarks = append(e.newMarks, name)
	return name
}

// apply parses a file with its edits. It returns nil if they do not parse.
func (e *editor) apply(file *ast.File) *ast.File {
	edits := slices.DeleteFunc(slices.Clone(e.edits), func(edit textEdit) bool { return edit.File != file.Source })
	if len(edits) == 0 && len(e.fair) == 0 {
		return file
	}
	slices.SortStableFunc(edits, func(a, b textEdit) int { return a.Start - b.Start })
	var text strings.Builder
	done := 0
	for _, edit := range edits {
		text.WriteString(file.Source.Text[done:edit.Start] + edit.text)
		done = edit.End
	}
	text.WriteString(file.Source.Text[done:])
	edited, problems := grammar.Parse(diag.NewFile(file.Source.Name, text.String()))
	if problems.HasErrors() {
		return nil
	}
	for _, decl := range edited.Decls {
		if b, ok := decl.(*ast.Behaviour); ok && slices.Contains(e.fair, b.Name.Name) {
			b.Fair = true
		}
	}
	return edited
}
