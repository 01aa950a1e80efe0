package conform

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// shrink looks for a shorter path to a mismatch. It leaves out whole runs, then stretches of moves of halving length,
// then crashes, and plays what remains against the system, until nothing helps or the budget is spent.
// This is delta debugging (Zeller and Hildebrandt, 2002).
func (d *driver) shrink(spent func() bool) *Mismatch {
	best := d.mismatch
	moves := d.moves()
	initial := d.initial
	// try plays some moves, and keeps them if they still end in a mismatch.
	try := func(fewer []move) bool {
		if spent() {
			return false
		}
		d.begin(initial)
		for _, m := range fewer {
			if !d.stopped() && d.possible(m.step) {
				d.take(m)
			}
		}
		d.broken = nil
		if d.mismatch == nil {
			return false
		}
		best = d.mismatch
		moves = d.moves()
		return true
	}
	if !spent() && !try(moves) {
		best.Flaky = true
		return best
	}
	without := func(unwanted func(move) bool) []move { return slices.DeleteFunc(slices.Clone(moves), unwanted) }
	for length := len(moves) + 1; len(moves) < length; {
		length = len(moves)
		for i := 0; i < len(moves); i++ {
			start := moves[i]
			sameRun := func(m move) bool { return m.run == start.run }
			if start.run != 0 && !start.isCall() && try(without(sameRun)) {
				i--
			}
		}
		for size := len(moves) / 2; size > 0; size /= 2 {
			for i := 0; i+size <= len(moves); {
				if !try(slices.Concat(moves[:i], moves[i+size:])) {
					i += size
				}
			}
		}
		for i := 0; i < len(moves); i++ {
			if moves[i].crash != machine.NoCrash {
				plain := slices.Clone(moves)
				plain[i].crash = machine.NoCrash
				try(plain)
			}
		}
	}
	return best
}

func (d *driver) moves() []move {
	moves := make([]move, len(d.path))
	for i, r := range d.path {
		moves[i] = r.move
	}
	return moves
}
