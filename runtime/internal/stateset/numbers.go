package stateset

// Wide states, and those whose number a graph needs, are kept only in the queue. A slot has the state's number and,
// with its tag, a 31-bit hash, which is enough to grow the table without reading any state. A match is confirmed by
// comparing whole states.
//
// A new state's number is not known until every shard has had its turn. Until then it has a provisional number: the
// queue's length before the round, plus the state's index in its shard's arrivals.
//
// Several functions take some hashes of a group as a mask, in which bit i stands for the batch's hash from+i.

import (
	"math/bits"
	"slices"
	"unsafe"
)

const (
	hashBits = 31
	hashDrop = 64 - hashBits // the zeros below a hash
	// From the bottom up, a loaded slot has a byte that is not its own, the hash's bits above the tag, and the number.
	numberShift = 32
)

// arrival is a state that is new in this round.
type arrival struct {
	slot  unsafe.Pointer
	batch uint32
	at    uint32 // its index in that batch's hashes
}

// stride is the distance from a probe to the next. It ends up at 1, so that every bucket is reached.
func stride(probe uint64) uint64 {
	if probe > maxProbes {
		return 1
	}
	return probe
}

// splitHash returns a hash's tag, and its other bits where a loaded slot has them.
func splitHash(hash uint64) (tag uint64, rest uint32) {
	return tagOf(hash >> hashDrop), uint32(hash >> (hashDrop + tagBits) << 8)
}

// joinHash undoes splitHash, given the tag without tagUsed.
func joinHash(tag uint64, rest uint32) uint64 { return (uint64(rest)>>8<<tagBits | tag) << hashDrop }

// addNumbers adds a shard's part of a batch in order, gives each state its number, and counts the new.
//
// It is arranged so as not to wait for a cache miss. A first pass adds the states whose home bucket has room and no
// match, and starts to load what the others will need: further buckets, or the state that is likely to be equal.
func (s *Set) addNumbers(sh *shard, batchIndex, from, to int) (added int) {
	b := s.batches[batchIndex]
	hashes := b.hashes[:to]
	arrivedBefore := len(sh.arrivals)
	sh.clearDeferred()
	sh.pairs = resize(sh.pairs, to-from)[:0]
	sh.pairsAt = resize(sh.pairsAt, to-from)[:0]
	clear(b.fresh[from:to])
	sh.prefetch(hashes, from, 2*group, 0)
	for ; from < to; from += group {
		sh.prefetch(hashes, from+2*group, group, 0)
		some := hashes[from:min(from+group, to)]
		likely, unmatched := sh.lookAtHome(some, b.numbers[from:])
		placed := s.addUnmatched(sh, batchIndex, from, unmatched)
		s.pairUp(sh, b, from, likely)
		all := uint(1)<<len(some) - 1
		sh.deferInserts(hashes, from, all-likely-placed)
	}
	// Of equal states, the deferred come before those with a likely match, since a first match stays the first.
	for _, i := range sh.deferredAt {
		s.findOrAdd(sh, batchIndex, i)
	}
	for n := 0; n < len(sh.pairs); n++ {
		// Only on a little-endian processor can a state that is still in its batch be read as a packed one.
		if littleEndian {
			n += s.loops.confirm(sh.pairs[n:], s.lastMask, s.words)
		}
		if n < len(sh.pairs) {
			s.findOrAdd(sh, batchIndex, sh.pairsAt[n])
		}
	}
	return len(sh.arrivals) - arrivedBefore
}

// lookAtHome reads the home buckets of a group, with no branch. A hash is likely to be a duplicate if its first match
// has the same hash, and is then given that slot's number. It is unmatched if no tag matches.
func (t *table) lookAtHome(hashes []uint64, numbers []uint32) (likely, unmatched uint) {
	numbers = numbers[:len(hashes)]
	for i := len(hashes) - 1; i >= 0; i-- {
		tag, rest := splitHash(hashes[i])
		bucket := unsafe.Add(t.base, t.home(hashes[i])*fullBucket)
		slot := firstMatch(matches(load64(bucket), tag))
		// With no match this reads the tags, which does no harm.
		stored := load64(slotAt(bucket, fullBucket, slot))
		numbers[i] = uint32(stored >> numberShift)
		difference := uint64(uint32(stored)^rest) >> 8
		isSame := (difference - 1) >> 63
		likely = 2*likely + uint(isSame)
		unmatched = 2*unmatched + uint(slot/slotsPerBucket)
	}
	return likely &^ unmatched, unmatched
}

// addUnmatched adds those of the chosen hashes whose home bucket has room and still no match, and returns their mask.
func (s *Set) addUnmatched(sh *shard, batchIndex, from int, chosen uint) (placed uint) {
	b := s.batches[batchIndex]
	placed = chosen
	for ; chosen != 0; chosen &= chosen - 1 {
		i := from + bits.TrailingZeros(chosen)
		tag, _ := splitHash(b.hashes[i])
		bucket := unsafe.Add(sh.base, sh.home(b.hashes[i])*fullBucket)
		tags := load64(bucket)
		isFull := tags >> 63
		if matches(tags, tag)|isFull == 0 {
			s.addArrival(sh, bucket, batchIndex, i)
		} else {
			placed -= chosen & -chosen
		}
	}
	return placed
}

// addArrival adds the state with the i-th hash of a batch to a bucket that has room, under a provisional number.
func (s *Set) addArrival(sh *shard, bucket unsafe.Pointer, batchIndex, i int) {
	b := s.batches[batchIndex]
	number := uint64(s.lenBefore + len(sh.arrivals))
	tag, rest := splitHash(b.hashes[i])
	slot := fillSlot(bucket, tag, number<<numberShift|uint64(rest))
	sh.arrivals = append(sh.arrivals, arrival{slot: slot, batch: uint32(batchIndex), at: uint32(i)})
	b.numbers[i] = uint32(number)
	b.fresh[i] = 1
}

// fillSlot writes the next slot of a full-size bucket that has room.
func fillSlot(bucket unsafe.Pointer, tag, content uint64) (slot unsafe.Pointer) {
	tags := load64(bucket)
	used := uint64(bits.Len64(tags))
	slot = slotAt(bucket, fullBucket, used/8)
	store64(slot, content)
	store64(bucket, tags|tag<<(used&63))
	return slot
}

// pairUp lists each chosen state with the one whose number it was given, and prefetches both.
func (s *Set) pairUp(sh *shard, b *Batch, from int, chosen uint) {
	before := len(sh.pairs)
	count := bits.OnesCount(chosen)
	sh.pairs = sh.pairs[:before+count]
	sh.pairsAt = sh.pairsAt[:before+count]
	pairs := sh.pairs[before:]
	pairsAt := sh.pairsAt[before:][:count]
	for n := range pairsAt {
		i := from + bits.TrailingZeros(chosen)
		chosen &= chosen - 1
		var packed unsafe.Pointer
		if number := int(b.numbers[i]); number < s.lenBefore {
			packed, _ = s.at(number)
		} else {
			packed = s.arrivedState(sh, number)
		}
		pairs[n] = pair{packed: packed, lastByte: unsafe.Add(packed, s.size-1), state: b.state(i, s.words)}
		pairsAt[n] = i
	}
	const addressesPerPair = int(unsafe.Sizeof(pair{}) / unsafe.Sizeof(uintptr(0)))
	prefetch(unsafe.Slice((*uintptr)(start(pairs)), addressesPerPair*count))
}

// arrivedState is the address, in its batch, of the state with a provisional number.
func (s *Set) arrivedState(sh *shard, number int) unsafe.Pointer {
	arrived := &sh.arrivals[number-s.lenBefore]
	return s.batches[arrived.batch].state(int(arrived.at), s.words)
}

// findOrAdd is the slow path for the state with the i-th hash of a batch. It ends, since makeRoom leaves free slots.
func (s *Set) findOrAdd(sh *shard, batchIndex, i int) {
	b := s.batches[batchIndex]
	tag, rest := splitHash(b.hashes[i])
	index := sh.home(b.hashes[i])
	for probe := uint64(1); ; probe++ {
		bucket := unsafe.Add(sh.base, index*fullBucket)
		tags := load64(bucket)
		for mask := matches(tags, tag); mask != 0; mask &= mask - 1 {
			stored := load64(slotAt(bucket, fullBucket, firstMatch(mask)))
			number := stored >> numberShift
			if uint32(stored)&^0xff == rest && s.hasNumber(sh, b.state(i, s.words), int(number)) {
				b.numbers[i] = uint32(number)
				return
			}
		}
		if hasRoom(tags) {
			s.addArrival(sh, bucket, batchIndex, i)
			return
		}
		index = sh.step(index, stride(probe))
	}
}

// hasNumber reports whether a state equals the one with a number, which may be provisional.
func (s *Set) hasNumber(sh *shard, state unsafe.Pointer, number int) bool {
	if number >= s.lenBefore {
		arrived := unsafe.Slice((*uint64)(s.arrivedState(sh, number)), s.words)
		return slices.Equal(arrived, unsafe.Slice((*uint64)(state), s.words))
	}
	sh.onePair[0].packed, _ = s.at(number)
	sh.onePair[0].state = state
	return s.loops.confirm(sh.onePair[:], s.lastMask, s.words) == 1
}

// resolveSlots writes the final numbers of a shard's arrivals into their slots.
func (s *Set) resolveSlots(sh *shard) {
	for _, arrived := range sh.arrivals {
		number := s.batches[arrived.batch].given[arrived.at]
		store32(unsafe.Add(arrived.slot, numberShift/8), uint64(number))
	}
}

// resolveBatch sets a batch's Numbers.
func (s *Set) resolveBatch(b *Batch) {
	for shard := range s.shards {
		arrivals := s.shards[shard].arrivals
		for i := b.bounds[shard]; i < b.bounds[shard+1]; i++ {
			if index := int(b.numbers[i]) - s.lenBefore; index >= 0 {
				arrived := &arrivals[index]
				b.numbers[i] = s.batches[arrived.batch].given[arrived.at]
			}
		}
	}
	b.Numbers = resize(b.Numbers, len(b.keptAs))
	for i, kept := range b.keptAs {
		b.Numbers[i] = b.numbers[b.place[kept]]
	}
}
