package ir_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
)

func TestFoldingKeepsValuesAndIntervalsHoldThem(t *testing.T) {
	for seed := range uint64(20_000) {
		f := irtest.RandomFormula(seed)
		for i, state := range f.States {
			if got := irtest.Evaluate(f.Expr, state); got != f.Values[i] {
				t.Fatalf("formula %d: %s in %#x folds to %#x, want %#x", seed, f.Text, state, got, f.Values[i])
			}
			if bad := outsideItsInterval(f.Expr, state); bad != nil {
				t.Fatalf("formula %d: in %s in %#x, a %s lies outside %v", seed, f.Text, state, bad.Op, bad.Interval)
			}
		}
	}
}

// outsideItsInterval finds a node of e whose interval lacks its value.
func outsideItsInterval(e *ir.Expr, state []uint64) *ir.Expr {
	if e == nil {
		return nil
	}
	if !e.Has(int64(irtest.Evaluate(e, state))) {
		return e
	}
	for _, operand := range []*ir.Expr{e.X, e.Y, e.Z} {
		if bad := outsideItsInterval(operand, state); bad != nil {
			return bad
		}
	}
	return nil
}
