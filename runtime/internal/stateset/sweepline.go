package stateset

// This is the sweep-line method (Christensen, Kristensen and Mailund), with a progress measure that is guessed.
//
// A long search usually has a counter that only drifts one way. Take its greatest value in the early part of the queue
// as the sweep line: no state beyond the line can lie in that part. So the tables evict the early part, and stay small
// enough for the processor's cache. The queue keeps every state, since traces need them.
//
// Every state that is added is tested against the line. If one is not beyond it, the tables take back the whole queue
// before that state is looked up, and never evict again. The set is therefore exact whatever the measure. The published
// method would instead explore such a state's successors again, which would change the counts and the traces.

import (
	"math"

	"github.com/fgc/fgc/runtime/machine"
)

// ProgressMeasure is some bits of a state, at most 64, which may say how far a search has come.
type ProgressMeasure struct {
	Offset, Width int
	Falling       bool // the bits count down, so the measure is their complement
}

// sweepLine says what the tables have evicted.
type sweepLine struct {
	measures []ProgressMeasure // the candidates, or once states have been evicted the one in use
	evicted  int               // the states before this one are not in the tables
	line     uint64            // the greatest measure of an evicted state
	tryAt    int               // how many states the tables must hold before the next try
}

const (
	// An eviction keeps the latest 1/keptPart of the states in the tables.
	keptPart = 8
	// A measure is first tried on about this many states of a stretch.
	sampleSize = 256
	// The queue is scanned this many words at a time.
	scanWords = 1024
)

// OfferMeasures lets the tables evict by the first of the measures that proves to advance.
func (s *Set) OfferMeasures(measures []ProgressMeasure) {
	if s.evicted > 0 {
		panic("stateset: the measure changes after an eviction")
	}
	s.measures = measures
}

// extremes returns the least and the greatest measure of some states.
//
//go:noinline
func (m ProgressMeasure) extremes(states []uint64, words int) (least, greatest uint64) {
	mask := machine.Ones(m.Width)
	flip := machine.Bit(m.Falling) * math.MaxUint64
	// These index the words with the lowest and the highest bit, and advance together from state to state.
	low := m.Offset / 64
	high := (m.Offset + m.Width - 1) / 64
	shift := uint(m.Offset % 64)
	least = math.MaxUint64
	for high < len(states) {
		lowPart := states[low] >> (shift & 63)
		// This shifts left by 64-shift. If both parts are of one word, it lands above the mask.
		highPart := states[high] << 1 << (^shift & 63)
		value := ((lowPart | highPart) ^ flip) & mask
		least = min(least, value)
		greatest = max(greatest, value)
		low += words
		high += words
	}
	return least, greatest
}

// anyBehindLine reports whether one of states may have been evicted.
func (s *Set) anyBehindLine(states []uint64) bool {
	if s.evicted == 0 {
		return false
	}
	least, _ := s.measures[0].extremes(states, s.words)
	return least <= s.line
}

// tryToEvict evicts most states, if the tables are large and a measure has left those states well behind. After a
// failure the tables must double before the next try, so all tries together cost about one scan of the queue.
func (s *Set) tryToEvict() {
	held := s.len - s.evicted
	if len(s.measures) == 0 || held < s.tryAt {
		return
	}
	kept := max(1, held/keptPart)
	firstKept := s.len - kept
	early := s.sample(s.evicted, firstKept)
	latest := s.sample(s.len-max(1, kept/2), s.len)
	for _, measure := range s.measures {
		front, _ := measure.extremes(latest, s.words)
		_, sampledLine := measure.extremes(early, s.words)
		if sampledLine >= front {
			continue
		}
		// The samples only choose the measure. The line must hold for every state that is evicted.
		line := s.line
		s.scan(s.evicted, firstKept, func(_ int, states []uint64) {
			_, greatest := measure.extremes(states, s.words)
			line = max(line, greatest)
		})
		if line < front {
			s.evict(firstKept, measure, line)
			return
		}
		break
	}
	s.tryAt *= 2
}

// evict drops the states before firstKept, none of which has a measure above line.
func (s *Set) evict(firstKept int, measure ProgressMeasure, line uint64) {
	if s.evicted > 0 && (measure != s.measures[0] || line < s.line) {
		panic("stateset: the sweep line no longer covers the evicted states")
	}
	s.stats.Evicted += firstKept - s.evicted
	s.measures = []ProgressMeasure{measure}
	s.line = line
	s.clearTables()
	s.fillTables(firstKept)
}

// recoverEvicted takes back the evicted states for good, or reports that they do not fit.
func (s *Set) recoverEvicted() bool {
	// Empty tables cost nothing to grow.
	s.clearTables()
	if !s.growFor(fullestShare(s.len, len(s.shards)), nil) {
		return false
	}
	s.stats.Recoveries++
	s.measures = nil
	s.fillTables(0)
	return true
}

// sample returns states from all over a stretch of the queue, among them its last.
func (s *Set) sample(from, to int) (states []uint64) {
	step := (to-from)/sampleSize + 1
	for end := to; end > from; end -= step {
		states = s.Read(states, end-1, end)
	}
	return states
}

// scan visits a stretch of the queue, a chunk at a time. First is the number of the chunk's first state.
func (s *Set) scan(from, to int, visit func(first int, states []uint64)) {
	var states []uint64
	step := max(1, scanWords/s.words)
	for first := from; first < to; first += step {
		states = s.Read(states[:0], first, min(first+step, to))
		visit(first, states)
	}
}

func (s *Set) clearTables() {
	for i := range s.shards {
		sh := &s.shards[i]
		clear(sh.block.Bytes)
		sh.count = 0
		sh.spilled = nil
	}
}

// fillTables puts the queue into empty tables, from a state on. The states before it count as evicted.
func (s *Set) fillTables(from int) {
	s.evicted = from
	var b Batch
	s.scan(from, s.len, func(first int, states []uint64) {
		b.States = states
		s.groupByShard(&b, s.hash(&b))
		for i := range s.shards {
			s.placeBatch(i, &b, first)
		}
	})
}

// placeBatch adds a shard's part of a batch that is the queue's states from first on.
func (s *Set) placeBatch(shard int, b *Batch, first int) {
	const prefetched = 4 * group
	sh := &s.shards[shard]
	end := b.bounds[shard+1]
	for at := b.bounds[shard]; at < end; at += prefetched {
		hashes := b.hashes[at:min(at+prefetched, end)]
		sh.prefetch(hashes, 0, len(hashes), 0)
		if !s.holdsNumbers {
			sh.placeHashes(hashes)
			continue
		}
		for i, hash := range hashes {
			sh.placeNumber(hash, uint64(first)+uint64(b.origin[at+i]))
		}
	}
}
