package stateset

import "github.com/fgc/fgc/runtime/internal/workerpool"

const (
	// A table must grow when more than this many of every 64 slots might be in use.
	maxLoad = 55
	// Until all shards together have this many bytes, growing is dearer than memory, and they quadruple.
	quadrupleBelow = 8 << 20
	// Until they have this many, they grow at two thirds of maxLoad, where few buckets overflow.
	sparseBelow = 32 << 20
)

// bucketsFor is the fewest buckets that hold some states within maxLoad.
func bucketsFor(states int) uint64 { return uint64(states)*64/(maxLoad*slotsPerBucket) + 1 }

// fullestShare estimates how many of some states fall to the fullest shard, with a margin for an uneven split.
func fullestShare(states, shards int) int { return min(states, states/shards*9/8+64) }

// makeRoom ensures that every shard can take all that the round has for it, or reports that there is no memory. The
// shards grow together, since the others would only wait for one that grew alone.
func (s *Set) makeRoom(pool *workerpool.Pool) bool {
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

// growFor makes each shard large enough for so many states, or reports that there is no memory.
func (s *Set) growFor(states int, pool *workerpool.Pool) bool {
	old := &s.shards[0].table
	if old.size == bitmapWord {
		return true
	}
	needed := bucketsFor(states)
	fits := needed <= old.buckets
	bytes := old.total * uint64(old.size)
	if fits && (bytes >= sparseBelow || needed*3/2 <= old.buckets) {
		return true
	}
	factor := uint64(2)
	if 4*bytes <= quadrupleBelow {
		factor = 4
	}
	buckets := max(s.minBuckets, factor*old.buckets)
	for buckets < needed {
		buckets *= 2
	}
	if s.rebuild(len(s.shards), buckets, pool) {
		return true
	}
	// Near the cap on memory, the old tables may still do, or else ones that are only a little larger.
	return fits || s.rebuild(len(s.shards), max(s.minBuckets, needed+needed/4), pool)
}

// Split divides the tables, so that as many goroutines can insert at once. It must come before a round's first
// Partition. It does nothing if they are split already, or if memory is short.
func (s *Set) Split(shards int, pool *workerpool.Pool) {
	if len(s.shards) > 1 || shards <= 1 {
		return
	}
	needed := bucketsFor(fullestShare(s.len-s.evicted, shards))
	s.rebuild(shards, max(s.minBuckets, s.shards[0].buckets/uint64(shards), 2*needed), pool)
}

// shape describes one of count shards of so many buckets, in the form that takes least memory.
func (s *Set) shape(shard, count int, buckets uint64) table {
	t := table{size: fullBucket, buckets: buckets, first: buckets * uint64(shard), total: buckets * uint64(count)}
	if s.holdsNumbers {
		return t
	}
	if slotsSuffice(halfBucket, t.total, s.unused) {
		t.size = halfBucket
	}
	// A bitmap of up to twice the table's size is worth it, since it never has to grow.
	bitmap := bitmapTable(shard, count, s.unused)
	if s.shards[0].size == bitmapWord || bitmap.total*bitmapWord <= 2*t.total*uint64(t.size) {
		return bitmap
	}
	if !slotsSuffice(t.size, t.total, s.unused) {
		panic("stateset: a table has too few buckets to tell its states apart")
	}
	return t
}

// rebuild moves everything into count new shards of so many buckets, or reports that they do not fit.
func (s *Set) rebuild(count int, buckets uint64, pool *workerpool.Pool) bool {
	olds := s.shards
	// Either each shard succeeds one old shard, or all take their part of the only one.
	oneForOne := count == len(olds)
	if !oneForOne && len(olds) != 1 {
		panic("stateset: the tables are split twice")
	}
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
	shards := make([]shard, count)
	pool.Run(count, func(_, i int) {
		sh := &shards[i]
		sh.table = s.shape(i, count, buckets)
		sh.block = blocks[i]
		sh.base = start(blocks[i].Bytes)
		sh.unused = s.unused
		old := &olds[i%len(olds)]
		if s.holdsNumbers {
			sh.takeNumbers(old, oneForOne)
		} else {
			sh.takeRemainders(old, oneForOne)
		}
	})
	for i := range olds {
		s.budget.Free(olds[i].block)
	}
	s.shards = shards
	s.stats.Bitmap = each.size == bitmapWord
	if len(replaced) > 0 {
		s.stats.Growths++
	}
	return true
}
