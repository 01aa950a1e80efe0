package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// An unrolled forall, exists or count compares many fields of one word with constants. All those comparisons can be
// made at once, by the technique known as SIMD within a register (Warren, Hacker's Delight, section 6-1).
//
// XOR with the constants leaves zero in each field that matches. Adding all ones to the low bits of each field then
// carries into its top bit exactly if one of them is set, and never carries into the next field.

// fieldTests is a group of comparisons with constants, of fields of one word that do not overlap.
type fieldTests struct {
	of   *ir.Var
	word int64
	// equal says that the comparisons are all ==. Otherwise they are all !=.
	equal bool
	// These masks have all the bits of the fields, the top bit of each, and the constants in the fields' places.
	fields, tops, constants uint64
	tests                   []*ir.Expr
}

// fieldTest reads e as a group of one comparison. A test of a single bit can be put as == or as !=, and preferEqual
// says which.
func fieldTest(e *ir.Expr, preferEqual bool) (fieldTests, bool) {
	// A bare bit is a test that the bit equals 1.
	field := e
	constant := uint64(1)
	equal := true
	if e.HasConstant(ir.Eq) || e.HasConstant(ir.Ne) {
		field = e.X
		constant = uint64(e.Y.Lo)
		equal = e.Op == ir.Eq
	} else if e.Width != 1 {
		return fieldTests{}, false
	}
	if field.Op != ir.Load || field.X.Op != ir.Const || constant > machine.Ones(field.Width) {
		return fieldTests{}, false
	}
	if field.Width == 1 && equal != preferEqual {
		constant ^= 1
		equal = preferEqual
	}
	shift := field.X.Lo % 64
	return fieldTests{
		of:        field.Var,
		word:      field.X.Lo / 64,
		equal:     equal,
		fields:    machine.Ones(field.Width) << shift,
		tops:      1 << (field.Width - 1) << shift,
		constants: constant << shift,
		tests:     []*ir.Expr{e},
	}, true
}

// absorb adds the tests of another group to t if they fit in it, and reports whether they did.
func (t *fieldTests) absorb(other fieldTests) bool {
	if t.of != other.of || t.word != other.word || t.equal != other.equal || t.fields&other.fields != 0 {
		return false
	}
	t.fields |= other.fields
	t.tops |= other.tops
	t.constants |= other.constants
	t.tests = append(t.tests, other.tests...)
	return true
}

// combine returns a group's tests joined by And, Or or Add, or nil if that would be no shorter than they are.
func (v *values) combine(op ir.Op, t *fieldTests) *ir.Expr {
	word := v.intern(ir.LoadWord(t.of, int(t.word)))
	compare := ir.Eq
	if op == ir.Or {
		compare = ir.Ne
	}
	// "All are equal" and "some is unequal" are one comparison under a mask.
	if len(t.tests) >= 2 && (op == ir.And && t.equal || op == ir.Or && !t.equal) {
		return v.with(compare, v.mask(word, t.fields), t.constants)
	}
	if len(t.tests) < 3 {
		return nil
	}

	// Compute a word in which the top bit of a field is set exactly if the field differs from its constant.
	differs := v.with(ir.Xor, word, t.constants)
	if low := t.fields &^ t.tops; low != 0 {
		carries := v.with(ir.Add, v.mask(differs, low), low)
		differs = v.plain(ir.Or, carries, differs)
	}
	tops := v.constant(t.tops)
	differs = v.plain(ir.And, differs, tops)
	if op != ir.Add {
		return v.plain(compare, differs, tops)
	}

	passes := differs
	if t.equal {
		passes = v.plain(ir.Xor, differs, tops)
	}
	most := uint64(bits.OnesCount64(t.tops))
	return v.narrow(ir.Unary(ir.OnesCount, passes), ir.UpTo(most))
}

// appendOperands appends the leaves of a tree of one operation to a list.
func appendOperands(list []*ir.Expr, op ir.Op, e *ir.Expr) []*ir.Expr {
	if e.Op != op {
		return append(list, e)
	}
	list = appendOperands(list, op, e.X)
	return appendOperands(list, op, e.Y)
}

// fuse returns e, which may be nil, with its groups of field tests combined.
func (v *values) fuse(e *ir.Expr) *ir.Expr {
	if e == nil || e.Op == ir.Const || e.Op == ir.Load && e.X.Op == ir.Const {
		return e
	}
	if fused := v.fused[e]; fused != nil {
		return fused
	}
	fused := v.fuseChain(e)
	if fused == nil {
		rebuilt := *e
		rebuilt.X = v.fuse(e.X)
		rebuilt.Y = v.fuse(e.Y)
		rebuilt.Z = v.fuse(e.Z)
		fused = &rebuilt
	}
	fused = v.narrow(fused, e.Interval)
	v.fused[e] = fused
	return fused
}

// fuseChain fuses a chain of And, Or or Add. It returns nil if none of the chain's own operands can be combined.
func (v *values) fuseChain(e *ir.Expr) *ir.Expr {
	if e.Op != ir.And && e.Op != ir.Or && e.Op != ir.Add {
		return nil
	}
	var groups []*fieldTests
	var others []*ir.Expr
	for _, operand := range appendOperands(nil, e.Op, e) {
		if test, ok := fieldTest(operand, e.Op != ir.Or); ok {
			groups = addToGroup(groups, test)
		} else {
			others = append(others, operand)
		}
	}

	var chain *ir.Expr
	extend := func(operand *ir.Expr) {
		if chain == nil {
			chain = operand
			return
		}
		// This must not fold, since an operand's interval may hold only where another operand is true.
		chain = v.intern(&ir.Expr{Op: e.Op, X: chain, Y: operand, Interval: ir.UpTo(allBits)})
	}
	for _, group := range groups {
		if combined := v.combine(e.Op, group); combined != nil {
			extend(combined)
		} else {
			others = append(others, group.tests...)
		}
	}
	if chain == nil {
		return nil
	}
	for _, operand := range others {
		extend(v.fuse(operand))
	}
	return chain
}

// addToGroup puts a test in the first group that it fits, or in a new one.
func addToGroup(groups []*fieldTests, test fieldTests) []*fieldTests {
	for _, group := range groups {
		if group.absorb(test) {
			return groups
		}
	}
	return append(groups, &test)
}
