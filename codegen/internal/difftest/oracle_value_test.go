package difftest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fgc/fgc/runtime/machine"
)

// The oracle is a second reading of the language, as plain as it can be: it walks the checked syntax tree, keeps
// values as trees, and judges each property by its definition. It uses neither the IR nor the packing.

// value is never changed. An optional is none or its element; a map has an item for each key, in ascending order;
// sets and bags are sorted.
type value struct {
	n     int64
	none  bool
	items []value
}

var none = value{none: true}

func integer(n int64) value { return value{n: n} }

func boolean(b bool) value { return value{n: int64(machine.Bit(b))} }

func compareValues(a, b value) int {
	return cmp.Or(
		cmp.Compare(machine.Bit(b.none), machine.Bit(a.none)), cmp.Compare(a.n, b.n),
		slices.CompareFunc(a.items, b.items, compareValues))
}

func (v value) equal(other value) bool { return compareValues(v, other) == 0 }

func (v value) find(x value) int { return slices.IndexFunc(v.items, x.equal) }

func (v value) String() string { return string(v.appendTo(nil)) }

func (v value) appendTo(text []byte) []byte {
	if v.none {
		return append(text, "none"...)
	}
	if len(v.items) == 0 {
		return strconv.AppendInt(text, v.n, 10)
	}
	text = append(text, '(')
	for _, item := range v.items {
		text = append(item.appendTo(text), ' ')
	}
	return append(text[:len(text)-1], ')')
}

func formatValues(values []value) string { return value{items: values}.String() }

func required(t *machine.Type) *machine.Type {
	if t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

// partTypes lists the types of a record's or a map's items.
func partTypes(t *machine.Type) (parts []*machine.Type) {
	if t.Kind == machine.Map {
		mustFit(t.Key.Count <= 1000)
		return slices.Repeat([]*machine.Type{t.Elem}, t.Key.Count)
	}
	for _, field := range t.Fields {
		parts = append(parts, field.Type)
	}
	return parts
}

func zero(t *machine.Type) (v value) {
	for _, part := range partTypes(t) {
		v.items = append(v.items, zero(part))
	}
	v.n = t.Lo
	v.none = t.Kind == machine.Optional
	return v
}

// collect puts items into the form of a set, list or bag.
func collect(kind machine.Kind, items []value) value {
	items = slices.Clone(items)
	if kind != machine.List {
		slices.SortFunc(items, compareValues)
	}
	if kind == machine.Set {
		items = slices.CompactFunc(items, value.equal)
	}
	return value{items: items}
}

func belongs(v value, t *machine.Type) bool {
	if v.none {
		return t.Kind == machine.Optional
	}
	t = required(t)
	if t.Kind == machine.Range {
		return t.Lo <= v.n && v.n <= t.Hi
	}
	return t.Elem == nil || (!isSequence(t) || len(v.items) <= t.Cap) &&
		!slices.ContainsFunc(v.items, func(item value) bool { return !belongs(item, t.Elem) })
}

func products(types []*machine.Type) [][]value {
	rows := [][]value{nil}
	for _, t := range types {
		var longer [][]value
		for _, row := range rows {
			for _, v := range valuesOf(t) {
				longer = append(longer, append(slices.Clip(row), v))
			}
		}
		rows = longer
		mustFit(len(rows) <= 1000)
	}
	return rows
}

// valuesOf lists a type's values in ascending order.
func valuesOf(t *machine.Type) (all []value) {
	mustFit(t.Count <= 1000)
	switch t.Kind {
	case machine.Optional:
		return append([]value{none}, valuesOf(t.Elem)...)
	case machine.Record, machine.Map:
		for _, row := range products(partTypes(t)) {
			all = append(all, value{items: row})
		}
	case machine.Set:
		all = []value{{}}
		for _, member := range valuesOf(t.Elem) {
			for _, subset := range all {
				all = append(all, value{items: append(slices.Clip(subset.items), member)})
			}
		}
	case machine.List, machine.Bag:
		for length := range t.Cap + 1 {
			for _, row := range products(slices.Repeat([]*machine.Type{t.Elem}, length)) {
				all = append(all, collect(t.Kind, row))
			}
		}
	case machine.Invalid, machine.Data, machine.Union:
		panic("the oracle cannot list the values of " + t.String())
	case machine.Bool, machine.Range, machine.Enum, machine.ID:
		for i := range int64(t.Count) {
			all = append(all, integer(t.Lo+i))
		}
		return all
	}
	return collect(machine.Set, all).items
}

// unpack reads what an engine reports, through the codec.
func unpack(packed machine.Value) (v value) {
	switch t := packed.Type; t.Kind {
	case machine.Optional:
		if x, ok := packed.Some(); ok {
			return unpack(x)
		}
		return none
	case machine.Record:
		for i := range t.Fields {
			v.items = append(v.items, unpack(packed.Field(i)))
		}
	case machine.Map:
		for _, entry := range packed.Entries() {
			v.items = append(v.items, unpack(entry))
		}
	case machine.Set, machine.List, machine.Bag:
		for x := range packed.Elements() {
			v.items = append(v.items, unpack(x))
		}
		return collect(t.Kind, v.items)
	case machine.Union:
		variant, payload := packed.Variant()
		v.items = []value{integer(int64(variant)), unpack(payload)}
	case machine.Bool, machine.Range, machine.Enum, machine.ID:
		v.n = packed.Int()
	case machine.Invalid, machine.Data:
		panic("the oracle has no value of " + t.String())
	}
	return v
}
