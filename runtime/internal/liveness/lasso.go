package liveness

import "github.com/fgc/fgc/runtime/witness"

// lasso explains why the eventually just judged fails from a state.
func (p *pass) lasso(from uint32) *witness.Lasso {
	path, end := p.pathToStay(from, anyStep, having(doomed))
	var cycle []move
	if !p.mayStop(end) {
		p.flag(p.componentOf(end, anyStep), inComponent)
		cycle = p.fairCycle(end)
	}
	return &witness.Lasso{Path: p.steps(path), Cycle: p.steps(cycle), End: p.g.words(end), Exits: p.exits(end, cycle)}
}

// tour is a walk that grows until it is a fair cycle. Going round the whole component would do, but nobody could
// read that. So it heads for the nearest edge that satisfies a constraint that it starves, and home when there is
// none. A constraint once satisfied stays so, which bounds the number of legs.
type tour struct {
	*pass
	at            uint32
	moves         []move
	starvedWeak   []constraint        // enabled in every state so far, and not taken
	takenStrong   map[constraint]bool // for each that was enabled in any state so far, whether it was taken
	starvedStrong int                 // how many of those were not
}

// fairCycle returns a short fair cycle from home back to home, through the states flagged inComponent.
func (p *pass) fairCycle(home uint32) []move {
	t := &tour{pass: p, takenStrong: map[constraint]bool{}}
	t.starvedWeak = appendConstraints(nil, p.labels.weakIn(home))
	t.arrive(home)
	for {
		arrives := t.satisfiesSome
		if len(t.starvedWeak) == 0 && t.starvedStrong == 0 {
			if t.at == home {
				return t.moves
			}
			arrives = func(_ move, to uint32) bool { return to == home }
		}
		leg, found := p.shortestPath(t.at, anyStep, having(inComponent), arrives)
		if !found {
			panic("liveness: a fair component has no fair cycle")
		}
		for _, m := range leg {
			t.take(m)
		}
	}
}

func (t *tour) arrive(state uint32) {
	t.at = state
	t.starvedWeak = keepStarved(t.starvedWeak, t.labels.weakIn(state), noEdge)
	for _, e := range t.labels.strongIn(state) {
		if _, known := t.takenStrong[e.constraint]; !known {
			t.takenStrong[e.constraint] = false
			t.starvedStrong++
		}
	}
}

func (t *tour) take(m move) {
	t.tick()
	t.starvedWeak = keepStarved(t.starvedWeak, t.labels.weakIn(t.at), m.isEdge)
	for _, e := range t.labels.strongIn(t.at) {
		if m.isEdge(e.edge) && !t.takenStrong[e.constraint] {
			t.takenStrong[e.constraint] = true
			t.starvedStrong--
		}
	}
	t.moves = append(t.moves, m)
	t.arrive(t.g.to(m))
}

func (m move) isEdge(index int) bool { return index == int(m.index) }

// satisfiesSome reports whether a move takes a starved constraint, or leads to where a weak one is not enabled.
func (t *tour) satisfiesSome(m move, to uint32) bool {
	if t.starvedStrong > 0 {
		for _, e := range t.labels.strongIn(m.from) {
			taken, known := t.takenStrong[e.constraint]
			if m.isEdge(e.edge) && known && !taken {
				return true
			}
		}
	}
	if len(t.starvedWeak) == 0 {
		return false
	}
	t.starved = append(t.starved[:0], t.starvedWeak...)
	t.starved = keepStarved(t.starved, t.labels.weakIn(m.from), m.isEdge)
	t.starved = keepStarved(t.starved, t.labels.weakIn(to), noEdge)
	return len(t.starved) < len(t.starvedWeak)
}
