package runtext

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Entries formats a line for each entry of an audit log.
func Entries(style report.Style, entries []durable.Entry) string {
	var rows [][]report.Cell
	for _, entry := range entries {
		number := report.Cell{Colour: report.Dim, Text: strconv.Itoa(entry.Seq)}
		kind := strings.ReplaceAll(string(entry.Kind), "_", " ")
		rows = append(rows, []report.Cell{number, {Text: kind}, {Text: describeEntry(entry)}})
	}
	return style.Table("  ", rows)
}

func describeEntry(e durable.Entry) string {
	parts := []string{e.Name + string(e.Status)}
	addIf := func(present bool, text string) {
		if present {
			parts = append(parts, text)
		}
	}
	short := func(value json.RawMessage) string { return machine.Shorten(string(value), 100) }
	addIf(e.Args != nil, short(e.Args))
	addIf(e.Output != nil, "-> "+short(e.Output))
	addIf(e.Fail != "", "fails "+e.Fail)
	for _, mark := range e.Marks {
		addIf(mark != e.Fail, "marks "+mark)
	}
	for _, path := range slices.Sorted(maps.Keys(e.Writes)) {
		parts = append(parts, " "+path+" = "+short(e.Writes[path]))
	}
	addIf(e.Kind == durable.EntryCreated || e.Kind == durable.EntryMigrated, fmt.Sprintf("model %.12s", e.Model))
	addIf(e.Attempt > 0, "key "+e.Key)
	addIf(e.Attempt > 1, "attempt "+strconv.Itoa(e.Attempt))
	addIf(e.Message != "", "("+machine.Shorten(e.Message, 300)+")")
	return strings.TrimSpace(strings.Join(parts, " "))
}
