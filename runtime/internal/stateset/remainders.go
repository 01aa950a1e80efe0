package stateset

// States of one word are scrambled by a bijection, so a hash is as good as the state. The home bucket gives away
// the hash's high bits, and a slot keeps only the low ones and the number of the probe that placed it (Cleary's
// compact hashing). Two hashes with the same home and the same low bits are equal, as long as a bucket's range of
// hashes is no longer than the low bits can count: see slotsSuffice. Nothing is ever taken on trust.

import (
	"math"
	"math/bits"
	"unsafe"
)

const (
	tagBits   = 7
	probeBits = 4
	maxProbes = 1<<probeBits - 1
	// A loaded slot is the hash's bits above the tag, then the probe, then a byte that is not the slot's.
	restShift = probeBits + 8

	oddA = 0x9e3779b97f4a7c15
	oddB = 0xd6e8feb86659fd93
)

// scramble permutes the numbers of 64-unused bits, and leaves the result at the top of the word.
func scramble(state uint64, unused uint) uint64 {
	x := state * oddA << (unused & 63)
	x ^= x >> ((32 + unused/2) & 63) << (unused & 63)
	return x * oddB
}

// keptBits is how many low bits of a hash a bucket of this size keeps.
func keptBits(size uintptr) uint { return tagBits + uint(size) - restShift }

// slotsSuffice reports whether slots of 3 bytes tell apart the hashes of one of total buckets. The margin
// covers the rounding in recover. Slots of 7 bytes always do, from minBuckets on.
func slotsSuffice(size uintptr, total uint64, unused uint) bool {
	return (math.MaxUint64/total+4)>>unused+2 <= 1<<keptBits(size)
}

// addRemainders adds hashes in order, sets fresh to 1 for those that are new and 0 for others, and counts them.
func (s *shard) addRemainders(hashes []uint64, fresh []uint8) (added int) {
	s.late, s.lateAt = s.late[:0], s.lateAt[:0]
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
		s.putOff(hashes, from, unsettled)
	}
	// Putting these off keeps the order among equal hashes: whatever stops one at home stops those after it.
	for i, hash := range s.late {
		fresh[s.lateAt[i]] = s.addAnywhere(hash)
	}
	return sum(fresh)
}

// sum adds up flags, eight at a time.
func sum(flags []uint8) (total int) {
	for ; len(flags) >= 8; flags = flags[8:] {
		total += int(load64(start(flags)) * lowBits >> 56)
	}
	for _, flag := range flags {
		total += int(flag)
	}
	return total
}

// addAtHome settles each hash that the first match in its home bucket settles. It has a bit for each other.
func addAtHome[Slot uint32 | uint64](s *shard, hashes []uint64, fresh []uint8) (unsettled uint) {
	size := unsafe.Sizeof(Slot(0)) * slotsPerBucket
	fresh = fresh[:len(hashes)]
	for i, hash := range hashes {
		bucket := unsafe.Add(s.base, uintptr(s.home(hash))*size)
		key := hash >> (s.unused & 63)
		tag := key&0x7f | 0x80
		rest := uint64(Slot(key>>tagBits<<restShift | 1<<8))
		tags := load64(bucket)
		if found := matches(tags, tag); found != 0 {
			slot := slotAt(bucket, size, lowest(found))
			var stored uint64
			if size == halfBucket {
				stored = load32(slot)
			} else {
				stored = load64(slot)
			}
			fresh[i] = 0
			if (stored^rest)>>8 == 0 {
				continue
			}
		} else if int64(tags) >= 0 {
			used := uint64(bits.Len64(tags))
			if slot := slotAt(bucket, size, used/8); size == halfBucket {
				store32(slot, rest)
			} else {
				store64(slot, rest)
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
	tag := key&0x7f | 0x80
	slotMask := uint64(math.MaxUint64) >> ((64 - s.size) & 63)
	index := s.home(hash)
	for probe := uint64(1); probe <= maxProbes; probe++ {
		bucket := s.bucket(index)
		rest := (key>>tagBits<<restShift | probe<<8) & slotMask
		tags := load64(bucket)
		for mask := matches(tags, tag); mask != 0; mask &= mask - 1 {
			if at := lowest(mask); tags>>(8*at&63)&0xff == tag && s.loadSlot(slotAt(bucket, s.size, at))&^0xff == rest {
				return 0
			}
		}
		if int64(tags) >= 0 {
			used := usedSlots(tags)
			s.storeSlot(slotAt(bucket, s.size, used), rest)
			store64(bucket, tags|tag<<(8*used&63))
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
