package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// These rules add to package ir's folding what needs interned operands or known bits. Each function takes interned
// expressions and returns one. The rules for masks and fields are in fields.go, and those for comparisons in compare.go.

// plain is x op y with only package ir's folding.
func (v *values) plain(op ir.Op, x, y *ir.Expr) *ir.Expr { return v.intern(ir.Binary(op, x, y)) }

// with is x op n.
func (v *values) with(op ir.Op, x *ir.Expr, n uint64) *ir.Expr { return v.binary(op, x, v.constant(n)) }

// not negates a truth value.
func (v *values) not(cond *ir.Expr) *ir.Expr {
	if cond.Op == ir.Eq && cond.Y.Is(0) && cond.X.IsBool() {
		return cond.X
	}
	return v.intern(ir.Not(cond))
}

// binary is x op y.
func (v *values) binary(op ir.Op, x, y *ir.Expr) *ir.Expr {
	if x.Op == ir.Const && op.IsCommutative() {
		x, y = y, x
	}
	if op == ir.Lt || op == ir.Le || op == ir.Below {
		if simpler := v.ordered(op, x, y); simpler != nil {
			return simpler
		}
	}
	// In a chain of one of these operations, constants move to the end, where they fold together.
	gathersConstants := op == ir.Add || op == ir.Or || op == ir.Xor
	switch {
	case x.Op == ir.Const && y.Op == ir.Const:
		return v.constant(ir.Apply(op, uint64(x.Lo), uint64(y.Lo)))
	case y.Op == ir.Const:
		return v.withConstant(op, x, y)
	case x == y && (op == ir.And || op == ir.Or):
		return x
	case v.classOf[x] == v.classOf[y] && (op == ir.Sub || op == ir.Xor || op.IsComparison()):
		// With equal operands, these give the same result whatever the operands are.
		return v.constant(ir.Apply(op, 0, 0))
	case gathersConstants && x.HasConstant(op):
		return v.binary(op, v.binary(op, x.X, y), x.Y)
	case gathersConstants && y.HasConstant(op):
		return v.binary(op, v.binary(op, x, y.X), y.Y)
	case op == ir.Eq:
		if same := v.sameWord(x, y); same != nil {
			return same
		}
	case op == ir.Ne:
		if same := v.sameWord(x, y); same != nil {
			return v.not(same)
		}
	}
	return v.plain(op, x, y)
}

// withConstant is x op y, where only y is a constant.
func (v *values) withConstant(op ir.Op, x, y *ir.Expr) *ir.Expr {
	n := uint64(y.Lo)
	powerOfTwo := y.Lo > 0 && bits.OnesCount64(n) == 1
	switch {
	case x.Op == ir.Select && x.Y.Op == ir.Const && x.Z.Op == ir.Const:
		return v.choose(x.X, v.binary(op, x.Y, y), v.binary(op, x.Z, y))
	case op == ir.Eq, op == ir.Ne:
		return v.equalityWithConstant(op, x, y)
	case op == ir.And:
		return v.mask(x, n)
	case op == ir.Shr && n > 0 && n < 64:
		return v.shiftRight(x, n)
	case op == ir.Mul && powerOfTwo:
		return v.with(ir.Shl, x, log2(n))
	case op == ir.Div && powerOfTwo && x.Lo >= 0:
		return v.with(ir.Shr, x, log2(n))
	case op == ir.Rem && powerOfTwo && x.Lo >= 0:
		return v.mask(x, n-1)
	case (op == ir.Or || op == ir.Xor) && x.HasConstant(op):
		return v.binary(op, x.X, v.binary(op, x.Y, y))
	case op == ir.Or && x.HasConstant(ir.And) && v.ones(x.X)&^uint64(x.Y.Lo)&^n == 0:
		// Every bit that the mask clears is set again.
		return v.binary(op, x.X, y)
	case op == ir.Shl && x.HasConstant(ir.Shl) && n < 64:
		return v.with(op, x.X, uint64(x.Y.Lo)+n)
	}
	return v.plain(op, x, y)
}

// equalityWithConstant is withConstant for Eq and Ne.
func (v *values) equalityWithConstant(op ir.Op, x, y *ir.Expr) *ir.Expr {
	n := uint64(y.Lo)
	needsImpossibleBit := n&^v.ones(x) != 0
	lacksCertainBit := x.HasConstant(ir.Or) && uint64(x.Y.Lo)&^n != 0
	switch {
	case needsImpossibleBit, lacksCertainBit:
		return v.constant(machine.Bit(op == ir.Ne))
	case op == ir.Eq && y.Lo == x.Lo && y.Lo < x.Hi && measuredBy(x) != nil:
		// A length equals its least value if it is less than the next one.
		return v.less(x, y.Lo+1)
	case op == ir.Ne && measuredBy(x) != nil:
		return v.not(v.binary(ir.Eq, x, y))
	case n == 0 && x.Op == ir.Xor:
		return v.binary(op, x.X, x.Y)
	case x.IsBool() && (op == ir.Eq && n == 0 || op == ir.Ne && n == 1):
		return v.not(x)
	}
	return v.plain(op, x, y)
}

// log2 is the exponent of a power of two.
func log2(power uint64) uint64 { return uint64(bits.TrailingZeros64(power)) }

// choose is yes if cond, else no. The one that is not chosen may have any value, whatever its interval says.
func (v *values) choose(cond, yes, no *ir.Expr) *ir.Expr {
	switch {
	case yes == no:
		return yes
	case cond.Op == ir.Const:
		// Package ir folds this.
	case yes.Op == ir.Const && no.Is(0):
		return v.binary(ir.Mul, cond, yes)
	case yes.Is(0) && (no.IsBool() || no.Op == ir.Const):
		return v.choose(v.not(cond), no, yes)
	case yes.Is(1) && isTruth(no):
		return v.binary(ir.Or, cond, no)
	case no.Is(1) && isTruth(yes):
		return v.binary(ir.Or, v.not(cond), yes)
	case v.excess(yes, no) != nil:
		// Choosing between a + b and a is adding either b or 0 to a, and likewise for Or.
		extra := v.choose(cond, v.excess(yes, no), v.constant(0))
		return v.binary(yes.Op, no, extra)
	case v.excess(no, yes) != nil:
		return v.choose(v.not(cond), no, yes)
	}
	return v.intern(ir.Choose(cond, yes, no))
}

// excess returns the b for which total is base + b or base | b, or nil if it finds none.
func (v *values) excess(total, base *ir.Expr) *ir.Expr {
	if total.Op != ir.Add && total.Op != ir.Or {
		return nil
	}
	if total.X == base {
		return total.Y
	}
	if total.HasConstant(ir.Add) && base.HasConstant(ir.Add) && total.X == base.X {
		return v.binary(ir.Sub, total.Y, base.Y)
	}
	if total.X.Op == total.Op {
		if inner := v.excess(total.X, base); inner != nil {
			return v.binary(total.Op, inner, total.Y)
		}
	}
	return nil
}

// isTruth reports whether e is 0 or 1 even where the checks before it failed, and its interval does not hold.
func isTruth(e *ir.Expr) bool {
	switch e.Op {
	case ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below:
		return true
	case ir.Const:
		return e.IsBool()
	case ir.Load:
		return e.Width == 1
	case ir.And:
		return isTruth(e.X) || isTruth(e.Y)
	case ir.Or:
		return isTruth(e.X) && isTruth(e.Y)
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Xor, ir.Shl, ir.Shr,
		ir.Select, ir.OnesCount, ir.BitLen, ir.TrailingZeros:
		// Nothing is claimed of these.
	}
	return false
}
