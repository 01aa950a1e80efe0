package stateset

// Batches are added a round at a time, in phases. In each phase a piece of memory has one writer, so there is no
// lock and no atomic operation per state:
//
//  1. Sift: each batch is hashed and grouped by shard.
//  2. Each shard takes its part of every batch, in order, and flags the states that are new.
//  3. Each batch writes its new states to its own stretch of the queue.
//  4. Where slots hold numbers, the new ones are filled in.
//
// Of equal states the first in the batches' order wins. The queue is therefore exactly that of a plain sequential
// search, however many shards and threads there are and wherever batches and rounds are cut.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/fgc/fgc/runtime/internal/workerpool"
)

// MaxNumbered is the most states in a store of wide states, or in one that numbers.
const MaxNumbered = math.MaxInt32

// Store is a queue of distinct states.
type Store struct {
	Queue
	horizon
	indexed    bool // slots hold numbers, and not remainders
	numbers    bool
	unused     uint // bits of a one-word state
	shards     []shard
	tuning     Tuning
	stats      Stats
	minBuckets uint64

	// The round in hand.
	batches []*Batch
	settled int   // the queue's length before it
	added   []int // by shard, then batch

	insertTask, enqueueTask, settleTask workerpool.Task
}

type shard struct {
	table
	count    int
	unused   uint
	spilled  map[uint64]bool
	late     []uint64
	lateAt   []int
	pairs    []pair
	pairsAt  []int
	one      [1]pair
	arrivals []arrival

	_ [cacheLine]byte
}

// New makes a store for states of width bits. If it numbers, Add says which number each state has, new or not.
func New(budget *Budget, width int, numbers bool, tuning Tuning) *Store {
	s := &Store{Queue: newQueue(budget, width), indexed: numbers || width > 64, numbers: numbers, shards: make([]shard, 1)}
	s.unused = uint(64 - min(64, max(width, tuning.MinWidth)))
	s.tuning = tuning
	s.tryAt = tuning.EvictFrom
	s.minBuckets = uint64(tuning.MinBuckets)
	for !s.indexed && !slotsSuffice(fullBucket, s.minBuckets, s.unused) {
		s.minBuckets *= 2
	}
	s.insertTask, s.enqueueTask, s.settleTask = s.insert, func(_, i int) { s.enqueue(s.batches[i]) }, s.settle
	return s
}

// Add appends the new states of sifted batches to the queue. If they do not fit it reports false, and the queue
// is as it was, but nothing more may be added. The team may be nil.
func (s *Store) Add(batches []*Batch, pool *workerpool.Pool) bool {
	s.batches, s.settled = batches, s.len
	if slices.ContainsFunc(batches, func(b *Batch) bool { return b.behind }) && !s.remember() || !s.makeRoom(pool) {
		return false
	}
	s.added = room(s.added, len(s.shards)*len(batches))
	pool.Run(len(s.shards), s.insertTask)
	next := s.len
	for i, b := range batches {
		b.First = next
		for shard := range s.shards {
			next += s.added[shard*len(batches)+i]
		}
		b.Added = next - b.First
	}
	if s.indexed && next > MaxNumbered || !s.extend(next-s.len, pool) {
		return false
	}
	pool.Run(len(batches), s.enqueueTask)
	if s.numbers {
		pool.Run(len(s.shards)+len(batches), s.settleTask)
	} else if s.indexed {
		pool.Run(len(s.shards), s.settleTask)
	}
	s.forget()
	return true
}

func (s *Store) insert(_, shard int) {
	sh := &s.shards[shard]
	sh.arrivals = sh.arrivals[:0]
	for i, b := range s.batches {
		from, to := b.bounds[shard], b.bounds[shard+1]
		var added int
		switch {
		case s.indexed:
			before := len(sh.arrivals)
			s.addNumbers(sh, i, from, to)
			added = len(sh.arrivals) - before
		case sh.size == bitmapWord:
			added = sh.addBits(b.hashes[from:to], b.fresh[from:to])
		default:
			added = sh.addRemainders(b.hashes[from:to], b.fresh[from:to])
		}
		sh.count += added
		s.added[shard*len(s.batches)+i] = added
	}
}

// putOff lists as late some hashes, a bit for each after from, and prefetches the next two buckets of each.
func (s *shard) putOff(hashes []uint64, from int, some uint) {
	before := len(s.late)
	for ; some != 0; some &= some - 1 {
		i := from + bits.TrailingZeros(some)
		s.late = append(s.late, hashes[i])
		s.lateAt = append(s.lateAt, i)
	}
	s.prefetch(s.late, before, group, 1)
	s.prefetch(s.late, before, group, 3)
}

func (s *Store) settle(_, task int) {
	if task < len(s.shards) {
		s.keepPromises(&s.shards[task])
	} else {
		s.resolve(s.batches[task-len(s.shards)])
	}
}

// Seal frees the tables. The queue stays, and nothing more may be added.
func (s *Store) Seal() {
	for i := range s.shards {
		s.budget.Free(s.shards[i].block)
	}
	s.shards, s.batches = nil, nil
}
