package difftest

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

// Shrink cuts a model down for as long as it stays interesting. The test is also shown models that do not typecheck.
func Shrink(source string, interesting func(source string) bool) string {
	for before := ""; before != source; {
		before = source
		for i, edits := 0, smaller(source); i < len(edits); i++ {
			if candidate := edits[i](); interesting(candidate) {
				source, edits = candidate, smaller(candidate)
				i--
			}
		}
	}
	return source
}

// smaller lists the ways to drop one node, or to put a part of it or a constant in its place, outermost first.
func smaller(source string) (edits []func() string) {
	file, _ := grammar.Parse(diag.NewFile("model.flow", source))
	replace := func(span diag.Span, text string) {
		if len(text) < span.End-span.Start {
			edits = append(edits, func() string { return source[:span.Start] + text + source[span.End:] })
		}
	}
	var declarations []func() string
	for _, decl := range slices.Backward(file.Decls) {
		replace(decl.Where(), "")
	}
	declarations, edits = edits, nil
	for _, decl := range file.Decls {
		ast.Inspect(decl, func(node ast.Node) bool {
			_, isExpr := node.(ast.Expr)
			if node == nil || node == decl {
				return true
			}
			if isExpr {
				for _, constant := range []string{"0", "1", "true", "false"} {
					replace(node.Where(), constant)
				}
			} else {
				replace(node.Where(), "")
			}
			for _, part := range parts(node, isExpr) {
				replace(node.Where(), source[part.Start:part.End])
			}
			return true
		})
	}
	return append(declarations, edits...)
}

// parts finds the nearest expressions inside an expression, or the contents of the bodies inside a statement.
func parts(node ast.Node, isExpr bool) (spans []diag.Span) {
	ast.Inspect(node, func(inner ast.Node) bool {
		if inner == nil || inner == node {
			return true
		}
		span := inner.Where()
		if _, ok := inner.(*ast.Body); ok {
			span.Start, span.End = span.Start+1, span.End-1
		} else if _, ok := inner.(ast.Expr); !ok || !isExpr {
			return true
		}
		spans = append(spans, span)
		return false
	})
	return spans
}
