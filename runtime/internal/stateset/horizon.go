package stateset

// A long search usually has a counter that only drifts one way. No state beyond its furthest value in the early part
// of the queue can lie in that part. So the tables let go of the early part, and stay small enough for the processor's
// cache. Every state that is added is held against that horizon. If one falls behind it, the tables take back the
// whole queue before that state is looked up, and never let go again. The set is exact either way.

import (
	"math"

	"github.com/fgc/fgc/runtime/machine"
)

// Gauge is bits of a state that may measure how far a search has come.
type Gauge struct {
	Offset, Width int
	Falling       bool
}

// horizon is what the tables have let go of.
type horizon struct {
	gauges []Gauge // those still in question; once states are forgotten, just the one
	// The states before forgotten are not in the tables, and none of them reads more than furthest.
	forgotten int
	furthest  uint64
	tryAt     int // how many states the tables hold when it is next worth a try
}

const (
	// The tables keep this part of their states.
	keptPart = 8
	samples  = 256
)

// Watch lets the tables forget by one of the gauges, once they hold so many states.
func (s *Store) Watch(gauges []Gauge) { s.gauges = gauges }

// span is the least and the greatest reading of some states.
//
//go:noinline
func (g Gauge) span(states []uint64, words int) (least, greatest uint64) {
	mask := machine.Ones(g.Width)
	flip := machine.Bit(g.Falling) * math.MaxUint64
	low := g.Offset / 64
	high := (g.Offset + g.Width - 1) / 64
	shift := uint(g.Offset % 64)
	least = math.MaxUint64
	for ; high < len(states); low, high = low+words, high+words {
		// Within one word the second part lies above the mask.
		reading := ((states[low]>>(shift&63) | states[high]<<1<<(^shift&63)) ^ flip) & mask
		least = min(least, reading)
		greatest = max(greatest, reading)
	}
	return least, greatest
}

// fallsBehind reports whether one of states may have been forgotten.
func (s *Store) fallsBehind(states []uint64) bool {
	if s.forgotten == 0 {
		return false
	}
	least, _ := s.gauges[0].span(states, s.words)
	return least <= s.furthest
}

// forget lets go of most states, if a gauge has left them well behind.
func (s *Store) forget() {
	held := s.len - s.forgotten
	if len(s.gauges) == 0 || held < s.tryAt {
		return
	}
	cut := s.len - max(1, held/keptPart)
	early := s.sample(s.forgotten, cut)
	latest := s.sample(s.len-max(1, held/keptPart/2), s.len)
	for _, g := range s.gauges {
		least, _ := g.span(latest, s.words)
		if _, greatest := g.span(early, s.words); greatest >= least {
			continue
		}
		furthest := s.furthest
		s.scan(s.forgotten, cut, func(_ int, states []uint64) {
			_, greatest := g.span(states, s.words)
			furthest = max(furthest, greatest)
		})
		if furthest < least {
			s.gauges = append(s.gauges[:0:0], g)
			s.furthest = furthest
			s.stats.Evicted += cut - s.forgotten
			s.empty()
			s.index(cut)
			return
		}
		break
	}
	s.tryAt *= 2
}

// remember takes back what was forgotten, or reports that it does not fit.
func (s *Store) remember() bool {
	s.empty()
	// The margin is for an uneven split.
	if !s.growFor(fullestShare(s.len, len(s.shards)), nil) {
		return false
	}
	s.gauges = nil
	s.stats.Recoveries++
	s.index(0)
	return true
}

// sample is some states from all over a stretch of the queue, and its last.
func (s *Store) sample(from, to int) (states []uint64) {
	for at, step := to, (to-from)/samples+1; at > from; at -= step {
		states = s.Read(states, at-1, at)
	}
	return states
}

// scan visits a stretch of the queue, a part at a time.
func (s *Store) scan(from, to int, visit func(first int, states []uint64)) {
	var states []uint64
	for step := max(1, 4*group*group/s.words); from < to; from += step {
		states = s.Read(states[:0], from, min(from+step, to))
		visit(from, states)
	}
}

func (s *Store) empty() {
	for i := range s.shards {
		sh := &s.shards[i]
		clear(sh.block.Bytes)
		sh.count, sh.spilled = 0, nil
	}
}

// index puts the queue into empty tables, from a state on.
func (s *Store) index(from int) {
	s.forgotten = from
	var b Batch
	s.scan(from, s.len, func(first int, states []uint64) {
		b.States = states
		s.group(&b, s.hash(&b))
		for i := range s.shards {
			sh := &s.shards[i]
			from := b.bounds[i]
			to := b.bounds[i+1]
			for at := from; at < to; at += 4 * group {
				some := b.hashes[at:min(at+4*group, to)]
				sh.prefetch(some, 0, len(some), 0)
				if !s.indexed {
					sh.place(some)
					continue
				}
				for n, hash := range some {
					sh.placeNumber(hash, uint64(first)+uint64(b.origin[at+n]))
				}
			}
		}
	})
}
