package explore

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

// The sites of a world.
const (
	brokenSite = iota // an invariant
	assertSite
	faultSite
	noSite = -1
)

// world is a machine written by hand.
type world struct {
	bits    int
	initial [][]uint64
	// steps calls emit for each outcome. It may reuse next.
	steps  func(state []uint64, emit func(next []uint64, site int))
	broken func(state []uint64) bool
	graph  bool
}

func (d world) isBroken(state []uint64) bool { return d.broken != nil && d.broken(state) }

func (d world) machine() *machine.Machine {
	words, none := machine.WordsFor(d.bits), machine.RecordOf("")
	m := &machine.Machine{Registers: make([]uint64, 64), Schema: &machine.Schema{
		Bits: d.bits, Words: words, SharedWords: 64, Graph: d.graph,
		Transitions: []machine.Transition{{Name: "Move", Params: none, Runs: -1}},
		Properties:  []machine.Property{{Kind: machine.KindInvariant, Name: "Sound", Params: none}},
		CheckSites: []machine.CheckSite{
			brokenSite: {Kind: machine.KindInvariant, Name: "Sound", Cuts: true},
			assertSite: {Kind: machine.KindAssert, Name: "Move", Property: -1, Step: true, Cuts: true},
			faultSite:  {Kind: machine.KindFault, Name: "Move", Property: -1, Step: true, Cuts: true},
		},
	}}
	m.Routines[machine.Init] = func(w *machine.Worker, _ []uint64) { w.Out = append(w.Out, slices.Concat(d.initial...)...) }
	m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
		tag := func(tag uint32) {
			if d.graph {
				w.Tags = append(w.Tags, tag)
			}
		}
		emit := func(next []uint64, site int) {
			if w.Poll(); site != noSite {
				w.Violate(site)
				return
			}
			w.Out = append(w.Out, next...)
			w.Reg[machine.RegTransitions]++
			tag(0)
		}
		for w.At = 0; w.At*words < len(states); w.At++ {
			w.Reg[machine.RegIdle]++
			if state := states[w.At*words:][:words]; d.isBroken(state) {
				w.Violate(brokenSite)
				tag(machine.TagEnd | machine.TagCut)
			} else {
				d.steps(state, emit)
				tag(machine.TagEnd)
			}
		}
	}
	m.Routines[machine.Steps] = func(w *machine.Worker, state []uint64) {
		d.steps(state, func(next []uint64, site int) {
			if w.Event(machine.EventBegin, 0, 0); site != noSite {
				w.Event(machine.EventViolation, site)
			}
			w.Event(machine.EventEnd, 0, next...)
		})
	}
	m.Routines[machine.Inspect] = func(w *machine.Worker, state []uint64) {
		if d.isBroken(state) {
			w.Event(machine.EventInstance, 0, 0)
			w.Event(machine.EventViolation, brokenSite)
		}
	}
	return m
}

func mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x2545f4914f6cdd1d
	return x ^ x>>29
}

// tangle is a random graph on size states, which are spread over all of the bits. One check in rarity fails.
func tangle(seed uint64, bits, size int, rarity uint64) world {
	idBits := min(bits, 24)
	spread := func(id uint64) []uint64 {
		state := make([]uint64, machine.WordsFor(bits))
		for offset := 0; offset < bits-idBits && id > 0; offset += 8 {
			width := min(8, bits-idBits-offset)
			machine.SetBits(state, uint64(offset), uint64(width), mix(id/3+uint64(offset))&machine.Ones(width))
		}
		machine.SetBits(state, uint64(bits-idBits), uint64(idBits), id)
		return state
	}
	roll := func(state []uint64, salt uint64) uint64 {
		return mix(mix(machine.Bits(state, uint64(bits-idBits), uint64(idBits))+seed<<32) + salt)
	}
	return world{
		bits: bits, initial: [][]uint64{spread(0), spread(1), spread(0)},
		broken: func(state []uint64) bool { return roll(state, 99)%rarity == 0 },
		steps: func(state []uint64, emit func([]uint64, int)) {
			for i := range 2 + roll(state, 98)%4 {
				site := noSite
				if dice := roll(state, i+50) % (4 * rarity); dice < 2 {
					site = assertSite + int(dice)
				}
				emit(spread(roll(state, i)%uint64(size)), site)
			}
		},
	}
}

// counter counts from 0 to last, one state a level, and is broken there.
func counter(last uint64) world {
	next := make([]uint64, 1)
	return world{
		bits: 40, initial: [][]uint64{{0}},
		broken: func(state []uint64) bool { return state[0] == last },
		steps: func(state []uint64, emit func([]uint64, int)) {
			next[0] = state[0] + 1
			emit(next, noSite)
		},
	}
}

// textbook is the plainest search. For each site it has the states on the way to the first that raises it.
type textbook struct {
	states, transitions int64
	depth               int
	ways                map[int][][]uint64
}

func (d world) textbook() textbook {
	type node struct {
		state  []uint64
		parent *node
		depth  int
	}
	result, seen := textbook{ways: map[int][][]uint64{}}, map[string]bool{}
	var queue []*node
	visit := func(state []uint64, parent *node, depth int) {
		if key := fmt.Sprint(state); !seen[key] {
			seen[key], queue, result.depth = true, append(queue, &node{slices.Clone(state), parent, depth}), depth
		}
	}
	raise := func(site int, at *node) {
		for known := result.ways[site] != nil; at != nil && !known; at = at.parent {
			result.ways[site] = slices.Insert(result.ways[site], 0, at.state)
		}
	}
	for _, state := range d.initial {
		visit(state, nil, 0)
	}
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		if d.isBroken(at.state) {
			raise(brokenSite, at)
			continue
		}
		d.steps(at.state, func(next []uint64, site int) {
			if site != noSite {
				raise(site, at)
				return
			}
			result.transitions++
			visit(next, at, at.depth+1)
		})
	}
	result.states = int64(len(queue))
	return result
}

// eager shares even the smallest round between threads, and evicts early. It is quicker than stressTuning.
var eager = func() tuning {
	tune := defaultTuning
	tune.batchWords, tune.batchesPerThread = 1024, 3
	tune.parallelAfter, tune.parallelWork, tune.timedFrom = 0, 0, 0
	tune.set.EvictFrom = 500
	return tune
}()

func (d world) search(t *testing.T, options Options) *Result {
	t.Helper()
	return searchEagerly(t, d.machine(), options)
}

func searchEagerly(t *testing.T, m *machine.Machine, options Options) *Result {
	t.Helper()
	result := run(t.Context(), m, options, eager)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return repeatable(result)
}

// repeatable clears the parts of a result that may differ from one search to the next.
func repeatable(result *Result) *Result {
	result.Threads, result.Elapsed, result.Memory, result.Work = 0, 0, 0, Work{}
	return result
}

func statesOf(trace *Trace) [][]uint64 {
	states := [][]uint64{trace.Initial}
	for _, step := range trace.Steps {
		if !step.Cut {
			states = append(states, step.Next)
		}
	}
	return states
}
