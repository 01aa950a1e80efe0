package machine

import (
	"strconv"
	"strings"
)

// String formats a value as a trace does: Order1, none, {A, B}, [1, 2], Msg(to: Node1), {Order1: 0, Order2: 1}.
// A record with no name, such as a list of arguments, is written (Order1, 2).
func (v Value) String() string { return v.format(false) }

// Source is String with identities as a scenario names them: Order(1).
func (v Value) Source() string { return v.format(true) }

func (v Value) format(source bool) string {
	t := v.Type
	if t == nil {
		return ""
	}
	var parts []string
	switch t.Kind {
	case Bool:
		return strconv.FormatBool(v.Bool())
	case Range:
		return strconv.FormatInt(v.Int(), 10)
	case Enum:
		return t.Members[v.Code()]
	case ID:
		number := strconv.FormatUint(v.Code()+1, 10)
		if source {
			return t.Name + "(" + number + ")"
		}
		return t.Name + number
	case Optional:
		if x, ok := v.Some(); ok {
			return x.format(source)
		}
		return "none"
	case Record:
		for i, field := range t.Fields {
			text := v.Field(i).format(source)
			if t.Name != "" {
				text = field.Name + ": " + text
			}
			parts = append(parts, text)
		}
		return t.Name + "(" + strings.Join(parts, ", ") + ")"
	case Map:
		for key, value := range v.Entries() {
			parts = append(parts, key.format(source)+": "+value.format(source))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Set, List, Bag:
		for x := range v.Elements() {
			parts = append(parts, x.format(source))
		}
		if t.Kind == Set {
			return "{" + strings.Join(parts, ", ") + "}"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Union:
		i, x := v.Variant()
		return t.Fields[i].Name + x.format(source)
	case Invalid, Data:
		return t.String()
	}
	panic("machine: unknown kind of type")
}
