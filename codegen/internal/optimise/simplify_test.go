package optimise

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
)

const formulas = 10_000

func newTestEvaluator() *evaluator { return newEvaluator(new(job).rewriter(settings{})) }

func TestSimplifyingKeepsValues(t *testing.T) {
	for seed := range uint64(formulas) {
		f := irtest.RandomFormula(seed)
		e := newTestEvaluator()
		simplified := e.fuse(e.expr(f.Expr))
		for i, state := range f.States {
			want := f.Values[i]
			if got := irtest.Evaluate(simplified, state); got != want {
				t.Fatalf("formula %d: %s in %#x simplifies to %#x, want %#x", seed, f.Text, state, got, want)
			}
			if !simplified.Has(int64(want)) || want&^e.ones(simplified) != 0 {
				t.Fatalf("formula %d: %s in %#x is %#x, which its interval or bits rule out", seed, f.Text, state, want)
			}
		}
	}
}

// A branch on a comparison of the formula is taken in one of its states. What is learnt must be true in that state.
func TestFactsHoldOnTheirBranch(t *testing.T) {
	comparisons := []ir.Op{ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below}
	for seed := range uint64(formulas) {
		f := irtest.RandomFormula(seed)
		state := f.States[0]
		test := ir.Binary(comparisons[seed%5], f.Expr, ir.Int(f.Values[1]))
		e := newTestEvaluator()
		e.assume(e.expr(test), irtest.Evaluate(test, state) == 1)
		for value, c := range e.classOf {
			if n := int64(irtest.Evaluate(value, state)); !c.known.Has(n) {
				t.Fatalf("formula %d: in %s in %#x, a %s is %d, outside %v", seed, f.Text, state, value.Op, n, c.known)
			}
		}
		if got := irtest.Evaluate(e.expr(f.Expr), state); got != f.Values[0] {
			t.Fatalf("formula %d: %s in %#x becomes %#x, want %#x", seed, f.Text, state, got, f.Values[0])
		}
	}
}
