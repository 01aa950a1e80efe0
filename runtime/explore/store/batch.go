package store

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
	switch {
	case s.numbers:
		s.group(b, recent.merge(b, s.words))
	case recent != nil:
		b.States = recent.Drop(b.States, s.words)
		fallthrough
	default:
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

// group sorts a batch's hashes by shard.
func (s *Store) group(b *Batch, hashes []uint64) {
	if s.indexed {
		b.numbers, b.given = room(b.numbers, len(hashes)), room(b.given, len(hashes))
	}
	b.fresh, b.place, b.bounds = room(b.fresh, len(hashes)), room(b.place, len(hashes)), room(b.bounds, len(s.shards)+2)
	if len(s.shards) == 1 {
		b.hashes, b.unsorted, b.bounds[0], b.bounds[1] = hashes, b.hashes, 0, len(hashes)
		for i := range b.place {
			b.place[i] = uint32(i)
		}
	} else {
		b.unsorted = hashes
		b.hashes = room(b.hashes, len(hashes))
		Reclaim(b.hashes)
		if len(s.shards) <= 4 && len(hashes) < 1<<16 {
			b.scatterFew(uint64(len(s.shards)))
		} else {
			b.scatter(uint64(len(s.shards)))
		}
	}
	if s.indexed {
		b.origin = room(b.origin, len(hashes))
		for i, place := range b.place {
			b.origin[place] = uint32(i)
		}
	}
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

// scatter is a counting sort by shard. It is stable, so each shard sees its states in the batch's order.
func (b *Batch) scatter(shards uint64) {
	clear(b.bounds)
	counts := b.bounds[2:]
	for _, hash := range b.unsorted {
		counts[scale(hash, shards)]++
	}
	for shard := 1; shard < len(counts); shard++ {
		counts[shard] += counts[shard-1]
	}
	next, hashes, place := b.bounds[1:], b.hashes, b.place[:len(b.unsorted)]
	for i, hash := range b.unsorted {
		cursor := &next[scale(hash, shards)]
		at := *cursor
		hashes[at], place[i], *cursor = hash, uint32(at), at+1
	}
}

// scatterFew is scatter with the counters in one register, 16 bits each. In memory, so few would be read straight
// after being written, again and again.
func (b *Batch) scatterFew(shards uint64) {
	next := distribute(b.hashes, b.place, b.unsorted, shards, countByShard(b.unsorted, shards)*0x0001_0001_0001_0000)
	b.bounds[0] = 0
	for shard := range shards {
		b.bounds[shard+1] = int(uint16(next >> (16 * shard)))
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

// Reclaim takes back cache lines that other threads have read, and spoils their content. A store to each has many
// lines on their way at once, where filling them in order would have few.
func Reclaim(buffer []uint64) {
	for i := 0; i < len(buffer); i += cacheLine / 8 {
		buffer[i] = 0
	}
}

//go:noinline
func countByShard(hashes []uint64, shards uint64) (counts uint64) {
	for _, hash := range hashes {
		counts += 1 << (16 * scale(hash, shards) & 63)
	}
	return counts
}

// distribute takes where each shard begins, and returns where each ends.
//
//go:noinline
func distribute(sorted []uint64, place []uint32, hashes []uint64, shards, next uint64) uint64 {
	place = place[:len(hashes)]
	for i, hash := range hashes {
		shift := 16 * scale(hash, shards) & 63
		at := uint16(next >> shift)
		*word(start(sorted), 8*int(at)), place[i] = hash, uint32(at)
		next += 1 << shift
	}
	return next
}
