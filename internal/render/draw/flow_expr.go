package draw

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// callee is the block or proc that a node calls, or nil.
func (c *chart) callee(n ast.Node) *typecheck.Behaviour {
	if call, ok := n.(*ast.Call); ok {
		if name, ok := call.Fun.(*ast.Ident); ok {
			callee, _ := c.model.Uses[name].(*typecheck.Behaviour)
			return callee
		}
	}
	return nil
}

func (c *chart) hasCalls(root ast.Node) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		found = found || c.callee(n) != nil
		return !found
	})
	return found
}

func shortCircuits(e *ast.Binary) bool { return e.Op == "&&" || e.Op == "||" || e.Op == "implies" }

// calls draws the calls within a statement or expression, in the order in which they run.
func (c *chart) calls(in ends, root ast.Node) ends {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Call:
			if callee := c.callee(n); callee != nil {
				in = from(c.call(in, n, callee))
				return false
			}
		case *ast.Binary:
			if shortCircuits(n) && c.hasCalls(n.Y) {
				yes, no := c.condition(in, n)
				in = slices.Concat(yes, no)
				return false
			}
		case *ast.IfExpr:
			if c.hasCalls(n.Then) || c.hasCalls(n.Else) {
				yes, no := c.condition(in, n.Cond)
				in = slices.Concat(c.calls(yes, n.Then), c.calls(no, n.Else))
				return false
			}
		}
		return true
	})
	return in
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
	switch e := ast.Unparen(e).(type) {
	case *ast.BoolLit:
		if e.Value {
			return in, nil
		}
		return nil, in
	case *ast.Call:
		if callee := c.callee(e); callee != nil {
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
