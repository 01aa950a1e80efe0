package difftest

import (
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// declareClock adds a counter that drifts one way, behind which the search evicts states. Most clocks can also be set
// back, by a distance that may land before, on or after the sweep line.
func (g *generator) declareClock() {
	last := g.between(8, 48)
	phases := g.between(1, 3)
	// The padding decides how the tables hold a state, and whether the clock lies across two words.
	if bits := pick(g, 0, 0, 14, 30, 45, 60, 62); bits > 0 {
		g.line("state { padding: 0..%d = %d }", 1<<bits-1, g.IntN(1<<bits))
	}
	forward, backward, start := "+=", "-=", 0
	elapsed := "clock"
	if g.chance(35) {
		forward, backward, start = "-=", "+=", last
		elapsed = fmt.Sprint(last, " - clock")
	}
	g.declareField("clock", machine.RangeOf(0, int64(last)), fmt.Sprint(" = ", start))
	g.declareField("phase", machine.RangeOf(1, int64(phases)), "")

	turn := pick(g, "", fmt.Sprintf("; choose p in 1..%d; phase = p", phases), fmt.Sprintf("; phase = phase %% %d + 1", phases))
	g.line("%saction Tick() when %s < %d { clock %s 1%s }", pick(g, "", "fair "), elapsed, last, forward, turn)
	g.transitions = append(g.transitions, callable{name: "Tick"})
	if g.chance(75) {
		distance := pick(g, 1, 1, 2, 2, 3, 4, g.between(1, last))
		when := g.between(distance, last)
		g.line("action SetBack() when %s %s %d { clock %s %d }", elapsed, pick(g, "==", ">="), when, backward, distance)
	}
}
