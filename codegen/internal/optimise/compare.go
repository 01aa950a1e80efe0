package optimise

import (
	"math"
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// A guard and the check behind it often ask the same thing in other words: `len(s) < 3`, and whether s is full.
// So that they become one value, each comparison with a constant is brought to a canonical form. That is an equality
// of a field where there is one, and otherwise x < n.

// ordered returns the canonical form of an Lt, Le or Below, or nil if it has none.
func (v *values) ordered(op ir.Op, x, y *ir.Expr) *ir.Expr {
	if op == ir.Below && (x.Lo < 0 || y.Lo < 0) {
		return nil // Otherwise Below is the same as Lt.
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

// less returns the canonical form of x < n.
func (v *values) less(x *ir.Expr, n int64) *ir.Expr {
	if n <= x.Lo || n > x.Hi {
		return v.intern(ir.Bool(n > x.Hi))
	}
	if cells := measuredBy(x); cells != nil {
		return v.shorter(x, cells, n)
	}
	if x.HasConstant(ir.Add) {
		// a + k < n is a < n - k, if neither side overflows.
		_, overflows := arith.Bound("+", x.X.Interval, x.Y.Interval)
		rest, err := arith.Apply("-", n, x.Y.Lo)
		if err == nil && !overflows {
			return v.less(x.X, rest)
		}
	}
	switch {
	case n == x.Lo+1:
		return v.with(ir.Eq, x, uint64(x.Lo))
	case x.Op == ir.Load && x.Lo >= 0 && x.Width < 64 && n&(n-1) == 0:
		// A field is below a power of two if its high bits, which are a field too, are zero.
		high := v.with(ir.Shr, x, log2(uint64(n)))
		return v.with(ir.Eq, high, 0)
	case n == x.Hi:
		return v.with(ir.Ne, x, uint64(n))
	}
	return v.plain(ir.Lt, x, v.constant(uint64(n)))
}

// shorter turns length < n, where length is computed from BitLen(cells), into a comparison of the cells themselves.
func (v *values) shorter(length, cells *ir.Expr, n int64) *ir.Expr {
	longest := uint64(bits.Len64(uint64(cells.Hi)))
	for bitLen := range longest + 1 {
		if int64(atBitLen(length, bitLen)) >= n {
			least := uint64(1) << bitLen >> 1 // the least number with so many bits
			return v.less(cells, int64(least))
		}
	}
	return v.constant(1)
}

// measuredBy returns c if x is a function of BitLen(c) alone that never falls as BitLen(c) rises, and otherwise nil.
// The length of a list that ends at its first empty cell is such a function of the cells.
func measuredBy(x *ir.Expr) *ir.Expr {
	if x.Op == ir.BitLen && x.X.Lo >= 0 {
		return x.X
	}
	// With these limits on the operands, no operation overflows.
	const (
		constantBits = 20
		operandBits  = 40
	)
	rises := x.HasConstant(ir.Add) || x.HasConstant(ir.Mul) || x.HasConstant(ir.Shr) ||
		x.HasConstant(ir.Shl) && x.Y.Lo < constantBits
	if rises && x.Y.Lo > 0 && x.Y.Lo < 1<<constantBits && x.X.Lo >= 0 && x.X.Hi < 1<<operandBits {
		return measuredBy(x.X)
	}
	return nil
}

// atBitLen computes an expression that measuredBy accepts, for a value of its BitLen.
func atBitLen(x *ir.Expr, bitLen uint64) uint64 {
	if x.Op == ir.BitLen {
		return bitLen
	}
	return ir.Apply(x.Op, atBitLen(x.X, bitLen), uint64(x.Y.Lo))
}

// sameWord simplifies changed == word, where changed is that word with fields stored in it. It returns nil if it
// cannot. This is the usual test for a step that leads back to the same state.
func (v *values) sameWord(changed, word *ir.Expr) *ir.Expr {
	if !word.IsWord() {
		return nil
	}
	if v.contradictsGuard(changed, word) {
		return v.constant(0)
	}

	// Match word & ^cleared | set, in which all that is stored is constant.
	var set, cleared uint64
	if changed.HasConstant(ir.Or) {
		set = uint64(changed.Y.Lo)
		changed = changed.X
	}
	if changed.HasConstant(ir.And) {
		cleared = ^uint64(changed.Y.Lo)
		changed = changed.X
	}
	stored := set | cleared
	if changed != word || stored == 0 {
		return nil
	}
	shift := uint64(bits.TrailingZeros64(stored))
	if !isLowMask(stored >> shift) {
		return v.with(ir.Eq, v.mask(word, stored), set)
	}
	// The stored bits are one field, which a guard may have compared with the same constant.
	old := v.field(word, v.constant(shift), bits.OnesCount64(stored))
	return v.decided(v.with(ir.Eq, old, set>>shift))
}

// recentTests is how many of the latest tests contradictsGuard looks at, which keeps its time constant.
const recentTests = 6

// contradictsGuard reports whether changed has a constant in some field that a branch has shown word not to have there.
func (v *values) contradictsGuard(changed, word *ir.Expr) bool {
	recent := v.tested[max(0, len(v.tested)-recentTests):]
	for _, old := range recent {
		if old.Var != word.Var || old.X.Lo/64 != word.X.Lo/64 {
			continue
		}
		now := v.field(changed, v.constant(uint64(old.X.Lo%64)), old.Width)
		if now.Op == ir.Const && !v.classOf[old].known.Has(now.Lo) {
			return true
		}
	}
	return false
}
