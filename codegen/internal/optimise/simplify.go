package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// These rules add to ir's folding what needs interned operands or known bits. Their aim is one form for a word that
// has had fields stored in it, old&kept | field | field | constant, from which a later load picks its own field.

func (v *values) plain(op ir.Op, x, y *ir.Expr) *ir.Expr { return v.intern(ir.Binary(op, x, y)) }

func (v *values) with(op ir.Op, x *ir.Expr, n uint64) *ir.Expr { return v.binary(op, x, v.constant(n)) }

func (v *values) not(cond *ir.Expr) *ir.Expr {
	if cond.Op == ir.Eq && cond.Y.Is(0) && cond.X.IsBool() {
		return cond.X
	}
	return v.intern(ir.Not(cond))
}

func hasConstant(e *ir.Expr, op ir.Op) bool { return e.Op == op && e.Y.Op == ir.Const }

func (v *values) binary(op ir.Op, x, y *ir.Expr) *ir.Expr {
	associative := op == ir.Add || op == ir.Or || op == ir.Xor
	if x.Op == ir.Const && (associative || op == ir.And || op == ir.Mul || op == ir.Eq || op == ir.Ne) {
		x, y = y, x
	}
	if op >= ir.Lt && op <= ir.Below {
		if simpler := v.ordered(op, x, y); simpler != nil {
			return simpler
		}
	}
	switch {
	case x.Op == ir.Const && y.Op == ir.Const:
		return v.constant(ir.Apply(op, uint64(x.Lo), uint64(y.Lo)))
	case y.Op == ir.Const:
		return v.withConstant(op, x, y)
	case x == y && (op == ir.And || op == ir.Or):
		return x
	case v.classOf[x] == v.classOf[y] && (op == ir.Sub || op == ir.Xor || op >= ir.Eq && op <= ir.Below):
		return v.constant(ir.Apply(op, 0, 0))
	case associative && hasConstant(x, op):
		return v.binary(op, v.binary(op, x.X, y), x.Y)
	case associative && hasConstant(y, op):
		return v.binary(op, v.binary(op, x, y.X), y.Y)
	case op == ir.Eq, op == ir.Ne:
		if same := v.unchanged(x, y); same != nil && op == ir.Eq {
			return same
		} else if same != nil {
			return v.not(same)
		}
	}
	return v.plain(op, x, y)
}

func (v *values) withConstant(op ir.Op, x, y *ir.Expr) *ir.Expr {
	n := uint64(y.Lo)
	power := bits.OnesCount64(n) == 1 && y.Lo > 0
	switch {
	case x.Op == ir.Select && x.Y.Op == ir.Const && x.Z.Op == ir.Const:
		return v.choose(x.X, v.binary(op, x.Y, y), v.binary(op, x.Z, y))
	case op == ir.And, op == ir.Rem && power && x.Lo >= 0:
		return v.mask(x, n-machine.Bit(op == ir.Rem))
	case op == ir.Shr && n > 0 && n < 64:
		return v.shiftRight(x, n)
	case op == ir.Mul && power:
		return v.with(ir.Shl, x, uint64(bits.TrailingZeros64(n)))
	case op == ir.Div && power && x.Lo >= 0:
		return v.with(ir.Shr, x, uint64(bits.TrailingZeros64(n)))
	case (op == ir.Or || op == ir.Xor) && hasConstant(x, op):
		return v.binary(op, x.X, v.binary(op, x.Y, y))
	case op == ir.Or && hasConstant(x, ir.And) && v.ones(x.X)&^uint64(x.Y.Lo)&^n == 0:
		return v.binary(op, x.X, y)
	case op == ir.Shl && hasConstant(x, op) && n < 64:
		return v.with(op, x.X, uint64(x.Y.Lo)+n)
	case (op == ir.Eq || op == ir.Ne) && (n&^v.ones(x) != 0 || hasConstant(x, ir.Or) && uint64(x.Y.Lo)&^n != 0):
		return v.constant(machine.Bit(op == ir.Ne))
	case op == ir.Eq && y.Lo == x.Lo && y.Lo < x.Hi && lengthOf(x) != nil:
		return v.less(x, y.Lo+1)
	case op == ir.Ne && lengthOf(x) != nil:
		return v.not(v.binary(ir.Eq, x, y))
	case (op == ir.Eq || op == ir.Ne) && n == 0 && x.Op == ir.Xor:
		return v.binary(op, x.X, x.Y)
	case x.IsBool() && (op == ir.Eq && n == 0 || op == ir.Ne && n == 1):
		return v.not(x)
	}
	return v.plain(op, x, y)
}

// demand is a value that agrees with x on the wanted bits, without the parts that cannot reach them.
func (v *values) demand(x *ir.Expr, wanted uint64) *ir.Expr {
	switch {
	case v.ones(x)&wanted == 0:
		return v.constant(0)
	case x.Op == ir.Or, x.Op == ir.Xor:
		if a, b := v.demand(x.X, wanted), v.demand(x.Y, wanted); a != x.X || b != x.Y {
			return v.binary(x.Op, a, b)
		}
	case hasConstant(x, ir.And) && wanted&^uint64(x.Y.Lo) == 0,
		x.Op == ir.And && x.Y.Op == ir.Xor && x.Y.Y.Is(-1) && wanted&v.ones(x.Y.X) == 0:
		return v.demand(x.X, wanted)
	case hasConstant(x, ir.Shr):
		if a := v.demand(x.X, wanted<<uint64(x.Y.Lo)); a != x.X {
			return v.binary(ir.Shr, a, x.Y)
		}
	case x.Op == ir.Select:
		if a := v.demand(x.Y, wanted); a == v.demand(x.Z, wanted) {
			return a
		}
	}
	return x
}

func (v *values) mask(x *ir.Expr, kept uint64) *ir.Expr {
	x = v.demand(x, kept)
	switch {
	case v.ones(x)&^kept == 0:
		return x
	case hasConstant(x, ir.And):
		return v.mask(x.X, kept&uint64(x.Y.Lo))
	case x.Op == ir.Or && (x.Y.Op == ir.Const || v.ones(x.Y)&^kept == 0):
		return v.binary(ir.Or, v.mask(x.X, kept), v.mask(x.Y, kept))
	case x.Op == ir.Load && kept&(kept+1) == 0 && x.X.Op == ir.Const:
		return v.intern(ir.LoadBits(x.Var, x.X, min(x.Width, bits.Len64(kept))))
	}
	return v.plain(ir.And, x, v.constant(kept))
}

func (v *values) shiftRight(x *ir.Expr, by uint64) *ir.Expr {
	switch {
	case v.ones(x)>>by == 0:
		return v.constant(0)
	case x.Op == ir.Load && x.X.Op == ir.Const:
		return v.intern(ir.LoadBits(x.Var, ir.Int(x.X.Lo+int64(by)), x.Width-int(by)).Within(ir.UpTo(v.ones(x) >> by)))
	case hasConstant(x, ir.And), hasConstant(x, ir.Or):
		return v.with(x.Op, v.with(ir.Shr, x.X, by), uint64(x.Y.Lo)>>by)
	case hasConstant(x, ir.Shr):
		return v.with(ir.Shr, x.X, uint64(x.Y.Lo)+by)
	case hasConstant(x, ir.Shl) && int(x.Y.Lo) <= bits.LeadingZeros64(v.ones(x.X)):
		if up := uint64(x.Y.Lo); up >= by {
			return v.with(ir.Shl, x.X, up-by)
		}
		return v.with(ir.Shr, x.X, by-uint64(x.Y.Lo))
	}
	return v.plain(ir.Shr, x, v.constant(by))
}

// field is width bits of x from an offset at which they fit.
func (v *values) field(x, offset *ir.Expr, width int) *ir.Expr {
	x = v.demand(x, v.ones(v.binary(ir.Shl, v.constant(machine.Ones(width)), offset)))
	return v.mask(v.binary(ir.Shr, x, offset), machine.Ones(width))
}

// insert is x with value in place of that field.
func (v *values) insert(x, offset *ir.Expr, width int, value *ir.Expr) *ir.Expr {
	if !value.Is(int64(machine.Ones(width))) {
		x = v.binary(ir.And, x, v.with(ir.Xor, v.binary(ir.Shl, v.constant(machine.Ones(width)), offset), allBits))
	}
	return v.binary(ir.Or, x, v.binary(ir.Shl, value, offset))
}

// choose is yes if cond, else no. The one that is not chosen may be junk, whatever its interval says.
func (v *values) choose(cond, yes, no *ir.Expr) *ir.Expr {
	switch {
	case yes == no:
		return yes
	case cond.Op == ir.Const:
	case yes.Op == ir.Const && no.Is(0):
		return v.binary(ir.Mul, cond, yes)
	case yes.Is(0) && (no.IsBool() || no.Op == ir.Const):
		return v.choose(v.not(cond), no, yes)
	case yes.Is(1) && isTruth(no):
		return v.binary(ir.Or, cond, no)
	case no.Is(1) && isTruth(yes):
		return v.binary(ir.Or, v.not(cond), yes)
	case v.excess(yes, no) != nil:
		return v.binary(yes.Op, no, v.choose(cond, v.excess(yes, no), v.constant(0)))
	case v.excess(no, yes) != nil:
		return v.choose(v.not(cond), no, yes)
	}
	return v.intern(ir.Choose(cond, yes, no))
}

// excess is what total adds or ors to base, or nil.
func (v *values) excess(total, base *ir.Expr) *ir.Expr {
	if total.Op != ir.Add && total.Op != ir.Or {
		return nil
	}
	if total.X == base {
		return total.Y
	}
	if total.Op == ir.Add && hasConstant(total, ir.Add) && hasConstant(base, ir.Add) && total.X == base.X {
		return v.binary(ir.Sub, total.Y, base.Y)
	}
	if total.X.Op == total.Op {
		if inner := v.excess(total.X, base); inner != nil {
			return v.binary(total.Op, inner, total.Y)
		}
	}
	return nil
}

// isTruth reports whether e is 0 or 1 even where its operands are junk.
func isTruth(e *ir.Expr) bool {
	switch e.Op {
	case ir.And:
		return isTruth(e.X) || isTruth(e.Y)
	case ir.Or:
		return isTruth(e.X) && isTruth(e.Y)
	case ir.Const:
		return e.IsBool()
	}
	return e.Op >= ir.Eq && e.Op <= ir.Below || e.Op == ir.Load && e.Width == 1
}
