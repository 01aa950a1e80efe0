package stateset

// A table is one shard of a hash set: the buckets for one range of hashes. A bucket is half a cache line or a
// whole one. It has a word of eight one-byte tags, and eight slots that fill in order. A tag is 7 bits of the hash
// under a set bit, so one subtraction finds the slots that may match, and the usual insert has no loop.
//
// A hash's home bucket rises with the hash. Growing therefore reads the old table and writes the new one in
// order, and gives the old pages back as it goes.

import (
	"math/bits"
	"unsafe"
)

const (
	slotsPerBucket = 8
	halfBucket     = cacheLine / 2 // slots of 3 bytes
	fullBucket     = cacheLine     // slots of 7 bytes

	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// Prefetches go out a group at a time, two groups ahead of the inserts.
	group = 16
)

type table struct {
	block *Block
	base  unsafe.Pointer
	size  uintptr // of a bucket
	// This shard has the buckets from first on, of total in all shards.
	buckets, first, total uint64
}

// scale maps a hash evenly to one of count places, keeping the order.
func scale(hash, count uint64) uint64 {
	place, _ := bits.Mul64(hash, count)
	return place
}

func (t *table) home(hash uint64) uint64 { return scale(hash, t.total) - t.first }

func (t *table) bucket(index uint64) unsafe.Pointer { return unsafe.Add(t.base, uintptr(index)*t.size) }

// step is the bucket that comes distance after another. Probes go 1, 2, 3... buckets on, which keeps them near
// and breaks up clusters.
func (t *table) step(index, distance uint64) uint64 {
	for index += distance; index >= t.buckets; {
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

// prefetch starts to load, for hashes[from:from+count], the bucket that lies offset after the home.
func (t *table) prefetch(hashes []uint64, from, count int, offset uint64) {
	if from < len(hashes) {
		prefetchScaled(hashes[from:min(from+count, len(hashes))], t.total, t.size, uintptr(t.base)+uintptr(offset-t.first)*t.size)
	}
}

// matches has the high bit set in each byte of tags that is tag. Above the first, a byte may be set wrongly, but
// only if it is in use.
func matches(tags, tag uint64) uint64 {
	x := tags ^ tag*lowBits
	return (x - lowBits) &^ x & highBits
}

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

// lowest is the first slot that a mask from matches has.
func lowest(mask uint64) uint64 { return uint64(bits.TrailingZeros64(mask)) / 8 }

func usedSlots(tags uint64) uint64 { return uint64(bits.Len64(tags)) / 8 }
