package explore

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	// At most this many fields are offered, each in both directions.
	maxMeasuredFields = 16
	// Of a map, only the first few entries are offered.
	measuredEntries = 4
)

// progressMeasures proposes the widest scalars of a state, each as rising and as falling, for the sweep line. They
// are only guesses: the set tests each, and stays exact whichever bits it is given.
func progressMeasures(schema *machine.Schema, minBits int) (measures []stateset.ProgressMeasure) {
	var visit func(t *machine.Type, offset int)
	visit = func(t *machine.Type, offset int) {
		if t.Width < minBits {
			return
		}
		switch t.Kind {
		case machine.Range, machine.Enum, machine.Bool:
			measures = append(measures,
				stateset.ProgressMeasure{Offset: offset, Width: t.Width},
				stateset.ProgressMeasure{Offset: offset, Width: t.Width, Falling: true})
		case machine.Record:
			for _, field := range t.Fields {
				visit(field.Type, offset+field.Offset)
			}
		case machine.Map:
			for i := range min(t.Key.Count, measuredEntries) {
				visit(t.Elem, offset+i*t.Elem.Width)
			}
		case machine.Invalid, machine.ID, machine.Data, machine.Optional, machine.Set, machine.List, machine.Bag,
			machine.Union:
			// Read as a number, none of these is likely to move one way.
		}
	}
	for _, field := range slices.Concat(schema.Fields, schema.Counters) {
		visit(field.Type, field.Offset)
	}
	slices.SortStableFunc(measures, func(a, b stateset.ProgressMeasure) int { return cmp.Compare(b.Width, a.Width) })
	return measures[:min(len(measures), 2*maxMeasuredFields)]
}
