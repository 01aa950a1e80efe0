// Package stateset holds the states of a search: a queue in breadth-first order, and exact tables that say whether a
// state is in it. Large blocks live outside the Go heap, on huge pages, and are charged to a Budget.
//
// The tables are split into shards by hash, and take one of three forms:
//
//   - remainders.go: a state of one word is stored in the table, as the part of its hash that its bucket does not imply.
//   - bitmap.go: once that would take about as much room as a bit for every possible state, the bits replace it.
//   - numbers.go: for a wider state, or where the caller needs each state's number, the table points into the queue.
//
// Batches are added a round at a time, in phases. In each phase a piece of memory has one writer, so there is no
// lock and no atomic operation per state, as there would be in one shared table:
//
//  1. Partition: each batch is hashed and grouped by shard.
//  2. Insert: each shard takes its part of every batch, in order, and flags the states that are new.
//  3. Enqueue: each batch writes its new states to its own stretch of the queue.
//  4. Resolve: where slots hold numbers, those of the new states are filled in.
//
// Of equal states the first in the batches' order wins. The queue is therefore exactly that of a plain sequential
// search, however many shards and threads there are and wherever batches and rounds are cut.
package stateset

import (
	"math"
	"math/bits"
	"slices"

	"github.com/fgc/fgc/runtime/internal/workerpool"
)

// MaxNumbered is the most states in a set whose slots hold numbers.
const MaxNumbered = math.MaxInt32

// Set is a queue of distinct states.
type Set struct {
	Queue
	sweepLine
	tuning Tuning
	stats  Stats

	holdsNumbers   bool   // slots hold states' numbers, and not remainders of their hashes
	reportsNumbers bool   // Add sets Batch.Numbers
	unused         uint   // how many high bits of a one-word state are always zero
	minBuckets     uint64 // in a shard
	shards         []shard

	// These describe the round that is being added.
	batches   []*Batch
	lenBefore int   // the queue's length before the round
	added     []int // how many states were new, by shard and then by batch

	// The phases, kept so that a round allocates no closure.
	insertTask, enqueueTask, resolveTask workerpool.Task
}

// shard is the table for one range of hashes, with the scratch memory of the thread that inserts into it.
type shard struct {
	table
	count   int             // the states in the table
	unused  uint            // Set.unused
	spilled map[uint64]bool // the hashes that found no room within maxProbes buckets

	// An insert that its home bucket does not settle is deferred, so that further buckets can be prefetched.
	deferred   []uint64 // the hashes
	deferredAt []int    // their indexes in the batch's hashes

	// These are used only where slots hold numbers.
	pairs    []pair    // the likely duplicates, which are still to be compared
	pairsAt  []int     // their indexes in the batch's hashes
	onePair  [1]pair   // for a comparison by itself
	arrivals []arrival // the states that are new in this round

	_ [cacheLine]byte
}

// New makes a set for states of width bits. With reportsNumbers, Add says which number each state has, new or not.
func New(budget *Budget, width int, reportsNumbers bool, tuning Tuning) *Set {
	hashWidth := min(64, max(width, tuning.MinWidth))
	s := &Set{
		Queue:          newQueue(budget, width),
		sweepLine:      sweepLine{tryAt: tuning.EvictFrom},
		tuning:         tuning,
		holdsNumbers:   reportsNumbers || width > 64,
		reportsNumbers: reportsNumbers,
		unused:         uint(64 - hashWidth),
		minBuckets:     uint64(tuning.MinBuckets),
		shards:         make([]shard, 1),
	}
	for !s.holdsNumbers && !slotsSuffice(fullBucket, s.minBuckets, s.unused) {
		s.minBuckets *= 2
	}
	s.insertTask = s.insert
	s.enqueueTask = s.enqueue
	s.resolveTask = s.resolve
	return s
}

// Add appends the new states of partitioned batches to the queue. If they do not fit it reports false, and the queue
// is as it was, but nothing more may be added. The pool may be nil.
func (s *Set) Add(batches []*Batch, pool *workerpool.Pool) bool {
	for _, b := range batches {
		if b.shards != len(s.shards) {
			panic("stateset: a batch was not partitioned for these shards")
		}
	}
	s.batches = batches
	s.lenBefore = s.len
	mayBeEvicted := slices.ContainsFunc(batches, func(b *Batch) bool { return b.behindLine })
	if mayBeEvicted && !s.recoverEvicted() {
		return false
	}
	if !s.makeRoom(pool) {
		return false
	}

	s.added = resize(s.added, len(s.shards)*len(batches))
	pool.Run(len(s.shards), s.insertTask)

	newLen := s.allotNumbers()
	if s.holdsNumbers && newLen > MaxNumbered {
		return false
	}
	if !s.extend(newLen-s.len, pool) {
		return false
	}
	pool.Run(len(batches), s.enqueueTask)

	if s.reportsNumbers {
		pool.Run(len(s.shards)+len(batches), s.resolveTask)
	} else if s.holdsNumbers {
		pool.Run(len(s.shards), s.resolveTask)
	}
	s.tryToEvict()
	return true
}

// insert is the task that adds one shard's part of every batch to its table.
func (s *Set) insert(_, shard int) {
	sh := &s.shards[shard]
	sh.arrivals = sh.arrivals[:0]
	for i, b := range s.batches {
		from, to := b.bounds[shard], b.bounds[shard+1]
		var added int
		switch {
		case s.holdsNumbers:
			added = s.addNumbers(sh, i, from, to)
		case sh.size == bitmapWord:
			added = sh.addBits(b.hashes[from:to], b.fresh[from:to])
		default:
			added = sh.addRemainders(b.hashes[from:to], b.fresh[from:to])
		}
		sh.count += added
		s.added[shard*len(s.batches)+i] = added
	}
}

// allotNumbers gives each batch its stretch of the queue, and returns the length that the queue will have.
func (s *Set) allotNumbers() int {
	next := s.len
	for i, b := range s.batches {
		b.First = next
		for shard := range s.shards {
			next += s.added[shard*len(s.batches)+i]
		}
		b.added = next - b.First
	}
	return next
}

// resolve is the task that replaces provisional numbers. The first tasks are the shards, and any others the batches.
func (s *Set) resolve(_, task int) {
	if task < len(s.shards) {
		s.resolveSlots(&s.shards[task])
	} else {
		s.resolveBatch(s.batches[task-len(s.shards)])
	}
}

// deferInserts defers hashes[from+i] for each bit i of chosen, and prefetches the next two buckets that it will probe.
func (s *shard) deferInserts(hashes []uint64, from int, chosen uint) {
	before := len(s.deferred)
	for ; chosen != 0; chosen &= chosen - 1 {
		i := from + bits.TrailingZeros(chosen)
		s.deferred = append(s.deferred, hashes[i])
		s.deferredAt = append(s.deferredAt, i)
	}
	s.prefetch(s.deferred, before, group, 1)
	s.prefetch(s.deferred, before, group, 1+2)
}

func (s *shard) clearDeferred() {
	s.deferred = s.deferred[:0]
	s.deferredAt = s.deferredAt[:0]
}

// Seal frees the tables. The queue stays, and nothing more may be added.
func (s *Set) Seal() {
	for i := range s.shards {
		s.budget.Free(s.shards[i].block)
	}
	s.shards = nil
	s.batches = nil
}
