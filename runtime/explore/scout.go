package explore

// A narrow level is too little work to share, or to hide a cache miss behind. So a scout runs many levels ahead,
// asking only a small cache whether a state is new, while another thread stores its last trail.
//
// The scout may take an old state for new, and expand it again. That state was expanded earlier in the same order, so
// all that follows from it is old too, and the store leaves all of it out. The queue is therefore exactly what rounds
// would have made. Only the counts of those second expansions must be taken back.

import (
	"slices"

	"github.com/fgc/fgc/runtime/explore/store"
	"github.com/fgc/fgc/runtime/explore/team"
	"github.com/fgc/fgc/runtime/machine"
)

// trail is the successors of some levels in a row.
type trail struct {
	batch
	start []uint64 // the level that it starts from
	ends  []int    // for each level, how many states the trail has up to its end
	lost  bool     // it met what only a round can deal with, and counts for nothing
	_     [padding]byte
}

func (t *trail) size() int { return t.ends[len(t.ends)-1] }

func (t *trail) lastLevel(words int) []uint64 {
	if len(t.ends) == 1 {
		return t.States
	}
	return t.States[t.ends[len(t.ends)-2]*words:]
}

type scout struct {
	*search
	recent        store.Sieve
	cover         []uint8 // as it was before the trail ahead
	ahead, behind *trail  // the one being made and the one being stored; either may be nil
	spare         [2]trail
	stored        batch // behind, as the store has it
	isStored      bool
	repeats       []uint64        // the old states of the level in hand
	recounter     *machine.Worker // expands those once more, for their counts
	task          team.Task
}

// mayScout reports whether the level in hand, which has just begun, is one to start from.
func (s *search) mayScout() bool {
	return s.graph == nil && s.expanded >= s.scoutAt && s.levelEnd-s.expanded <= s.narrowLevel && s.farFromCap(0)
}

// farFromCap reports whether another trail, after some states that are not yet stored, stays within MaxStates.
func (s *search) farFromCap(unstored int) bool {
	return s.options.MaxStates == 0 || int64(s.store.Len()+unstored+floodFactor*s.batchWords) <= s.options.MaxStates
}

// runScout takes whole levels for as long as that pays. It leaves a level that has just begun, or none.
func (s *search) runScout() {
	if s.scout == nil {
		s.scout = &scout{search: s, recounter: s.NewWorker()}
		s.scout.task = s.scout.work
	}
	c, began := s.scout, s.expanded
	c.repeats = c.repeats[:0]
	c.behind = nil
	c.ahead = &c.spare[0]
	c.ahead.start = s.store.Read(c.ahead.start[:0], s.expanded, s.levelEnd)
	for turn := 1; ; turn ^= 1 {
		var crew *team.Team
		if c.behind != nil && s.options.Threads > 1 && c.ahead != nil {
			crew = s.muster()
			s.store.Expect(c.behind.size(), crew)
		}
		// A trail that was stored counts, even if the next is abandoned.
		c.isStored = false
		attempt(func() { crew.Run(2, c.task) })
		wasteful := c.isStored && c.commit(c.behind)
		if s.progressDue.Load() {
			s.reportProgress(false)
		}
		c.behind, c.ahead = c.ahead, nil
		if c.behind == nil || c.behind.lost || s.halted() {
			break
		}
		last := c.behind.lastLevel(s.Words)
		if !wasteful && len(last) > 0 && len(last) <= 2*s.narrowLevel*s.Words && s.farFromCap(c.behind.size()) {
			c.ahead = &c.spare[turn]
			c.ahead.start = append(c.ahead.start[:0], last...)
		}
	}
	// A scout that soon gives up has cost more than it saved, so each such try waits longer than the last.
	if s.expanded-began > 8*s.trailWords/s.Words {
		s.scoutPause = 0
	}
	s.scoutPause = max(2*s.scoutPause, s.trailWords)
	s.scoutAt = s.expanded + s.scoutPause
}

func (c *scout) work(member, task int) {
	switch {
	case task == 0 && c.ahead != nil:
		c.explore(c.workers[member], c.ahead)
	case task == 1 && c.behind != nil:
		c.stored.States = append(c.stored.States[:0], c.behind.States...)
		c.store.Sift(&c.stored.Batch, nil)
		c.add([]*store.Batch{&c.stored.Batch}, nil)
		c.isStored = true
	}
}

// explore makes a trail. A new finding or a flood loses it, and leaves the worker as if it had not been tried.
func (c *scout) explore(w *worker, t *trail) {
	c.cover = append(c.cover[:0], w.Cover...)
	t.ends = t.ends[:0]
	t.lost = false
	words := c.Words
	t.divisible = true
	store.Reclaim(t.States)
	w.fill(&t.batch, func() {
		for level, raised := t.start, 0; ; {
			before := len(w.Out)
			w.run(machine.Expand, level)
			for ; raised < len(w.Violations); raised++ {
				t.lost = t.lost || !c.raised[w.Violations[raised].Site]
			}
			t.lost = t.lost || len(w.Out) > floodFactor*c.batchWords
			if t.lost {
				return
			}
			w.canon.apply(w.Out[before:])
			level = c.recent.Drop(w.Out[before:], words)
			w.Out = w.Out[:before+len(level)]
			t.ends = append(t.ends, len(w.Out)/words)
			if len(level) == 0 || len(w.Out) >= c.trailWords || len(level) > 2*c.narrowLevel*words {
				return
			}
		}
	})
	t.lost = t.lost || t.flooded
	if t.lost {
		copy(w.Cover, c.cover)
		c.recent = store.Sieve{}
	}
}

// commit records a trail that has been stored, and reports whether too much of it was old.
func (c *scout) commit(t *trail) (wasteful bool) {
	s, words := c.search, c.Words
	s.idle = s.idle + t.idle
	s.transitions = s.transitions + t.transitions
	isNew, from := c.stored.New, 0
	nextOld := t.size()
	if c.stored.Added < t.size() {
		nextOld = slices.Index(isNew, 0)
	}
	for _, end := range t.ends {
		s.mark(checkpoint{s.expanded, s.levelEnd})
		if len(c.repeats) > 0 {
			c.takeBack()
		}
		added := end - from
		for ; nextOld < end; added-- {
			c.repeats = append(c.repeats, t.States[nextOld*words:][:words]...)
			for nextOld++; nextOld < len(isNew) && isNew[nextOld] != 0; {
				nextOld++
			}
		}
		s.expanded = s.levelEnd
		s.levelEnd = s.levelEnd + added
		from = end
		s.depth += min(added, 1)
	}
	return c.stored.Added < t.size()-t.size()/8
}

// takeBack subtracts what the repeats added to the counts.
func (c *scout) takeBack() {
	w := c.recounter
	w.Out = w.Out[:0]
	w.Reg[machine.RegIdle] = 0
	w.Reg[machine.RegTransitions] = 0
	c.Routines[machine.Expand](w, c.repeats)
	c.idle = c.idle - int64(w.Reg[machine.RegIdle])
	c.transitions = c.transitions - int64(w.Reg[machine.RegTransitions])
	c.repeats = c.repeats[:0]
}
