package audit

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// isFromYAML reports whether a node was made from a YAML flow. Its author did not write it, and cannot edit it.
func isFromYAML(n ast.Node) bool { return flowmind.IsYAML(n.Where().File.Name) }

// placeOf is where a node of an editable model is. Text that was made from YAML is nowhere that a user can open.
func placeOf(m *verify.Model, n ast.Node) report.Place {
	if pos := m.Checked.PosOf(n); !flowmind.IsYAML(pos.File) {
		return report.Place(pos)
	}
	return report.Place{}
}

// applied returns the files with some edits made, or nil if one then has a syntax error.
func applied(files []*ast.File, edits []diag.Edit) []*ast.File {
	files = slices.Clone(files)
	for i, file := range files {
		var fix diag.Fix
		for _, edit := range edits {
			if edit.Span.File == file.Source {
				fix.Edits = append(fix.Edits, edit)
			}
		}
		if len(fix.Edits) > 0 {
			var problems diag.List
			files[i], problems = grammar.Parse(diag.NewFile(file.Source.Name, fix.Apply(file.Source)))
			if problems.HasErrors() {
				return nil
			}
		}
	}
	return files
}

// keepOnly copies files without the other properties, and without the scenarios and intents that may name those.
func keepOnly(files []*ast.File, properties []*typecheck.Property) (kept []*ast.File) {
	for _, file := range files {
		trimmed := &ast.File{Source: file.Source}
		for _, decl := range file.Decls {
			if isNeeded(decl, properties) {
				trimmed.Decls = append(trimmed.Decls, decl)
			}
		}
		kept = append(kept, trimmed)
	}
	return kept
}

// isNeeded reports whether a search for some properties needs a declaration.
func isNeeded(decl ast.Decl, properties []*typecheck.Property) bool {
	switch decl := decl.(type) {
	case *ast.Property:
		return slices.ContainsFunc(properties, func(p *typecheck.Property) bool { return p.Name == decl.Name.Name })
	case *ast.Scenario, *ast.Intent:
		return false
	case *ast.BadDecl, *ast.Behaviour, *ast.Bound, *ast.Connection, *ast.ConstDecl, *ast.EnumDecl,
		*ast.FairMark, *ast.FuncDecl, *ast.IDDecl, *ast.Import, *ast.Law, *ast.ModelDecl, *ast.RecordDecl,
		*ast.StateDecl, *ast.TypeDecl:
		// These make up the system that is searched.
	}
	return true
}
