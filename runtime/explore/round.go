package explore

import (
	"runtime"
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	// Batches start at firstBatchSize states, and may double in each round up to maxBatchSize.
	firstBatchSize = 16
	maxBatchSize   = 4096
	// costUnit is the number of states for which a round's work is recorded, since one may take only nanoseconds.
	costUnit = 1024
)

// runRound expands some of the next states, at most left, and stores their successors.
func (s *search) runRound(left int) {
	// A nil pool is this thread alone.
	var pool *workerpool.Pool
	var began time.Duration
	timed := s.options.Threads > 1 && left >= s.tuning.timedFrom
	if timed {
		began = time.Since(s.began)
		if began >= s.tuning.parallelAfter && s.expectedWork(left) >= s.tuning.parallelWork {
			pool = s.startPool()
		}
	}
	batches := s.cutBatches(left, pool)
	pool.Run(len(batches), s.expandTask)
	if slices.ContainsFunc(batches, func(b *batch) bool { return b.flooded }) {
		s.discardRound(batches)
		return
	}
	s.add(s.setBatches[:len(batches)], pool)
	states := s.commit(batches)
	if timed {
		work := (time.Since(s.began) - began) * time.Duration(pool.Size())
		s.roundCosts[0] = s.roundCosts[1]
		s.roundCosts[1] = work * costUnit / time.Duration(states)
	}
	if s.progressDue.Load() {
		s.reportProgress(false)
	}
}

// expectedWork estimates how long one thread would take over some states. It trusts the quicker of the last two
// rounds, since a slow one may only have grown a table or lost its core.
func (s *search) expectedWork(states int) time.Duration {
	return min(s.roundCosts[0], s.roundCosts[1]) * time.Duration(states) / costUnit
}

// startPool starts the other threads, the first time that a round needs them.
func (s *search) startPool() *workerpool.Pool {
	if s.pool == nil {
		for len(s.workers) < s.options.Threads {
			s.workers = append(s.workers, s.newWorker())
		}
		s.pool = workerpool.New(len(s.workers))
		s.set.Split(len(s.workers), s.pool)
	}
	return s.pool
}

// cutBatches shares out some of the next states, at most left: one batch without a pool, or several for each thread.
func (s *search) cutBatches(left int, pool *workerpool.Pool) []*batch {
	count := 1
	size := min(left, s.batchSize)
	if pool != nil {
		wanted := pool.Size() * s.tuning.batchesPerThread
		size = min(size, divideUp(left, wanted))
		count = min(wanted, divideUp(left, size))
	}
	for i := range count {
		b := s.batch(i)
		b.from = s.expanded + i*size
		b.to = s.expanded + min(left, (i+1)*size)
	}
	return s.batches[:count]
}

func divideUp(n, divisor int) int { return (n-1)/divisor + 1 }

// batch returns the i-th batch, and makes it if it is the next.
func (s *search) batch(i int) *batch {
	if i == len(s.batches) {
		b := &batch{}
		s.batches = append(s.batches, b)
		s.setBatches = append(s.setBatches, &b.Batch)
	}
	return s.batches[i]
}

// expand is the task that makes one batch's successors ready to be added.
func (s *search) expand(thread, task int) {
	if s.tuning.yield {
		runtime.Gosched()
	}
	if task == 0 {
		s.flushEdges()
	}
	w := s.workers[thread]
	b := s.batches[task]
	w.hasExpanded = true
	w.states = s.set.Read(w.states[:0], b.from, b.to)
	w.fill(b, machine.Expand, w.states)
	if !b.flooded {
		w.partition(b)
	}
}

// discardRound arranges for a flooded round to be taken again in smaller batches.
func (s *search) discardRound(batches []*batch) {
	s.batchSize = max(1, batches[0].size()/floodFactor)
	// The round's successors were never stored, so no cache may go on calling them duplicates.
	for _, w := range s.workers {
		w.duplicates = stateset.DuplicateCache{}
	}
}

// add stores the successors of a round, or abandons the search if they do not fit.
func (s *search) add(round []*stateset.Batch, pool *workerpool.Pool) {
	if !s.set.Add(round, pool) {
		s.outOfMemory()
	}
}

// reserve charges bytes to the budget, or abandons the search if they do not fit.
func (s *search) reserve(bytes int64) {
	if !s.budget.Reserve(bytes) {
		s.outOfMemory()
	}
}

func (s *search) outOfMemory() {
	s.halt(MemoryCap)
	panic(abandoned{})
}

// commit records a round whose successors are stored, and returns how many states it expanded.
func (s *search) commit(batches []*batch) (states int) {
	words := 0
	for _, b := range batches {
		if b.from != s.expanded {
			panic("explore: a round skips or repeats states")
		}
		s.offerCheckpoint(checkpoint{parent: b.from, child: b.First})
		s.recordViolations(b)
		s.idle += b.idle
		s.transitions += b.transitions
		s.expanded = b.to
		states += b.size()
		words += b.emittedWords
	}
	s.resizeBatches(states, words)
	if s.graph != nil {
		s.takeEdges(batches)
	}
	return states
}

// resizeBatches aims the next batches at tuning.batchWords, after a round in which some states emitted some words.
func (s *search) resizeBatches(states, emittedWords int) {
	// A round that was short and light says nothing new, and a narrow search has one for every few states.
	if states < s.batchSize && emittedWords <= s.tuning.batchWords {
		return
	}
	fitting := s.tuning.batchWords * states / (emittedWords + states*s.Words)
	s.batchSize = max(1, min(fitting, 2*s.batchSize, maxBatchSize))
}

// recordViolations keeps those of a batch's violations whose check sites have had none.
func (s *search) recordViolations(b *batch) {
	for _, v := range b.violations {
		if !s.violated[v.site] {
			s.violated[v.site] = true
			s.violations = append(s.violations, v)
		}
	}
}
