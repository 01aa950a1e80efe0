package irtest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Formula is a random expression over a state, with states to try it on and the value that it must have in each.
// The values come from math/big, by the operations as they were asked for, so they do not depend on any folding.
type Formula struct {
	Expr *ir.Expr
	// Text is the expression before folding.
	Text   string
	States [][]uint64
	Values []uint64
}

// FormulaState is the variable that every Formula reads. Each of its first two words has an interval that varies from
// formula to formula, and the last is read as fields.
var FormulaState = &ir.Var{Name: "state", Class: ir.State, Words: 3}

const formulaStates = 12

type formulaGenerator struct {
	*rand.Rand
	intervals [2]arith.Interval
	states    [][]uint64
	made      []Formula // used again, so that operands are sometimes equal
}

// RandomFormula returns a formula, the same for each seed.
func RandomFormula(seed uint64) Formula {
	g := &formulaGenerator{Rand: rand.New(rand.NewPCG(seed, 3))}
	for i := range g.intervals {
		a := g.number()
		b := g.number()
		g.intervals[i] = arith.Interval{Lo: min(a, b), Hi: max(a, b)}
	}
	for range formulaStates {
		fields := uint64(g.number())
		g.states = append(g.states, []uint64{g.member(g.intervals[0]), g.member(g.intervals[1]), fields})
	}
	return g.formula(1 + g.IntN(4))
}

// number favours the values at which arithmetic, masks and shifts change their behaviour.
func (g *formulaGenerator) number() int64 {
	near := int64(g.IntN(3) - 1)
	switch g.IntN(8) {
	case 0:
		return math.MinInt64 + near
	case 1:
		return 1<<g.IntN(64) + near
	case 2:
		return -1<<g.IntN(64) + near
	case 3:
		return 64 + near
	case 4:
		return int64(g.Uint64())
	}
	return int64(g.IntN(12) - 3)
}

func (g *formulaGenerator) member(interval arith.Interval) uint64 {
	candidates := []int64{interval.Lo, interval.Hi, interval.Lo + 1, interval.Hi - 1, g.number(), g.number()}
	n := candidates[g.IntN(len(candidates))]
	return uint64(min(max(n, interval.Lo), interval.Hi))
}

func (g *formulaGenerator) build(e *ir.Expr, text string, value func(state int) uint64) Formula {
	f := Formula{Expr: e, Text: text, States: g.states}
	for i := range g.states {
		f.Values = append(f.Values, value(i))
	}
	g.made = append(g.made, f)
	return f
}

func (g *formulaGenerator) constant(n int64) Formula {
	return g.build(ir.Int(n), fmt.Sprint(n), func(int) uint64 { return uint64(n) })
}

func (g *formulaGenerator) leaf() Formula {
	switch kind := g.IntN(6); {
	case kind < len(g.intervals):
		e := ir.LoadWord(FormulaState, kind).Within(g.intervals[kind])
		text := fmt.Sprintf("word%d%v", kind, g.intervals[kind])
		return g.build(e, text, func(i int) uint64 { return g.states[i][kind] })
	case kind == 2:
		return g.constant(g.number())
	case kind == 3 && len(g.made) > 0:
		return g.made[g.IntN(len(g.made))]
	}
	offset := g.IntN(5)
	width := []int{1, 2, 3, 8, 64 - offset}[g.IntN(5)]
	e := ir.LoadBits(FormulaState, ir.Int(128+offset), width)
	text := fmt.Sprintf("word2[%d +: %d]", offset, width)
	return g.build(e, text, func(i int) uint64 { return g.states[i][2] >> offset & machine.Ones(width) })
}

var (
	arithmetic  = []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr}
	comparisons = []ir.Op{ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below}
	binaryOps   = slices.Concat(arithmetic, comparisons)
	unaryOps    = []ir.Op{ir.OnesCount, ir.BitLen, ir.TrailingZeros}
)

func (g *formulaGenerator) formula(depth int) Formula {
	if depth == 0 {
		return g.leaf()
	}
	switch g.IntN(12) {
	case 0:
		op := unaryOps[g.IntN(len(unaryOps))]
		x := g.formula(depth - 1)
		text := fmt.Sprintf("%s(%s)", op, x.Text)
		return g.build(ir.Unary(op, x.Expr), text, func(i int) uint64 { return exact(op, x.Values[i], 0) })
	case 1:
		cond := g.binary(comparisons, depth)
		return g.build(ir.Not(cond.Expr), "!"+cond.Text, func(i int) uint64 { return 1 - cond.Values[i] })
	case 2:
		cond := g.binary(comparisons, depth)
		yes := g.formula(g.IntN(depth))
		no := g.formula(g.IntN(depth))
		text := fmt.Sprintf("select(%s, %s, %s)", cond.Text, yes.Text, no.Text)
		return g.build(ir.Choose(cond.Expr, yes.Expr, no.Expr), text, func(i int) uint64 {
			return machine.Select(cond.Values[i] == 1, yes.Values[i], no.Values[i])
		})
	}
	return g.binary(binaryOps, depth)
}

func (g *formulaGenerator) binary(among []ir.Op, depth int) Formula {
	op := among[g.IntN(len(among))]
	x := g.formula(depth - 1)
	y := g.constant(g.number())
	if g.IntN(2) == 0 {
		y = g.formula(depth - 1)
	}
	if g.IntN(4) == 0 {
		x, y = y, x
	}
	if (op == ir.Div || op == ir.Rem) && !canDivide(x.Values, y.Values) {
		op = ir.Add
	}
	text := fmt.Sprintf("(%s %s %s)", x.Text, op, y.Text)
	return g.build(ir.Binary(op, x.Expr, y.Expr), text, func(i int) uint64 { return exact(op, x.Values[i], y.Values[i]) })
}

// canDivide makes the checks that the lowering puts before a division.
func canDivide(dividends, divisors []uint64) bool {
	for i, divisor := range divisors {
		if divisor == 0 || int64(divisor) == -1 && int64(dividends[i]) == math.MinInt64 {
			return false
		}
	}
	return true
}

// exact computes an operation with integers of any size, and returns the low 64 bits of the result.
func exact(op ir.Op, a, b uint64) uint64 {
	x := big.NewInt(int64(a))
	y := big.NewInt(int64(b))
	unsigned := new(big.Int).SetUint64(a)
	switch op {
	case ir.Add:
		x.Add(x, y)
	case ir.Sub:
		x.Sub(x, y)
	case ir.Mul:
		x.Mul(x, y)
	case ir.Div:
		x.Quo(x, y)
	case ir.Rem:
		x.Rem(x, y)
	case ir.And:
		x.And(x, y)
	case ir.Or:
		x.Or(x, y)
	case ir.Xor:
		x.Xor(x, y)
	case ir.Shl:
		x.Lsh(unsigned, uint(min(b, 64)))
	case ir.Shr:
		x.Rsh(unsigned, uint(min(b, 64)))
	case ir.Eq:
		return machine.Bit(x.Cmp(y) == 0)
	case ir.Ne:
		return machine.Bit(x.Cmp(y) != 0)
	case ir.Lt:
		return machine.Bit(x.Cmp(y) < 0)
	case ir.Le:
		return machine.Bit(x.Cmp(y) <= 0)
	case ir.Below:
		return machine.Bit(a < b)
	case ir.OnesCount:
		count := uint(0)
		for i := range 64 {
			count += unsigned.Bit(i)
		}
		return uint64(count)
	case ir.BitLen:
		return uint64(unsigned.BitLen())
	case ir.TrailingZeros:
		return uint64(unsigned.SetBit(unsigned, 64, 1).TrailingZeroBits())
	case ir.Const, ir.Load, ir.Select:
		panic("irtest: " + op.String() + " is not a function of words")
	}
	return x.And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

// Evaluate computes an expression that reads only the state, as the Reference does.
func Evaluate(e *ir.Expr, state []uint64) uint64 { return frame{state: state}.value(e) }
