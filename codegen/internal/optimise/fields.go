package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// A word that has had fields stored in it is kept in one form:
//
//	old & kept | field | field | constant
//
// A later load then picks its own field out of that expression, and the rest drops away.

// field is width bits of x, from an offset at which they fit.
func (v *values) field(x, offset *ir.Expr, width int) *ir.Expr {
	inPlace := v.binary(ir.Shl, v.constant(machine.Ones(width)), offset)
	x = v.demand(x, v.ones(inPlace))
	shifted := v.binary(ir.Shr, x, offset)
	return v.mask(shifted, machine.Ones(width))
}

// insert is x with value in the width bits at an offset.
func (v *values) insert(x, offset *ir.Expr, width int, value *ir.Expr) *ir.Expr {
	ones := machine.Ones(width)
	// A value of all ones hides the old bits without their being cleared.
	if !value.Is(int64(ones)) {
		inPlace := v.binary(ir.Shl, v.constant(ones), offset)
		kept := v.with(ir.Xor, inPlace, allBits)
		x = v.binary(ir.And, x, kept)
	}
	shifted := v.binary(ir.Shl, value, offset)
	return v.binary(ir.Or, x, shifted)
}

// demand returns a value that agrees with x on the wanted bits, without the parts of x that cannot affect them.
// LLVM calls this simplifying the demanded bits.
func (v *values) demand(x *ir.Expr, wanted uint64) *ir.Expr {
	switch {
	case v.ones(x)&wanted == 0:
		return v.constant(0)
	case x.Op == ir.Or, x.Op == ir.Xor:
		left := v.demand(x.X, wanted)
		right := v.demand(x.Y, wanted)
		if left != x.X || right != x.Y {
			return v.binary(x.Op, left, right)
		}
	case x.Op == ir.And && v.keepsAll(x.Y, wanted):
		return v.demand(x.X, wanted)
	case x.HasConstant(ir.Shr):
		operand := v.demand(x.X, wanted<<uint64(x.Y.Lo))
		if operand != x.X {
			return v.binary(ir.Shr, operand, x.Y)
		}
	case x.Op == ir.Select:
		yes := v.demand(x.Y, wanted)
		no := v.demand(x.Z, wanted)
		if yes == no {
			return yes
		}
	}
	return x
}

// keepsAll reports whether a mask is sure to have all the wanted bits set.
func (v *values) keepsAll(mask *ir.Expr, wanted uint64) bool {
	if mask.Op == ir.Const {
		return wanted&^uint64(mask.Lo) == 0
	}
	isComplement := mask.Op == ir.Xor && mask.Y.Is(-1)
	return isComplement && wanted&v.ones(mask.X) == 0
}

// mask is x & kept.
func (v *values) mask(x *ir.Expr, kept uint64) *ir.Expr {
	x = v.demand(x, kept)
	switch {
	case v.ones(x)&^kept == 0:
		return x
	case x.HasConstant(ir.And):
		return v.mask(x.X, kept&uint64(x.Y.Lo))
	case x.Op == ir.Or && (x.Y.Op == ir.Const || v.ones(x.Y)&^kept == 0):
		// The mask moves inwards to the old word, and costs nothing on the other side.
		return v.binary(ir.Or, v.mask(x.X, kept), v.mask(x.Y, kept))
	case x.Op == ir.Load && x.X.Op == ir.Const && isLowMask(kept):
		width := min(x.Width, bits.Len64(kept))
		return v.intern(ir.LoadBits(x.Var, x.X, width))
	}
	return v.plain(ir.And, x, v.constant(kept))
}

// isLowMask reports whether every set bit of n is below every clear bit.
func isLowMask(n uint64) bool { return n&(n+1) == 0 }

// shiftRight is x >> by, for a shift from 1 to 63.
func (v *values) shiftRight(x *ir.Expr, by uint64) *ir.Expr {
	switch {
	case v.ones(x)>>by == 0:
		return v.constant(0)
	case x.Op == ir.Load && x.X.Op == ir.Const:
		high := ir.LoadBits(x.Var, ir.Int(x.X.Lo+int64(by)), x.Width-int(by))
		return v.narrow(high, ir.UpTo(v.ones(x)>>by))
	case x.HasConstant(ir.And), x.HasConstant(ir.Or):
		return v.with(x.Op, v.with(ir.Shr, x.X, by), uint64(x.Y.Lo)>>by)
	case x.HasConstant(ir.Shr):
		return v.with(ir.Shr, x.X, uint64(x.Y.Lo)+by)
	case x.HasConstant(ir.Shl) && int(x.Y.Lo) <= bits.LeadingZeros64(v.ones(x.X)):
		// The left shift loses no bits, so the two shifts make one.
		up := uint64(x.Y.Lo)
		if up >= by {
			return v.with(ir.Shl, x.X, up-by)
		}
		return v.with(ir.Shr, x.X, by-up)
	}
	return v.plain(ir.Shr, x, v.constant(by))
}
