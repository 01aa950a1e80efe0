package ir

import (
	"math/bits"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Every expression carries an interval. The intervals are what removes range checks and keeps most loads within one
// word, so one that is too narrow hides a fault. One that is too wide only costs time.

// UpTo is the least interval that holds the unsigned words from 0 to most, read as int64s.
func UpTo(most uint64) arith.Interval {
	if int64(most) < 0 {
		return arith.Everything
	}
	return arith.Interval{Hi: int64(most)}
}

// bound returns an interval that holds every value of x op y.
func bound(op Op, x, y *Expr) arith.Interval {
	unsigned := x.Lo >= 0 && y.Lo >= 0
	disjoint := !x.Overlaps(y.Interval)
	switch op {
	case Add, Sub, Mul, Div, Rem:
		interval, overflows := arith.Bound(op.String(), x.Interval, y.Interval)
		if overflows {
			// The result wraps around, and so may be anything.
			return arith.Everything
		}
		return interval
	case And:
		return UpTo(min(x.unsignedMax(), y.unsignedMax()))
	case Or, Xor:
		return UpTo(x.possibleBits() | y.possibleBits())
	case Shl:
		headroom := int64(bits.LeadingZeros64(x.possibleBits()))
		if x.Is(0) || unsigned && y.Hi < headroom {
			return arith.Interval{Hi: x.Hi << uint64(y.Hi)}
		}
		return arith.Everything
	case Shr:
		return UpTo(x.unsignedMax() >> max(y.Lo, 0))
	case Eq:
		return truth(false, disjoint)
	case Ne:
		return truth(disjoint, false)
	case Lt:
		return truth(x.Hi < y.Lo, x.Lo >= y.Hi)
	case Le:
		return truth(x.Hi <= y.Lo, x.Lo > y.Hi)
	case Below:
		return truth(unsigned && x.Hi < y.Lo, unsigned && x.Lo >= y.Hi)
	case Const, Load, Select, OnesCount, BitLen, TrailingZeros:
		// These have constructors of their own.
	}
	panic("ir: " + op.String() + " is not a binary operation")
}

// truth is the interval of a comparison that is known to hold always, or never, or neither.
func truth(always, never bool) arith.Interval {
	return arith.Interval{Lo: int64(machine.Bit(always)), Hi: int64(machine.Bit(!never))}
}

// unsignedMax is the greatest value that e can have, read as an unsigned word.
func (e *Expr) unsignedMax() uint64 {
	if e.Lo < 0 {
		return machine.Ones(64)
	}
	return uint64(e.Hi)
}

// possibleBits has every bit that can be set in e.
func (e *Expr) possibleBits() uint64 { return machine.Ones(bits.Len64(e.unsignedMax())) }
