package lower

import (
	"math"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

func (l *lowering) binary(e *ast.Binary) value {
	right := func() value { return boolean(l.truth(e.Y)) }
	constant := func(b *ir.Expr) func() value { return func() value { return boolean(b) } }
	switch e.Op {
	case "&&":
		return l.choose(machine.BoolType, l.truth(e.X), right, constant(zero))
	case "||":
		return l.choose(machine.BoolType, l.truth(e.X), constant(one), right)
	case "implies":
		return l.choose(machine.BoolType, ir.Not(l.premise(e.X, "implies")), constant(one), right)
	case "in":
		return boolean(l.isIn(l.expr(e.X), e.Y))
	}
	both := l.operands(e.X, e.Y)
	x, y := both[0], both[1]
	if e.Op == "==" || e.Op == "!=" {
		same := l.same(x, y, l.model.Operands[e])
		if e.Op == "!=" {
			same = ir.Not(same)
		}
		return boolean(same)
	}
	x, y = l.plain(x), l.plain(y)
	if x.t.Kind == machine.Set {
		t := plainType(l.model.Operands[e])
		return l.setOperator(e.Op, l.convert(x, t), l.convert(y, t))
	}
	a, b := l.num(x), l.num(y)
	switch e.Op {
	case "<":
		return boolean(lt(a, b))
	case "<=":
		return boolean(le(a, b))
	case ">":
		return boolean(lt(b, a))
	case ">=":
		return boolean(le(b, a))
	default:
		return number(l.arithmetic(e.Op, a, b))
	}
}

// same compares two values that both convert to join.
func (l *lowering) same(x, y value, join *machine.Type) *ir.Expr {
	if x.t.Kind == machine.Range && y.t.Kind == machine.Range {
		return eq(l.num(x), l.num(y))
	}
	return l.equal(l.convert(x, join), l.convert(y, join))
}

func (l *lowering) setOperator(op string, x, y value) value {
	switch op {
	case "<=":
		return boolean(l.isZero(l.combine("-", x, y)))
	case ">=":
		return boolean(l.isZero(l.combine("-", y, x)))
	default:
		return l.combine(op, x, y)
	}
}

func (l *lowering) extreme(op string, a, b *ir.Expr) *ir.Expr {
	a, b = l.bind(a), l.bind(b)
	within, _ := arith.Bound(op, a.Interval, b.Interval)
	if op == "max" {
		return ir.Choose(lt(a, b), b, a).Within(within)
	}
	return ir.Choose(lt(a, b), a, b).Within(within)
}

// arithmetic checks only for the faults that the operands' intervals leave possible.
func (l *lowering) arithmetic(op string, a, b *ir.Expr) *ir.Expr {
	operation := ir.Add
	switch op {
	case "-":
		operation = ir.Sub
	case "*":
		operation = ir.Mul
	case "/":
		operation = ir.Div
	case "%":
		operation = ir.Rem
	}
	if operation >= ir.Div && b.Has(0) {
		b = l.bind(b)
		l.faultIf(eq(b, zero), arith.ErrDivideByZero.Error(), nil)
	}
	within, overflows := arith.Bound(op, a.Interval, b.Interval)
	if !overflows {
		return ir.Binary(operation, a, b)
	}
	a, b = l.bind(a), l.bind(b)
	result := l.bind(ir.Binary(operation, a, b))
	negatesLeast := func(x, y *ir.Expr) *ir.Expr { return and(eq(x, ir.Int(int64(math.MinInt64))), eq(y, ir.Int(-1))) }
	var wrapped *ir.Expr
	switch operation {
	case ir.Add:
		wrapped = lt(and(xor(a, result), xor(b, result)), zero)
	case ir.Sub:
		wrapped = lt(and(xor(a, b), xor(a, result)), zero)
	case ir.Mul:
		quotient := ir.Binary(ir.Div, result, ir.Choose(eq(a, zero), one, a))
		wrapped = or(and(ne(a, zero), ne(quotient, b)), negatesLeast(b, a))
	default:
		wrapped = negatesLeast(a, b)
	}
	l.faultIf(wrapped, arith.ErrOverflow.Error(), nil)
	return result.Within(within)
}
