package stateset

// Where states are narrow and many, a bit for every possible hash takes less room than a table, and one access.
// It never grows. Each shard has the words for its own range of hashes.

import (
	"math/bits"
	"unsafe"
)

// bitmapWord is the size of a bitmap's buckets, each of which has 64 hashes.
const bitmapWord = 8

// bitmapTable is the shape of one of count shards.
func bitmapTable(shard, count int, unused uint) table {
	total := uint64(1) << (64 - unused - 6)
	// Neighbours may share a word's range, so each has its own copy.
	return table{size: bitmapWord, total: total, first: total * uint64(shard) / uint64(count), buckets: total/uint64(count) + 2}
}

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
	number := hash >> (s.unused & 63)
	word := (*uint64)(unsafe.Add(s.base, (number/64-s.first)*bitmapWord))
	before := *word
	*word = before | 1<<(number%64)
	return uint8(^before >> (number % 64) & 1)
}

// recoverBits returns, in buffer, the hashes in the words from up to to.
func (s *shard) recoverBits(buffer []uint64, from, to uint64) []uint64 {
	buffer = buffer[:0]
	for index := from; index < to; index++ {
		for word := *(*uint64)(s.bucket(index)); word != 0; word &= word - 1 {
			buffer = append(buffer, ((index+s.first)*64+uint64(bits.TrailingZeros64(word)))<<s.unused)
		}
	}
	return buffer
}
