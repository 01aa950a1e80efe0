package stateset

import (
	"math/bits"
	"unsafe"
)

// takeRemainders adds those of an old shard's hashes that belong here.
func (s *shard) takeRemainders(old *shard, release bool) {
	const stride = 16
	var hashes [stride * 64]uint64
	for from := uint64(0); from < old.buckets; from += stride {
		if to := min(from+stride, old.buckets); old.size == bitmapWord {
			s.place(old.recoverBits(hashes[:], from, to))
		} else {
			s.place(old.recover(hashes[:], from, to))
		}
		if release {
			old.block.drop(int(from) * int(old.size))
		}
	}
	for hash := range old.spilled {
		s.place([]uint64{hash})
	}
}

// recover returns, in buffer, the hashes in the buckets from up to to.
func (s *shard) recover(buffer []uint64, from, to uint64) []uint64 {
	// The lowest hash of bucket b is b*2^64/total, less at most 2.
	whole, remainder := bits.Div64(1, 0, s.total)
	fraction, _ := bits.Div64(remainder, 0, s.total)
	kept := uint64(1)<<keptBits(s.size) - 1
	unused := s.unused & 63
	count := 0
	leastOf := func(home uint64) uint64 {
		return ((home+s.first)*whole + scale(home+s.first, fraction)) >> unused
	}
	for index := from; index < to; index++ {
		bucket := s.bucket(index)
		least := leastOf(index)
		for slot, tags := slotAt(bucket, s.size, 0), load64(bucket); tags != 0; tags >>= 8 {
			stored := s.loadSlot(slot)
			probe, floor := stored>>8&maxProbes, least
			if probe > 1 {
				floor = leastOf(s.stepBack(index, probe*(probe-1)/2))
			}
			buffer[count] = (floor + (stored>>restShift<<tagBits+tags&0x7f-floor)&kept) << unused
			slot, count = unsafe.Add(slot, 1-int(s.size/slotsPerBucket)), count+1
		}
	}
	return buffer[:count]
}

// place adds those of hashes that belong here. They are known to be new.
func (s *shard) place(hashes []uint64) {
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
		bucket, key := s.bucket(index), hash>>(s.unused&63)
		if tags := load64(bucket); int64(tags) < 0 {
			s.addAnywhere(hash)
		} else {
			used := uint64(bits.Len64(tags))
			s.storeSlot(slotAt(bucket, s.size, used/8), key>>tagBits<<restShift|1<<8)
			store64(bucket, tags|(key&0x7f|0x80)<<(used&63))
		}
	}
}
