package stateset

// States of one word are stored by quotienting (Cleary's compact hash tables). They are scrambled by a bijection, so
// a hash is as good as the state. The home bucket implies the hash's high bits, and so a slot and its tag keep only
// the low ones, the remainder, with the number of the probe that placed them.
//
// Two hashes with the same home and the same remainder are equal, as long as a bucket's range of hashes is no longer
// than a remainder can count: see slotsSuffice. Unlike hash compaction, this never confuses two states.
//
// A hash lies at the top of its word, where scale needs it. Its key is the same bits at the bottom.

import (
	"math"
	"unsafe"
)

const (
	// From the bottom up, a loaded slot has a byte that is not its own, the probe, and the key's bits above the tag.
	probeShift = 8
	probeBits  = 4
	restShift  = probeShift + probeBits
	maxProbes  = 1<<probeBits - 1

	// Multiplying by an odd number is a bijection.
	oddA = 0x9e3779b97f4a7c15
	oddB = 0xd6e8feb86659fd93
)

// scramble permutes the numbers of 64-unused bits, and leaves the result at the top of the word.
func scramble(state uint64, unused uint) uint64 {
	x := state * oddA << (unused & 63)
	upperHalf := x >> ((32 + unused/2) & 63)
	x ^= upperHalf << (unused & 63)
	return x * oddB
}

// slotContent is a key's slot as it is loaded, before the bits that do not fit are cut off.
func slotContent(key, probe uint64) uint64 { return key>>tagBits<<restShift | probe<<probeShift }

// remainderBits is how many bits of a key a bucket keeps. A bucket has as many bytes as one loaded slot has bits.
func remainderBits(size uintptr) uint { return tagBits + uint(size) - restShift }

// slotsSuffice reports whether remainders tell apart all the keys with one home, among total buckets of a size. The
// margins cover the rounding in hashesIn.
func slotsSuffice(size uintptr, total uint64, unused uint) bool {
	keysPerBucket := (math.MaxUint64/total + 4) >> unused
	return keysPerBucket+2 <= 1<<remainderBits(size)
}

// addRemainders adds hashes in order, sets fresh to 1 for those that are new and 0 for others, and counts the new.
func (s *shard) addRemainders(hashes []uint64, fresh []uint8) (added int) {
	s.clearDeferred()
	s.prefetch(hashes, 0, 2*group, 0)
	for from := 0; from < len(hashes); from += group {
		s.prefetch(hashes, from+2*group, group, 0)
		some := hashes[from:min(from+group, len(hashes))]
		var unsettled uint
		if s.size == halfBucket {
			unsettled = addAtHome[uint32](s, some, fresh[from:])
		} else {
			unsettled = addAtHome[uint64](s, some, fresh[from:])
		}
		s.deferInserts(hashes, from, unsettled)
	}
	// Deferring keeps the order among equal hashes: whatever stops one at home stops those after it.
	for i, hash := range s.deferred {
		fresh[s.deferredAt[i]] = s.addAnywhere(hash)
	}
	return sum(fresh)
}

// sum adds up flags, eight at a time: the multiplication gathers the sum of a word's bytes in the highest.
func sum(flags []uint8) (total int) {
	for ; len(flags) >= 8; flags = flags[8:] {
		total += int(load64(start(flags)) * lowBits >> 56)
	}
	for _, flag := range flags {
		total += int(flag)
	}
	return total
}

// addAtHome is the fast path. It settles a hash if the first matching slot of its home bucket is that hash, or if the
// bucket has no match and has room. It returns a bit for each other hash.
//
// Slot is what one load of a slot reads, so the size of a bucket is a constant in each instance.
func addAtHome[Slot uint32 | uint64](s *shard, hashes []uint64, fresh []uint8) (unsettled uint) {
	size := unsafe.Sizeof(Slot(0)) * slotsPerBucket
	fresh = fresh[:len(hashes)]
	for i, hash := range hashes {
		bucket := unsafe.Add(s.base, uintptr(s.home(hash))*size)
		key := hash >> (s.unused & 63)
		tag := tagOf(key)
		content := uint64(Slot(slotContent(key, 1)))
		tags := load64(bucket)
		if found := matches(tags, tag); found != 0 {
			slot := slotAt(bucket, size, firstMatch(found))
			var stored uint64
			if size == halfBucket {
				stored = load32(slot)
			} else {
				stored = load64(slot)
			}
			fresh[i] = 0
			if (stored^content)>>probeShift == 0 {
				continue
			}
		} else if hasRoom(tags) {
			used := usedTagBits(tags)
			slot := slotAt(bucket, size, used/8)
			if size == halfBucket {
				store32(slot, content)
			} else {
				store64(slot, content)
			}
			store64(bucket, tags|tag<<(used&63))
			fresh[i] = 1
			continue
		}
		unsettled |= 1 << (i & 63)
	}
	return unsettled
}

// addAnywhere adds a hash wherever it belongs, and returns 1 if it is new.
func (s *shard) addAnywhere(hash uint64) uint8 {
	key := hash >> (s.unused & 63)
	tag := tagOf(key)
	slotMask := uint64(math.MaxUint64) >> ((64 - s.size) & 63)
	index := s.home(hash)
	for probe := uint64(1); probe <= maxProbes; probe++ {
		bucket := s.bucket(index)
		content := slotContent(key, probe) & slotMask
		tags := load64(bucket)
		for mask := matches(tags, tag); mask != 0; mask &= mask - 1 {
			at := firstMatch(mask)
			// The tag is part of the remainder, and matches may be wrong about it.
			sameTag := tags>>(8*at&63)&0xff == tag
			if sameTag && s.loadSlot(slotAt(bucket, s.size, at))&^0xff == content {
				return 0
			}
		}
		if hasRoom(tags) {
			used := usedTagBits(tags)
			s.storeSlot(slotAt(bucket, s.size, used/8), content)
			store64(bucket, tags|tag<<(used&63))
			return 1
		}
		index = s.step(index, probe)
	}
	// So many full buckets in a row are too rare to cost anything, but the set must stay exact.
	if s.spilled[hash] {
		return 0
	}
	if s.spilled == nil {
		s.spilled = map[uint64]bool{}
	}
	s.spilled[hash] = true
	return 1
}

func (t *table) loadSlot(slot unsafe.Pointer) uint64 {
	if t.size == halfBucket {
		return load32(slot)
	}
	return load64(slot)
}

func (t *table) storeSlot(slot unsafe.Pointer, value uint64) {
	if t.size == halfBucket {
		store32(slot, value)
	} else {
		store64(slot, value)
	}
}
