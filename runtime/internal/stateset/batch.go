package stateset

import "unsafe"

// Batch is a run of states to be added, and the scratch memory that goes with it. It is meant to be reused.
type Batch struct {
	// States is set by the caller. Partition removes some duplicates from it, and Add may overwrite it.
	States []uint64
	// Numbers is set by Add, in a set that reports numbers: the number of each state that the caller gave.
	Numbers []uint32
	// First is set by Add: the number of the batch's first new state, if it has one.
	First int

	added      int      // how many of its states were new
	shards     int      // how many shards it was partitioned for
	behindLine bool     // it may have a state that the tables have evicted
	keptAs     []uint32 // for each state that the caller gave, its index in States after Partition
	leaving    []uint64 // the new states, on their way to the queue

	// These are in the order of States.
	unsorted []uint64 // the hashes
	place    []uint32 // where the state is in the slices below
	isNew    []uint8  // 1 or 0

	// These are grouped by shard. Shard i has the indexes from bounds[i] up to bounds[i+1].
	bounds  []int
	hashes  []uint64
	fresh   []uint8  // 1 if the state is new, or else 0
	origin  []uint32 // the inverse of place
	numbers []uint32 // the state's number, which may be provisional
	given   []uint32 // the final number of a new state

	_ [cacheLine]byte
}

// ScratchPerState is the most bytes that a batch takes for each state, beyond the state itself.
const ScratchPerState = 43

// state is the address of the state that has the i-th of hashes.
func (b *Batch) state(i, words int) unsafe.Pointer {
	return unsafe.Pointer(&b.States[int(b.origin[i])*words])
}

// resize returns a slice of a given length, with any content, in the same memory if it is large enough.
func resize[T any](slice []T, size int) []T {
	if size > cap(slice) {
		return make([]T, size, size+size/4+16)
	}
	return slice[:size]
}

// hash returns the hashes of a batch's states, in order.
func (s *Set) hash(b *Batch) []uint64 {
	if s.holdsNumbers {
		return b.hashWide(s.words)
	}
	hashes := resize(b.unsorted, len(b.States))
	scrambleAll(hashes, b.States, s.unused)
	return hashes
}

func (b *Batch) hashWide(words int) []uint64 {
	hashes := resize(b.unsorted, len(b.States)/words)
	loopsFor(words).hash(hashes, b.States, words)
	return hashes
}

// scrambleAll is not inlined, so that its loop has the registers to itself.
//
//go:noinline
func scrambleAll(hashes, states []uint64, unused uint) {
	for i, state := range states[:len(hashes)] {
		hashes[i] = scramble(state, unused)
	}
}

// enqueue is the task that writes a batch's new states to the queue, in the batch's order.
func (s *Set) enqueue(_, batchIndex int) {
	b := s.batches[batchIndex]
	b.isNew = resize(b.isNew, len(b.place))
	isNew := b.isNew[:len(b.place)]
	fresh := b.fresh
	if len(s.shards) == 1 {
		copy(isNew, fresh)
	} else {
		for i, place := range b.place {
			isNew[i] = fresh[place]
		}
	}
	if s.holdsNumbers {
		// To save a branch an old state gets a number too, which nothing reads.
		given := b.given
		number := uint32(b.First)
		for i, place := range b.place {
			given[place] = number
			number += uint32(isNew[i])
		}
	}
	// Other threads have read the states, so to compact them in place would wait for each cache line.
	b.leaving = resize(b.leaving, len(b.States))
	newStates := s.loops.compact(b.leaving, b.States, isNew, s.words)
	if len(newStates) != b.added*s.words {
		panic("stateset: the shards flagged more or fewer states than they counted")
	}
	s.write(b.First, b.added, newStates)
	if s.holdsNumbers && len(s.shards) > 1 {
		reclaim(b.States)
	}
}
