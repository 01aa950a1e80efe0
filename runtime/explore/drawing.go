package explore

import (
	"fmt"
	"slices"
)

// draw steps through the stored states again, with labels.
func (s *search) draw(findings []Finding) *Drawing {
	drawing := &Drawing{Initial: s.initial}
	key := func(state []uint64) string { return fmt.Sprint(state) }
	numbers := make(map[string]int, s.store.Len())
	for number := range s.store.Len() {
		drawing.States = append(drawing.States, s.state(number))
		numbers[key(drawing.States[number])] = number
	}
	t := s.newTracer()
	for from, state := range drawing.States[:s.expanded] {
		t.successors(from)
		cut := false
		for _, raised := range t.worker.Violations {
			if site := &s.CheckSites[raised.Site]; !site.Step {
				drawing.Marks = append(drawing.Marks, Mark{from, raised.Site})
				cut = cut || site.Cuts
			}
		}
		if cut {
			continue
		}
		for _, outcome := range t.stepper.Steps(state) {
			to, stored := numbers[key(t.canonicalOf(outcome.Next))]
			if outcome.Cut || !stored {
				to = -1
			}
			drawing.Edges = append(drawing.Edges, Edge{from, to, outcome.Clone()})
		}
	}
	for _, f := range findings {
		if f.Liveness != nil && f.Liveness.Site >= 0 {
			drawing.Marks = append(drawing.Marks, Mark{f.Liveness.State, f.Liveness.Site})
		}
	}
	slices.SortStableFunc(drawing.Marks, func(a, b Mark) int { return a.State - b.State })
	return drawing
}
