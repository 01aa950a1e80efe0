package explore

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	mostGauges = 16
	// Of a map, only the first few entries are tried.
	gaugedEntries = 4
)

// gaugesOf is the widest integers of a state, each rising and falling.
func gaugesOf(schema *machine.Schema, minBits int) (gauges []stateset.Gauge) {
	var visit func(t *machine.Type, offset int)
	visit = func(t *machine.Type, offset int) {
		switch {
		case t.Width < minBits:
		case t.Kind == machine.Range, t.Kind == machine.Enum, t.Kind == machine.Bool:
			gauges = append(gauges, stateset.Gauge{Offset: offset, Width: t.Width}, stateset.Gauge{Offset: offset, Width: t.Width, Falling: true})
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
	slices.SortStableFunc(gauges, func(a, b stateset.Gauge) int { return cmp.Compare(b.Width, a.Width) })
	return gauges[:min(len(gauges), 2*mostGauges)]
}
