package verify

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// editor adds declarations to a copy of a model, as a user who followed a hint would. It edits the tree where it can,
// since parsing again would be a large part of a small model's trial.
type editor struct {
	*typecheck.Model
	// added are declarations for the root file.
	added []ast.Decl
	// fair has the actions and flows to be made fair, and clauses what each flow gets.
	fair    []string
	clauses map[string][]*ast.Clause
	// marks insert statements in the text, and newMarks has their names.
	marks    diag.Fix
	newMarks []string
}

// declaring returns the model with more declarations, and the instruction for each. The model is nil if one of them
// is there already, or goes against what the model says.
func (m *Model) declaring(declarations []report.Declaration) (*Model, []string) {
	e := &editor{Model: m.Checked, clauses: map[string][]*ast.Clause{}}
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
		return e.declareFairMark(d.Name)
	case report.DeclareNewFairMark:
		return e.addFairMark(d.Place)
	case report.DeclareSerial:
		if e.namesThreat() || e.statesConcurrency() || slices.ContainsFunc(e.Behaviours, statesOverlap) {
			return ""
		}
		e.added = append(e.added, &ast.Bound{Span: e.end(), Keyword: "serial"})
		return "declare `serial`"
	case report.DeclareConcurrency:
		flow := behaviourNamed(e.Model, d.Name)
		overlaps := statesOverlap(flow) || flow.Concurrency == nil && e.statesConcurrency()
		overlapsItself := statesOverlap(flow) && flow.Concurrency.Each || overlaps && d.Value == "1"
		if e.namesThreat() || overlapsItself {
			return ""
		}
		one := &ast.IntLit{Span: e.end(), Value: 1}
		clause := &ast.Clause{Span: e.end(), Keyword: ast.ClauseConcurrency, Value: one, Each: d.Value == "1 each"}
		return e.setClause(d, clause)
	case report.DeclareOnCrash:
		return e.setClause(d, &ast.Clause{Span: e.end(), Keyword: ast.ClauseOnCrash, Names: e.names(d.Value)})
	}
	panic("verify: unknown kind of declaration " + d.Kind)
}

// statesOverlap reports whether a flow says itself that its runs overlap. Advice to the contrary would hide a race.
func statesOverlap(b *typecheck.Behaviour) bool {
	return b.Concurrency != nil && (b.Concurrency.Each || b.Concurrency.N > 1)
}

// statesConcurrency reports whether the model itself declares that runs of a flow overlap.
func (e *editor) statesConcurrency() bool {
	isConcurrency := func(decl ast.Decl) bool {
		bound, ok := decl.(*ast.Bound)
		return ok && bound.Keyword == "concurrency"
	}
	declares := func(file *ast.File) bool { return slices.ContainsFunc(file.Decls, isConcurrency) }
	return e.Concurrency > 1 && slices.ContainsFunc(e.Files, declares)
}

// namesThreat reports whether the intent says what the model is up against. Its prose may mean a race in any words, as
// "the provider retries" does, so no overlap is then advised away.
func (e *editor) namesThreat() bool {
	isThreat := func(entry *ast.IntentEntry) bool {
		return entry.Keyword == "risk" || entry.Keyword == "adversary" || entry.Keyword == "failure"
	}
	for _, intent := range e.Intents {
		if slices.ContainsFunc(intent.Entries, isThreat) {
			return true
		}
	}
	return false
}

func behaviourNamed(m *typecheck.Model, name string) *typecheck.Behaviour {
	i := slices.IndexFunc(m.Behaviours, func(b *typecheck.Behaviour) bool { return b.Name == name })
	return m.Behaviours[i]
}

// end is the place of all that is added to the tree.
func (e *editor) end() diag.Span {
	root := e.Files[0].Source
	return diag.Span{File: root, Start: len(root.Text), End: len(root.Text)}
}

func (e *editor) names(name string) []*ast.Ident { return []*ast.Ident{{Span: e.end(), Name: name}} }

func (e *editor) declareFairMark(name string) string {
	e.added = append(e.added, &ast.FairMark{Span: e.end(), Names: e.names(name)})
	return "declare `fair mark " + name + "`"
}

// setClause gives a flow the clause that a declaration stands for, in place of any that it has with that keyword.
func (e *editor) setClause(d report.Declaration, clause *ast.Clause) string {
	e.clauses[d.Name] = append(e.clauses[d.Name], clause)
	return fmt.Sprintf("declare `%s %s` on %s", clause.Keyword, d.Value, d.Name)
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
	inside := body.Start + len("{")
	at := diag.Span{File: body.File, Start: inside, End: inside}
	e.marks.Edits = append(e.marks.Edits, diag.Edit{Span: at, Text: "mark " + name + ";"})
	pos := e.PosOf(body)
	where := fmt.Sprintf("%s:%d:%d", pos.File, pos.Line, pos.Column)
	return "put `mark " + name + "` after the `{` at " + where + " and " + e.declareFairMark(name)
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

// apply copies a file with its edits. It returns nil if they do not parse.
func (e *editor) apply(file *ast.File) *ast.File {
	isRoot := file == e.Files[0]
	if text := e.marks.Apply(file.Source); text != file.Source.Text {
		var problems diag.List
		file, problems = grammar.Parse(diag.NewFile(file.Source.Name, text))
		if problems.HasErrors() {
			return nil
		}
	}
	edited := *file
	edited.Decls = slices.Clone(file.Decls)
	for i, decl := range edited.Decls {
		if b, ok := decl.(*ast.Behaviour); ok {
			edited.Decls[i] = e.edited(*b)
		}
	}
	if isRoot {
		edited.Decls = append(edited.Decls, e.added...)
	}
	return &edited
}

func (e *editor) edited(b ast.Behaviour) *ast.Behaviour {
	b.Fair = b.Fair || slices.Contains(e.fair, b.Name.Name)
	for _, clause := range e.clauses[b.Name.Name] {
		isReplaced := func(old *ast.Clause) bool { return old.Keyword == clause.Keyword }
		b.Clauses = append(slices.DeleteFunc(slices.Clone(b.Clauses), isReplaced), clause)
	}
	return &b
}
