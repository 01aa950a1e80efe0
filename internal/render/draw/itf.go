package draw

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

type object = map[string]any

// itf writes a trace in the Informal Trace Format. The state after the last of a lasso is the one at `loop`.
func itf(schema *machine.Schema, f *report.Finding, steps []report.Step) (string, error) {
	vars := []string{}
	for _, field := range schema.Fields {
		vars = append(vars, field.Name)
	}
	trace := object{
		"#meta": object{"format": "ITF", "source": f.File, "status": "violation", "description": f.Title()},
		"vars":  vars,
	}
	if len(f.Cycle) > 0 {
		trace["loop"] = len(f.Trace)
		steps = steps[:len(steps)-1]
	}
	var states []object
	for i, step := range append([]report.Step{{State: f.Initial}}, steps...) {
		fields, err := machine.ParseJSON(schema.State(nil).Type, step.State, nil)
		if err != nil {
			return "", fmt.Errorf("reading state %d of the trace: %w", i, err)
		}
		state := itfRecord(fields)
		meta := object{"index": i}
		state["#meta"] = meta
		if i > 0 {
			meta["action"] = step.Who() + " " + step.Text
		}
		states = append(states, state)
	}
	trace["states"] = states
	var b strings.Builder
	err := report.WriteJSON(&b, trace)
	return b.String(), err
}

func itfRecord(v machine.Value) object {
	fields := object{}
	for i, field := range v.Type.Fields {
		fields[field.Name] = itfValue(v.Field(i))
	}
	return fields
}

func itfInteger(n int64) object { return object{"#bigint": strconv.FormatInt(n, 10)} }

// itfValue writes an optional as Quint's Option, and a bag as a map from element to count.
func itfValue(v machine.Value) any {
	parts := []any{}
	switch v.Type.Kind {
	case machine.Range:
		return itfInteger(v.Int())
	case machine.Data:
		return object{"#unserializable": "data"}
	case machine.Optional:
		if x, ok := v.Some(); ok {
			return object{"tag": "Some", "value": itfValue(x)}
		}
		return object{"tag": "None", "value": object{"#tup": parts}}
	case machine.Record:
		return itfRecord(v)
	case machine.Map:
		for key, value := range v.Entries() {
			parts = append(parts, []any{itfValue(key), itfValue(value)})
		}
		return object{"#map": parts}
	case machine.Bag:
		for first, next, n := 0, 1, v.Len(); first < n; next++ {
			if next == n || !v.At(next).Equal(v.At(first)) {
				count := itfInteger(int64(next - first))
				parts = append(parts, []any{itfValue(v.At(first)), count})
				first = next
			}
		}
		return object{"#map": parts}
	case machine.Set, machine.List:
		for x := range v.Elements() {
			parts = append(parts, itfValue(x))
		}
		if v.Type.Kind == machine.Set {
			return object{"#set": parts}
		}
		return parts
	case machine.Bool, machine.Enum, machine.ID:
		return json.RawMessage(v.AppendJSON(nil, nil))
	case machine.Invalid, machine.Union:
		// No field has such a type.
	}
	panic("no ITF value for " + v.Type.String())
}
