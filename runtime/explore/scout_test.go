package explore

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

// ladder is a random graph of many narrow levels. One step in backEvery falls far back, to where a scout no longer
// remembers having been, and one rung fans out to more successors than a trail may have.
func ladder(seed uint64, bits int, backEvery, rarity uint64) world {
	const rungs, width, crowdedRung = 3000, 9, 1700
	words := machine.WordsFor(bits)
	at := func(rung, place uint64) []uint64 {
		state := make([]uint64, words)
		state[words-1] = rung % 2
		state[0] = rung<<4 | place
		return state
	}
	roll := func(state []uint64, salt uint64) uint64 { return mix(mix(state[0]+seed<<32) + salt) }
	return world{
		bits: bits, initial: [][]uint64{at(0, 0)},
		broken: func(state []uint64) bool { return roll(state, 99)%rarity == 0 },
		steps: func(state []uint64, emit func([]uint64, int)) {
			rung := state[0] >> 4
			for i := range uint64(4) {
				next, site := min(rung+min(i, 1), rungs), noSite
				if roll(state, i+10)%backEvery == 0 {
					next = roll(state, i+20) % (rung + 1)
				}
				if roll(state, i+50)%(4*rarity) == 0 {
					site = assertSite
				}
				emit(at(next, roll(state, i)%width), site)
			}
			for i := 0; rung == crowdedRung && i < floodFactor*eager.batchWords/4/words; i++ {
				emit(state, noSite)
			}
		},
	}
}

// watched names the rung of a ladder, covers a point for each of its states, and counts the states that it expands.
func watched(m *machine.Machine, expanded *atomic.Int64) *machine.Machine {
	m.Fields = []machine.Field{{Name: "rung", Type: machine.RangeOf(0, 4095), Offset: 4}}
	m.CoveragePoints = make([]machine.CoveragePoint, 1<<16)
	expand := m.Routines[machine.Expand]
	m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
		for i := 0; i < len(states); i += m.Words {
			w.Cover[states[i]] = 1
		}
		expanded.Add(int64(len(states) / m.Words))
		expand(w, states)
	}
	return m
}

func TestScoutingAndForgettingChangeNoResult(t *testing.T) {
	rounds := tuning{batchWords: eager.batchWords, batchesEach: 1, forgetFrom: never}
	widths := []int{100, 20, 64, 300}
	if testing.Short() {
		widths = widths[:1]
	}
	for seed, bits := range widths {
		for _, backEvery := range []uint64{7, 600, 30_000} {
			d := ladder(uint64(seed), bits, backEvery, 9000)
			for name, options := range map[string]Options{"whole": {}, "first": {First: true}, "cap": {MaxStates: 40_000}} {
				t.Run(fmt.Sprint(bits, backEvery, name), func(t *testing.T) {
					var plainly, scouting atomic.Int64
					options.Threads = 1
					want := run(t.Context(), watched(d.machine(), &plainly), options, rounds)
					want.Threads, want.Elapsed, want.Memory = 0, 0, 0
					if name == "whole" && (want.States < 20_000 || len(want.Findings) == 0) {
						t.Fatalf("only %d states and %d findings to compare", want.States, len(want.Findings))
					}
					for _, options.Threads = range []int{1, 3} {
						scouting.Store(0)
						if got := searchEagerly(t, watched(d.machine(), &scouting), options); !reflect.DeepEqual(got, want) {
							t.Errorf("%d threads: %d states, %d transitions and depth %d, want %d, %d and %d",
								options.Threads, got.States, got.Transitions, got.Depth, want.States, want.Transitions, want.Depth)
						}
						if again := scouting.Load() - plainly.Load(); again <= 0 || again > plainly.Load() && name == "whole" {
							t.Errorf("%d of %d states were expanded again", again, plainly.Load())
						}
					}
				})
			}
		}
	}
}

func TestStoppedScoutCountsAllThatItStored(t *testing.T) {
	for _, threads := range []int{1, 2} {
		ctx, cancel := context.WithCancel(t.Context())
		m := counter(never).machine()
		expand := m.Routines[machine.Expand]
		m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
			if expand(w, states); states[0] == 5050 {
				cancel()
				for {
					w.Poll()
				}
			}
		}
		got := run(ctx, m, Options{Threads: threads}, eager)
		if got.Stop != Cancelled || int64(got.Depth) != got.States-1 || got.Transitions != got.States-1 {
			t.Errorf("%v after %d states, %d transitions and depth %d", got.Stop, got.States, got.Transitions, got.Depth)
		}
	}
}
