package explore

// The store's queue is that of a sequential breadth-first search, however the work is cut up. It is cut three ways:
//
//   - A span is a stretch of one level, after which First and MaxStates are tested. Spans depend only on the
//     machine and those options, which is why a search that they stop has the same result at any thread count.
//   - A round is the part of a span whose successors are added to the store together. It is sized to stay in the
//     processors' caches, and runs on all threads only if it is worth their while.
//   - A batch is the part of a round that one thread expands at a time.

import (
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	maxBatch = 4096
	// findingSpan is the span of a search that a finding stops.
	findingSpan = 1 << 14
)

type search struct {
	*machine.Machine
	options Options
	tuning
	watcher
	ended  func() // halts if the context has ended
	unhook func() bool

	budget     *stateset.Budget
	store      *stateset.Store
	graph      *liveness.Graph
	graphBytes int64
	held       []edges // not yet in the graph
	workers    []*worker
	pool       *workerpool.Pool

	initial           int // the number of initial states
	expanded          int // the states before this one have had their successors stored
	depth             int // of the level in hand, which ends before levelEnd
	levelEnd          int
	checkpoints       []checkpoint
	idle, transitions int64
	raises            []raise // the first of each site
	raised            []bool  // by site

	batches    []*batch
	round      []*stateset.Batch // the same batches, as the store takes them
	batchSize  int               // in states
	stateCosts [2]time.Duration  // of 1024 states, in the last rounds
	expandTask workerpool.Task
}

// explore fills the store.
func (s *search) explore() {
	s.workers, s.batchSize, s.expandTask = []*worker{s.newWorker()}, 16, s.expand
	s.raised = make([]bool, len(s.CheckSites))
	attempt(func() {
		defer func() { s.pool.Close() }()
		s.begin()
		for s.expanded < s.store.Len() && !s.halted() {
			if s.expanded == s.levelEnd {
				s.depth, s.levelEnd = s.depth+1, s.store.Len()
			}
			for end := s.spanEnd(); s.expanded < end && !s.halted(); {
				s.runRound(end - s.expanded)
			}
			s.endSpan()
		}
		s.flushEdges()
	})
	// What an abandoned round raised is a finding all the same.
	for _, b := range s.batches {
		s.record(b)
	}
	// From here on the context stops only what asks it, so a finished search is not called cancelled.
	s.unhook()
	s.store.Seal()
}

// begin stores the initial states.
func (s *search) begin() {
	w := s.workers[0]
	b := s.batch(0)
	all := &batch{from: noState, to: noState}
	w.call(machine.Init, make([]uint64, s.Words), all)
	s.record(all)
	for states := range slices.Chunk(all.States, max(1, s.batchWords/s.Words)*s.Words) {
		b.States = append(b.States[:0], states...)
		w.sift(b)
		s.add(s.round[:1], nil)
		s.initial, s.levelEnd = s.store.Len(), s.store.Len()
	}
	s.budget.Reserve(-all.charged)
	s.checkpoints = append(s.checkpoints, checkpoint{0, s.initial})
	s.endSpan()
}

func (s *search) spanEnd() int {
	size := s.levelEnd - s.expanded
	if s.options.First || s.fragile() {
		size = min(size, findingSpan)
	}
	if limit := s.options.MaxStates; limit > 0 {
		// Go about half of the way to the cap, at the rate so far.
		rate := int64(s.store.Len() / (s.expanded + 1))
		size = int(min(int64(size), int64(s.expanded+1), (limit-int64(s.store.Len()))/(2*rate+2)+1))
	}
	return s.expanded + size
}

func (s *search) endSpan() {
	switch {
	case s.options.First && len(s.raises) > 0, s.mustRedo():
		s.halt(FirstFinding)
	case s.options.MaxStates > 0 && int64(s.store.Len()) > s.options.MaxStates:
		s.halt(StateCap)
	}
}

func (s *search) fragile() bool { return s.Symmetry != nil && s.Symmetry.Fragile }

func (s *search) mustRedo() bool {
	return s.fragile() && slices.ContainsFunc(s.raises, func(r raise) bool { return s.CheckSites[r.site].Kind == machine.KindFault })
}
