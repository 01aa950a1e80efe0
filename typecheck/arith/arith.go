// Package arith is the language's integer arithmetic, on numbers and on intervals. It is Go's arithmetic on int64,
// except that a result which does not fit is an error, and does not wrap around.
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
	if b == 0 && (op == "/" || op == "%") {
		return 0, ErrDivideByZero
	}
	switch op {
	case "+":
		sum := a + b
		if (sum > a) != (b > 0) {
			return saturate(b > 0)
		}
		return sum, nil
	case "-":
		difference := a - b
		if (difference < a) != (b > 0) {
			return saturate(b < 0)
		}
		return difference, nil
	case "*":
		// Dividing back finds every overflow but the one in which the division overflows too.
		product := a * b
		if a != 0 && product/a != b || a == -1 && b == math.MinInt64 {
			return saturate((a < 0) == (b < 0))
		}
		return product, nil
	case "/":
		if a == math.MinInt64 && b == -1 {
			return saturate(true)
		}
		return a / b, nil
	case "%":
		return a % b, nil
	case "min":
		return min(a, b), nil
	case "max":
		return max(a, b), nil
	}
	panic("arith: unknown operation " + op)
}

// saturate is the result of an operation whose true result is too large, with the given sign.
func saturate(positive bool) (int64, error) {
	if positive {
		return math.MaxInt64, ErrOverflow
	}
	return math.MinInt64, ErrOverflow
}
