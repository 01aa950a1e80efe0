package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// WorldGuard is the code of a condition that execution would have to judge, and that reads a `world` field.
const WorldGuard diag.Code = "world-guard"

// worldGuards lists the conditions that read `world` fields, in the blocks that flows call and the actions that are
// signalled. The typechecker allows none in a flow, a plain block or a law.
func worldGuards(model *typecheck.Model, unobserved []*typecheck.Behaviour) (problems diag.List) {
	executed := map[*typecheck.Behaviour]bool{}
	for _, b := range model.Behaviours {
		if b.Decl.Kind == ast.Action && !slices.Contains(unobserved, b) {
			executed[b] = true
		}
		if b.Decl.Kind == ast.Flow {
			for _, callee := range b.Calls {
				executed[callee] = true
			}
		}
	}
	for _, b := range model.Behaviours {
		if !executed[b] {
			continue
		}
		for _, param := range b.Params {
			problems = append(problems, worldReads(model, b, "the collection of "+param.Name, param.Domain)...)
		}
		for _, clause := range b.Decl.Clauses {
			problems = append(problems, worldReads(model, b, "the `"+string(clause.Keyword)+"`", clause.Value)...)
		}
	}
	return problems
}

// worldReads reports the first `world` field that a condition reads, itself or through a func. The condition may be nil.
func worldReads(model *typecheck.Model, b *typecheck.Behaviour, what string, condition ast.Expr) diag.List {
	t := newTracer(model, b.Name)
	t.trace(condition, aliases{})
	i := slices.IndexFunc(t.uses, func(u use) bool { return u.kind == usesField && !isTracked(u.field) })
	if i < 0 {
		return nil
	}
	field := t.uses[i].field
	problem := diag.Errorf(WorldGuard, condition.Where(),
		"execution cannot judge %s of %s %s: it reads %s, a `world` field, whose value execution never has",
		what, b.Decl.Kind, b.Name, field.Name)
	problem.Notes = []diag.Note{{Span: field.Ident.Span, Message: "it is declared here"}}
	problem.Fix = &diag.Fix{Title: "take `world` off " + field.Name + ", so that only a signal or a reply changes it"}
	return diag.List{problem}
}
