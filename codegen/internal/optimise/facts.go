package optimise

import (
	"math"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// assume records what follows from a truth value on the branch being evaluated. It is how a guard comes to remove
// the range checks behind it.
func (v *values) assume(cond *ir.Expr, holds bool) {
	v.learn(cond, ir.Bool(holds).Interval)
	x, y := cond.X, cond.Y
	switch op := cond.Op; {
	case op == ir.And && holds && x.IsBool() && y.IsBool(), op == ir.Or && !holds:
		v.assume(x, holds)
		v.assume(y, holds)
	case op == ir.Eq && x.IsBool() && y.Is(0):
		v.assume(x, !holds)
	case op == ir.Eq && holds, op == ir.Ne && !holds:
		v.learn(x, y.Interval)
	case (op == ir.Eq || op == ir.Ne) && y.Op == ir.Const:
		if now := v.span(x); now.Lo == y.Lo {
			v.order(y, x, 1)
		} else if now.Hi == y.Lo {
			v.order(x, y, 1)
		}
	case op == ir.Lt && holds:
		v.order(x, y, 1)
	case op == ir.Lt:
		v.order(y, x, 0)
	case op == ir.Le && holds:
		v.order(x, y, 0)
	case op == ir.Le:
		v.order(y, x, 1)
	}
	if cond.Op >= ir.Eq && cond.Op <= ir.Le {
		v.learn(v.intern(ir.Not(cond)), ir.Bool(!holds).Interval)
	}
}

// order records that x + gap <= y.
func (v *values) order(x, y *ir.Expr, gap int64) {
	most, _ := arith.Apply("-", y.Hi, gap)
	least, _ := arith.Apply("+", x.Lo, gap)
	v.learn(x, arith.Interval{Lo: math.MinInt64, Hi: most})
	v.learn(y, arith.Interval{Lo: least, Hi: math.MaxInt64})
}

func (v *values) learn(e *ir.Expr, within arith.Interval) {
	if e.Op != ir.Const {
		known := &v.classOf[e].known
		v.facts.set(known, meet(*known, within))
	}
	if e.Op == ir.Load && e.X.Op == ir.Const {
		v.tested = append(v.tested, e)
	}
}

// meet intersects two intervals. Where nothing is left the code cannot be reached, and the first will do.
func meet(a, b arith.Interval) arith.Interval {
	if a.Lo > b.Hi || b.Lo > a.Hi {
		return a
	}
	return arith.Interval{Lo: max(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
}

// span is the interval of e on the branch being evaluated.
func (v *values) span(e *ir.Expr) arith.Interval {
	if e.Op == ir.Const {
		return e.Interval
	}
	span := meet(e.Interval, v.classOf[e].known)
	if e.Op == ir.Add && e.Y.Op == ir.Const {
		if sum, overflows := arith.Bound("+", v.span(e.X), e.Y.Interval); !overflows {
			return meet(span, sum)
		}
	}
	return span
}

// decided is e, or its value if the branches taken fix it. Nothing else is narrowed, since a narrowed operand would
// make a new class and hide that a value has been computed before.
func (v *values) decided(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Const {
		return e
	}
	if span := v.span(e); span.Lo == span.Hi {
		return v.constant(uint64(span.Lo))
	}
	if e.Op >= ir.Eq && e.Op <= ir.Below {
		if x, y := v.span(e.X), v.span(e.Y); x != e.X.Interval || y != e.Y.Interval {
			if folded := ir.Binary(e.Op, e.X.Within(x), e.Y.Within(y)); folded.Op == ir.Const {
				return v.intern(folded)
			}
		}
	}
	return e
}
