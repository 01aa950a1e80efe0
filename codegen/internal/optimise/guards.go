package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// hoistGuards tests once what neighbouring Ifs all test first, as the turns of an unrolled loop often do.
// Values never change, so nothing in one of the Ifs can alter the test of the next.
func (v *values) hoistGuards(body []*ir.Stmt) []*ir.Stmt {
	var hoisted []*ir.Stmt
	// A body that is nothing but such Ifs is one that an earlier pass has guarded.
	for whole := len(body); len(body) > 0; {
		guard, run := firstTest(body[0]), 1
		for guard != nil && run < len(body) && firstTest(body[run]) == guard {
			run++
		}
		if some, count := v.anyFieldTest(body); run == 1 && count >= manyTests && count < whole {
			hoisted, run = append(hoisted, v.branch(some, body[:count:count], nil)), count
		} else if run == 1 {
			hoisted = append(hoisted, body[0])
		} else {
			var guarded []*ir.Stmt
			for _, s := range body[:run] {
				if s.X == guard {
					guarded = append(guarded, s.Body...)
				} else {
					guarded = append(guarded, v.branch(v.laterTests(s.X), s.Body, nil))
				}
			}
			hoisted = append(hoisted, v.branch(guard, v.hoistGuards(guarded), nil))
		}
		body = body[run:]
	}
	return hoisted
}

// manyTests is how many neighbouring Ifs are worth one more branch to skip them all.
const manyTests = 6

// anyFieldTest counts the Ifs at the start of body that first compare different fields of one word with constants.
// Whether any of those comparisons holds is a few operations, once they are fused.
func (v *values) anyFieldTest(body []*ir.Stmt) (some *ir.Expr, count int) {
	var all fieldTests
	for ; count < len(body) && firstTest(body[count]) != nil; count++ {
		guard := firstTest(body[count])
		switch test, ok := fieldTest(guard, true); {
		case ok && test.equal && count == 0:
			all, some = test, guard
		case ok && count > 0 && all.absorb(test):
			some = v.binary(ir.Or, some, guard)
		default:
			return some, count
		}
	}
	return some, count
}

func isConjunction(e *ir.Expr) bool { return e.Op == ir.And && isTruth(e.X) && e.Y.IsBool() }

// firstTest is nil unless s is an If with no Else, whose end is reached.
func firstTest(s *ir.Stmt) *ir.Expr {
	leaves := func(s *ir.Stmt) bool { return s.Kind == ir.Break || s.Kind == ir.Loop || s.Kind == ir.Explore }
	if s.Kind != ir.If || len(s.Else) > 0 || slices.ContainsFunc(s.Body, leaves) {
		return nil
	}
	test := s.X
	for isConjunction(test) {
		test = test.X
	}
	return test
}

func (v *values) laterTests(cond *ir.Expr) *ir.Expr {
	if isConjunction(cond.X) {
		return v.binary(ir.And, v.laterTests(cond.X), cond.Y)
	}
	return cond.Y
}
