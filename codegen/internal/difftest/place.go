package difftest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// place is a variable or a part of one. It can be read or written without a fault where its guards hold.
type place struct {
	text   string
	t      *machine.Type
	guards []string
}

func (g *generator) variables() []variable {
	all := slices.Concat(g.locals, g.constants)
	for _, field := range g.fields {
		if g.state || field.sealed && g.mayChoose {
			all = append(all, field)
		}
	}
	return all
}

// makeable reports whether the scope can write a value of a type. Identities have no literals.
func (g *generator) makeable(t *machine.Type) bool {
	switch {
	case hasZero(t), t.Kind == machine.ID && g.scenario:
		return true
	case t.Kind == machine.Record:
		return !slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return !g.makeable(f.Type) })
	}
	return g.variableOf(t) != ""
}

func (g *generator) variableOf(t *machine.Type) string {
	all := slices.DeleteFunc(g.variables(), func(v variable) bool { return !machine.Identical(v.t, t) })
	if len(all) == 0 {
		return ""
	}
	return pick(g, all...).name
}

// findPlace walks down from random variables until it meets a type that is wanted.
func (g *generator) findPlace(depth int, writable bool, wanted func(*machine.Type) bool) (place, bool) {
	all := slices.DeleteFunc(g.variables(), func(v variable) bool {
		return writable && !v.mutable || !contains(v.t, wanted) || slices.Contains(g.constants, v) && g.chance(70)
	})
	for i := 0; i < 4 && len(all) > 0; i++ {
		root := pick(g, all...)
		p, ok := place{text: root.name, t: root.t}, true
		for ok && (!wanted(p.t) || g.chance(50)) {
			part, found := g.partOf(p, depth)
			if wanted(p.t) && (!found || !contains(part.t, wanted)) {
				break
			}
			p, ok = part, found
		}
		if ok {
			return p, true
		}
	}
	return place{}, false
}

func contains(t *machine.Type, wanted func(*machine.Type) bool) bool {
	return wanted(t) || t.Elem != nil && contains(t.Elem, wanted) ||
		slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return contains(f.Type, wanted) })
}

func (g *generator) partOf(p place, depth int) (place, bool) {
	index := func(t *machine.Type) string { return g.expr(t, depth-1) }
	guarded := func(guard string) []string {
		if g.risky() {
			return p.guards
		}
		return append(slices.Clip(p.guards), guard)
	}
	switch t := p.t; t.Kind {
	case machine.Record:
		field := pick(g, t.Fields...)
		return place{p.text + "." + field.Name, field.Type, p.guards}, true
	case machine.Map:
		if depth >= 0 && g.makeable(t.Key) {
			return place{fmt.Sprintf("%s[%s]", p.text, index(t.Key)), t.Elem, p.guards}, true
		}
	case machine.List:
		if depth >= 0 {
			at := index(machine.RangeOf(0, int64(min(t.Cap-1, 2))))
			return place{fmt.Sprintf("%s[%s]", p.text, at), t.Elem, guarded(fmt.Sprintf("len(%s) > %s", p.text, at))}, true
		}
	case machine.Optional:
		if t.Elem.Kind >= machine.Record {
			return g.partOf(place{p.text, t.Elem, guarded(p.text + " != none")}, depth)
		}
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data, machine.Set, machine.Bag,
		machine.Union:
		// These have no part that can be named.
	}
	return place{}, false
}

// unguardedPlace finds a place that can be read anywhere.
func (g *generator) unguardedPlace(depth int, wanted func(*machine.Type) bool) (place, bool) {
	p, ok := g.findPlace(depth, false, wanted)
	return p, ok && len(p.guards) == 0
}

// domain writes something to iterate over, and gives the type of its members. It is total if it cannot be empty.
func (g *generator) domain(depth int, orderMatters bool) (text string, member *machine.Type, total bool) {
	iterable := func(t *machine.Type) bool {
		// The language does not say in which order collections ascend.
		return isCollection(t) && (t.Kind != machine.Bag || t.Elem.Keyable || !orderMatters) ||
			t.Kind == machine.Map && t.Key.Count < 7
	}
	switch n := g.IntN(11); {
	case n < 5:
		if p, ok := g.unguardedPlace(depth, iterable); ok && p.t.Kind == machine.Map {
			return p.text, p.t.Key, true
		} else if ok {
			return p.text, p.t.Elem, false
		}
	case n == 6 && g.theme != identities:
		t := g.typeThat(0, func(t *machine.Type) bool { return t.Kind <= machine.ID && g.makeable(t) })
		// Any other expression might have an optional type, and so give one to the members.
		member := func() string { return cmp.Or(pick(g, g.variableOf(t), ""), g.literal(t, 0)) }
		return fmt.Sprintf(pick(g, "{%s, %s}", "[%s, %s]"), member(), member()), t, true
	case n == 7:
		for _, c := range g.blocks {
			if g.calls && c.result != nil && iterable(c.result) && isCollection(c.result) {
				if text, _ := g.callOneOf([]callable{c}, depth-1, true); text != "" {
					return text, c.result.Elem, false
				}
			}
		}
	case n == 5:
		lo := g.surely(machine.RangeOf(-1, 1), depth-1)
		hi := g.surely(machine.RangeOf(0, 2), depth-1)
		return fmt.Sprintf("(%s)%s(%s)", lo, pick(g, "..", "..<"), hi), machine.RangeOf(-1, 2), false
	}
	t := g.typeThat(0, func(t *machine.Type) bool {
		return t.Count <= 5 && t.Keyable && t.Kind != machine.Optional
	})
	return t.String(), t, true
}
