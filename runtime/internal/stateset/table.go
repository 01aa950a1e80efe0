package stateset

// A table is one shard of an open-addressed hash set: the buckets for one range of hashes. A bucket is half a cache
// line or a whole one. As in a Swiss table, it begins with a word of eight one-byte tags, and its eight slots fill in
// order. A tag is 7 bits of the hash under a set bit, so one subtraction finds the slots that may match, and the usual
// insert has no loop. Nothing is ever deleted from a bucket, so one that has room ends a probe sequence.
//
// A hash's home bucket rises with the hash. Growing therefore reads the old table and writes the new one in
// order, and gives the old pages back as it goes.
//
// Throughout this package a shift by a variable is masked with 63, which spares the compiler a test for larger ones.

import (
	"math/bits"
	"unsafe"
)

const (
	slotsPerBucket = 8
	halfBucket     = cacheLine / 2 // the size of a bucket with slots of 3 bytes
	fullBucket     = cacheLine     // the size of a bucket with slots of 7 bytes

	tagBits = 7
	tagMask = 1<<tagBits - 1
	tagUsed = 1 << tagBits

	// These have the lowest and the highest bit of every byte.
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// Hashes are inserted a group at a time, while the buckets of the next two groups are being prefetched.
	group = 16
)

type table struct {
	block *Block
	base  unsafe.Pointer // the first bucket
	size  uintptr        // the bytes in a bucket: halfBucket, fullBucket or bitmapWord

	// Think of all shards as one table of total buckets. This shard has so many of them, from first on.
	buckets, first, total uint64
}

// scale maps a hash evenly to one of count places, keeping the order (Lemire's multiply and shift).
func scale(hash, count uint64) uint64 {
	place, _ := bits.Mul64(hash, count)
	return place
}

// home is the first bucket to probe for a hash. It is t.buckets or more if the hash belongs to another shard.
func (t *table) home(hash uint64) uint64 { return scale(hash, t.total) - t.first }

func (t *table) bucket(index uint64) unsafe.Pointer { return unsafe.Add(t.base, uintptr(index)*t.size) }

// step is the bucket that comes distance after another. Probing is quadratic, 1, 2, 3... buckets on, which keeps the
// probes near and breaks up clusters.
func (t *table) step(index, distance uint64) uint64 {
	index += distance
	for index >= t.buckets {
		index -= t.buckets
	}
	return index
}

// stepBack is the bucket that comes distance before another.
func (t *table) stepBack(index, distance uint64) uint64 {
	for index < distance {
		index += t.buckets
	}
	return index - distance
}

// prefetch starts to load, for up to count hashes from the index from, the bucket that lies offset after the home.
func (t *table) prefetch(hashes []uint64, from, count int, offset uint64) {
	if from < len(hashes) {
		base := uintptr(t.base) + uintptr(offset-t.first)*t.size
		prefetchScaled(hashes[from:min(from+count, len(hashes))], t.total, t.size, base)
	}
}

// tagOf makes a tag of the lowest bits of a key.
func tagOf(key uint64) uint64 { return key&tagMask | tagUsed }

// hasRoom reports whether a bucket's last tag is unused.
func hasRoom(tags uint64) bool { return int64(tags) >= 0 }

// matches has the high bit set in each byte of tags that equals tag. A byte above the first match may be flagged
// wrongly, but only if it is in use.
func matches(tags, tag uint64) uint64 {
	difference := tags ^ tag*lowBits
	return (difference - lowBits) &^ difference & highBits
}

// firstMatch is the lowest slot that a mask from matches has, or slotsPerBucket if it has none.
func firstMatch(mask uint64) uint64 { return uint64(bits.TrailingZeros64(mask)) / 8 }

// usedTagBits is 8 times the number of slots in use.
func usedTagBits(tags uint64) uint64 { return uint64(bits.Len64(tags)) }

// slotAt is the address of the byte before a slot, so that one load of 4 or 8 bytes has the slot above a low byte.
// Slots run down from the bucket's end. The low byte thus belongs to the next slot, or after the last to the tags,
// and may be zeroed when a slot is first filled, provided that the tags are written afterwards.
func slotAt(bucket unsafe.Pointer, size uintptr, slot uint64) unsafe.Pointer {
	return unsafe.Add(bucket, slotOffset(size, slot))
}

func slotOffset(size uintptr, slot uint64) uintptr {
	width := size / slotsPerBucket
	return size - width - uintptr(slot)*(width-1)
}
