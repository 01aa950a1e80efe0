package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Spread says how many values a part of the state took in a sample of the states.
type Spread struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"` // field, argument, local or bound
	Values  int    `json:"values"`
	Sampled int    `json:"sampled"`
	// Shrink is what sets its size: a type, with the sizes of its ids, or a bound.
	Shrink string `json:"shrink"`
}

const largestShown = 8

// largest finds the fields, arguments, locals and bounds that take the most values in a sample of states.
func largest(s *machine.Schema, sample [][]uint64) (spreads []Spread) {
	add := func(kind, name, shrink string, values []machine.Value) {
		distinct := map[string]bool{}
		for _, value := range values {
			distinct[value.String()] = true
		}
		if len(distinct) > 1 {
			spreads = append(spreads, Spread{name, kind, len(distinct), len(sample), shrink})
		}
	}
	if len(sample) == 0 {
		return nil
	}
	for _, field := range s.Fields {
		add("field", field.Name, sizeOf(s, field.Type), convert(sample, field.In))
	}
	for i, transition := range s.Transitions {
		for _, local := range localsOf(s, i, sample) {
			name := local.kind + " " + local.name + " of " + transition.Name
			add(local.kind, name, sizeOf(s, local.values[0].Type), local.values)
		}
	}
	for i, counter := range s.Counters {
		if bound := boundOf(s, i); bound != "" {
			add("bound", counter.Name, bound, convert(sample, counter.In))
		}
	}
	slices.SortStableFunc(spreads, func(a, b Spread) int { return b.Values - a.Values })
	return spreads[:min(len(spreads), largestShown)]
}

// sampledLocal is the values that the runs in a sample hold for an argument or a local.
type sampledLocal struct {
	kind, name string
	values     []machine.Value
}

// localsOf gathers what the runs of a flow hold, by name.
func localsOf(s *machine.Schema, transition int, sample [][]uint64) (locals []sampledLocal) {
	params := len(s.Transitions[transition].Params.Fields)
	index := map[[2]string]int{}
	for _, state := range sample {
		for run := range s.Runs(state, transition).Elements() {
			_, held := run.Variant()
			for i, field := range held.Type.Fields {
				kind := "local"
				if i < params {
					kind = "argument"
				}
				key := [2]string{kind, field.Name}
				if _, known := index[key]; !known {
					index[key] = len(locals)
					locals = append(locals, sampledLocal{kind: kind, name: field.Name})
				}
				local := &locals[index[key]]
				local.values = append(local.values, held.Field(i))
			}
		}
	}
	return locals
}

// sizeOf spells a type, and the size of each id in it.
func sizeOf(s *machine.Schema, t *machine.Type) string {
	parts := []string{t.String()}
	for _, id := range s.Bounds.IDs {
		if t.Mentions(func(part *machine.Type) bool { return part.Kind == machine.ID && part.Name == id.Name }) {
			parts = append(parts, "id "+id.Name+" = "+id.Value)
		}
	}
	return strings.Join(parts, ", ")
}

// boundOf is the declaration that bounds Schema.Counters[index]. It is empty if none does.
func boundOf(s *machine.Schema, index int) string {
	counter := s.Counters[index]
	for _, transition := range s.Transitions {
		switch {
		case transition.Runs == index && s.Bounds.Serial:
			return "serial"
		case transition.Runs == index && transition.Each:
			return "concurrency " + strconv.Itoa(transition.Concurrency) + " each"
		case transition.Runs == index:
			return "concurrency " + strconv.Itoa(transition.Concurrency)
		case counter.Name == "limit of "+transition.Name && counter.Type.Kind == machine.Map:
			return "limit " + strconv.FormatInt(counter.Type.Elem.Hi, 10) + " each"
		case counter.Name == "limit of "+transition.Name:
			return "limit " + strconv.FormatInt(counter.Type.Hi, 10)
		}
	}
	if counter.Name == "crashes" {
		return "crashes " + strconv.Itoa(s.Bounds.Crashes)
	}
	return ""
}
