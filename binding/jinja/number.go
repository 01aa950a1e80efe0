package jinja

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

func fromInt(n int) Value { return big.NewInt(int64(n)) }

// integer reads an int or, as Python does, a bool.
func integer(v Value) (*big.Int, bool) {
	if truth, ok := v.(bool); ok {
		if truth {
			return big.NewInt(1), true
		}
		return new(big.Int), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

// exact reads any number without rounding, for comparing.
func exact(v Value) (*big.Float, bool) {
	if n, ok := integer(v); ok {
		return new(big.Float).SetInt(n), true
	}
	f, ok := v.(float64)
	if f == 0 {
		f = 0 // -0.0 and 0.0 are one key
	}
	return big.NewFloat(f), ok
}

func isNumber(v Value) bool {
	switch v.(type) {
	case bool, *big.Int, float64:
		return true
	}
	return false
}

func toFloat(v Value) float64 {
	if f, ok := v.(float64); ok {
		return f
	}
	n, ok := integer(v)
	if !ok {
		failf("expected a number, found %s", TypeName(v))
	}
	f, _ := n.Float64()
	return finite(f)
}

// small reads an index or a count. One that is too large for any list is clamped.
func small(v Value) (int, bool) {
	n, ok := integer(v)
	if !ok {
		return 0, false
	}
	if n.BitLen() > 30 {
		return n.Sign() << 30, true
	}
	return int(n.Int64()), true
}

func mustBeSmall(v Value) int {
	n, ok := small(v)
	if !ok {
		failf("expected a whole number, found %s", TypeName(v))
	}
	return n
}

// finite keeps NaN and the infinities out: JSON has neither, and NaN slips through `not (x < limit)`.
func finite(f float64) float64 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		failf("the result is not a finite number")
	}
	return f
}

func checkBits(bits int) {
	if bits > maxIntBits {
		failf("an integer has more than %d bits", maxIntBits)
	}
}

// parseNumber reads a literal whose form is known to be good.
func parseNumber(text string) Value {
	checkBits(len(text))
	if n, ok := new(big.Int).SetString(text, 0); ok {
		checkBits(n.BitLen())
		return n
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || !strings.ContainsAny(text, ".eE") {
		failf("`%.40s` is not a finite number", text)
	}
	return f
}

func (e *env) arithmetic(op string, x, y Value) Value {
	if strings.Contains("//%", op) && !Truth(y) {
		failf("division by zero")
	}
	a, aIsInt := integer(x)
	b, bIsInt := integer(y)
	if !aIsInt || !bIsInt || op == "**" && b.Sign() < 0 {
		return finite(floatArithmetic(op, toFloat(x), toFloat(y)))
	}
	e.spend(a.BitLen() + b.BitLen())
	result := new(big.Int)
	switch op {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	case "/":
		quotient, _ := new(big.Rat).SetFrac(a, b).Float64()
		return finite(math.Copysign(quotient, float64(b.Sign()*(a.Sign()|1))))
	case "**":
		checkBits(min(mustBeSmall(b), maxIntBits+1) * (a.BitLen() - 1))
		e.spend(result.Exp(a, b, nil).BitLen())
	default:
		_, remainder := result.QuoRem(a, b, new(big.Int))
		if remainder.Sign()*b.Sign() < 0 { // Python rounds down, and Go towards zero
			result.Sub(result, big.NewInt(1))
			remainder.Add(remainder, b)
		}
		if op == "%" {
			return remainder
		}
	}
	checkBits(result.BitLen())
	return result
}

func floatArithmetic(op string, a, b float64) float64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "**":
		return math.Pow(a, b)
	}
	remainder := math.Mod(a, b)
	if remainder != 0 && (remainder < 0) != (b < 0) {
		remainder += b
	}
	if op == "%" {
		return math.Copysign(remainder, b)
	}
	return math.Copysign(math.Round((a-remainder)/b), a/b)
}

func (e *env) negate(v Value) Value {
	if n, ok := integer(v); ok {
		return new(big.Int).Neg(n)
	}
	return -toFloat(v)
}

func truncate(f float64) *big.Int {
	n, _ := big.NewFloat(f).Int(nil)
	return n
}

// readFloat is Python's float(v), where that is finite.
func readFloat(v Value) (float64, bool) {
	text, isText := v.(string)
	if !isText {
		if !isNumber(v) {
			return 0, false
		}
		return toFloat(v), true
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return finite(f), err == nil
}

func floatFilter(c call) Value {
	if f, ok := readFloat(c.subject); ok {
		return f
	}
	return c.arg(0, 0.0)
}

func intFilter(c call) Value {
	if n, ok := integer(c.subject); ok {
		return n
	}
	if text, ok := c.subject.(string); ok && len(text) <= maxIntBits {
		base := c.count(1, 10)
		if base < 2 || base > 36 {
			failf("the base must be from 2 to 36")
		}
		digits := strings.TrimPrefix(strings.TrimSpace(text), map[int]string{2: "0b", 8: "0o", 16: "0x"}[base])
		if n, ok := new(big.Int).SetString(digits, base); ok {
			checkBits(n.BitLen())
			return n
		}
	}
	if f, ok := readFloat(c.subject); ok {
		return truncate(f)
	}
	return c.arg(0, fromInt(0))
}

func roundFilter(c call) Value {
	f, digits := toFloat(c.subject), c.count(0, 0)
	if digits < -300 || digits > 300 {
		failf("the precision must be from -300 to 300")
	}
	scale := math.Pow10(digits)
	switch c.arg(1, "common") {
	case "ceil":
		return finite(toFloat(truncate(finite(math.Ceil(f*scale)))) / scale)
	case "floor":
		return finite(toFloat(truncate(finite(math.Floor(f*scale)))) / scale)
	case "common":
	default:
		failf("the method must be common, ceil or floor")
	}
	if digits < 0 {
		f = finite(math.RoundToEven(f/math.Pow10(-digits)) * math.Pow10(-digits))
	} else {
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
	}
	n, isInt := integer(c.subject)
	switch {
	case !isInt:
		return f
	case digits < 0:
		return truncate(f)
	}
	return n
}
