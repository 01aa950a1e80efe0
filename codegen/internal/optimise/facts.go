package optimise

import (
	"math"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// A fact is an interval that a value lies in on the branch being evaluated. Facts are how a guard comes to remove the
// range checks behind it, as in cmd/compile's prove pass.

// assume records what follows from the truth or falsehood of cond.
func (v *values) assume(cond *ir.Expr, holds bool) {
	v.learn(cond, ir.Bool(holds).Interval)
	op, x, y := cond.Op, cond.X, cond.Y
	switch {
	case op == ir.And && holds && x.IsBool() && y.IsBool(), op == ir.Or && !holds:
		v.assume(x, holds)
		v.assume(y, holds)
	case op == ir.Eq && x.IsBool() && y.Is(0):
		v.assume(x, !holds)
	case op == ir.Eq && holds, op == ir.Ne && !holds:
		v.learn(x, y.Interval)
	case (op == ir.Eq || op == ir.Ne) && y.Op == ir.Const:
		v.learnUnequal(x, y)
	case op == ir.Lt && holds:
		v.learnOrder(x, y, 1)
	case op == ir.Lt:
		v.learnOrder(y, x, 0)
	case op == ir.Le && holds:
		v.learnOrder(x, y, 0)
	case op == ir.Le:
		v.learnOrder(y, x, 1)
	}
	if op.HasOpposite() {
		opposite := v.intern(ir.Not(cond))
		v.learn(opposite, ir.Bool(!holds).Interval)
	}
}

// learnUnequal records that x differs from a constant. An interval can say so only if the constant is one of its ends.
func (v *values) learnUnequal(x, constant *ir.Expr) {
	current := v.currentInterval(x)
	switch constant.Lo {
	case current.Lo:
		v.learnOrder(constant, x, 1)
	case current.Hi:
		v.learnOrder(x, constant, 1)
	}
}

// learnOrder records that x + gap <= y.
func (v *values) learnOrder(x, y *ir.Expr, gap int64) {
	// On overflow these give the nearest int64, which is still a true bound.
	most, _ := arith.Apply("-", y.Hi, gap)
	least, _ := arith.Apply("+", x.Lo, gap)
	v.learn(x, arith.Interval{Lo: math.MinInt64, Hi: most})
	v.learn(y, arith.Interval{Lo: least, Hi: math.MaxInt64})
}

// learn records that e lies in an interval.
func (v *values) learn(e *ir.Expr, within arith.Interval) {
	if e.Op == ir.Const {
		return
	}
	c := v.classOf[e]
	v.facts.set(&c.known, intersect(c.known, within))
	if e.Op == ir.Load && e.X.Op == ir.Const {
		v.tested = append(v.tested, e)
	}
}

// intersect returns what two intervals have in common. If that is nothing the code cannot be reached, and a will do.
func intersect(a, b arith.Interval) arith.Interval {
	if !a.Overlaps(b) {
		return a
	}
	return arith.Interval{Lo: max(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
}

// currentInterval is the interval of e on the branch being evaluated.
func (v *values) currentInterval(e *ir.Expr) arith.Interval {
	if e.Op == ir.Const {
		return e.Interval
	}
	current := intersect(e.Interval, v.classOf[e].known)
	if e.HasConstant(ir.Add) {
		sum, overflows := arith.Bound("+", v.currentInterval(e.X), e.Y.Interval)
		if !overflows {
			return intersect(current, sum)
		}
	}
	return current
}

// decided returns e, or its value if the branches taken fix it. It narrows nothing else, since a narrowed operand would
// make a new class and hide that a value has been computed before.
func (v *values) decided(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Const {
		return e
	}
	if current := v.currentInterval(e); current.Lo == current.Hi {
		return v.constant(uint64(current.Lo))
	}
	if !e.Op.IsComparison() {
		return e
	}
	x := v.currentInterval(e.X)
	y := v.currentInterval(e.Y)
	if x == e.X.Interval && y == e.Y.Interval {
		return e
	}
	if folded := ir.Binary(e.Op, e.X.Within(x), e.Y.Within(y)); folded.Op == ir.Const {
		return v.intern(folded)
	}
	return e
}
