package arith

import (
	"errors"
	"math"
)

// Interval is the integers from Lo to Hi, both included.
type Interval struct{ Lo, Hi int64 }

// Everything holds every int64.
var Everything = Interval{math.MinInt64, math.MaxInt64}

// Hull is the least interval that holds both.
func (i Interval) Hull(other Interval) Interval {
	return Interval{min(i.Lo, other.Lo), max(i.Hi, other.Hi)}
}

// Has reports whether n lies in the interval.
func (i Interval) Has(n int64) bool { return i.Lo <= n && n <= i.Hi }

// Overlaps reports whether some integer lies in both intervals.
func (i Interval) Overlaps(other Interval) bool { return i.Lo <= other.Hi && other.Lo <= i.Hi }

// Bound returns an interval that holds every result of Apply on operands from a and b, and whether some of those
// operands overflow. A division by zero has no result, and if there is no other the interval holds only 0.
func Bound(op string, a, b Interval) (result Interval, overflows bool) {
	if op == "%" {
		return boundRemainder(a, b), false
	}
	// The other operations are monotonic in each operand on either side of zero. So the extremes are at the ends of
	// the intervals, or at the divisors nearest to zero.
	result = Interval{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{a.Lo, a.Hi} {
		for _, y := range [...]int64{b.Lo, b.Hi, -1, 1} {
			if !b.Has(y) {
				continue
			}
			n, err := Apply(op, x, y)
			if errors.Is(err, ErrDivideByZero) {
				continue
			}
			result = result.Hull(Interval{n, n})
			overflows = overflows || err != nil
		}
	}
	if result.Lo > result.Hi {
		return Interval{}, false
	}
	return result, overflows
}

// boundRemainder uses that a remainder has the sign of the dividend, is no further from zero than the dividend, and is
// nearer to zero than the divisor.
func boundRemainder(a, b Interval) Interval {
	if a.Lo == a.Hi && b.Lo == b.Hi && b.Lo != 0 {
		return Interval{a.Lo % b.Lo, a.Lo % b.Lo}
	}
	largest := max(b.Hi, 1) - 1
	if b.Lo < 0 {
		largest = max(largest, -(b.Lo + 1))
	}
	return Interval{Lo: max(min(a.Lo, 0), -largest), Hi: min(max(a.Hi, 0), largest)}
}
