package stateset

// A table is rebuilt from its own slots, in order, without reading any state from the queue. Each function here takes
// only the hashes that belong to its shard, so that one old shard can be split among several. With release, the old
// shard has no other reader, and its pages are given back as soon as they have been read.

import (
	"math/bits"
	"unsafe"
)

// takeRemainders adds the hashes of an old table of remainders, or of an old bitmap.
func (s *shard) takeRemainders(old *shard, release bool) {
	const bucketsAtOnce = 16
	var buffer [bucketsAtOnce * hashesPerWord]uint64
	for from := uint64(0); from < old.buckets; from += bucketsAtOnce {
		to := min(from+bucketsAtOnce, old.buckets)
		if old.size == bitmapWord {
			s.placeHashes(old.hashesInBitmap(buffer[:], from, to))
		} else {
			s.placeHashes(old.hashesIn(buffer[:], from, to))
		}
		if release {
			old.block.drop(int(from) * int(old.size))
		}
	}
	for hash := range old.spilled {
		s.placeHashes([]uint64{hash})
	}
}

// hashesIn returns, in buffer, the hashes in the buckets from up to to.
//
// A slot's probe number leads back to its home bucket, and that gives a lower bound for its key. The key is the first
// number from that bound on whose low bits are the remainder.
func (s *shard) hashesIn(buffer []uint64, from, to uint64) []uint64 {
	// 2^64/total in fixed point, which spares a division for each bucket. The product is at most 2 too low.
	whole, leftOver := bits.Div64(1, 0, s.total)
	fraction, _ := bits.Div64(leftOver, 0, s.total)
	unused := s.unused & 63
	lowestKeyOf := func(home uint64) uint64 {
		overall := home + s.first
		return (overall*whole + scale(overall, fraction)) >> unused
	}
	remainderMask := uint64(1)<<remainderBits(s.size) - 1
	toNextSlot := 1 - int(s.size/slotsPerBucket)
	count := 0
	for index := from; index < to; index++ {
		bucket := s.bucket(index)
		lowestHere := lowestKeyOf(index)
		slot := slotAt(bucket, s.size, 0)
		for tags := load64(bucket); tags != 0; tags >>= 8 {
			stored := s.loadSlot(slot)
			lowest := lowestHere
			if probe := stored >> probeShift & maxProbes; probe > 1 {
				lowest = lowestKeyOf(s.stepBack(index, probe*(probe-1)/2))
			}
			remainder := stored>>restShift<<tagBits + tags&tagMask
			key := lowest + (remainder-lowest)&remainderMask
			buffer[count] = key << unused
			count++
			slot = unsafe.Add(slot, toNextSlot)
		}
	}
	return buffer[:count]
}

// placeHashes adds hashes that are known to be new to a table of remainders or a bitmap.
func (s *shard) placeHashes(hashes []uint64) {
	for _, hash := range hashes {
		index := s.home(hash)
		if index >= s.buckets {
			continue
		}
		s.count++
		if s.size == bitmapWord {
			s.setBit(hash)
			continue
		}
		bucket := s.bucket(index)
		tags := load64(bucket)
		if !hasRoom(tags) {
			s.addAnywhere(hash)
			continue
		}
		key := hash >> (s.unused & 63)
		used := usedTagBits(tags)
		s.storeSlot(slotAt(bucket, s.size, used/8), slotContent(key, 1))
		store64(bucket, tags|tagOf(key)<<(used&63))
	}
}

// takeNumbers adds the slots of an old table of numbers.
func (s *shard) takeNumbers(old *shard, release bool) {
	for index := range old.buckets {
		bucket := old.bucket(index)
		slot := uint64(0)
		for tags := load64(bucket); tags != 0; tags >>= 8 {
			stored := load64(slotAt(bucket, fullBucket, slot))
			s.placeNumber(joinHash(tags&tagMask, uint32(stored)), stored>>numberShift)
			slot++
		}
		if release {
			old.block.drop(int(index) * fullBucket)
		}
	}
}

// placeNumber adds a state that is known to be new to a table of numbers.
func (s *shard) placeNumber(hash, number uint64) {
	index := s.home(hash)
	if index >= s.buckets {
		return
	}
	for probe := uint64(1); !hasRoom(load64(s.bucket(index))); probe++ {
		if probe > maxProbes+s.buckets {
			panic("stateset: a table of numbers is full")
		}
		index = s.step(index, stride(probe))
	}
	tag, rest := splitHash(hash)
	fillSlot(s.bucket(index), tag, number<<numberShift|uint64(rest))
	s.count++
}
