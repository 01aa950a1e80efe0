package explore

// The state set's queue is that of a sequential breadth-first search, however the work is cut up. It is cut three ways:
//
//   - A span is a stretch of one level, after which Options.First and Options.MaxStates are tested. Spans depend only
//     on the machine and those options, so a search that they stop has the same result at any thread count.
//   - A round is the part of a span whose successors are added to the set together. It is sized to stay in the
//     processors' caches, and runs on all threads only if it has enough work.
//   - A batch is the part of a round that one thread expands at a time.

import (
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

// findingSpan is the most states in a span of a search that a finding would stop.
const findingSpan = 1 << 14

// search is one exploration of a machine. A state is known by its number, which is its place in the queue.
type search struct {
	*machine.Machine
	options Options
	tuning  tuning
	stopper

	budget  *stateset.Budget
	set     *stateset.Set
	workers []*worker
	pool    *workerpool.Pool // nil until a round is worth sharing

	graph        *liveness.Graph // nil unless Schema.Graph
	graphBytes   int64           // how much of the graph's memory has been charged to the budget
	pendingEdges []edges         // the last round's edges, which are not in the graph yet

	initial     int // the number of initial states
	expanded    int // the states before this one have had their successors stored
	depth       int // the depth of the level that is being expanded
	levelStart  int // the first state of that level
	levelEnd    int // the first state after that level
	checkpoints []checkpoint

	idle        int64       // for Result.IdleStates
	transitions int64       // for Result.Transitions
	violations  []violation // the first violation of each check site
	violated    []bool      // for each check site, whether it is in violations

	batches    []*batch          // reused from round to round
	setBatches []*stateset.Batch // the same batches, as the set takes them
	batchSize  int               // the most states in a batch of the next round
	roundCosts [2]time.Duration  // the work for costUnit states, in each of the last two timed rounds
	expandTask workerpool.Task   // s.expand, kept so that a round allocates no closure
}

// explore fills the state set, until it is complete or the search halts.
func (s *search) explore() {
	untilAbandoned(s.expandLevels)
	// What an abandoned round violated is a finding all the same.
	for _, b := range s.batches {
		s.recordViolations(b)
	}
	// From here on the context stops only the work that polls it, so a finished search is not called cancelled.
	s.ignoreContext()
	s.set.Seal()
}

func (s *search) expandLevels() {
	defer func() { s.pool.Close() }()
	s.addInitialStates()
	s.testStopOptions()
	for s.expanded < s.set.Len() && !s.halted() {
		if s.expanded == s.levelEnd {
			s.depth++
			s.levelStart = s.levelEnd
			s.levelEnd = s.set.Len()
		}
		end := s.spanEnd()
		for s.expanded < end && !s.halted() {
			s.runRound(end - s.expanded)
		}
		s.testStopOptions()
	}
	s.flushEdges()
}

// addInitialStates runs Init, and stores what it emits a batch at a time.
func (s *search) addInitialStates() {
	w := s.workers[0]
	b := s.batch(0)
	all := &batch{from: noState, to: noState}
	w.fill(all, machine.Init, make([]uint64, s.Words))
	s.recordViolations(all)
	statesPerBatch := max(1, s.tuning.batchWords/s.Words)
	for states := range slices.Chunk(all.States, statesPerBatch*s.Words) {
		b.States = append(b.States[:0], states...)
		w.partition(b)
		s.add(s.setBatches[:1], nil)
		s.initial = s.set.Len()
		s.levelEnd = s.initial
	}
	s.budget.Release(all.chargedBytes)
	s.checkpoints = append(s.checkpoints, checkpoint{parent: 0, child: s.initial})
}

// spanEnd returns the first state after the next span.
func (s *search) spanEnd() int {
	size := int64(s.levelEnd - s.expanded)
	if s.options.First || s.fragile() {
		size = min(size, int64(findingSpan-s.sinceFindingTest()))
	}
	if s.options.MaxStates > 0 {
		// Go about half of the way to the cap, at the rate so far. That rate says little about a span longer than
		// the whole search before it.
		newPerState := int64(s.set.Len()/(s.expanded+1)) + 1
		room := s.options.MaxStates - int64(s.set.Len())
		size = min(size, int64(s.expanded+1), room/(2*newPerState)+1)
	}
	if size < 1 {
		panic("explore: a span is empty")
	}
	return s.expanded + int(size)
}

// sinceFindingTest counts the states expanded since Options.First was last due to be tested. That is at fixed places in
// each level, and not after every span, so that a cap which is not reached makes no difference to the result.
func (s *search) sinceFindingTest() int {
	if s.expanded == s.levelEnd {
		return 0
	}
	return (s.expanded - s.levelStart) % findingSpan
}

// testStopOptions halts the search if Options.First or Options.MaxStates says so. It runs only between spans.
func (s *search) testStopOptions() {
	switch {
	case s.options.First && len(s.violations) > 0 && s.sinceFindingTest() == 0, s.mustRedo():
		s.halt(FirstFinding)
	case s.options.MaxStates > 0 && int64(s.set.Len()) > s.options.MaxStates:
		s.halt(StateCap)
	}
}

// fragile reports whether the machine's symmetry holds only so long as nothing faults.
func (s *search) fragile() bool { return s.Symmetry != nil && s.Symmetry.Fragile }

// mustRedo reports whether a fault has made the reduction by symmetry unsound.
func (s *search) mustRedo() bool {
	isFault := func(v violation) bool { return s.CheckSites[v.site].Kind == machine.KindFault }
	return s.fragile() && slices.ContainsFunc(s.violations, isFault)
}
