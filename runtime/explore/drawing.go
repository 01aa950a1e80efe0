package explore

import (
	"fmt"
	"slices"
)

// draw steps through the stored states again, with labels.
func (s *search) draw(findings []Finding) *Drawing {
	drawing := &Drawing{Initial: s.initial}
	key := func(state []uint64) string { return fmt.Sprint(state) }
	numbers := make(map[string]int, s.set.Len())
	for number := range s.set.Len() {
		state := s.state(number)
		drawing.States = append(drawing.States, state)
		numbers[key(state)] = number
	}
	t := s.newTracer()
	for from, state := range drawing.States[:s.expanded] {
		marks, cut := t.marksOf(from)
		drawing.Marks = append(drawing.Marks, marks...)
		if cut {
			continue
		}
		for _, outcome := range t.stepper.Steps(state) {
			next := t.canonicalOf(outcome.Next)
			to, stored := numbers[key(next)]
			if outcome.Cut || !stored {
				to = -1
			}
			drawing.Edges = append(drawing.Edges, Edge{From: from, To: to, Outcome: outcome.Clone()})
		}
	}
	for _, f := range findings {
		if f.Liveness != nil && f.Liveness.Site >= 0 {
			drawing.Marks = append(drawing.Marks, Mark{State: f.Liveness.State, Site: f.Liveness.Site})
		}
	}
	slices.SortStableFunc(drawing.Marks, func(a, b Mark) int { return a.State - b.State })
	return drawing
}

// marksOf returns the checks that a state fails without a step, and whether one of them cuts off its successors.
func (t *tracer) marksOf(state int) (marks []Mark, cut bool) {
	t.successors(state)
	for _, v := range t.worker.Violations {
		if check := &t.CheckSites[v.Site]; !check.Step {
			marks = append(marks, Mark{State: state, Site: v.Site})
			cut = cut || check.Cuts
		}
	}
	return marks, cut
}
