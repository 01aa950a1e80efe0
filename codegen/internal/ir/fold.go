package ir

import (
	"math/bits"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Expressions are made only here, so each is folded as it is made and carries an interval. The intervals are what
// removes range checks and keeps most loads within one word.

// UpTo is the interval of the unsigned words from 0 to most.
func UpTo(most uint64) arith.Interval {
	if int64(most) < 0 {
		return arith.Everything
	}
	return arith.Interval{Hi: int64(most)}
}

// LoadBits reads width bits of v, from none to 64.
func LoadBits(v *Var, offset *Expr, width int) *Expr {
	if width == 0 {
		return Int(0)
	}
	offset = offset.Within(arith.Interval{Hi: int64(64*v.Words - width)})
	return &Expr{Op: Load, Var: v, X: offset, Width: width, Interval: UpTo(machine.Ones(width))}
}

// Extract is width bits of x, from a bit offset at which they fit.
func Extract(x, offset *Expr, width int) *Expr {
	if x.Op == Load && offset.Op == Const && offset.Lo >= 0 && int(offset.Lo)+width <= x.Width {
		return LoadBits(x.Var, Binary(Add, x.X, offset), width)
	}
	return Binary(And, Binary(Shr, x, offset), Int(machine.Ones(width)))
}

// Not negates a truth value.
func Not(x *Expr) *Expr {
	switch x.Op {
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
	if x.Op == Const {
		return Int(Apply(op, uint64(x.Lo), 0))
	}
	most := bits.Len64(x.mask())
	if op == TrailingZeros {
		most = 64
	}
	return &Expr{Op: op, X: x, Interval: UpTo(uint64(most))}
}

// Binary is any operation of two operands.
func Binary(op Op, x, y *Expr) *Expr {
	if x.Op == Const && y.Op == Const {
		return Int(Apply(op, uint64(x.Lo), uint64(y.Lo)))
	}
	if x.Op == Const && (op == Add || op == Mul || op == And || op == Or || op == Xor || op == Eq || op == Ne) {
		x, y = y, x
	}
	if y.Op == Const {
		if simpler := withConstant(op, x, y.Lo); simpler != nil {
			return simpler
		}
	}
	interval := bound(op, x, y)
	if interval.Lo == interval.Hi {
		return Int(interval.Lo)
	}
	return &Expr{Op: op, X: x, Y: y, Interval: interval}
}

func withConstant(op Op, x *Expr, n int64) *Expr {
	offset := x.Op == Add && x.Y.Op == Const
	switch {
	case n == 0 && (op == Add || op == Or || op == Xor || op == Shl || op == Shr), n == 1 && (op == Mul || op == Div):
		return x
	case n == 0 && (op == Div || op == Rem || op == And), uint64(n) >= 64 && (op == Shl || op == Shr):
		return Int(0)
	case op == Sub:
		return Binary(Add, x, Int(-n))
	case op == Add && offset:
		return Binary(Add, x.X, Int(x.Y.Lo+n)).Within(bound(Add, x, Int(n)))
	case (op == Eq || op == Ne) && offset && x.Has(n):
		return Binary(op, x.X, Int(n-x.Y.Lo))
	case op == And && x.mask()&^uint64(n) == 0:
		return x
	case x.IsBool() && (op == Eq && n == 1 || op == Ne && n == 0):
		return x
	case x.IsBool() && op == Or && n == 1:
		return Int(1)
	case op == Eq && n == 0 && x.Op >= Eq && x.Op <= Le:
		return Not(x)
	}
	return nil
}

// mask has every bit that e can have.
func (e *Expr) mask() uint64 {
	if e.Lo < 0 {
		return machine.Ones(64)
	}
	return machine.Ones(bits.Len64(uint64(e.Hi)))
}

func bound(op Op, x, y *Expr) arith.Interval {
	unsigned := x.Lo >= 0 && y.Lo >= 0
	switch op {
	case Add, Sub, Mul, Div, Rem:
		if interval, overflows := arith.Bound(op.arithmetic(), x.Interval, y.Interval); !overflows {
			return interval
		}
	case And:
		return UpTo(min(x.unsignedMax(), y.unsignedMax()))
	case Or, Xor:
		return UpTo(x.mask() | y.mask())
	case Shl:
		if x.Is(0) || unsigned && y.Hi < int64(bits.LeadingZeros64(x.mask())) {
			return arith.Interval{Hi: x.Hi << uint64(y.Hi)}
		}
	case Shr:
		return UpTo(x.unsignedMax() >> max(y.Lo, 0))
	case Eq:
		return truth(false, x.Hi < y.Lo || y.Hi < x.Lo)
	case Ne:
		return truth(x.Hi < y.Lo || y.Hi < x.Lo, false)
	case Lt:
		return truth(x.Hi < y.Lo, x.Lo >= y.Hi)
	case Le:
		return truth(x.Hi <= y.Lo, x.Lo > y.Hi)
	case Below:
		return truth(unsigned && x.Hi < y.Lo, unsigned && x.Lo >= y.Hi)
	}
	return arith.Everything
}

func (e *Expr) unsignedMax() uint64 {
	if e.Lo < 0 {
		return machine.Ones(64)
	}
	return uint64(e.Hi)
}

func truth(always, never bool) arith.Interval {
	return arith.Interval{Lo: int64(machine.Bit(always)), Hi: int64(machine.Bit(!never))}
}
