package stateset

import "unsafe"

// Batch is a run of states to be added, and the scratch memory that goes with it. It is meant to be reused.
type Batch struct {
	// States is set by the caller. Sift and Add overwrite it.
	States []uint64
	// Numbers has, after Add on a store that numbers, the number of each of States.
	Numbers []uint32
	// First and Added are, after Add, the numbers that the batch's new states got.
	First, Added int
	// New has, after Add, 1 for each state that Sift kept and that was new, and 0 for each other.
	New []uint8

	behind   bool     // it may have a state that the tables have forgotten
	kept     []uint32 // for each state given, its index among those that Sift kept
	unsorted []uint64
	leaving  []uint64 // the new states, on their way to the queue
	place    []uint32 // for each state, its index in the slices below, which are grouped by shard

	bounds  []int
	hashes  []uint64
	origin  []uint32 // the inverse of place
	fresh   []uint8
	numbers []uint32 // or promises
	given   []uint32 // for each new state, its number

	_ [cacheLine]byte
}

// Scratch is the most bytes that a batch takes for each state, beyond the state itself.
const Scratch = 43

// state is the one that has the i-th hash.
func (b *Batch) state(i, words int) unsafe.Pointer {
	return unsafe.Pointer(&b.States[int(b.origin[i])*words])
}

// room resizes a slice whose content does not matter.
func room[T any](slice []T, size int) []T {
	if size > cap(slice) {
		return make([]T, size, size+size/4+16)
	}
	return slice[:size]
}

// Sift hashes a batch and groups it by shard, ready for Add. Batches may be sifted at the same time, but those
// that share a Recent must be sifted in the order in which they are added. A store that numbers needs one.
func (s *Store) Sift(b *Batch, recent *Recent) {
	if s.numbers {
		s.group(b, recent.merge(b, s.words))
	} else {
		if recent != nil {
			b.States = recent.drop(b.States, s.words, s.tuning.CacheWords)
		}
		s.group(b, s.hash(b))
	}
	b.behind = s.fallsBehind(b.States)
}

func (s *Store) hash(b *Batch) []uint64 {
	if s.indexed {
		return b.hashWide(s.words)
	}
	hashes := room(b.unsorted, len(b.States))
	scrambleAll(hashes, b.States, s.unused)
	return hashes
}

func (b *Batch) hashWide(words int) []uint64 {
	hashes := room(b.unsorted, len(b.States)/words)
	loopsFor(words).hash(hashes, b.States, words)
	return hashes
}

//go:noinline
func scrambleAll(hashes, states []uint64, unused uint) {
	for i, state := range states[:len(hashes)] {
		hashes[i] = scramble(state, unused)
	}
}

// enqueue writes a batch's new states to the queue, in the batch's order.
func (s *Store) enqueue(b *Batch) {
	b.New = room(b.New, len(b.place))
	isNew, fresh := b.New[:len(b.place)], b.fresh
	if len(s.shards) == 1 {
		copy(isNew, fresh)
	} else {
		for i, place := range b.place {
			isNew[i] = fresh[place]
		}
	}
	if s.indexed {
		given, number := b.given, uint32(b.First)
		for i, place := range b.place {
			given[place] = number
			number += uint32(isNew[i])
		}
	}
	// Other threads have read the states, so to move them in place would wait for each cache line.
	b.leaving = room(b.leaving, len(b.States))
	s.write(b.First, b.Added, s.loops.compact(b.leaving, b.States, isNew, s.words))
	if s.indexed && len(s.shards) > 1 {
		Reclaim(b.States)
	}
}
