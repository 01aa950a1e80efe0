package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// expr evaluates e. An integer may come back with any Range type that holds it.
func (c *context) expr(e ast.Expr) pack.Value {
	c.b.Spend(1)
	t := c.model.Types[e]
	if n, constant := c.model.Values[e]; constant {
		t = pack.PlainType(t)
		if t.Kind == machine.Range {
			return pack.Number(ir.Int(n))
		}
		return pack.Value{Type: t, Code: ir.Int(n)}
	}
	if x, done := c.names.evaluated[e]; done {
		return x
	}
	c = c.at(e)
	switch e := e.(type) {
	case *ast.Paren:
		return c.expr(e.X)
	case *ast.Ident:
		return c.name(e)
	case *ast.NoneLit:
		return c.b.ZeroOf(t)
	case *ast.SetLit:
		return c.literal(pack.PlainType(t), e.Elems)
	case *ast.ListLit:
		return c.literal(pack.PlainType(t), e.Elems)
	case *ast.Unary:
		return c.unary(e)
	case *ast.Binary:
		return c.binary(e)
	case *ast.Selector:
		record := c.b.Plain(c.expr(e.X))
		return c.selectField(record, e)
	case *ast.Index:
		both := c.operands(e.X, e.Index)
		return c.element(c.b.Plain(both[0]), both[1])
	case *ast.IfExpr:
		then := func() pack.Value { return c.exprAs(e.Then, t) }
		otherwise := func() pack.Value { return c.exprAs(e.Else, t) }
		return c.b.Choose(t, c.selector(e.Cond), then, otherwise)
	case *ast.Quantifier:
		return c.quantifier(e)
	case *ast.Call:
		return c.callExpr(e)
	case *ast.IntLit, *ast.BoolLit:
		// These are constants, and were handled above.
	case *ast.StringLit, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType, *ast.BadExpr:
		// These are not values.
	}
	panic(fmt.Sprintf("lower: cannot evaluate %T", e))
}

// exprAs evaluates e as a value of type t.
func (c *context) exprAs(e ast.Expr, t *machine.Type) pack.Value { return c.convertAt(e, c.expr(e), t) }

// convertAt converts x, which is the value of e, and blames e if it does not fit.
func (c *context) convertAt(e ast.Node, x pack.Value, t *machine.Type) pack.Value {
	here := c.at(e)
	return here.b.Convert(x, t)
}

// truth evaluates a condition to 0 or 1.
func (c *context) truth(e ast.Expr) *ir.Expr { return c.b.Code(c.exprAs(e, machine.BoolType)) }

// condition is like truth, but gives a constant where constants decide e. It still evaluates e, which may fault.
func (c *context) condition(e ast.Expr) *ir.Expr {
	cond := c.truth(e)
	if holds, decided := c.facts.Decided(e); decided {
		return ir.Bool(holds)
	}
	return cond
}

// foldCondition is the source.Folder. It lowers a condition, throws the code away, and sees if a constant came out.
func (c *context) foldCondition(e ast.Expr) (holds, decided bool) {
	inner := c.withTrap(trap{exit: &ir.Label{}, silent: true})
	var cond *ir.Expr
	c.b.Capture(func() { cond = inner.truth(e) })
	return cond.Is(1), cond.Op == ir.Const
}

// integer evaluates e to an int64, and faults if it is none.
func (c *context) integer(e ast.Expr) *ir.Expr {
	c = c.at(e)
	return c.b.Num(c.b.Plain(c.expr(e)))
}

// operands evaluates expressions from left to right, keeping each value across the calls of blocks that follow it.
func (c *context) operands(exprs ...ast.Expr) []pack.Value {
	lastCall := 0
	for i, e := range exprs {
		if i > 0 && c.mayPauseIn(e) {
			lastCall = i
		}
	}
	values := make([]pack.Value, len(exprs))
	for i, e := range exprs {
		values[i] = c.expr(e)
		if i < lastCall {
			values[i] = c.b.Keep(values[i])
		}
	}
	return values
}

// mayPauseIn reports whether a run may wait inside e.
func (c *context) mayPauseIn(e ast.Expr) bool { return c.MayPause() && c.facts.CallsBehaviour(e) }

// name evaluates a name that is not a constant.
func (c *context) name(e *ast.Ident) pack.Value {
	object := c.model.Uses[e]
	if local, ok := object.(*typecheck.Local); ok {
		x, defined := c.names.locals[local]
		if !defined {
			panic("lower: " + e.Name + " is used before it is defined")
		}
		return x
	}
	if field, ok := object.(*typecheck.Field); ok {
		return pack.FieldOf(c.view.now, c.layout.fields[field])
	}
	switch e.Name {
	case "idle":
		if c.inBlock {
			// The run that calls the block is in flight.
			return pack.Boolean(pack.Zero)
		}
		return pack.Boolean(c.idle())
	case "result":
		return c.result
	case "any":
		return c.anyData(c.model.Types[e])
	default:
		panic("lower: cannot evaluate the name " + e.Name)
	}
}

// selectField is the field of record that e names.
func (c *context) selectField(record pack.Value, e *ast.Selector) pack.Value {
	field := c.model.Uses[e.Name].(*typecheck.RecordField)
	return pack.FieldOf(record, record.Type.Fields[field.Index])
}

// element is container[key], for a map or a list.
func (c *context) element(container, key pack.Value) pack.Value {
	if container.Type.Kind == machine.Map {
		key = c.b.Convert(key, container.Type.Key)
		return pack.Entry(container, c.b.IndexOf(key))
	}
	container = c.b.Share(container)
	i := c.b.Num(c.b.Plain(key))
	return c.b.Cell(container, c.b.CheckedIndex(container, i))
}

// literal builds a set, list or bag of type t.
func (c *context) literal(t *machine.Type, exprs []ast.Expr) pack.Value {
	if len(exprs) == 0 {
		return c.b.ZeroOf(t)
	}
	elems := c.operands(exprs...)
	if t.Kind == machine.Set && pack.Narrow(t) {
		bits := pack.Zero
		for i, x := range elems {
			member := c.convertAt(exprs[i], x, t.Elem)
			bits = pack.Or(bits, pack.Shl(pack.One, c.b.IndexOf(member)))
		}
		return pack.Coded(t, bits)
	}
	built := c.b.Fresh("literal", t)
	for _, x := range elems {
		c.b.Insert(built, x)
	}
	return built
}
