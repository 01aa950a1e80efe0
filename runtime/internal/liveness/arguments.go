package liveness

import "github.com/fgc/fgc/runtime/machine"

// ArgumentsAt gives a property's arguments by their index. Collections have indexes that are no value.
func ArgumentsAt(params *machine.Type, index int) (machine.Value, bool) {
	args := machine.ValueAt(params, index)
	return args, params.Keyable || isValue(args)
}

func isValue(v machine.Value) bool {
	t := v.Type
	if v.Code() > t.Max {
		return false
	}
	valid := true
	switch t.Kind {
	case machine.Optional:
		x, some := v.Some()
		return !some || isValue(x)
	case machine.Record:
		for i := range t.Fields {
			valid = valid && isValue(v.Field(i))
		}
	case machine.Map:
		for _, entry := range v.Entries() {
			valid = valid && isValue(entry)
		}
	case machine.List, machine.Bag:
		if v.Len() > t.Cap {
			return false
		}
		rebuilt := machine.NewValue(t)
		for x := range v.Elements() {
			valid = valid && isValue(x) && rebuilt.Add(x)
		}
		return valid && rebuilt.Equal(v)
	}
	return valid
}
