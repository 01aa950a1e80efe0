package conform

// What is seen of a system seldom fixes its state: fields are hidden, and a block that times out may or may not have
// had its effect. So we keep the candidate states: all that explain what has been seen. A step replaces each by
// those of its outcomes that fit the new observation, and the system is wrong when none is left. This is the subset
// construction, done on the fly. A log may have millions of lines, so the set lives in two reused buffers and not in
// a machine.StateSet.
//
// A state keeps its runs nameless, so a candidate also has the value of each named run. And it has the coverage
// points that its history passed: a branch is covered only once every candidate agrees that it was taken.

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// MaxCandidates is the most states that are tracked at once.
const MaxCandidates = 10_000

// step is a step that could be taken, without its outcome.
type step struct {
	transition int
	run        int           // 0 for an action
	args       machine.Value // of an action or a start; no Type for a run's pending call
}

func (s step) isCall() bool { return s.args.Type == nil }

// A candidate is packed in words: its coverage points as a bit set, then its state, and then each run in flight, the
// oldest first. A run is its number, its transition and its value.
type candidate []uint64

// runHeader is the words of a run before its value.
const runHeader = 2

// candidates is the set of candidate states.
type candidates struct {
	*machine.Stepper
	// all is the present set, and its words lie in arena.
	all   []candidate
	arena []uint64
	// next is built beside it, in spare, and the two then trade places.
	next  []candidate
	spare []uint64
	// parents has, for each of next, the index in all of the candidate that it came from, or -1 if several lead to it.
	parents []int
	// byHash indexes next, but for its first few.
	byHash map[uint64]int

	pointWords int // the words of a candidate's coverage points
	runWords   int // the words of the widest run's value

	// step is the step under consideration, and outcomes holds its outcomes in all[stepped], unless stepped is -1.
	step     step
	stepped  int
	outcomes []machine.Outcome
}

// newCandidates makes an empty set that follows some number of coverage points.
func newCandidates(m *machine.Machine, points int) *candidates {
	cs := &candidates{Stepper: m.NewStepper(), pointWords: (points + 63) / 64, byHash: map[uint64]int{}}
	for i, transition := range m.Transitions {
		if transition.Runs >= 0 {
			cs.runWords = max(cs.runWords, machine.WordsFor(m.RunType(i).Width))
		}
	}
	return cs
}

// reset makes the set some initial states, which have no runs and have passed no coverage point.
func (cs *candidates) reset(states ...[]uint64) {
	cs.all = cs.all[:0]
	cs.arena = cs.arena[:0]
	for _, state := range states {
		start := len(cs.arena)
		cs.arena = append(cs.arena, make([]uint64, cs.pointWords)...)
		cs.arena = append(cs.arena, state...)
		cs.all = append(cs.all, cs.arena[start:])
	}
}

func (cs *candidates) state(x candidate) []uint64 { return x[cs.pointWords:][:cs.Words] }

func (cs *candidates) runCount(x candidate) int {
	return (len(x) - cs.runOffset(0)) / (runHeader + cs.runWords)
}

func (cs *candidates) runOffset(i int) int {
	return cs.pointWords + cs.Words + i*(runHeader+cs.runWords)
}

// runAt is a candidate's i-th run in flight, the oldest first.
func (cs *candidates) runAt(x candidate, i int) (number, transition int, value machine.Value) {
	run := x[cs.runOffset(i):]
	transition = int(run[1])
	value = machine.Value{Type: cs.RunType(transition), Words: run[runHeader:][:cs.runWords]}
	return int(run[0]), transition, value
}

// findRun is the index of the run with a number, or -1.
func (cs *candidates) findRun(x candidate, number int) int {
	for i := range cs.runCount(x) {
		if int(x[cs.runOffset(i)]) == number {
			return i
		}
	}
	return -1
}

// consider chooses the step that outcomesIn and advance are about.
func (cs *candidates) consider(s step) {
	cs.step = s
	cs.stepped = -1
}

// outcomesIn is the outcomes of the step in the i-th candidate. They are valid until it is asked about another.
func (cs *candidates) outcomesIn(i int) []machine.Outcome {
	if cs.stepped == i {
		return cs.outcomes
	}
	x := cs.all[i]
	state := cs.state(x)
	cs.stepped = i
	cs.outcomes = nil
	if !cs.step.isCall() {
		cs.outcomes = cs.Start(state, cs.step.transition, cs.step.args)
	} else if at := cs.findRun(x, cs.step.run); at >= 0 {
		_, transition, value := cs.runAt(x, at)
		cs.outcomes = cs.Advance(state, transition, cs.Runs(state, transition).Find(value))
	}
	return cs.outcomes
}

// advance takes the step in every candidate, and keeps the outcomes that fit. If none does it reports false, and
// changes nothing. It gives up on reaching more than MaxCandidates.
func (cs *candidates) advance(fits func(*machine.Outcome) bool) bool {
	cs.next = cs.next[:0]
	cs.spare = cs.spare[:0]
	cs.parents = cs.parents[:0]
	for i, x := range cs.all {
		outcomes := cs.outcomesIn(i)
		for k := range outcomes {
			if o := &outcomes[k]; len(cs.next) <= MaxCandidates && fits(o) {
				cs.add(cs.successor(x, o), i)
			}
		}
	}
	if len(cs.next) == 0 {
		return false
	}
	cs.all, cs.next = cs.next, cs.all
	cs.arena, cs.spare = cs.spare, cs.arena
	cs.stepped = -1
	return true
}

// successor writes, at the end of spare, the candidate that an outcome leads to.
func (cs *candidates) successor(x candidate, o *machine.Outcome) candidate {
	start := len(cs.spare)
	cs.spare = append(cs.spare, x[:cs.pointWords]...)
	cs.spare = append(cs.spare, o.Next[:cs.Words]...)
	if cs.pointWords > 0 {
		for _, point := range o.CoveragePoints {
			cs.spare[start+point/64] |= 1 << (point % 64)
		}
	}
	// The run that moved keeps its place among the others, and a new one comes last.
	older := x[cs.runOffset(0):]
	var younger candidate
	if cs.step.isCall() {
		at := cs.findRun(x, cs.step.run)
		older = x[cs.runOffset(0):cs.runOffset(at)]
		younger = x[cs.runOffset(at+1):]
	}
	cs.spare = append(cs.spare, older...)
	if o.ParkedAt >= 0 {
		cs.spare = append(cs.spare, uint64(cs.step.run), uint64(o.Transition))
		at := len(cs.spare)
		cs.spare = append(cs.spare, make([]uint64, cs.runWords)...)
		machine.Value{Type: o.Parked.Type, Words: cs.spare[at:]}.Set(o.Parked)
	}
	cs.spare = append(cs.spare, younger...)
	return cs.spare[start:]
}

// add puts the candidate at the end of spare into the next set, unless it is there.
func (cs *candidates) add(x candidate, parent int) {
	i := cs.indexInNext(x)
	if i < 0 {
		cs.next = append(cs.next, x)
		cs.parents = append(cs.parents, parent)
		return
	}
	// Two branches of one candidate that end alike cannot be told apart, so both count as covered. Of two different
	// histories, only the points that both passed are sure.
	if cs.parents[i] != parent {
		cs.parents[i] = -1
	}
	for k, points := range x[:cs.pointWords] {
		if cs.parents[i] == parent {
			cs.next[i][k] |= points
		} else {
			cs.next[i][k] &= points
		}
	}
	cs.spare = cs.spare[:len(cs.spare)-len(x)]
}

// indexInNext finds a candidate with the same state and runs in next. If there is none it returns -1, and expects x to
// be appended. Most sets are tiny, so the first few are compared directly and only the rest are hashed.
func (cs *candidates) indexInNext(x candidate) int {
	const few = 8
	same := func(y candidate) bool { return slices.Equal(x[cs.pointWords:], y[cs.pointWords:]) }
	if len(cs.next) == few {
		clear(cs.byHash)
	}
	if i := slices.IndexFunc(cs.next[:min(few, len(cs.next))], same); i >= 0 || len(cs.next) < few {
		return i
	}
	// A collision only keeps a candidate twice.
	key := hash(0, x[cs.pointWords:]...)
	if i, ok := cs.byHash[key]; ok && same(cs.next[i]) {
		return i
	}
	cs.byHash[key] = len(cs.next)
	return -1
}

func hash(h uint64, words ...uint64) uint64 {
	for _, word := range words {
		h = (h ^ word ^ h>>29) * 0x9E3779B97F4A7C15
		h += h>>32 + 1
	}
	return h
}

// narrow keeps the candidates whose states fit. If none does it reports false, and changes nothing.
func (cs *candidates) narrow(fits func(state []uint64) bool) bool {
	cs.next = cs.next[:0]
	cs.stepped = -1
	for _, x := range cs.all {
		if fits(cs.state(x)) {
			cs.next = append(cs.next, x)
		}
	}
	if len(cs.next) == 0 {
		return false
	}
	cs.all, cs.next = cs.next, cs.all
	return true
}
