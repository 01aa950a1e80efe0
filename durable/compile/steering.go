package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/typecheck"
)

// steeringFields lists the tracked fields on which what happens next may depend. It leaves out data, and a tally that
// steps only update and only properties look at.
func steeringFields(model *typecheck.Model) (indexes []int) {
	updates := updatedNames(model)
	read := map[*typecheck.Field]bool{}
	for _, b := range model.Behaviours {
		if b.Decl.Kind != ast.Flow && b.Decl.Kind != ast.Action {
			continue
		}
		for _, u := range traceTransition(model, b).uses {
			if u.kind == usesField && !u.listed && !slices.Contains(updates, u.at) {
				read[u.field] = true
			}
		}
	}
	for i, field := range model.Fields {
		if read[field] && isTracked(field) && !durable.HoldsData(field.Type) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// updatedNames finds each name that a statement assigns to, or changes by a method.
func updatedNames(model *typecheck.Model) (spans []diag.Span) {
	for _, b := range model.Behaviours {
		ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
			if assign, ok := n.(*ast.Assign); ok {
				spans = append(spans, rootOf(assign.Target).Span)
			}
			if stmt, ok := n.(*ast.ExprStmt); ok {
				if call, ok := stmt.X.(*ast.Call); ok {
					spans = append(spans, rootOf(call.Fun).Span)
				}
			}
			return true
		})
	}
	return spans
}
