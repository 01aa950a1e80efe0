package ir

import (
	"math/bits"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Op is the operation of an expression.
type Op uint8

// The operations. They work on 64-bit words and wrap around; the lowering checks for faults before it uses one.
// A truth value is 0 or 1.
const (
	Const         Op = iota // Lo
	Load                    // Width bits (1 to 64) of Var at the bit offset X
	Add                     // X + Y
	Sub                     // X - Y
	Mul                     // X * Y
	Div                     // X / Y as int64s; Y is not 0 where this is evaluated
	Rem                     // X % Y, likewise
	And                     // X & Y
	Or                      // X | Y
	Xor                     // X ^ Y
	Shl                     // X << Y, and 0 if Y is 64 or more
	Shr                     // X >> Y, unsigned, and 0 if Y is 64 or more
	Eq                      // X == Y
	Ne                      // X != Y
	Lt                      // X < Y as int64s
	Le                      // X <= Y as int64s
	Below                   // X < Y, unsigned
	Select                  // Y if X is 1, else Z; both may be evaluated
	OnesCount               // of X
	BitLen                  // of X
	TrailingZeros           // of X
)

// Expr is a pure expression. Read as an int64, its value lies in the interval wherever the checks before it passed.
// It may also be evaluated where they did not, as the unused operand of a Select is. Its value is then arbitrary, but
// evaluating it is harmless.
type Expr struct {
	arith.Interval
	Op      Op
	Width   int
	Var     *Var
	X, Y, Z *Expr
}

// Int is a constant.
func Int[N int | int64 | uint64](n N) *Expr {
	return &Expr{Op: Const, Interval: arith.Interval{Lo: int64(n), Hi: int64(n)}}
}

// Bool is a constant truth value.
func Bool(b bool) *Expr { return Int(machine.Bit(b)) }

// Is reports whether e is the constant n.
func (e *Expr) Is(n int64) bool { return e.Op == Const && e.Lo == n }

// IsBool reports whether e is always 0 or 1.
func (e *Expr) IsBool() bool { return e.Lo >= 0 && e.Hi <= 1 }

// HasConstant reports whether e applies op to something and a constant. Folding puts a constant operand in Y.
func (e *Expr) HasConstant(op Op) bool { return e.Op == op && e.Y.Op == Const }

// IsWord reports whether e loads 64 bits from a constant offset.
func (e *Expr) IsWord() bool { return e.Op == Load && e.Width == 64 && e.X.Op == Const }

// Within narrows e to an interval that its maker knows it to lie in.
func (e *Expr) Within(known arith.Interval) *Expr {
	lo := max(e.Lo, known.Lo)
	hi := min(e.Hi, known.Hi)
	switch {
	case e.Lo == lo && e.Hi == hi:
		return e
	case lo > hi:
		// This code is never reached. Any value that is known to be safe will do.
		return Int(known.Lo)
	case lo == hi:
		return Int(lo)
	}
	narrowed := *e
	narrowed.Interval = arith.Interval{Lo: lo, Hi: hi}
	return &narrowed
}

// Apply computes an operation of one or two operands.
func Apply(op Op, x, y uint64) uint64 {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div, Rem:
		// The lowering's checks come first, so a result that has an error is never used.
		n, _ := arith.Apply(op.String(), int64(x), int64(y))
		return uint64(n)
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case Shr:
		return x >> y
	case Eq:
		return machine.Bit(x == y)
	case Ne:
		return machine.Bit(x != y)
	case Lt:
		return machine.Bit(int64(x) < int64(y))
	case Le:
		return machine.Bit(int64(x) <= int64(y))
	case Below:
		return machine.Bit(x < y)
	case OnesCount:
		return uint64(bits.OnesCount64(x))
	case BitLen:
		return uint64(bits.Len64(x))
	case TrailingZeros:
		return uint64(bits.TrailingZeros64(x))
	case Const, Load, Select:
		// These are not functions of one or two words.
	}
	panic("ir: cannot apply " + op.String())
}
