package pack

import (
	"math"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// Zero and One are the constants 0 and 1, which are also false and true.
var Zero, One = ir.Int(0), ir.Int(1)

// The operations on words wrap around, and fold constants. The comparisons are of int64s, and give 0 or 1.

// Add is x + y.
func Add(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Add, x, y) }

// Sub is x - y.
func Sub(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Sub, x, y) }

// And is x & y.
func And(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.And, x, y) }

// Or is x | y.
func Or(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Or, x, y) }

// Xor is x ^ y.
func Xor(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Xor, x, y) }

// Shl is x << y.
func Shl(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Shl, x, y) }

// Shr is x >> y, unsigned.
func Shr(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Shr, x, y) }

// Eq is x == y.
func Eq(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Eq, x, y) }

// Ne is x != y.
func Ne(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Ne, x, y) }

// Lt is x < y.
func Lt(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, x, y) }

// Le is x <= y.
func Le(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Le, x, y) }

// Times is x * n.
func Times(x *ir.Expr, n int) *ir.Expr { return ir.Binary(ir.Mul, x, ir.Int(n)) }

// UpTo is the interval from 0 to most.
func UpTo(most int) arith.Interval { return arith.Interval{Hi: int64(most)} }

// NewWord makes a one-word local that has no type, and so should not be live at a Pause.
func NewWord(name string) *ir.Var { return &ir.Var{Name: name, Words: 1} }

// Word reads a one-word variable.
func Word(v *ir.Var) *ir.Expr { return ir.LoadBits(v, Zero, 64) }

// SetWord writes a one-word variable.
func (b *Builder) SetWord(v *ir.Var, x *ir.Expr) { b.StoreBits(v, Zero, 64, x) }

// StoreBits writes x, which fits in width bits, at a bit offset within v.
func (b *Builder) StoreBits(v *ir.Var, at *ir.Expr, width int, x *ir.Expr) {
	if width > 0 {
		b.Emit(&ir.Stmt{Kind: ir.Store, Var: v, X: at.Within(UpTo(64*v.Words - width)), Width: width, Y: x})
	}
}

// Fix promises that v does not change while an expression that reads it is in use, which saves copies of it.
func (b *Builder) Fix(v *ir.Var) { b.fixed[v] = true }

// Bind evaluates x now, so that it can be used twice or after a store.
func (b *Builder) Bind(x *ir.Expr) *ir.Expr {
	if x.Op == ir.Const || x.Op == ir.Load && x.X.Op == ir.Const && b.fixed[x.Var] {
		return x
	}
	temp := NewWord("t")
	b.fixed[temp] = true
	b.SetWord(temp, x)
	return Word(temp).Within(x.Interval)
}

// Accumulate starts from zero, and combines with op each term that body feeds it.
// The caller promises that every partial result lies within the interval.
func (b *Builder) Accumulate(op ir.Op, within arith.Interval, body func(feed func(*ir.Expr))) *ir.Expr {
	total := NewWord("total")
	b.SetWord(total, Zero)
	body(func(x *ir.Expr) {
		combined := ir.Binary(op, Word(total).Within(within), x)
		b.SetWord(total, combined.Within(within))
	})
	b.fixed[total] = true
	return Word(total).Within(within)
}

// Extreme is the lesser of two integers if op is "min", and the greater if it is "max".
func (b *Builder) Extreme(op string, x, y *ir.Expr) *ir.Expr {
	x = b.Bind(x)
	y = b.Bind(y)
	within, _ := arith.Bound(op, x.Interval, y.Interval)
	if op == "max" {
		return ir.Choose(Lt(x, y), y, x).Within(within)
	}
	return ir.Choose(Lt(x, y), x, y).Within(within)
}

// operations maps each arithmetic operator to its IR operation.
var operations = map[string]ir.Op{"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "%": ir.Rem}

// Arithmetic applies an operator to two int64s. It checks only for the faults that their intervals leave possible.
func (b *Builder) Arithmetic(op string, x, y *ir.Expr) *ir.Expr {
	operation, known := operations[op]
	if !known {
		panic("pack: unknown arithmetic operator " + op)
	}
	if (operation == ir.Div || operation == ir.Rem) && y.Has(0) {
		y = b.Bind(y)
		b.faultIf(Eq(y, Zero), arith.ErrDivideByZero.Error(), nil)
	}
	within, mayOverflow := arith.Bound(op, x.Interval, y.Interval)
	if !mayOverflow {
		return ir.Binary(operation, x, y)
	}
	x = b.Bind(x)
	y = b.Bind(y)
	result := b.Bind(ir.Binary(operation, x, y))
	b.faultIf(overflowed(op, x, y, result), arith.ErrOverflow.Error(), nil)
	return result.Within(within)
}

// overflowed tests whether result, which is x op y in two's complement, has wrapped around.
// The tests of signs are those of Warren's Hacker's Delight, in its section on overflow detection.
func overflowed(op string, x, y, result *ir.Expr) *ir.Expr {
	negatesLeast := func(n, factor *ir.Expr) *ir.Expr {
		return And(Eq(n, ir.Int(int64(math.MinInt64))), Eq(factor, ir.Int(-1)))
	}
	switch op {
	case "+":
		return Lt(And(Xor(x, result), Xor(y, result)), Zero)
	case "-":
		return Lt(And(Xor(x, y), Xor(x, result)), Zero)
	case "*":
		divisor := ir.Choose(Eq(x, Zero), One, x)
		quotient := ir.Binary(ir.Div, result, divisor)
		return Or(And(Ne(x, Zero), Ne(quotient, y)), negatesLeast(y, x))
	default:
		return negatesLeast(x, y)
	}
}
