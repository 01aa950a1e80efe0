package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// manyTests is how many neighbouring Ifs are worth one more branch that skips them all.
const manyTests = 6

// hoistGuards tests once what neighbouring Ifs all test first, as the turns of an unrolled loop often do.
// Values never change, so nothing in one of the Ifs can alter the test of the next.
func (v *values) hoistGuards(body []*ir.Stmt) []*ir.Stmt {
	var result []*ir.Stmt
	for rest := body; len(rest) > 0; {
		sameGuard := countSameGuard(rest)
		anyPasses, sameWord := v.anyFieldTest(rest)
		switch {
		case sameGuard > 1:
			result = append(result, v.underCommonGuard(rest[:sameGuard]))
			rest = rest[sameGuard:]
		case sameWord >= manyTests && sameWord < len(body):
			// A body that is nothing but such Ifs is left alone, since an earlier pass has guarded it.
			result = append(result, v.branch(anyPasses, rest[:sameWord:sameWord], nil))
			rest = rest[sameWord:]
		default:
			result = append(result, rest[0])
			rest = rest[1:]
		}
	}
	return result
}

// countSameGuard counts the Ifs at the start of body that have the same first test.
func countSameGuard(body []*ir.Stmt) int {
	guard := firstTest(body[0])
	if guard == nil {
		return 0
	}
	count := 1
	for count < len(body) && firstTest(body[count]) == guard {
		count++
	}
	return count
}

// underCommonGuard joins Ifs that have the same first test into one.
func (v *values) underCommonGuard(ifs []*ir.Stmt) *ir.Stmt {
	guard := firstTest(ifs[0])
	var guarded []*ir.Stmt
	for _, s := range ifs {
		if s.X == guard {
			guarded = append(guarded, s.Body...)
		} else {
			guarded = append(guarded, v.branch(v.laterTests(s.X), s.Body, nil))
		}
	}
	return v.branch(guard, v.hoistGuards(guarded), nil)
}

// anyFieldTest counts the Ifs at the start of body that first compare different fields of one word with constants.
// It also returns whether any of those comparisons holds, which takes only a few operations once they are fused.
func (v *values) anyFieldTest(body []*ir.Stmt) (anyPasses *ir.Expr, count int) {
	var group fieldTests
	for _, s := range body {
		guard := firstTest(s)
		if guard == nil {
			break
		}
		test, ok := fieldTest(guard, true)
		if !ok || !test.equal {
			break
		}
		if count == 0 {
			group = test
			anyPasses = guard
		} else if group.absorb(test) {
			anyPasses = v.binary(ir.Or, anyPasses, guard)
		} else {
			break
		}
		count++
	}
	return anyPasses, count
}

func isConjunction(e *ir.Expr) bool { return e.Op == ir.And && isTruth(e.X) && e.Y.IsBool() }

// firstTest returns the leftmost conjunct of an If's condition. It is nil for any other statement, and for an If that
// has an Else or whose end may not be reached.
func firstTest(s *ir.Stmt) *ir.Expr {
	mayNotFinish := func(s *ir.Stmt) bool { return s.Kind == ir.Break || s.Kind == ir.Loop || s.Kind == ir.Explore }
	if s.Kind != ir.If || len(s.Else) > 0 || slices.ContainsFunc(s.Body, mayNotFinish) {
		return nil
	}
	test := s.X
	for isConjunction(test) {
		test = test.X
	}
	return test
}

// laterTests returns a conjunction without its leftmost conjunct.
func (v *values) laterTests(cond *ir.Expr) *ir.Expr {
	if isConjunction(cond.X) {
		return v.binary(ir.And, v.laterTests(cond.X), cond.Y)
	}
	return cond.Y
}
