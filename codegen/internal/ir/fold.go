package ir

import (
	"math/bits"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// The constructors in this file fold constants as they build an expression, and give it an interval (interval.go).

// LoadBits reads width bits of v, from none to 64.
func LoadBits(v *Var, offset *Expr, width int) *Expr {
	if width == 0 {
		return Int(0)
	}
	offset = offset.Within(arith.Interval{Hi: int64(64*v.Words - width)})
	return &Expr{Op: Load, Var: v, X: offset, Width: width, Interval: UpTo(machine.Ones(width))}
}

// LoadWord reads the word of v at an index.
func LoadWord(v *Var, index int) *Expr { return LoadBits(v, Int(64*index), 64) }

// Extract is width bits of x, from a bit offset at which they fit.
func Extract(x, offset *Expr, width int) *Expr {
	if x.Op == Load && offset.Op == Const && offset.Lo >= 0 && int(offset.Lo)+width <= x.Width {
		return LoadBits(x.Var, Binary(Add, x.X, offset), width)
	}
	shifted := Binary(Shr, x, offset)
	return Binary(And, shifted, Int(machine.Ones(width)))
}

// Not negates a truth value.
func Not(x *Expr) *Expr {
	switch x.Op { //nolint:exhaustive // Comparing with zero is right for every operation.
	case Eq:
		return Binary(Ne, x.X, x.Y)
	case Ne:
		return Binary(Eq, x.X, x.Y)
	case Lt:
		return Binary(Le, x.Y, x.X)
	case Le:
		return Binary(Lt, x.Y, x.X)
	default:
		return Binary(Eq, x, Int(0))
	}
}

// Choose is yes if cond is 1, else no.
func Choose(cond, yes, no *Expr) *Expr {
	switch {
	case cond.Is(1), yes.Op == Const && no.Is(yes.Lo):
		return yes
	case cond.Is(0):
		return no
	case yes.IsBool() && no.Is(0):
		return Binary(And, cond, yes)
	}
	return &Expr{Op: Select, X: cond, Y: yes, Z: no, Interval: yes.Hull(no.Interval)}
}

// Unary is OnesCount, BitLen or TrailingZeros.
func Unary(op Op, x *Expr) *Expr {
	if op != OnesCount && op != BitLen && op != TrailingZeros {
		panic("ir: " + op.String() + " is not a unary operation")
	}
	if x.Op == Const {
		return Int(Apply(op, uint64(x.Lo), 0))
	}
	most := bits.Len64(x.possibleBits())
	if op == TrailingZeros {
		most = 64 // for an operand of zero
	}
	return &Expr{Op: op, X: x, Interval: UpTo(uint64(most))}
}

// Binary is any operation of two operands.
func Binary(op Op, x, y *Expr) *Expr {
	if x.Op == Const && y.Op == Const {
		return Int(Apply(op, uint64(x.Lo), uint64(y.Lo)))
	}
	if x.Op == Const && op.IsCommutative() {
		x, y = y, x
	}
	if y.Op == Const {
		if simpler := foldConstant(op, x, y.Lo); simpler != nil {
			return simpler
		}
	}
	interval := bound(op, x, y)
	if interval.Lo == interval.Hi {
		return Int(interval.Lo)
	}
	return &Expr{Op: op, X: x, Y: y, Interval: interval}
}

// foldConstant returns a simpler form of x op n, or nil if it knows none.
func foldConstant(op Op, x *Expr, n int64) *Expr {
	isShift := op == Shl || op == Shr
	switch {
	case n == 0 && (op == Add || op == Or || op == Xor || isShift):
		return x
	case n == 1 && (op == Mul || op == Div):
		return x
	case n == 0 && (op == Div || op == Rem || op == And):
		// A division by zero is never reached, so any value will do for it.
		return Int(0)
	case isShift && uint64(n) >= 64:
		return Int(0)
	case op == Sub:
		return Binary(Add, x, Int(-n))
	case op == Add && x.HasConstant(Add):
		// (a + k) + n is a + (k + n), and keeps whatever was known about a + k.
		sum := Binary(Add, x.X, Int(x.Y.Lo+n))
		return sum.Within(bound(Add, x, Int(n)))
	case (op == Eq || op == Ne) && x.HasConstant(Add) && x.Has(n):
		// a + k == n is a == n - k.
		return Binary(op, x.X, Int(n-x.Y.Lo))
	case op == And && x.possibleBits()&^uint64(n) == 0:
		return x
	case x.IsBool() && (op == Eq && n == 1 || op == Ne && n == 0):
		return x
	case x.IsBool() && op == Or && n == 1:
		return Int(1)
	case op == Eq && n == 0 && x.Op.HasOpposite():
		return Not(x)
	}
	return nil
}
