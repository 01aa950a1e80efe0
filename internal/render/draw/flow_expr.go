package draw

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/render/outline"
	"github.com/fgc/fgc/typecheck"
)

func (c *chart) hasCalls(root ast.Node) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		found = found || outline.Callee(c.model, n) != nil
		return !found
	})
	return found
}

func shortCircuits(e *ast.Binary) bool { return e.Op == "&&" || e.Op == "||" || e.Op == "implies" }

// calls draws the calls within a statement or expression, in the order in which they run.
func (c *chart) calls(in ends, root ast.Node) ends {
	ast.Inspect(root, func(n ast.Node) bool {
		e, isExpr := n.(ast.Expr)
		if !isExpr {
			return true
		}
		var drawn bool
		in, drawn = c.expr(in, e)
		return !drawn
	})
	return in
}

// expr draws an expression that is a call, or that decides whether a call is made. It leaves any other undrawn.
func (c *chart) expr(in ends, e ast.Expr) (out ends, drawn bool) {
	switch e := e.(type) {
	case *ast.Call:
		if callee := outline.Callee(c.model, e); callee != nil {
			return from(c.call(in, e, callee)), true
		}
	case *ast.Binary:
		if shortCircuits(e) && c.hasCalls(e.Y) {
			yes, no := c.condition(in, e)
			return slices.Concat(yes, no), true
		}
	case *ast.IfExpr:
		if c.hasCalls(e.Then) || c.hasCalls(e.Else) {
			yes, no := c.condition(in, e.Cond)
			return slices.Concat(c.calls(yes, e.Then), c.calls(no, e.Else)), true
		}
	case *ast.BadExpr, *ast.BoolLit, *ast.CollectionType, *ast.Ident, *ast.Index, *ast.IntLit, *ast.ListLit,
		*ast.MapType, *ast.NoneLit, *ast.OptionalType, *ast.Paren, *ast.Quantifier, *ast.Range, *ast.Selector,
		*ast.SetLit, *ast.StringLit, *ast.Unary:
		// Any calls in these are drawn one after another.
	}
	return in, false
}

func (c *chart) call(in ends, call *ast.Call, callee *typecheck.Behaviour) int {
	for _, arg := range call.Args {
		in = c.calls(in, arg.Value)
	}
	shape, title := box, source(call)
	if call.Piped {
		title = callee.Name
	}
	if callee.Decl.Kind == ast.Proc {
		shape = subroutine
	} else if callee.Decl.Extern {
		title = "extern " + title
	}
	id := c.then(in, shape, withGuards(title, callee)...)
	for _, mark := range callee.Fails {
		c.fail(id, mark.Name)
	}
	return id
}

// condition returns the ends on which an expression is true, and those on which it is false.
func (c *chart) condition(in ends, e ast.Expr) (yes, no ends) {
	switch e := ast.Unparen(e).(type) { //nolint:gochecksumtype // Any other condition is drawn as one decision.
	case *ast.BoolLit:
		if e.Value {
			return in, nil
		}
		return nil, in
	case *ast.Call:
		if callee := outline.Callee(c.model, e); callee != nil {
			return branches(c.call(in, e, callee))
		}
	case *ast.Unary:
		if c.hasCalls(e) {
			no, yes = c.condition(in, e.X)
			return yes, no
		}
	case *ast.Binary:
		if shortCircuits(e) && c.hasCalls(e) {
			return c.shortCircuit(in, e)
		}
	}
	return branches(c.then(c.calls(in, e), decision, source(e)))
}

func branches(id int) (yes, no ends) { return from(id, "true"), from(id, "false") }

func (c *chart) shortCircuit(in ends, e *ast.Binary) (yes, no ends) {
	undecided, decided := c.condition(in, e.X)
	if e.Op == "||" {
		undecided, decided = decided, undecided
	}
	yes, no = c.condition(undecided, e.Y)
	if e.Op == "&&" {
		return yes, slices.Concat(decided, no)
	}
	return slices.Concat(decided, yes), no
}
