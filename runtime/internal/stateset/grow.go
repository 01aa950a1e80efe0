package stateset

import (
	"github.com/fgc/fgc/runtime/internal/workerpool"
)

const (
	// A table grows when this many of every 64 slots might be in use.
	maxLoad = 55
	// Until all shards together are this large, growing is dearer than memory.
	quadrupleBelow = 8 << 20
	// Until they are this large, they grow at two thirds of that load, where few buckets overflow.
	sparseBelow = 32 << 20
)

func bucketsFor(states int) uint64 { return uint64(states)*64/(maxLoad*slotsPerBucket) + 1 }

// fullestShare bounds how many of some states fall to one shard, with a margin for an uneven split.
func fullestShare(states, shards int) int { return min(states, states/shards*9/8+64) }

// makeRoom sees to it that every shard can take all that the round has for it. The shards grow together, since
// the others would only wait for one that grew alone.
func (s *Store) makeRoom(pool *workerpool.Pool) bool {
	fullest := 0
	for shard := range s.shards {
		count := s.shards[shard].count
		for _, b := range s.batches {
			count += b.bounds[shard+1] - b.bounds[shard]
		}
		fullest = max(fullest, count)
	}
	return s.growFor(fullest, pool)
}

// growFor makes each shard large enough for so many states.
func (s *Store) growFor(fullest int, pool *workerpool.Pool) bool {
	if s.shards[0].size == bitmapWord {
		return true
	}
	needed, old := bucketsFor(fullest), s.shards[0].table
	bytes := old.total * uint64(old.size)
	if needed <= old.buckets && (bytes >= sparseBelow || needed*3/2 <= old.buckets) {
		return true
	}
	buckets := max(s.minBuckets, 2*old.buckets)
	if 4*bytes <= quadrupleBelow {
		buckets = max(s.minBuckets, 4*old.buckets)
	}
	for buckets < needed {
		buckets *= 2
	}
	// Near the cap, a little more room is better than none.
	return s.rebuild(len(s.shards), buckets, pool) || needed <= old.buckets || s.rebuild(len(s.shards), needed+needed/4, pool)
}

// Split divides the tables, so that as many goroutines can insert at once. It comes before a round's first Sift,
// and does nothing if memory is short.
func (s *Store) Split(shards int, pool *workerpool.Pool) {
	if len(s.shards) == 1 && shards > 1 {
		// The margin is for an uneven split.
		s.rebuild(shards, max(s.minBuckets, s.shards[0].buckets/uint64(shards), 2*bucketsFor(fullestShare(s.len-s.forgotten, shards))), pool)
	}
}

// shape is one of count shards of so many buckets, in the form that takes least memory.
func (s *Store) shape(shard, count int, buckets uint64) table {
	t := table{size: fullBucket, buckets: buckets, first: buckets * uint64(shard), total: buckets * uint64(count)}
	if s.indexed {
		return t
	}
	if slotsSuffice(halfBucket, t.total, s.unused) {
		t.size = halfBucket
	}
	// A bitmap a little larger than the table is worth it, since it is the last to be built.
	bitmap := bitmapTable(shard, count, s.unused)
	if s.shards[0].size == bitmapWord || bitmap.total*bitmapWord <= 2*t.total*uint64(t.size) {
		return bitmap
	}
	return t
}

// rebuild moves everything into new tables, or reports that they do not fit.
func (s *Store) rebuild(count int, buckets uint64, pool *workerpool.Pool) bool {
	olds, shards := s.shards, make([]shard, count)
	oneForOne := count == len(olds)
	var replaced []*Block
	for i := range olds {
		if oneForOne && olds[i].block != nil {
			replaced = append(replaced, olds[i].block)
		}
	}
	each := s.shape(0, count, buckets)
	blocks := s.budget.replace(replaced, count, int(each.buckets)*int(each.size))
	if blocks == nil {
		return false
	}
	pool.Run(count, func(_, i int) {
		sh, old := &shards[i], &olds[i%len(olds)]
		sh.table = s.shape(i, count, buckets)
		sh.block, sh.base = blocks[i], start(blocks[i].Bytes)
		sh.unused = s.unused
		if s.indexed {
			sh.takeNumbers(old, oneForOne)
		} else {
			sh.takeRemainders(old, oneForOne)
		}
	})
	for i := range olds {
		s.budget.Free(olds[i].block)
	}
	if oneForOne && olds[0].buckets > 0 {
		s.stats.Growths++
	}
	s.stats.Bitmap = each.size == bitmapWord
	s.shards = shards
	return true
}
