package liveness

import (
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

// The only path turns round at every step, so a sweep settles two states at most.
func TestAGoalThatSweepsCannotSettle(t *testing.T) {
	const size = 101
	for _, broken := range []bool{false, true} {
		arcs, known := make([][]arc, size), make([]facts, size)
		for low, high := 0, size-1; low < high; low, high = low+1, high-1 {
			arcs[low], arcs[high] = []arc{{to: high}}, []arc{{to: low + 1}, {to: low}}
		}
		arcs[size-1][0].crash = broken
		known[size/2].target = true
		d := table(arcs, known)
		d.fair, d.property = []bool{false}, machine.Property{Kind: machine.KindGoal, Within: -1}
		if finding, failed := d.check(t)[-1]; failed != broken || failed && finding.Trap.Size != 2 {
			t.Errorf("broken %v: got %+v", broken, finding)
		}
	}
}
