package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// unary evaluates ! and -.
func (c *context) unary(e *ast.Unary) pack.Value {
	if e.Op == "!" {
		return pack.Boolean(ir.Not(c.truth(e.X)))
	}
	return pack.Number(c.b.Arithmetic(e.Op, pack.Zero, c.integer(e.X)))
}

// binary evaluates an operator with two operands. A connective evaluates its right side only where that matters.
func (c *context) binary(e *ast.Binary) pack.Value {
	right := func() pack.Value { return pack.Boolean(c.truth(e.Y)) }
	constant := func(b *ir.Expr) func() pack.Value { return func() pack.Value { return pack.Boolean(b) } }
	switch e.Op {
	case "&&":
		return c.b.Choose(machine.BoolType, c.truth(e.X), right, constant(pack.Zero))
	case "||":
		return c.b.Choose(machine.BoolType, c.truth(e.X), constant(pack.One), right)
	case "implies":
		vacuous := ir.Not(c.premise(e.X, "implies"))
		return c.b.Choose(machine.BoolType, vacuous, constant(pack.One), right)
	case "in":
		return pack.Boolean(c.isIn(c.expr(e.X), e.Y))
	}
	both := c.operands(e.X, e.Y)
	x, y := both[0], both[1]
	if e.Op == "==" || e.Op == "!=" {
		same := c.same(x, y, c.model.Operands[e])
		if e.Op == "!=" {
			same = ir.Not(same)
		}
		return pack.Boolean(same)
	}
	x = c.b.Plain(x)
	y = c.b.Plain(y)
	if x.Type.Kind == machine.Set {
		t := pack.PlainType(c.model.Operands[e])
		return c.setOperator(e.Op, c.b.Convert(x, t), c.b.Convert(y, t))
	}
	a, b := c.b.Num(x), c.b.Num(y)
	switch e.Op {
	case "<":
		return pack.Boolean(pack.Lt(a, b))
	case "<=":
		return pack.Boolean(pack.Le(a, b))
	case ">":
		return pack.Boolean(pack.Lt(b, a))
	case ">=":
		return pack.Boolean(pack.Le(b, a))
	default:
		return pack.Number(c.b.Arithmetic(e.Op, a, b))
	}
}

// same compares two values that both convert to join.
func (c *context) same(x, y pack.Value, join *machine.Type) *ir.Expr {
	if x.Type.Kind == machine.Range && y.Type.Kind == machine.Range {
		return pack.Eq(c.b.Num(x), c.b.Num(y))
	}
	return c.b.Equal(c.b.Convert(x, join), c.b.Convert(y, join))
}

// setOperator applies an operator to two sets of one type. The comparisons test for a subset.
func (c *context) setOperator(op string, x, y pack.Value) pack.Value {
	switch op {
	case "<=":
		return pack.Boolean(c.b.IsZero(c.b.Combine("-", x, y)))
	case ">=":
		return pack.Boolean(c.b.IsZero(c.b.Combine("-", y, x)))
	default:
		return c.b.Combine(op, x, y)
	}
}

// isIn is `x in e`, where e is a type, a range or a collection.
func (c *context) isIn(x pack.Value, e ast.Expr) *ir.Expr {
	e = ast.Unparen(e)
	if c.mayPauseIn(e) {
		x = c.b.Keep(x)
	}
	if c.model.IsType[e] {
		return c.fits(x, c.model.Types[e])
	}
	// A range or a literal is tested without being built.
	if r, ok := e.(*ast.Range); ok {
		return c.isInRange(x, r)
	}
	if set, ok := e.(*ast.SetLit); ok {
		return c.isAmong(x, e, set.Elems)
	}
	if list, ok := e.(*ast.ListLit); ok {
		return c.isAmong(x, e, list.Elems)
	}
	collection := c.b.Plain(c.expr(e))
	if collection.Type.Kind == machine.Map {
		// A map has an entry for every key.
		return c.fits(x, collection.Type.Key)
	}
	return c.b.Contains(collection, x)
}

// fits tests whether some value of t equals x.
func (c *context) fits(x pack.Value, t *machine.Type) *ir.Expr {
	return c.b.Holds(x, t, func(pack.Value) *ir.Expr { return pack.One })
}

// isInRange tests x against the bounds of a range.
func (c *context) isInRange(x pack.Value, r *ast.Range) *ir.Expr {
	bounds := c.operands(r.Lo, r.Hi)
	n := c.b.Bind(c.b.Num(c.b.Plain(x)))
	lo := c.b.Num(c.b.Plain(bounds[0]))
	hi := c.b.Num(c.b.Plain(bounds[1]))
	if r.Exclusive {
		return pack.And(pack.Le(lo, n), pack.Lt(n, hi))
	}
	return pack.And(pack.Le(lo, n), pack.Le(n, hi))
}

// isAmong tests whether x equals one of the elements of a literal.
func (c *context) isAmong(x pack.Value, literal ast.Expr, elems []ast.Expr) *ir.Expr {
	elem := pack.PlainType(c.model.Types[literal]).Elem
	candidates := c.operands(elems...)
	for i, candidate := range candidates {
		candidates[i] = c.b.Convert(candidate, elem)
	}
	return c.b.Holds(x, elem, func(x pack.Value) *ir.Expr {
		x = c.b.Share(x)
		found := pack.Zero
		for _, candidate := range candidates {
			found = c.b.Bind(pack.Or(found, c.b.Equal(x, candidate)))
		}
		return found
	})
}
