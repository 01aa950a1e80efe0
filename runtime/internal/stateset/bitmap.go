package stateset

// Where states are narrow and many, a bit for every possible hash takes less room than a table, and one access.
// The hash is a bijection, so unlike bitstate hashing this is exact. A bitmap never grows. Each shard has the words
// for its own range of hashes, which stand where a table has buckets.

import (
	"math/bits"
	"unsafe"
)

const (
	bitmapWord    = 8 // the size of a bitmap's buckets
	hashesPerWord = 8 * bitmapWord
)

// bitmapTable is the shape of one of count shards.
func bitmapTable(shard, count int, unused uint) table {
	// There are 2^(64-unused) hashes, and 2^6 in a word.
	total := uint64(1) << (64 - unused - 6)
	// Two shards may meet within a word. Each then has a copy of it, which is what the 2 more are for.
	return table{
		size:    bitmapWord,
		total:   total,
		first:   total * uint64(shard) / uint64(count),
		buckets: total/uint64(count) + 2,
	}
}

// addBits adds hashes in order, sets fresh to 1 for those that are new and 0 for others, and counts the new.
func (s *shard) addBits(hashes []uint64, fresh []uint8) (added int) {
	s.prefetch(hashes, 0, 2*group, 0)
	for from := 0; from < len(hashes); from += group {
		s.prefetch(hashes, from+2*group, group, 0)
		for i, hash := range hashes[from:min(from+group, len(hashes))] {
			fresh[from+i] = s.setBit(hash)
		}
	}
	return sum(fresh)
}

// setBit returns 1 if the hash is new.
func (s *shard) setBit(hash uint64) uint8 {
	key := hash >> (s.unused & 63)
	word := (*uint64)(unsafe.Add(s.base, (key/hashesPerWord-s.first)*bitmapWord))
	bit := key % hashesPerWord
	before := *word
	*word = before | 1<<bit
	return uint8(^before >> bit & 1)
}

// hashesInBitmap returns, in buffer, the hashes in the words from up to to.
func (s *shard) hashesInBitmap(buffer []uint64, from, to uint64) []uint64 {
	buffer = buffer[:0]
	for index := from; index < to; index++ {
		firstKey := (index + s.first) * hashesPerWord
		for word := *(*uint64)(s.bucket(index)); word != 0; word &= word - 1 {
			key := firstKey + uint64(bits.TrailingZeros64(word))
			buffer = append(buffer, key<<s.unused)
		}
	}
	return buffer
}
