package arith_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/fgc/fgc/typecheck/arith"
)

var operations = []string{"+", "-", "*", "/", "%", "min", "max"}

// edges has the numbers around zero, the ends of int64 and its halves, and the square root of its top.
var edges = []int64{
	math.MinInt64, math.MinInt64 + 1, -1 << 62, -1 << 32, -3037000500, -3, -2, -1,
	0, 1, 2, 3, 1 << 31, 3037000499, 3037000500, 1 << 32, 1 << 62, math.MaxInt64 - 1, math.MaxInt64,
}

// exact is what Apply must return, worked out with integers of any size.
func exact(op string, a, b int64) (int64, error) {
	if b == 0 && (op == "/" || op == "%") {
		return 0, arith.ErrDivideByZero
	}
	n := big.NewInt(a)
	y := big.NewInt(b)
	switch op {
	case "+":
		n.Add(n, y)
	case "-":
		n.Sub(n, y)
	case "*":
		n.Mul(n, y)
	case "/":
		n.Quo(n, y)
	case "%":
		n.Rem(n, y)
	case "min":
		if y.Cmp(n) < 0 {
			n = y
		}
	case "max":
		if y.Cmp(n) > 0 {
			n = y
		}
	}
	switch {
	case n.IsInt64():
		return n.Int64(), nil
	case n.Sign() > 0:
		return math.MaxInt64, arith.ErrOverflow
	}
	return math.MinInt64, arith.ErrOverflow
}

func TestApplyIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	numbers := append([]int64{}, edges...)
	for range 100 {
		numbers = append(numbers, int64(random.Uint64())>>random.IntN(64))
	}
	for _, op := range operations {
		for _, a := range numbers {
			for _, b := range numbers {
				got, err := arith.Apply(op, a, b)
				want, wantErr := exact(op, a, b)
				if got != want || !errors.Is(err, wantErr) {
					t.Fatalf("%d %s %d = %d, %v; want %d, %v", a, op, b, got, err, want, wantErr)
				}
			}
		}
	}
}

// Each interval runs from one edge to another, and is tried at every edge within it.
func TestBoundHoldsEveryResultAndIsTight(t *testing.T) {
	var runs [][]int64
	for from := range edges {
		for to := from; to < len(edges); to++ {
			runs = append(runs, edges[from:to+1])
		}
	}
	for _, op := range operations {
		results := map[[2]int64]outcome{}
		for _, a := range edges {
			for _, b := range edges {
				n, err := exact(op, a, b)
				results[[2]int64{a, b}] = outcome{n, err}
			}
		}
		for _, as := range runs {
			for _, bs := range runs {
				checkBound(t, op, as, bs, results)
			}
		}
	}
}

type outcome struct {
	n   int64
	err error
}

func checkBound(t *testing.T, op string, as, bs []int64, results map[[2]int64]outcome) {
	a := arith.Interval{Lo: as[0], Hi: as[len(as)-1]}
	b := arith.Interval{Lo: bs[0], Hi: bs[len(bs)-1]}
	got, overflows := arith.Bound(op, a, b)
	var sawLo, sawHi, sawOverflow bool
	for _, x := range as {
		for _, y := range bs {
			result := results[[2]int64{x, y}]
			if errors.Is(result.err, arith.ErrDivideByZero) {
				continue
			}
			if !got.Has(result.n) {
				t.Fatalf("%v %s %v = %v, which lacks %d %s %d", a, op, b, got, x, op, y)
			}
			sawLo = sawLo || result.n == got.Lo
			sawHi = sawHi || result.n == got.Hi
			sawOverflow = sawOverflow || result.err != nil
		}
	}
	if overflows != sawOverflow {
		t.Fatalf("%v %s %v: overflows is %t", a, op, b, overflows)
	}
	// The bound of a remainder is only an estimate, and a division by 0 alone has no result.
	if op != "%" && b != (arith.Interval{}) && (!sawLo || !sawHi) {
		t.Fatalf("%v %s %v = %v, which is wider than the results", a, op, b, got)
	}
}
