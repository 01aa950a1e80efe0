package workspace

import (
	"path/filepath"
	"strconv"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// CopyText is a flow's text as it must be under another name. Its imports still find their files, and its model takes
// the new file's name, since two models of one name would share their instances.
func (w *Workspace) CopyText(from File, to string) (string, error) {
	if flowmind.IsYAML(from.Name) != flowmind.IsYAML(to) {
		return "", Errorf(BadRequest, "%s and %s are not of one format; `fgc import` converts YAML", from.Name, to)
	} else if flowmind.IsYAML(to) {
		return from.Text, nil
	}
	file, _ := grammar.Parse(diag.NewFile(w.Path(from.Name), from.Text))
	var fix diag.Fix
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.Import:
			path, err := filepath.Rel(filepath.Dir(w.Path(to)), load.ImportPath(d))
			path = filepath.ToSlash(path)
			if err == nil && path != d.Path.Value {
				fix.Edits = append(fix.Edits, diag.Edit{Span: d.Path.Span, Text: strconv.Quote(path)})
			}
		case *ast.ModelDecl:
			unnamed, _ := typecheck.Check([]*ast.File{{Source: diag.NewFile(to, "")}}, typecheck.Options{})
			if !grammar.IsName(unnamed.Name) || unnamed.Name == d.Name.Name {
				unnamed.Name = d.Name.Name + "Copy"
			}
			fix.Edits = append(fix.Edits, diag.Edit{Span: d.Name.Span, Text: unnamed.Name})
		case *ast.BadDecl, *ast.Behaviour, *ast.Bound, *ast.Connection, *ast.ConstDecl, *ast.EnumDecl,
			*ast.FairMark, *ast.FuncDecl, *ast.IDDecl, *ast.Intent, *ast.Law, *ast.Property, *ast.RecordDecl,
			*ast.Scenario, *ast.StateDecl, *ast.TypeDecl:
			// These do not depend on the file's name or folder.
		}
	}
	return fix.Apply(file.Source), nil
}
