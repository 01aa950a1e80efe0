package stateset

import (
	"math/bits"
	"slices"
)

const (
	// A cache is allocated only once it has been shown 1/allocateAfter of its size, so a small search has none.
	allocateAfter = 8
	// The cache that merges within a batch has 2^mergeBits entries.
	mergeBits = 12
)

// DuplicateCache is one goroutine's direct-mapped cache of the states that it met lately. Breadth-first neighbours
// share most of their successors, so it removes many duplicates before they cost a miss in the large tables. It holds
// whole states, and never takes a new one for a duplicate. The zero value is empty.
type DuplicateCache struct {
	// These are for dropSeen.
	wordsShown int      // how much it has been shown, until it is allocated
	states     []uint64 // the entries
	shift      uint     // takes a hash to an entry
	position   int      // that of the latest batch that it has seen
	keep       []uint8  // for each state of a batch, 1 unless it was in the cache

	// For mergeWithinBatch, an entry is the index of a state in the batch.
	indexes *[1 << mergeBits]uint32
}

// dropSeen removes, in place, most of the states that it has seen lately, and never a first occurrence.
func (c *DuplicateCache) dropSeen(states []uint64, position, words, cacheWords int) []uint64 {
	if position < c.position {
		// This batch was stolen from another thread, and comes before some that the cache has seen. It may have the
		// first occurrence of a cached state.
		return states
	}
	c.position = position
	if c.states == nil {
		c.wordsShown += len(states)
		if c.wordsShown >= cacheWords/allocateAfter {
			c.allocate(states[:words], cacheWords)
		}
		return states
	}
	// In one loop, each load from the cache would wait to learn the address of the store before it.
	c.keep = resize(c.keep, len(states)/words)
	loops := loopsFor(words)
	loops.swap(c.states, c.shift, states, c.keep, words)
	return loops.compact(states, states, c.keep, words)
}

// allocate fills every entry with a state that has been seen. Zeros would not do, since they are a state too.
func (c *DuplicateCache) allocate(seen []uint64, cacheWords int) {
	entryBits := max(1, bits.Len(uint(cacheWords/len(seen)))-1)
	c.states = slices.Repeat(seen, 1<<entryBits)
	c.shift = uint(64 - entryBits)
}

// mergeWithinBatch removes, in place, most of the states that repeat an earlier one of the same batch, and returns the
// hashes of the rest. It leaves in b.keptAs where each state, or its equal, now is.
func (c *DuplicateCache) mergeWithinBatch(b *Batch, words int) (hashes []uint64) {
	hashes = b.hashWide(words)
	b.keptAs = resize(b.keptAs, len(hashes))
	if c.indexes == nil {
		c.indexes = new([1 << mergeBits]uint32)
	}
	states := b.States
	kept := 0
	for i, hash := range hashes {
		state := states[i*words:][:words]
		// An entry from an earlier batch does no harm, since the state that it points at is compared.
		entry := &c.indexes[hash>>(64-mergeBits)]
		at := int(*entry)
		if at >= kept || hashes[at] != hash || !slices.Equal(states[at*words:][:words], state) {
			for j, word := range state {
				states[kept*words+j] = word
			}
			hashes[kept] = hash
			*entry = uint32(kept)
			kept++
		}
		b.keptAs[i] = *entry
	}
	b.States = states[:kept*words]
	return hashes[:kept]
}
