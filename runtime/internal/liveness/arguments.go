package liveness

import "github.com/fgc/fgc/runtime/machine"

// ArgumentsAt returns a property's arguments by their index. It reports false for an index that stands for no value,
// as some do where a parameter is a collection.
func ArgumentsAt(params *machine.Type, index int) (machine.Value, bool) {
	args := machine.ValueAt(params, index)
	return args, params.Keyable || isValue(args)
}

// isValue reports whether some bits are the one way to write a value of their type.
func isValue(v machine.Value) bool {
	t := v.Type
	if v.Code() > t.Max {
		return false
	}
	switch t.Kind {
	case machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data, machine.Set:
		// Every code up to Max is a value.
	case machine.Optional:
		x, some := v.Some()
		return !some || isValue(x)
	case machine.Record:
		for i := range t.Fields {
			if !isValue(v.Field(i)) {
				return false
			}
		}
	case machine.Map:
		for _, entry := range v.Entries() {
			if !isValue(entry) {
				return false
			}
		}
	case machine.List, machine.Bag:
		return isSequence(v)
	case machine.Invalid, machine.Union:
		panic("liveness: a parameter has a type that no model can write")
	}
	return true
}

// isSequence is isValue for a list or bag. Building it again shows up stray bits in unused cells, or a bag out of order.
func isSequence(v machine.Value) bool {
	if v.Len() > v.Type.Cap {
		return false
	}
	rebuilt := machine.NewValue(v.Type)
	for x := range v.Elements() {
		if !isValue(x) || !rebuilt.Add(x) {
			return false
		}
	}
	return rebuilt.Equal(v)
}
