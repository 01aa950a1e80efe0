package stateset

import (
	"math/bits"
	"slices"
)

const (
	placeBits = 12
	// A cache is worth its memory once it has met this part of its size.
	fillAfter = 8
)

// Recent is one goroutine's cache of the states that it met lately. Breadth-first neighbours share most of
// their successors, so it removes many duplicates before they cost a miss in the big table.
type Recent struct {
	met    int
	cache  []uint64
	shift  uint // takes a hash to an entry
	keep   []uint8
	places *[1 << placeBits]uint32 // in the batch, for states that must be numbered
}

// Drop removes, in place, most of the states that it has been given lately, and never the first of its kind.
func (r *Recent) drop(states []uint64, words, cacheWords int) []uint64 {
	if r.cache == nil {
		r.met += len(states)
		if r.met >= cacheWords/fillAfter {
			entryBits := max(1, bits.Len(uint(cacheWords/words))-1)
			r.cache, r.shift = slices.Repeat(states[:words], 1<<entryBits), uint(64-entryBits)
		}
		return states
	}
	// In one loop, each load from the cache would wait to learn the address of the store before it.
	r.keep = room(r.keep, len(states)/words)
	loops := loopsFor(words)
	loops.swap(r.cache, r.shift, states, r.keep, words)
	return loops.compact(states, states, r.keep, words)
}

// merge hashes a batch's states, and removes in place most of those that repeat an earlier one of the batch.
// It leaves in b.kept where each state, or its double, now is.
func (r *Recent) merge(b *Batch, words int) (hashes []uint64) {
	hashes = b.hashWide(words)
	b.kept = room(b.kept, len(hashes))
	if r.places == nil {
		r.places = new([1 << placeBits]uint32)
	}
	states, kept := b.States, 0
	for i, hash := range hashes {
		// An entry from an earlier batch does no harm, since the state that it points at is compared.
		entry := &r.places[hash>>(64-placeBits)]
		state := states[i*words:][:words]
		if at := int(*entry); at >= kept || hashes[at] != hash || !slices.Equal(states[at*words:][:words], state) {
			for j, word := range state {
				states[kept*words+j] = word
			}
			hashes[kept], *entry = hash, uint32(kept)
			kept++
		}
		b.kept[i] = *entry
	}
	b.States = states[:kept*words]
	return hashes[:kept]
}
