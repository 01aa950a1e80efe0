package stateset

// Partition drops some of a batch's duplicates, hashes the rest and groups them by shard, ready for Add.
//
// Goroutines may partition batches at the same time, each with its own cache. Position says where the batch comes in
// the order in which batches are added, and a batch that has been through a cache must be added.
func (s *Set) Partition(b *Batch, position int, cache *DuplicateCache) {
	var hashes []uint64
	if s.reportsNumbers {
		// Every state needs its number, which a cache of earlier batches would not know.
		hashes = cache.mergeWithinBatch(b, s.words)
	} else {
		b.States = cache.dropSeen(b.States, position, s.words, s.tuning.CacheWords)
		hashes = s.hash(b)
	}
	s.groupByShard(b, hashes)
	b.behindLine = s.anyBehindLine(b.States)
}

// groupByShard sets a batch's hashes, bounds, place and origin from its hashes in order, and sizes its other slices.
func (s *Set) groupByShard(b *Batch, hashes []uint64) {
	count := len(hashes)
	b.shards = len(s.shards)
	b.fresh = resize(b.fresh, count)
	b.place = resize(b.place, count)
	b.bounds = resize(b.bounds, b.shards+2)
	if b.shards == 1 {
		// The hashes are grouped already, so the two buffers only change places.
		b.unsorted = b.hashes
		b.hashes = hashes
		b.bounds[0] = 0
		b.bounds[1] = count
		for i := range b.place {
			b.place[i] = uint32(i)
		}
	} else {
		b.unsorted = hashes
		b.hashes = resize(b.hashes, count)
		reclaim(b.hashes)
		if b.shards <= lanes && count < 1<<laneBits {
			b.sortForFewShards(uint64(b.shards))
		} else {
			b.sortByShard(uint64(b.shards))
		}
	}
	if s.holdsNumbers {
		b.numbers = resize(b.numbers, count)
		b.given = resize(b.given, count)
		b.origin = resize(b.origin, count)
		for i, place := range b.place {
			b.origin[place] = uint32(i)
		}
	}
}

// sortByShard is a counting sort. It is stable, so each shard sees its states in the batch's order.
//
// It works within b.bounds. Shard i is counted at index i+2, so after the running sum index i+1 has where the shard
// begins. That is its cursor, which stops where the shard ends, as bounds requires.
func (b *Batch) sortByShard(shards uint64) {
	clear(b.bounds)
	counts := b.bounds[2:]
	for _, hash := range b.unsorted {
		counts[scale(hash, shards)]++
	}
	for shard := 1; shard < len(counts); shard++ {
		counts[shard] += counts[shard-1]
	}
	cursors := b.bounds[1:]
	hashes := b.hashes
	place := b.place[:len(b.unsorted)]
	for i, hash := range b.unsorted {
		cursor := &cursors[scale(hash, shards)]
		at := *cursor
		hashes[at] = hash
		place[i] = uint32(at)
		*cursor = at + 1
	}
}

// The counters of a few shards fit in one register, a lane for each.
const (
	laneBits = 16
	lanes    = 64 / laneBits
	// Multiplying by this puts in each lane the sum of those below it.
	sumLowerLanes = 0x0001_0001_0001_0000
)

// sortForFewShards is sortByShard with its counters in lanes. In memory, so few counters would each be loaded straight
// after being stored, again and again.
func (b *Batch) sortForFewShards(shards uint64) {
	starts := countByShard(b.unsorted, shards) * sumLowerLanes
	ends := distribute(b.hashes, b.place, b.unsorted, shards, starts)
	b.bounds[0] = 0
	for shard := range shards {
		b.bounds[shard+1] = int(uint16(ends >> (laneBits * shard)))
	}
}

//go:noinline
func countByShard(hashes []uint64, shards uint64) (counts uint64) {
	for _, hash := range hashes {
		counts += 1 << (laneBits * scale(hash, shards) & 63)
	}
	return counts
}

// distribute copies hashes to sorted. It takes lanes with where each shard begins, and returns where each ends.
//
//go:noinline
func distribute(sorted []uint64, place []uint32, hashes []uint64, shards, cursors uint64) uint64 {
	place = place[:len(hashes)]
	for i, hash := range hashes {
		shift := laneBits * scale(hash, shards) & 63
		at := uint16(cursors >> shift)
		*word(start(sorted), 8*int(at)) = hash
		place[i] = uint32(at)
		cursors += 1 << shift
	}
	return cursors
}

// reclaim takes back the cache lines of a buffer that other threads have read, and spoils its content. One store to
// each line has many of them on their way at once, where filling the buffer in order would have few.
func reclaim(buffer []uint64) {
	for i := 0; i < len(buffer); i += cacheLine / 8 {
		buffer[i] = 0
	}
}
