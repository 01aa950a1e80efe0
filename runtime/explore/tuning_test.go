package explore

import (
	"reflect"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

// ladder is a random graph of narrow levels, whose rung is a progress measure. One step in backEvery falls far back.
func ladder(seed uint64, bits int, backEvery uint64) *machine.Machine {
	const rungs, width, rarity = 60, 9, 200
	words := machine.WordsFor(bits)
	at := func(rung, place uint64) []uint64 {
		state := make([]uint64, words)
		state[words-1] = rung % 2
		state[0] = rung<<4 | place
		return state
	}
	roll := func(state []uint64, salt uint64) uint64 { return mix(mix(state[0]+seed<<32) + salt) }
	m := world{
		bits: bits, initial: [][]uint64{at(0, 0)}, graph: seed%3 == 0,
		broken: func(state []uint64) bool { return roll(state, 99)%rarity == 0 },
		steps: func(state []uint64, emit func([]uint64, int)) {
			rung := state[0] >> 4
			for i := range uint64(4) {
				next := min(rung+min(i, 1), rungs)
				if roll(state, i+10)%backEvery == 0 {
					next = roll(state, i+20) % (rung + 1)
				}
				emit(at(next, roll(state, i)%width), noSite)
			}
		},
	}.machine()
	m.Fields = []machine.Field{{Name: "rung", Type: machine.RangeOf(0, 63), Offset: 4}}
	return m
}

func TestStressUsesEveryMechanismAndChangesNoResult(t *testing.T) {
	var most Work
	var seed uint64
	for _, bits := range []int{10, 14, 20, 40, 64, 100, 300} {
		for _, backEvery := range []uint64{7, 300, never} {
			for _, options := range []Options{{}, {First: true}, {MaxStates: 200}, {MaxStates: 1000}} {
				seed++
				m := ladder(seed, bits, backEvery)
				want := repeatable(Run(t.Context(), m, options))
				options.Stress = true
				options.Threads = 1 + int(seed%5)
				got := Run(t.Context(), m, options)
				most.Threads = max(most.Threads, got.Work.Threads)
				most.Growths = max(most.Growths, got.Work.Growths)
				most.Evicted = max(most.Evicted, got.Work.Evicted)
				most.Recoveries = max(most.Recoveries, got.Work.Recoveries)
				most.Bitmap = most.Bitmap || got.Work.Bitmap
				if !reflect.DeepEqual(repeatable(got), want) {
					t.Errorf("seed %d: %d states under stress, want %d", seed, got.States, want.States)
				}
			}
		}
	}
	if most.Threads < 2 || most.Growths < 2 || !most.Bitmap || most.Evicted < 100 || most.Recoveries == 0 {
		t.Errorf("the searches used at most %+v", most)
	}
}
