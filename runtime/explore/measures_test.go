package explore

import (
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

func TestProgressMeasuresAreTheWideIntegers(t *testing.T) {
	cursor := machine.RecordOf("Cursor", machine.Field{Name: "at", Type: machine.RangeOf(0, 1000)}, machine.Field{Name: "tries", Type: machine.RangeOf(0, 3)})
	schema := &machine.Schema{Fields: []machine.Field{
		{Name: "page", Type: machine.RangeOf(0, 100)},
		{Name: "cursors", Type: machine.MapOf(machine.BoolType, cursor), Offset: 7},
	}}
	rising := slices.DeleteFunc(progressMeasures(schema, defaultTuning.minMeasureBits), func(g stateset.ProgressMeasure) bool { return g.Falling })
	if want := []stateset.ProgressMeasure{{Offset: 9, Width: 10}, {Offset: 21, Width: 10}, {Offset: 0, Width: 7}}; !slices.Equal(rising, want) {
		t.Errorf("got %v, want %v", rising, want)
	}
}

func TestLongSearchKeepsItsTablesSmall(t *testing.T) {
	const states = 400_000
	m := counter(never).machine()
	memory := func() int64 { return run(t.Context(), m, Options{Threads: 1, MaxStates: states}, eager).Memory }
	whole := memory()
	m.Fields = []machine.Field{{Name: "count", Type: machine.RangeOf(0, 1<<40-1)}}
	if got := memory(); got > whole-4*states {
		t.Errorf("%d bytes with a progress measure, and %d without", got, whole)
	}
}
