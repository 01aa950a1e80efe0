package optimise

import (
	"math"
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// A guard and the check behind it often ask the same thing in other words: `len(s) < 3`, and whether s is full.
// Comparisons with a constant are brought to one form, an equality of a field where there is one.

// ordered is x < y, x <= y or the unsigned x < y, or nil if there is no simpler way to say it.
func (v *values) ordered(op ir.Op, x, y *ir.Expr) *ir.Expr {
	if op == ir.Below && (x.Lo < 0 || y.Lo < 0) {
		return nil
	}
	switch {
	case y.Op == ir.Const && op != ir.Le:
		return v.less(x, y.Lo)
	case y.Op == ir.Const && y.Lo < math.MaxInt64:
		return v.less(x, y.Lo+1)
	case x.Op == ir.Const && op == ir.Le:
		return v.not(v.less(y, x.Lo))
	case x.Op == ir.Const && x.Lo < math.MaxInt64:
		return v.not(v.less(y, x.Lo+1))
	}
	return nil
}

func (v *values) less(x *ir.Expr, n int64) *ir.Expr {
	if n <= x.Lo || n > x.Hi {
		return v.intern(ir.Bool(n > x.Hi))
	}
	if measured := lengthOf(x); measured != nil {
		// The shortest operand for which x reaches n.
		for length := range bits.Len64(uint64(measured.Hi)) + 1 {
			if int64(atLength(x, uint64(length))) >= n {
				return v.less(measured, int64(uint64(1)<<length>>1))
			}
		}
		return v.constant(1)
	}
	if hasConstant(x, ir.Add) {
		_, overflows := arith.Bound("+", x.X.Interval, x.Y.Interval)
		if rest, err := arith.Apply("-", n, x.Y.Lo); err == nil && !overflows {
			return v.less(x.X, rest)
		}
	}
	switch {
	case n == x.Lo+1:
		return v.with(ir.Eq, x, uint64(x.Lo))
	case x.Op == ir.Load && x.Lo >= 0 && x.Width < 64 && n&(n-1) == 0:
		return v.with(ir.Eq, v.with(ir.Shr, x, uint64(bits.TrailingZeros64(uint64(n)))), 0)
	case n == x.Hi:
		return v.with(ir.Ne, x, uint64(n))
	}
	return v.plain(ir.Lt, x, v.constant(uint64(n)))
}

// unchanged is whether changed equals word, or nil unless it is word with constants stored in it. That is the usual
// test for a self-loop, and the step's guard has often tested one of those fields already.
func (v *values) unchanged(changed, word *ir.Expr) *ir.Expr {
	if !isWord(word) {
		return nil
	}
	for _, old := range v.tested[max(0, len(v.tested)-recentTests):] {
		if old.Var == word.Var && old.X.Lo/64 == word.X.Lo/64 {
			now := v.field(changed, v.constant(uint64(old.X.Lo%64)), old.Width)
			if now.Op == ir.Const && !v.classOf[old].known.Has(now.Lo) {
				return v.constant(0)
			}
		}
	}
	var set, cleared uint64
	if hasConstant(changed, ir.Or) {
		changed, set = changed.X, uint64(changed.Y.Lo)
	}
	if hasConstant(changed, ir.And) {
		changed, cleared = changed.X, ^uint64(changed.Y.Lo)
	}
	stored := set | cleared
	if changed != word || stored == 0 {
		return nil
	}
	if shift := uint64(bits.TrailingZeros64(stored)); stored>>shift&(stored>>shift+1) == 0 {
		return v.decided(v.with(ir.Eq, v.field(word, v.constant(shift), bits.OnesCount64(stored)), set>>shift))
	}
	return v.with(ir.Eq, v.mask(word, stored), set)
}

const recentTests = 6

// lengthOf is the operand of a BitLen with which alone x rises, as a list's length does, or nil.
func lengthOf(x *ir.Expr) *ir.Expr {
	const small = 1 << 20
	switch {
	case x.Op == ir.BitLen && x.X.Lo >= 0:
		return x.X
	case (hasConstant(x, ir.Add) || hasConstant(x, ir.Mul) || hasConstant(x, ir.Shl) && x.Y.Lo < 20 || hasConstant(x, ir.Shr)) &&
		x.Y.Lo > 0 && x.Y.Lo < small && x.X.Lo >= 0 && x.X.Hi < small*small:
		return lengthOf(x.X)
	}
	return nil
}

func atLength(x *ir.Expr, length uint64) uint64 {
	if x.Op == ir.BitLen {
		return length
	}
	return ir.Apply(x.Op, atLength(x.X, length), uint64(x.Y.Lo))
}
