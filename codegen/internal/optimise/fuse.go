package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// An unrolled forall, exists or count compares many fields of one word with constants. All those comparisons can be
// made at once. XOR with the constants leaves zero in each field that matches; then adding all ones to the low bits of
// each field carries into its top bit just where one of them is set, and never into the next field.

// fieldTests is comparisons, all for equality or all against it, of fields of one word that do not overlap.
type fieldTests struct {
	of                    *ir.Var
	word                  int64
	equal                 bool
	fields, tops, matches uint64
	tests                 []*ir.Expr
}

// fieldTest reads e as such a comparison. One of a single bit can be put either way, and is put as equal says.
func fieldTest(e *ir.Expr, equal bool) (t fieldTests, ok bool) {
	field := e
	want := uint64(1)
	same := true
	if hasConstant(e, ir.Eq) || hasConstant(e, ir.Ne) {
		field = e.X
		want = uint64(e.Y.Lo)
		same = e.Op == ir.Eq
	} else if e.Width != 1 {
		return t, false
	}
	if field.Op != ir.Load || field.X.Op != ir.Const || want > machine.Ones(field.Width) {
		return t, false
	}
	if field.Width == 1 && same != equal {
		want, same = want^1, equal
	}
	shift := field.X.Lo % 64
	return fieldTests{
		of: field.Var, word: field.X.Lo / 64, equal: same, tests: []*ir.Expr{e},
		fields: machine.Ones(field.Width) << shift, tops: 1 << (field.Width - 1) << shift, matches: want << shift,
	}, true
}

func (t *fieldTests) absorb(other fieldTests) bool {
	if t.of != other.of || t.word != other.word || t.equal != other.equal || t.fields&other.fields != 0 {
		return false
	}
	t.fields = t.fields | other.fields
	t.tops = t.tops | other.tops
	t.matches = t.matches | other.matches
	t.tests = append(t.tests, other.tests...)
	return true
}

// combined is the tests joined by And, Or or Add, or nil if it is no shorter than they are.
func (v *values) combined(op ir.Op, t *fieldTests) *ir.Expr {
	word := v.intern(ir.LoadBits(t.of, ir.Int(64*t.word), 64))
	compare := map[ir.Op]ir.Op{ir.And: ir.Eq, ir.Or: ir.Ne}[op]
	switch {
	case len(t.tests) >= 2 && op != ir.Add && t.equal == (op == ir.And):
		return v.with(compare, v.mask(word, t.fields), t.matches)
	case len(t.tests) < 3:
		return nil
	}
	unequal := v.with(ir.Xor, word, t.matches)
	if low := t.fields &^ t.tops; low != 0 {
		unequal = v.plain(ir.Or, v.with(ir.Add, v.mask(unequal, low), low), unequal)
	}
	unequal = v.plain(ir.And, unequal, v.constant(t.tops))
	if op != ir.Add {
		return v.plain(compare, unequal, v.constant(t.tops))
	}
	if t.equal {
		unequal = v.plain(ir.Xor, unequal, v.constant(t.tops))
	}
	return v.intern(ir.Unary(ir.OnesCount, unequal).Within(ir.UpTo(uint64(bits.OnesCount64(t.tops)))))
}

// operands lists the ends of a chain of one operation.
func operands(list []*ir.Expr, op ir.Op, e *ir.Expr) []*ir.Expr {
	if e.Op != op {
		return append(list, e)
	}
	return operands(operands(list, op, e.X), op, e.Y)
}

// fuse is e, which may be nil, with such comparisons combined.
func (v *values) fuse(e *ir.Expr) *ir.Expr {
	if e == nil || e.X == nil || e.Op == ir.Load && e.X.Op == ir.Const {
		return e
	}
	if v.fused[e] == nil {
		fused := v.fuseChain(e)
		if fused == nil {
			rebuilt := *e
			rebuilt.X, rebuilt.Y, rebuilt.Z = v.fuse(e.X), v.fuse(e.Y), v.fuse(e.Z)
			fused = &rebuilt
		}
		v.fused[e] = v.intern(fused.Within(e.Interval))
	}
	return v.fused[e]
}

func (v *values) fuseChain(e *ir.Expr) (chain *ir.Expr) {
	if e.Op != ir.And && e.Op != ir.Or && e.Op != ir.Add {
		return nil
	}
	var groups []*fieldTests
	var others []*ir.Expr
next:
	for _, operand := range operands(nil, e.Op, e) {
		test, ok := fieldTest(operand, e.Op != ir.Or)
		if !ok {
			others = append(others, operand)
			continue
		}
		for _, group := range groups {
			if group.absorb(test) {
				continue next
			}
		}
		groups = append(groups, &test)
	}
	// No operand is folded away by its interval, which may hold only where another of them is true.
	join := func(operand *ir.Expr) {
		if chain != nil {
			operand = v.intern(&ir.Expr{Op: e.Op, X: chain, Y: operand, Interval: ir.UpTo(allBits)})
		}
		chain = operand
	}
	for _, group := range groups {
		if combined := v.combined(e.Op, group); combined != nil {
			join(combined)
		} else {
			others = append(others, group.tests...)
		}
	}
	for i := 0; chain != nil && i < len(others); i++ {
		join(v.fuse(others[i]))
	}
	return chain
}
