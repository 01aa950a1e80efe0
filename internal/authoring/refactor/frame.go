package refactor

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/typecheck"
)

// WriteFrame is the change that makes a block's or action's `reads` and `writes` say what it touches.
// It is nil if they already do, or if a syntax error hides part of the body.
func WriteFrame(b *typecheck.Behaviour) *diag.Fix {
	if b.Decl.Kind != ast.Block && b.Decl.Kind != ast.Action || isBroken(b.Decl) {
		return nil
	}
	// A written field may be read without being listed twice.
	onlyRead := slices.DeleteFunc(slices.Clone(b.Reads), func(f *typecheck.Field) bool { return slices.Contains(b.Writes, f) })
	fix := &diag.Fix{Title: "write the `reads` and `writes` of " + b.Name}
	missing := ""
	end, gap := headerEnd(b.Decl)
	for _, wanted := range []string{clause("reads", onlyRead), clause("writes", b.Writes)} {
		at := slices.IndexFunc(b.Decl.Clauses, func(c *ast.Clause) bool { return strings.HasPrefix(wanted, string(c.Keyword)+" ") })
		switch {
		case at < 0:
			missing += gap + wanted
		case b.Decl.Clauses[at].Source() != wanted:
			fix.Edits = append(fix.Edits, diag.Edit{Span: b.Decl.Clauses[at].Span, Text: wanted})
		}
		if at >= 0 && missing == "" {
			end.Start = b.Decl.Clauses[at].End
			end.End = b.Decl.Clauses[at].End
		}
	}
	if missing != "" {
		fix.Edits = append(fix.Edits, diag.Edit{Span: end, Text: missing})
	}
	if len(fix.Edits) == 0 {
		return nil
	}
	return fix
}

func clause(keyword string, fields []*typecheck.Field) string {
	if len(fields) == 0 {
		return keyword + " none"
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return keyword + " " + strings.Join(names, ", ")
}

// headerEnd is the place after the parameters and result, and the space to put before a new clause.
func headerEnd(b *ast.Behaviour) (end diag.Span, gap string) {
	next := b.Body.Span
	if len(b.Clauses) > 0 {
		next = b.Clauses[0].Span
	}
	header := b.File.Text[b.Start:next.Start]
	tokens, _ := grammar.Scan(diag.NewFile("", header))
	last := tokens[len(tokens)-1].End()
	gap = " "
	if strings.Contains(header[last:], "\n") {
		gap = "\n  "
	}
	return diag.Span{File: b.File, Start: b.Start + last, End: b.Start + last}, gap
}

// isBroken reports whether there is a syntax error anywhere in a node.
func isBroken(node ast.Node) (broken bool) {
	ast.Inspect(node, func(node ast.Node) bool {
		broken = broken || IsUnparsed(node)
		return !broken
	})
	return broken
}

// IsUnparsed reports whether a node stands in for text that has a syntax error.
func IsUnparsed(node ast.Node) bool {
	switch node.(type) {
	case *ast.BadDecl, *ast.BadStmt, *ast.BadExpr:
		return true
	}
	return false
}
