package stateset

// These are the loops that run for every state. Each is a small function of its own, so that Go keeps its variables in
// registers, and is compiled once for each of the usual numbers of words. Each takes a state's first word, then those in
// the middle, then the last, so that the narrowest states have no inner loop. They check no bounds: their callers size
// the slices.

import (
	"math/bits"
	"unsafe"

	"github.com/fgc/fgc/runtime/machine"
)

// width selects the loops for states of so many words. The empty array selects those for any number.
type width interface {
	[0]uint64 | [1]uint64 | [2]uint64 | [3]uint64 | [4]uint64
}

// loops holds the instances for one width.
type loops struct {
	hash    func(hashes, states []uint64, words int)
	swap    func(cache []uint64, shift uint, states []uint64, changed []uint8, words int)
	compact func(out, states []uint64, keep []uint8, words int) []uint64
	pack    func(packed unsafe.Pointer, size int, states []uint64, words int)
	unpack  func(states []uint64, packed unsafe.Pointer, size int, lastMask uint64, words int)
	confirm func(pairs []pair, lastMask uint64, words int) (equal int)
}

func loopsOf[W width]() loops {
	return loops{hashStates[W], swapStates[W], compactStates[W], packStates[W], unpackStates[W], confirmPairs[W]}
}

var loopsByWords = [...]loops{
	loopsOf[[0]uint64](), loopsOf[[1]uint64](), loopsOf[[2]uint64](), loopsOf[[3]uint64](), loopsOf[[4]uint64](),
}

func loopsFor(words int) *loops {
	if words >= len(loopsByWords) {
		words = 0
	}
	return &loopsByWords[words]
}

// bytesOf is the size of a state. Given the size of a width other than the empty one, it folds to a constant.
func bytesOf(fixed uintptr, words int) int {
	if fixed == 0 {
		return 8 * words
	}
	return int(fixed)
}

// word is the word that lies at bytes after an address.
func word(state unsafe.Pointer, at int) *uint64 { return (*uint64)(unsafe.Add(state, at)) }

// hashStates mixes each state's words into hashBits bits, at the top of a word.
func hashStates[W width](hashes, states []uint64, words int) {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	for i := range hashes {
		state := unsafe.Add(start(states), i*bytes)
		hash := fold(oddA, *word(state, 0))
		for at := 8; at < bytes-8; at += 8 {
			hash = fold(hash, *word(state, at))
		}
		if bytes > 8 {
			hash = fold(hash, *word(state, bytes-8))
		}
		hashes[i] = hash * oddA >> hashDrop << hashDrop
	}
}

// fold mixes a word into a hash, by folding a 128-bit product in half.
func fold(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, oddB)
	return high ^ low
}

// swapStates puts each state in its entry of a cache of 2^(64-shift) states, and flags those that were not there.
func swapStates[W width](cache []uint64, shift uint, states []uint64, changed []uint8, words int) {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	for i := range changed {
		state := unsafe.Add(start(states), i*bytes)
		first, last := *word(state, 0), *word(state, bytes-8)
		hash := first * oddA
		for at := 8; at < bytes-8; at += 8 {
			hash = (bits.RotateLeft64(hash, 32) + *word(state, at)) * oddA
		}
		if bytes > 8 {
			hash = (bits.RotateLeft64(hash, 32) + last) * oddA
		}
		entry := unsafe.Add(start(cache), int(hash>>(shift&63))*bytes)
		difference := exchange(word(entry, 0), first)
		for at := 8; at < bytes-8; at += 8 {
			difference |= exchange(word(entry, at), *word(state, at))
		}
		if bytes > 8 {
			difference |= exchange(word(entry, bytes-8), last)
		}
		changed[i] = uint8(machine.Bit(difference != 0))
	}
}

// exchange stores a word, and returns the bits that changed.
func exchange(place *uint64, value uint64) (difference uint64) {
	difference = *place ^ value
	*place = value
	return difference
}

// compactStates returns, in out, the states whose flag is 1. Out must be as long as states, and may be the same slice.
// Every state is copied and only the count depends on the flag, since a branch would be mispredicted.
func compactStates[W width](out, states []uint64, keep []uint8, words int) []uint64 {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	kept := 0
	for i, flag := range keep {
		from := unsafe.Add(start(states), i*bytes)
		to := unsafe.Add(start(out), kept*bytes)
		*word(to, 0) = *word(from, 0)
		for at := 8; at < bytes-8; at += 8 {
			*word(to, at) = *word(from, at)
		}
		if bytes > 8 {
			*word(to, bytes-8) = *word(from, bytes-8)
		}
		kept += int(flag)
	}
	return out[:kept*words]
}

// packStates writes states size bytes apart. The last word of each runs over into what follows.
func packStates[W width](packed unsafe.Pointer, size int, states []uint64, words int) {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	for i := range 8 * len(states) / bytes {
		state := unsafe.Add(start(states), i*bytes)
		to := unsafe.Add(packed, i*size)
		for at := 0; at < bytes-8; at += 8 {
			store64(unsafe.Add(to, at), *word(state, at))
		}
		store64(unsafe.Add(to, bytes-8), *word(state, bytes-8))
	}
}

// unpackStates fills states from packed ones that lie size bytes apart.
func unpackStates[W width](states []uint64, packed unsafe.Pointer, size int, lastMask uint64, words int) {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	for i := range 8 * len(states) / bytes {
		state := unsafe.Add(start(states), i*bytes)
		from := unsafe.Add(packed, i*size)
		for at := 0; at < bytes-8; at += 8 {
			*word(state, at) = load64(unsafe.Add(from, at))
		}
		*word(state, bytes-8) = load64(unsafe.Add(from, bytes-8)) & lastMask
	}
}

// pair is a packed state and an unpacked one that may be equal to it. It holds only addresses to prefetch, which is
// why it has the last byte of the packed state too: that may lie in another cache line.
type pair struct{ packed, lastByte, state unsafe.Pointer }

// confirmPairs counts the pairs before the first whose states differ.
func confirmPairs[W width](pairs []pair, lastMask uint64, words int) (equal int) {
	bytes := bytesOf(unsafe.Sizeof(*new(W)), words)
	for i := range pairs {
		packed, state := pairs[i].packed, pairs[i].state
		difference := load64(unsafe.Add(packed, bytes-8))&lastMask ^ *word(state, bytes-8)
		for at := 0; at < bytes-8; at += 8 {
			difference |= load64(unsafe.Add(packed, at)) ^ *word(state, at)
		}
		if difference != 0 {
			return i
		}
	}
	return len(pairs)
}
