package conform

// What is seen of a system seldom fixes its state: fields are hidden, and a block that times out may or may not have
// had its effect. So we keep every world that explains what has been seen. A step replaces each world by those of its
// outcomes that fit the new observation, and the system is wrong when none is left.
//
// A state keeps its runs nameless, so a world also has the value of each named run. And it has the coverage points
// that its history passed: a branch is covered only once every world agrees that it was taken.

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// MaxWorlds is the most states that are tracked at once.
const MaxWorlds = 10_000

// step is a step that could be taken, without its outcome.
type step struct {
	transition int
	run        int           // 0 for an action
	args       machine.Value // of an action or a start; no Type for a run's pending call
}

func (s step) isCall() bool { return s.args.Type == nil }

// A world is its points as a bit set, then its state, then for each run in flight its number, transition and value.
type world []uint64

type worlds struct {
	*machine.Stepper
	all []world
	// The next set is built beside the present one, and the two then trade places.
	next         []world
	arena, spare []uint64
	parents      []int
	byHash       map[uint64]int

	pointWords, runWords int
	// stepped is the world whose outcomes the stepper still holds, or -1.
	stepped  int
	step     step
	outcomes []machine.Outcome
}

func newWorlds(m *machine.Machine, points int) *worlds {
	w := &worlds{Stepper: m.NewStepper(), pointWords: (points + 63) / 64, byHash: map[uint64]int{}}
	for _, transition := range m.Transitions {
		if transition.Runs >= 0 {
			w.runWords = max(w.runWords, machine.WordsFor(m.Counters[transition.Runs].Type.Elem.Width))
		}
	}
	return w
}

func (w *worlds) reset(states ...[]uint64) {
	w.all, w.arena = w.all[:0], w.arena[:0]
	for _, state := range states {
		start := len(w.arena)
		w.arena = append(append(w.arena, make([]uint64, w.pointWords)...), state...)
		w.all = append(w.all, w.arena[start:])
	}
}

func (w *worlds) state(x world) []uint64 { return x[w.pointWords:][:w.Words] }

func (w *worlds) runCount(x world) int { return (len(x) - w.runOffset(0)) / (2 + w.runWords) }

func (w *worlds) runOffset(i int) int { return w.pointWords + w.Words + i*(2+w.runWords) }

// runAt is a world's i-th run in flight, the oldest first.
func (w *worlds) runAt(x world, i int) (number, transition int, value machine.Value) {
	run := x[w.runOffset(i):]
	transition = int(run[1])
	return int(run[0]), transition, machine.Value{Type: w.Counters[w.Transitions[transition].Runs].Type.Elem, Words: run[2:][:w.runWords]}
}

// findRun is the index of the run with a number, or -1.
func (w *worlds) findRun(x world, number int) int {
	for i := range w.runCount(x) {
		if int(x[w.runOffset(i)]) == number {
			return i
		}
	}
	return -1
}

// consider chooses the step that outcomesIn and advance are about.
func (w *worlds) consider(s step) { w.step, w.stepped = s, -1 }

// outcomesIn is good until it is asked about another world.
func (w *worlds) outcomesIn(i int) []machine.Outcome {
	if w.stepped == i {
		return w.outcomes
	}
	x, s := w.all[i], w.step
	w.stepped, w.outcomes = i, nil
	if !s.isCall() {
		w.outcomes = w.Start(w.state(x), s.transition, s.args)
	} else if at := w.findRun(x, s.run); at >= 0 {
		_, transition, value := w.runAt(x, at)
		w.outcomes = w.Advance(w.state(x), transition, w.Runs(w.state(x), transition).Find(value))
	}
	return w.outcomes
}

// advance takes the step in every world, and keeps the outcomes that fit. If none does it reports false, and
// changes nothing. It gives up on reaching more than MaxWorlds.
func (w *worlds) advance(fits func(*machine.Outcome) bool) bool {
	w.next = w.next[:0]
	w.spare = w.spare[:0]
	w.parents = w.parents[:0]
	for i, x := range w.all {
		outcomes := w.outcomesIn(i)
		for k := range outcomes {
			if o := &outcomes[k]; len(w.next) <= MaxWorlds && fits(o) {
				w.add(w.successor(x, o), i)
			}
		}
	}
	if len(w.next) == 0 {
		return false
	}
	w.all, w.next, w.arena, w.spare, w.stepped = w.next, w.all, w.spare, w.arena, -1
	return true
}

func (w *worlds) successor(x world, o *machine.Outcome) world {
	start := len(w.spare)
	w.spare = append(append(w.spare, x[:w.pointWords]...), o.Next[:w.Words]...)
	before, after := x[w.runOffset(0):], world(nil)
	if w.step.isCall() {
		at := w.findRun(x, w.step.run)
		before, after = x[w.runOffset(0):w.runOffset(at)], x[w.runOffset(at+1):]
	}
	w.spare = append(w.spare, before...)
	if o.ParkedAt >= 0 {
		w.spare = append(append(w.spare, uint64(w.step.run), uint64(o.Transition)), make([]uint64, w.runWords)...)
		machine.Value{Type: o.Parked.Type, Words: w.spare[len(w.spare)-w.runWords:]}.Set(o.Parked)
	}
	w.spare = append(w.spare, after...)
	if w.pointWords > 0 {
		for _, point := range o.CoveragePoints {
			w.spare[start+point/64] |= 1 << (point % 64)
		}
	}
	return w.spare[start:]
}

// add puts the world at the end of spare into the next set, unless it is there.
func (w *worlds) add(x world, parent int) {
	i := w.indexInNext(x)
	if i < 0 {
		w.next = append(w.next, x)
		w.parents = append(w.parents, parent)
		return
	}
	// Branches of one world that end alike are as good as each other. Of two histories, only what both passed is sure.
	if w.parents[i] != parent {
		w.parents[i] = -1
	}
	for k, points := range x[:w.pointWords] {
		if w.parents[i] == parent {
			w.next[i][k] |= points
		} else {
			w.next[i][k] &= points
		}
	}
	w.spare = w.spare[:len(w.spare)-len(x)]
}

func (w *worlds) indexInNext(x world) int {
	const few = 8
	same := func(y world) bool { return slices.Equal(x[w.pointWords:], y[w.pointWords:]) }
	if len(w.next) == few {
		clear(w.byHash)
	}
	if i := slices.IndexFunc(w.next[:min(few, len(w.next))], same); i >= 0 || len(w.next) < few {
		return i
	}
	// A collision only keeps a world twice.
	key := hash(0, x[w.pointWords:]...)
	if i, ok := w.byHash[key]; ok && same(w.next[i]) {
		return i
	}
	w.byHash[key] = len(w.next)
	return -1
}

func hash(h uint64, words ...uint64) uint64 {
	for _, word := range words {
		h = (h ^ word ^ h>>29) * 0x9E3779B97F4A7C15
		h += h>>32 + 1
	}
	return h
}

// narrow keeps the worlds whose states fit. If none does it reports false, and changes nothing.
func (w *worlds) narrow(fits func(state []uint64) bool) bool {
	w.next, w.stepped = w.next[:0], -1
	for _, x := range w.all {
		if fits(w.state(x)) {
			w.next = append(w.next, x)
		}
	}
	if len(w.next) == 0 {
		return false
	}
	w.all, w.next = w.next, w.all
	return true
}
