package agent

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load/flowmind"
)

// Problem is a diagnostic, with the name by which an operation can reach its place.
type Problem struct {
	Code        diag.Code     `json:"code"`
	Severity    diag.Severity `json:"severity"`
	Message     string        `json:"message"`
	Declaration string        `json:"declaration,omitempty"`
	// Field is the field, parameter, argument or clause at fault.
	Field  string `json:"field,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Source is the text at fault.
	Source string   `json:"source,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Fix    string   `json:"fix,omitempty"`
}

// problemSize is about how many bytes of a reply one problem takes.
const problemSize = 300

// problems describes as many diagnostics as there is room for, dropping warnings first.
func (s *Service) problems(list diag.List) (problems []Problem, omitted int) {
	if most := s.options.Room / problemSize; most > 0 && len(list) > most {
		omitted, list = len(list)-most, slices.Clone(list)
		slices.SortStableFunc(list, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
		list = list[:most]
	}
	trees := map[*diag.File]*ast.File{}
	for _, d := range list {
		p := Problem{Code: d.Code, Severity: d.Severity, Message: s.clip(s.local(d.Message), 40)}
		if file := d.Span.File; file != nil {
			p.File = filepath.ToSlash(s.local(file.Name))
			p.Source = s.clip(d.Span.Source(), 200)
			p.Line, p.Column = file.Position(d.Span.Start)
			if !flowmind.IsYAML(file.Name) {
				if trees[file] == nil {
					trees[file], _ = grammar.Parse(file)
				}
				p.Declaration, p.Field = locate(trees[file], d.Span)
			}
		}
		for _, note := range d.Notes {
			p.Notes = append(p.Notes, s.local(note.Span.Location()+": "+note.Message))
		}
		p.Notes = s.few(p.Notes, 40)
		if d.Fix != nil {
			p.Fix = s.clip(d.Fix.Title, 40)
		}
		problems = append(problems, p)
	}
	return problems, omitted
}

func locate(file *ast.File, span diag.Span) (declaration, field string) {
	name := func(ident *ast.Ident) {
		if ident != nil {
			field = ident.Name
		}
	}
	for _, node := range refactor.Enclosing(file, span.Start) {
		switch n := node.(type) {
		case ast.Decl:
			declaration = edit.Declared(n).String()
		case *ast.Clause:
			field = string(n.Keyword)
		case *ast.IntentEntry:
			field = n.Keyword
		case *ast.Field:
			name(n.Name)
		case *ast.Param:
			name(n.Name)
		case *ast.Arg:
			name(n.Name)
		case *ast.Ident:
			declaresIt := func(p edit.Part) bool { return p.Kind == edit.Field && p.Name == n.Name }
			if field == "" && slices.ContainsFunc(edit.Parts(file), declaresIt) {
				name(n)
			}
		}
	}
	return declaration, field
}
