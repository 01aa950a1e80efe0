package stateset

// group sorts a batch's hashes by shard.
func (s *Store) group(b *Batch, hashes []uint64) {
	if s.indexed {
		b.numbers, b.given = room(b.numbers, len(hashes)), room(b.given, len(hashes))
	}
	b.fresh, b.place, b.bounds = room(b.fresh, len(hashes)), room(b.place, len(hashes)), room(b.bounds, len(s.shards)+2)
	if len(s.shards) == 1 {
		b.hashes, b.unsorted, b.bounds[0], b.bounds[1] = hashes, b.hashes, 0, len(hashes)
		for i := range b.place {
			b.place[i] = uint32(i)
		}
	} else {
		b.unsorted = hashes
		b.hashes = room(b.hashes, len(hashes))
		Reclaim(b.hashes)
		if len(s.shards) <= 4 && len(hashes) < 1<<16 {
			b.scatterFew(uint64(len(s.shards)))
		} else {
			b.scatter(uint64(len(s.shards)))
		}
	}
	if s.indexed {
		b.origin = room(b.origin, len(hashes))
		for i, place := range b.place {
			b.origin[place] = uint32(i)
		}
	}
}

// scatter is a counting sort by shard. It is stable, so each shard sees its states in the batch's order.
func (b *Batch) scatter(shards uint64) {
	clear(b.bounds)
	counts := b.bounds[2:]
	for _, hash := range b.unsorted {
		counts[scale(hash, shards)]++
	}
	for shard := 1; shard < len(counts); shard++ {
		counts[shard] += counts[shard-1]
	}
	next := b.bounds[1:]
	hashes := b.hashes
	place := b.place[:len(b.unsorted)]
	for i, hash := range b.unsorted {
		cursor := &next[scale(hash, shards)]
		at := *cursor
		hashes[at] = hash
		place[i] = uint32(at)
		*cursor = at + 1
	}
}

// scatterFew is scatter with the counters in one register, 16 bits each. In memory, so few would be read straight
// after being written, again and again.
func (b *Batch) scatterFew(shards uint64) {
	next := distribute(b.hashes, b.place, b.unsorted, shards, countByShard(b.unsorted, shards)*0x0001_0001_0001_0000)
	b.bounds[0] = 0
	for shard := range shards {
		b.bounds[shard+1] = int(uint16(next >> (16 * shard)))
	}
}

//go:noinline
func countByShard(hashes []uint64, shards uint64) (counts uint64) {
	for _, hash := range hashes {
		counts += 1 << (16 * scale(hash, shards) & 63)
	}
	return counts
}

// distribute takes where each shard begins, and returns where each ends.
//
//go:noinline
func distribute(sorted []uint64, place []uint32, hashes []uint64, shards, next uint64) uint64 {
	place = place[:len(hashes)]
	for i, hash := range hashes {
		shift := 16 * scale(hash, shards) & 63
		at := uint16(next >> shift)
		*word(start(sorted), 8*int(at)) = hash
		place[i] = uint32(at)
		next += 1 << shift
	}
	return next
}

// Reclaim takes back cache lines that other threads have read, and spoils their content. A store to each has many
// lines on their way at once, where filling them in order would have few.
func Reclaim(buffer []uint64) {
	for i := 0; i < len(buffer); i += cacheLine / 8 {
		buffer[i] = 0
	}
}
