package stateset

// Wide states, and those whose number a graph needs, are kept only in the queue. A slot has the state's number and
// the rest of a 31-bit hash, which is enough to grow the table without reading any state. A match is confirmed by
// comparing whole states.
//
// A new state's number is not known until every shard has had its turn. Until then its slot holds a promise: the
// queue's length plus the state's place in the shard's list of arrivals.

import (
	"math/bits"
	"slices"
	"unsafe"
)

const (
	hashBits = 31
	hashDrop = 64 - hashBits
)

// arrival is a state that was new in this round.
type arrival struct {
	slot      unsafe.Pointer
	batch, at uint32 // at indexes the batch's hashes
}

// stride is the distance to the next probe. It ends up at 1, so that every bucket is reached.
func stride(probe uint64) uint64 {
	if probe > maxProbes {
		return 1
	}
	return probe
}

// split is a hash's tag, and its other bits where a loaded slot has them. The number lies above those.
func split(hash uint64) (tag uint64, rest uint32) {
	return hash>>hashDrop&0x7f | 0x80, uint32(hash >> (hashDrop + tagBits) << 8)
}

// addNumbers adds this shard's part of a batch in order, and gives each state its number or promise.
//
// No cache miss is waited for. A first pass adds the states for which the home bucket has room and no match, and
// starts to load what the others will need: further buckets, or the state that is likely to be equal.
func (s *Store) addNumbers(sh *shard, batchIndex, from, to int) {
	b := s.batches[batchIndex]
	hashes := b.hashes[:to]
	sh.late, sh.lateAt = sh.late[:0], sh.lateAt[:0]
	sh.pairs, sh.pairsAt = room(sh.pairs, to-from)[:0], room(sh.pairsAt, to-from)[:0]
	clear(b.fresh[from:to])
	sh.prefetch(hashes, from, 2*group, 0)
	for ; from < to; from += group {
		sh.prefetch(hashes, from+2*group, group, 0)
		some := hashes[from:min(from+group, to)]
		likely, unmatched := sh.glance(some, b.numbers[from:])
		added := s.addVacant(sh, batchIndex, from, unmatched)
		s.pairUp(sh, b, from, likely)
		sh.putOff(hashes, from, 1<<len(some)-1-likely-added)
	}
	// Of equal states, those that were put off come before those that met a likely match, since that stays first.
	for _, i := range sh.lateAt {
		s.probe(sh, batchIndex, i)
	}
	for n := 0; n < len(sh.pairs); n++ {
		// Elsewhere a promised state is not laid out as a packed one.
		if littleEndian {
			n += s.loops.confirm(sh.pairs[n:], s.lastMask, s.words)
		}
		if n < len(sh.pairs) {
			s.probe(sh, batchIndex, sh.pairsAt[n])
		}
	}
}

// glance looks at the home buckets, with no branch. It has a bit for each hash whose first match is the same hash,
// and gives it that number; and a bit for each that has no match.
func (t *table) glance(hashes []uint64, numbers []uint32) (likely, unmatched uint) {
	numbers = numbers[:len(hashes)]
	for i := len(hashes) - 1; i >= 0; i-- {
		tag, rest := split(hashes[i])
		bucket := unsafe.Add(t.base, t.home(hashes[i])*fullBucket)
		slot := lowest(matches(load64(bucket), tag))
		// With no match this reads the tags.
		stored := load64(slotAt(bucket, fullBucket, slot))
		numbers[i] = uint32(stored >> 32)
		likely = 2*likely + uint((uint64(uint32(stored)^rest)>>8-1)>>63)
		unmatched = 2*unmatched + uint(slot/slotsPerBucket)
	}
	return likely &^ unmatched, unmatched
}

// addVacant adds those of some hashes, a bit for each after from, that still have no match and have room at home.
func (s *Store) addVacant(sh *shard, batchIndex, from int, some uint) (added uint) {
	b := s.batches[batchIndex]
	for added = some; some != 0; some &= some - 1 {
		i := from + bits.TrailingZeros(some)
		tag, _ := split(b.hashes[i])
		bucket := unsafe.Add(sh.base, sh.home(b.hashes[i])*fullBucket)
		if tags := load64(bucket); matches(tags, tag)|tags>>63 == 0 {
			s.promise(sh, bucket, batchIndex, i)
		} else {
			added -= some & -some
		}
	}
	return added
}

// promise adds the state with the i-th hash of a batch to a bucket that has room.
func (s *Store) promise(sh *shard, bucket unsafe.Pointer, batchIndex, i int) {
	b := s.batches[batchIndex]
	number := uint64(s.settled + len(sh.arrivals))
	tag, rest := split(b.hashes[i])
	sh.arrivals = append(sh.arrivals, arrival{fill(bucket, tag, number<<32|uint64(rest)), uint32(batchIndex), uint32(i)})
	b.numbers[i], b.fresh[i] = uint32(number), 1
}

// fill writes the next slot of a full-size bucket that has room.
func fill(bucket unsafe.Pointer, tag, content uint64) (slot unsafe.Pointer) {
	tags := load64(bucket)
	used := uint64(bits.Len64(tags))
	slot = slotAt(bucket, fullBucket, used/8)
	store64(slot, content)
	store64(bucket, tags|tag<<(used&63))
	return slot
}

// pairUp lists some states, a bit for each after from, with those whose numbers they were given, and prefetches both.
func (s *Store) pairUp(sh *shard, b *Batch, from int, some uint) {
	before, count := len(sh.pairs), bits.OnesCount(some)
	sh.pairs = sh.pairs[:before+count]
	sh.pairsAt = sh.pairsAt[:before+count]
	pairs := sh.pairs[before:]
	pairsAt := sh.pairsAt[before:][:count]
	for n := range pairsAt {
		i := from + bits.TrailingZeros(some)
		some &= some - 1
		var packed unsafe.Pointer
		if number := int(b.numbers[i]); number < s.settled {
			packed, _ = s.at(number)
		} else {
			packed = s.promised(sh, number)
		}
		pairs[n], pairsAt[n] = pair{packed, unsafe.Add(packed, s.size-1), b.state(i, s.words)}, i
	}
	prefetch(unsafe.Slice((*uintptr)(start(pairs)), 3*count))
}

// promised is where the state with a promise lies.
func (s *Store) promised(sh *shard, promise int) unsafe.Pointer {
	arrived := &sh.arrivals[promise-s.settled]
	return s.batches[arrived.batch].state(int(arrived.at), s.words)
}

// probe finds or adds the state with the i-th hash of a batch, wherever it belongs.
func (s *Store) probe(sh *shard, batchIndex, i int) {
	b := s.batches[batchIndex]
	tag, rest := split(b.hashes[i])
	for index, probe := sh.home(b.hashes[i]), uint64(1); ; index, probe = sh.step(index, stride(probe)), probe+1 {
		bucket := unsafe.Add(sh.base, index*fullBucket)
		tags := load64(bucket)
		for mask := matches(tags, tag); mask != 0; mask &= mask - 1 {
			stored := load64(slotAt(bucket, fullBucket, lowest(mask)))
			if uint32(stored)&^0xff == rest && s.isNumbered(sh, int(stored>>32), b.state(i, s.words)) {
				b.numbers[i] = uint32(stored >> 32)
				return
			}
		}
		if int64(tags) >= 0 {
			s.promise(sh, bucket, batchIndex, i)
			return
		}
	}
}

func (s *Store) isNumbered(sh *shard, number int, state unsafe.Pointer) bool {
	if number >= s.settled {
		return slices.Equal(unsafe.Slice((*uint64)(s.promised(sh, number)), s.words), unsafe.Slice((*uint64)(state), s.words))
	}
	sh.one[0].packed, _ = s.at(number)
	sh.one[0].state = state
	return s.loops.confirm(sh.one[:], s.lastMask, s.words) == 1
}

// keepPromises writes the numbers of a shard's arrivals into their slots.
func (s *Store) keepPromises(sh *shard) {
	for _, arrived := range sh.arrivals {
		store32(unsafe.Add(arrived.slot, 4), uint64(s.batches[arrived.batch].given[arrived.at]))
	}
}

// resolve sets a batch's Numbers.
func (s *Store) resolve(b *Batch) {
	for shard := range s.shards {
		arrivals := s.shards[shard].arrivals
		for i := b.bounds[shard]; i < b.bounds[shard+1]; i++ {
			if promise := int(b.numbers[i]) - s.settled; promise >= 0 {
				arrived := &arrivals[promise]
				b.numbers[i] = s.batches[arrived.batch].given[arrived.at]
			}
		}
	}
	b.Numbers = room(b.Numbers, len(b.kept))
	for i, at := range b.kept {
		b.Numbers[i] = b.numbers[b.place[at]]
	}
}

// takeNumbers adds those of an old shard's slots that belong here.
func (s *shard) takeNumbers(old *shard, release bool) {
	for from := range old.buckets {
		source := old.bucket(from)
		for at, tags := uint64(0), load64(source); tags != 0; at, tags = at+1, tags>>8 {
			stored := load64(slotAt(source, fullBucket, at))
			s.placeNumber((uint64(uint32(stored))>>8<<tagBits|tags&0x7f)<<hashDrop, stored>>32)
		}
		if release {
			old.block.drop(int(from) * fullBucket)
		}
	}
}

// placeNumber adds a state that is known to be new, if it belongs here.
func (s *shard) placeNumber(hash, number uint64) {
	index := s.home(hash)
	if index >= s.buckets {
		return
	}
	for probe := uint64(1); int64(load64(s.bucket(index))) < 0; probe++ {
		index = s.step(index, stride(probe))
	}
	tag, rest := split(hash)
	fill(s.bucket(index), tag, number<<32|uint64(rest))
	s.count++
}
