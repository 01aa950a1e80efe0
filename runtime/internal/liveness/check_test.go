package liveness

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

// ring has no target, and one fair transition that goes round.
func ring(size int, kind string) *world {
	buffer := []arc{{transition: 1}}
	return &world{
		size: size, fair: []bool{false, true}, property: machine.Property{Kind: kind, Within: -1},
		arcs:  func(s int) []arc { buffer[0].to = (s + 1) % size; return buffer },
		facts: func(int) facts { return facts{waiting: true} },
	}
}

func TestADeepGraphNeedsNoRecursion(t *testing.T) {
	size := 10_000_000
	if testing.Short() {
		size = 100_000
	}
	findings := ring(size, machine.KindEventually).check(t)
	if got := len(findings[-1].Lasso.Cycle); got != size || findings[stuckSite].Resting != size {
		t.Errorf("a cycle of %d and a resting set of %d, want %d", got, findings[stuckSite].Resting, size)
	}
}

func TestAGoalNamesWhatStillMovesInItsTrap(t *testing.T) {
	if trap := ring(5000, machine.KindGoal).check(t)[-1].Trap; trap.Size != 5000 || !slices.Equal(trap.Transitions, []int{1}) {
		t.Errorf("got %+v", trap)
	}
}

func TestAPathThatStopsNamesTheStepThatNothingObliges(t *testing.T) {
	d := table([][]arc{{{to: 1, transition: 0}, {to: 2, transition: 1}}, {}, {}}, []facts{{}, {}, {target: true}})
	d.fair, d.property = []bool{false, false}, machine.Property{Kind: machine.KindEventually, Within: -1}
	lasso := d.check(t)[-1].Lasso
	if best := lasso.Exits[0]; len(lasso.Cycle) > 0 || best.FairTransition != 1 || best.NeedsMark || !best.Escapes {
		t.Errorf("got %+v", lasso)
	}
}

func TestACutGraphIsJudgedOnlyAtRest(t *testing.T) {
	d := ring(3, machine.KindGoal)
	g := d.graph()
	g.Cut = true
	result, _ := Check(context.Background(), d.machine(), g, 1)
	if len(result.Findings) != 1 || result.Findings[0].Site != stuckSite || len(result.NotJudged) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestCancellingAtAnyTimeIsNeverAPass(t *testing.T) {
	d := ring(20_000, machine.KindEventually)
	for reads := 1; ; reads *= 2 {
		ctx, cancel := context.WithCancel(context.Background())
		g, left := d.graph(), reads
		read := g.Read
		g.Read = func(buffer []uint64, from, to int) []uint64 {
			if left--; left == 0 {
				cancel()
			}
			return read(buffer, from, to)
		}
		result, err := Check(ctx, d.machine(), g, 1)
		cancel()
		if err == nil {
			if reads == 1 || len(result.Findings) != 2 {
				t.Errorf("after %d reads: %d findings", reads, len(result.Findings))
			}
			return
		}
		if !errors.Is(err, context.Canceled) || len(result.NotJudged) != 1 {
			t.Fatalf("after %d reads: %v, with %v not judged", reads, err, result.NotJudged)
		}
	}
}

func TestEachValueOfAParameterIsAskedOnce(t *testing.T) {
	three := machine.RangeOf(1, 3)
	for param, want := range map[*machine.Type]int{
		three: 3, machine.SetOf(three): 8, machine.ListOf(three, 2): 13, machine.BagOf(three, 2): 10,
		machine.MapOf(machine.BoolType, three): 9, machine.OptionalOf(machine.ListOf(machine.BoolType, 2)): 8,
	} {
		params, got := machine.RecordOf("", machine.Field{Type: param}), 0
		for index := range params.Count {
			if _, ok := ArgumentsAt(params, index); ok {
				got++
			}
		}
		if got != want {
			t.Errorf("%v has %d values, want %d", param, got, want)
		}
	}
}

func TestALongCycleStillHasItsExit(t *testing.T) {
	const size = 70_000
	d := ring(size+1, machine.KindEventually)
	d.facts = func(s int) facts { return facts{target: s == size} }
	d.arcs = func(s int) []arc {
		if s == size-1 {
			return []arc{{to: 0, transition: 1}, {to: size}}
		}
		return []arc{{to: min(s+1, size), transition: 1}}
	}
	if exits := d.check(t)[-1].Lasso.Exits; len(exits) != 1 || exits[0].At != size-1 || !exits[0].NeedsMark {
		t.Errorf("got %+v", exits)
	}
}
