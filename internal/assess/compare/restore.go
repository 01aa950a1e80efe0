package compare

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/verify"
)

// addedName is the name of the file that holds the declarations which are put back.
const addedName = "(old version)"

func (c *comparison) addedFile(decls []string) (*ast.File, diag.List) {
	path := filepath.Join(filepath.Dir(c.new.Files[0].Source.Name), addedName)
	return grammar.Parse(diag.NewFile(path, strings.Join(decls, "\n")+"\n"))
}

// keepDecls copies files with only some of their declarations.
func keepDecls(files []*ast.File, wanted func(ast.Decl) bool) (kept []*ast.File) {
	for _, file := range files {
		decls := slices.DeleteFunc(slices.Clone(file.Decls), func(d ast.Decl) bool { return !wanted(d) })
		kept = append(kept, &ast.File{Source: file.Source, Decls: decls})
	}
	return kept
}

// baseEdits take out of the new model the checks that the old one lacks, since a path ends at its first finding. They
// also take out `reads` and `writes`, which may not allow an old assert.
func (c *comparison) baseEdits() (edits []diag.Edit) {
	for _, p := range c.new.Properties {
		if !c.kept[p.Decl] {
			edits = append(edits, overwrite(p.Decl.Span, ""))
		}
	}
	for _, b := range c.new.Behaviours {
		for _, clause := range b.Decl.Clauses {
			isFrame := clause.Keyword == ast.ClauseReads || clause.Keyword == ast.ClauseWrites
			if isFrame || slices.Contains(contractKeywords, clause.Keyword) && !c.kept[clause] {
				edits = append(edits, overwrite(clause.Span, ""))
			}
		}
		for _, a := range assertionsOf(b) {
			if !c.kept[a.Assert] {
				// Its condition stays, since that may call a block.
				edits = append(edits, overwrite(a.Span, "if ("+shown(a.Cond)+") {}"))
			}
		}
	}
	for _, s := range c.new.Scenarios {
		edits = append(edits, overwrite(s.Decl.Span, ""))
	}
	for _, intent := range c.new.Intents {
		edits = append(edits, overwrite(intent.Span, ""))
	}
	return edits
}

// swallows reports whether replacing one span leaves nothing of another to edit. An insertion at its edge stays.
func swallows(outer, inner diag.Span) bool {
	return within(inner, outer) && inner.Start < outer.End && inner.End > outer.Start
}

// restored is the new model with some changes undone. It is nil if that has errors.
func (c *comparison) restored(undos []*restoration) (*verify.Model, diag.List) {
	edits := c.baseEdits()
	var decls []string
	for _, undo := range undos {
		for _, edit := range undo.edits {
			edits = slices.DeleteFunc(edits, func(e diag.Edit) bool { return swallows(edit.Span, e.Span) })
			edits = append(edits, edit)
		}
		for _, decl := range undo.decls {
			if !slices.Contains(decls, decl) {
				decls = append(decls, decl)
			}
		}
	}
	// An insertion goes before a replacement that starts at the same place.
	slices.SortStableFunc(edits, func(a, b diag.Edit) int { return cmp.Compare(a.Span.End, b.Span.End) })
	fix := diag.Fix{Edits: edits}
	var files []*ast.File
	for _, file := range c.new.Files {
		edited, problems := grammar.Parse(diag.NewFile(file.Source.Name, fix.Apply(file.Source)))
		if problems.HasErrors() {
			return nil, problems
		}
		files = append(files, edited)
	}
	added, problems := c.addedFile(decls)
	if problems.HasErrors() {
		return nil, problems
	}
	return c.new.program.Variant(append(files, added), c.new.program.Source.Options)
}
