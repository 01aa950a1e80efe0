package explore

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/runtime/explore/store"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	// A counter of fewer bits cannot make a search long.
	leastGauge = 5
	mostGauges = 16
	// Of a map, only the first few entries are tried.
	gaugedEntries = 4
)

// gaugesOf is the widest integers of a state, each rising and falling.
func gaugesOf(schema *machine.Schema) (gauges []store.Gauge) {
	var visit func(t *machine.Type, offset int)
	visit = func(t *machine.Type, offset int) {
		switch {
		case t.Width < leastGauge:
		case t.Kind == machine.Range:
			gauges = append(gauges, store.Gauge{Offset: offset, Width: t.Width}, store.Gauge{Offset: offset, Width: t.Width, Falling: true})
		case t.Kind == machine.Record:
			for _, field := range t.Fields {
				visit(field.Type, offset+field.Offset)
			}
		case t.Kind == machine.Map:
			for i := range min(t.Key.Count, gaugedEntries) {
				visit(t.Elem, offset+i*t.Elem.Width)
			}
		}
	}
	for _, field := range slices.Concat(schema.Fields, schema.Counters) {
		visit(field.Type, field.Offset)
	}
	slices.SortStableFunc(gauges, func(a, b store.Gauge) int { return cmp.Compare(b.Width, a.Width) })
	return gauges[:min(len(gauges), 2*mostGauges)]
}
