package explore

import (
	"runtime"
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

// runRound expands some of the next states, at most left, and stores their successors.
func (s *search) runRound(left int) {
	var pool *workerpool.Pool
	var began time.Duration
	threads := 1
	count := 1
	size := min(left, s.batchSize)
	timed := s.options.Threads > 1 && left >= s.timedFrom
	if timed {
		// One slow round may have grown a table or lost its core, so it takes two.
		work := min(s.stateCosts[0], s.stateCosts[1]) * time.Duration(left) >> 10
		began = time.Since(s.began)
		if began >= s.parallelAfter && work >= s.parallelWork {
			pool, threads = s.muster(), s.options.Threads
			size = min(size, (left-1)/(threads*s.batchesEach)+1)
			count = min(threads*s.batchesEach, (left-1)/size+1)
		}
	}
	states := min(left, count*size)
	for i := range count {
		b := s.batch(i)
		b.from = s.expanded + i*size
		b.to = s.expanded + min(states, (i+1)*size)
		b.divisible = b.to-b.from > 1
	}
	pool.Run(count, s.expandTask)
	if slices.ContainsFunc(s.batches[:count], func(b *batch) bool { return b.flooded }) {
		// The round is taken again in smaller batches. The workers must not think that they have seen its successors.
		s.batchSize = max(1, size/floodFactor)
		for _, w := range s.workers {
			w.recent = stateset.Recent{}
		}
		return
	}
	s.add(s.round[:count], pool)
	s.commit(s.batches[:count], states)
	if timed {
		s.stateCosts[0], s.stateCosts[1] = s.stateCosts[1], (time.Since(s.began)-began)*time.Duration(threads)<<10/time.Duration(states)
	}
	if s.progressDue.Load() {
		s.reportProgress(false)
	}
}

// muster starts the other threads, the first time that a round needs them.
func (s *search) muster() *workerpool.Pool {
	if s.pool == nil {
		for len(s.workers) < s.options.Threads {
			s.workers = append(s.workers, s.newWorker())
		}
		s.pool = workerpool.New(len(s.workers))
		s.store.Split(len(s.workers), s.pool)
	}
	return s.pool
}

func (s *search) batch(i int) *batch {
	if i == len(s.batches) {
		s.batches = append(s.batches, &batch{})
		s.round = append(s.round, &s.batches[i].Batch)
	}
	return s.batches[i]
}

func (s *search) expand(member, task int) {
	if task == 0 {
		s.flushEdges()
	}
	w, b := s.workers[member], s.batches[task]
	w.ran = true
	if s.yield {
		runtime.Gosched()
	}
	w.states = s.store.Read(w.states[:0], b.from, b.to)
	w.call(machine.Expand, w.states, b)
	if !b.flooded {
		w.sift(b)
	}
}

func (s *search) add(round []*stateset.Batch, pool *workerpool.Pool) {
	if !s.store.Add(round, pool) {
		s.outOfMemory()
	}
}

func (s *search) reserve(bytes int64) {
	if !s.budget.Reserve(bytes) {
		s.outOfMemory()
	}
}

func (s *search) outOfMemory() {
	s.halt(MemoryCap)
	panic(abandoned{})
}

// commit records a round whose successors are stored, and sizes the next one's batches.
func (s *search) commit(batches []*batch, states int) {
	words := 0
	for _, b := range batches {
		s.mark(checkpoint{b.from, b.First})
		s.record(b)
		words = words + b.emitted
		s.idle = s.idle + b.idle
		s.transitions = s.transitions + b.transitions
	}
	s.expanded += states
	// A round that was short and light says nothing new, and a narrow search has one for every few states.
	if states >= s.batchSize || words > s.batchWords {
		s.batchSize = max(1, min(maxBatch, 2*s.batchSize, s.batchWords*states/(words+states*s.Words)))
	}
	if s.graph != nil {
		s.holdEdges(batches)
	}
}

func (s *search) record(b *batch) {
	for _, r := range b.raises {
		if !s.raised[r.site] {
			s.raised[r.site], s.raises = true, append(s.raises, r)
		}
	}
}
