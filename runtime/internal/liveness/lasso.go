package liveness

import "github.com/fgc/fgc/runtime/witness"

// lasso explains why the eventually just judged fails from a state.
func (p *pass) lasso(from uint32) *witness.Lasso {
	path, end := p.pathToStay(from, anyStep, doomed, doomed)
	var cycle []move
	if !p.mayStop(end) {
		p.flag(p.componentOf(end, anyStep), within)
		cycle = p.fairCycle(end)
	}
	return &witness.Lasso{Path: p.steps(path), Cycle: p.steps(cycle), End: p.g.words(end), Exits: p.exits(end, cycle)}
}

// tour is a walk that grows until it is a fair cycle. Going round the whole component would do, but nobody could
// read that; so it heads for the nearest edge that settles a duty still open, and home when none is. A duty once
// settled stays so, which bounds the number of legs.
type tour struct {
	*pass
	at    uint32
	moves []move
	weak  []duty        // owed in every state so far, and not discharged
	paid  map[duty]bool // the strong duties owed in any state so far
	open  int           // how many of those are not paid
}

func (p *pass) fairCycle(home uint32) []move {
	t := &tour{pass: p, at: home, weak: appendDuties(nil, p.labels.weakDebts(home)), paid: map[duty]bool{}}
	t.arrive(home)
	for {
		arrives := t.settles
		if len(t.weak) == 0 && t.open == 0 {
			if t.at == home {
				return t.moves
			}
			arrives = func(_ move, to uint32) bool { return to == home }
		}
		leg, ok := p.shortestPath(t.at, anyStep, within, within, arrives)
		if !ok {
			panic("liveness: a fair component has no fair cycle")
		}
		for _, m := range leg {
			t.take(m)
		}
	}
}

func never(int) bool { return false }

func (t *tour) arrive(state uint32) {
	t.at = state
	t.weak = stillOwed(t.weak, t.labels.weakDebts(state), never)
	for _, d := range t.labels.strongDebts(state) {
		if _, known := t.paid[d.duty]; !known {
			t.paid[d.duty] = false
			t.open++
		}
	}
}

func (t *tour) take(m move) {
	t.tick()
	index := int(m.index)
	t.weak = stillOwed(t.weak, t.labels.weakDebts(t.at), func(i int) bool { return i == index })
	for _, d := range t.labels.strongDebts(t.at) {
		if d.edge == index && !t.paid[d.duty] {
			t.paid[d.duty] = true
			t.open--
		}
	}
	t.moves = append(t.moves, m)
	t.arrive(t.g.to(m))
}

// settles reports whether an edge discharges an open duty, or leads to where a weak one is not owed.
func (t *tour) settles(m move, to uint32) bool {
	from, index := m.from, int(m.index)
	if t.open > 0 {
		for _, d := range t.labels.strongDebts(from) {
			if paid, known := t.paid[d.duty]; d.edge == index && known && !paid {
				return true
			}
		}
	}
	if len(t.weak) == 0 {
		return false
	}
	t.unpaid = stillOwed(append(t.unpaid[:0], t.weak...), t.labels.weakDebts(from), func(i int) bool { return i == index })
	return len(stillOwed(t.unpaid, t.labels.weakDebts(to), never)) < len(t.weak)
}
