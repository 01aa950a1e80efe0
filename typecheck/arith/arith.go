// Package arith is the language's integer arithmetic: Go's, but without wrap-around.
package arith

import (
	"errors"
	"math"
)

// Why an operation has no result.
var (
	ErrOverflow     = errors.New("integer overflow")
	ErrDivideByZero = errors.New("division by zero")
)

// Apply computes a op b, with op one of + - * / % min max. On overflow the result is the nearest int64.
func Apply(op string, a, b int64) (int64, error) {
	switch op {
	case "+":
		return saturate(a+b, (a+b > a) != (b > 0), b > 0)
	case "-":
		return saturate(a-b, (a-b < a) != (b > 0), b < 0)
	case "*":
		return saturate(a*b, a != 0 && (a*b/a != b || a == -1 && b == math.MinInt64), (a < 0) == (b < 0))
	case "min":
		return min(a, b), nil
	case "max":
		return max(a, b), nil
	}
	if b == 0 {
		return 0, ErrDivideByZero
	}
	if op == "%" {
		return a % b, nil
	}
	return saturate(a/b, a == math.MinInt64 && b == -1, true)
}

func saturate(result int64, overflows, positive bool) (int64, error) {
	switch {
	case !overflows:
		return result, nil
	case positive:
		return math.MaxInt64, ErrOverflow
	default:
		return math.MinInt64, ErrOverflow
	}
}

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

// Bound returns an interval that holds every result of a op b, and whether some operands overflow.
func Bound(op string, a, b Interval) (result Interval, overflows bool) {
	if op == "%" {
		largest := max(b.Hi, 1) - 1
		if b.Lo < 0 {
			largest = max(largest, -(b.Lo + 1))
		}
		if a.Lo == a.Hi && b.Lo == b.Hi && b.Lo != 0 {
			return Interval{a.Lo % b.Lo, a.Lo % b.Lo}, false
		}
		return Interval{max(min(a.Lo, 0), -largest), min(max(a.Hi, 0), largest)}, false
	}
	// The other operations are monotonic in each operand on either side of zero, so the extremes are at the ends.
	result = Interval{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{a.Lo, a.Hi} {
		for _, y := range [...]int64{b.Lo, b.Hi, -1, 1} {
			n, err := Apply(op, x, y)
			if b.Has(y) && !errors.Is(err, ErrDivideByZero) {
				result, overflows = result.Hull(Interval{n, n}), overflows || err != nil
			}
		}
	}
	if result.Lo > result.Hi {
		return Interval{}, false
	}
	return result, overflows
}
