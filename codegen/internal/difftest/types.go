package difftest

import (
	"math"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

func (g *generator) declareTypes() {
	for range g.IntN(3) {
		members := make([]string, pick(g, 1, 2, 2, 3, 3, 4))
		for i := range members {
			members[i] = g.fresh("M")
		}
		t := machine.EnumOf(g.fresh("Enum"), members...)
		g.line("enum %s { %s }", t, commas(members, func(m string) string { return m }))
		g.named = append(g.named, t)
	}
	for i := 0; g.ids && i < pick(g, 1, 1, 1, 2); i++ {
		t := g.declareID(pick[int64](g, 1, 2, 2, 2, 3, 3, 3, 4))
		g.named = append(g.named, t, t)
	}
	for range pick(g, 0, 0, 1, 1, 2) {
		fields := make([]machine.Field, g.between(1, 3))
		for i := range fields {
			fields[i] = machine.Field{Name: g.fresh("p"), Type: g.newType(pick(g, 0, 0, 0, 1))}
		}
		g.named = append(g.named, g.record(fields...))
	}
	for range g.IntN(3) {
		t := g.typeThat(0, func(t *machine.Type) bool { return t.Kind <= machine.Enum })
		c := variable{name: g.fresh("K"), t: t}
		g.line("const %s = %s", c.name, g.literal(t, 0))
		g.constants = append(g.constants, c)
	}
	if g.theme == identities || g.theme == bulk {
		g.pool = nil
	}
}

func (g *generator) declareID(count int64) *machine.Type {
	t := machine.IDOf(g.fresh("Id"), count)
	g.line("id %s = %d", t, count)
	return t
}

func (g *generator) record(fields ...machine.Field) *machine.Type {
	t := machine.RecordOf(g.fresh("Rec"), fields...)
	g.line("record %s { %s }", t, commas(fields, func(f machine.Field) string { return f.Name + ": " + f.Type.String() }))
	return t
}

func (g *generator) newRange() *machine.Type {
	if g.wide && g.chance(35) || g.theme == extremes && g.chance(70) {
		return pick(g,
			machine.RangeOf(0, 1<<20), machine.RangeOf(-1<<31, 1<<31), machine.RangeOf(-1<<45, 3), machine.RangeOf(0, 255),
			machine.RangeOf(0, math.MaxInt64), machine.RangeOf(math.MinInt64, math.MaxInt64), machine.RangeOf(-3, 66),
			machine.RangeOf(math.MaxInt64-2, math.MaxInt64), machine.RangeOf(math.MinInt64, math.MinInt64+1),
			machine.RangeOf(1, math.MaxInt64), machine.RangeOf(0, 63), machine.RangeOf(1<<32-1, 1<<32+1))
	}
	lo := pick[int64](g, 0, 0, 0, 0, 1, 1, -1, -2, -5, 7)
	return machine.RangeOf(lo, lo+pick[int64](g, 0, 1, 1, 2, 2, 2, 3, 3, 4))
}

// newType makes a type whose collections nest at most depth deep.
func (g *generator) newType(depth int) *machine.Type {
	var t *machine.Type
	switch n := g.IntN(10); {
	case depth > 0 && g.collections && g.chance(75):
		t = g.newCollection(depth)
	case n < 2:
		t = machine.BoolType
	case n < 6 && len(g.named) > 0:
		t = pick(g, g.named...)
	default:
		t = g.newRange()
	}
	if g.chance(15) {
		return machine.OptionalOf(t)
	}
	return t
}

func (g *generator) newCollection(depth int) *machine.Type {
	keys, capacity := 6, pick(g, 1, 2, 2, 2, 3)
	if g.wide && g.chance(40) {
		keys, capacity = 70, pick(g, 2, 4, 9)
	}
	key := g.typeThat(0, func(t *machine.Type) bool { return t.Keyable && t.Count <= keys })
	switch g.IntN(4) {
	case 0:
		return machine.MapOf(key, g.typeThat(depth-1, func(t *machine.Type) bool { return t.Width*key.Count < 600 }))
	case 1:
		return machine.SetOf(key)
	case 2:
		return machine.ListOf(g.typeThat(depth-1, anyType), capacity)
	}
	return machine.BagOf(g.typeThat(depth-1, anyType), capacity)
}

func anyType(*machine.Type) bool { return true }

// typeThat picks a type that passes the test, which bool must pass.
func (g *generator) typeThat(depth int, test func(*machine.Type) bool) *machine.Type {
	for range 20 {
		t := g.newType(depth)
		if len(g.pool) > 0 && g.chance(60+25*int(machine.Bit(g.theme == identities || g.theme == bulk))) {
			t = pick(g, g.pool...)
			if g.chance(15) {
				t = g.relative(t)
			}
		}
		if t.Width < 1500 && test(t) {
			g.pool = append(g.pool, t)
			return t
		}
	}
	return machine.BoolType
}

// smallType is one whose values can all be tried.
func (g *generator) smallType() *machine.Type {
	return g.typeThat(pick(g, 0, 0, 0, 1), func(t *machine.Type) bool { return t.Count <= 4 || t.Count <= 8 && g.chance(20) })
}

func hasZero(t *machine.Type) bool {
	if t.Kind == machine.ID {
		return false
	}
	if t.Kind == machine.Map {
		return hasZero(t.Elem)
	}
	return !slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return !hasZero(f.Type) })
}

func isSequence(t *machine.Type) bool { return t.Kind == machine.List || t.Kind == machine.Bag }

func isCollection(t *machine.Type) bool { return isSequence(t) || t.Kind == machine.Set }

// fits reports whether every value of one type converts to the other, or, if loosely, whether some may.
func fits(from, to *machine.Type, loosely bool) bool {
	switch {
	case from.Kind == machine.Optional && to.Kind == machine.Optional:
		return fits(from.Elem, to.Elem, loosely)
	case to.Kind == machine.Optional:
		return fits(from, to.Elem, loosely)
	case from.Kind == machine.Optional:
		return loosely && fits(from.Elem, to, loosely)
	case from.Kind != to.Kind:
		return false
	case from.Kind == machine.Range:
		return to.Lo <= from.Lo && from.Hi <= to.Hi || loosely && from.Lo <= to.Hi && to.Lo <= from.Hi
	case isCollection(from):
		return (from.Cap <= to.Cap || loosely) && fits(from.Elem, to.Elem, loosely)
	case from.Kind == machine.Map:
		return machine.Identical(from.Key, to.Key) && fits(from.Elem, to.Elem, loosely)
	}
	return machine.Identical(from, to)
}

// declareField adds a field that a theme needs. The rest of the model may use it too.
func (g *generator) declareField(name string, t *machine.Type, initial string) {
	g.line("state { %s: %s%s }", name, t, initial)
	g.fields = append(g.fields, variable{name: name, t: t, mutable: true})
}

// typeName writes a type, now and then by way of an alias.
func (g *generator) typeName(t *machine.Type) string {
	if !g.chance(10) {
		return t.String()
	}
	alias := g.fresh("Alias")
	g.line("type %s = %s", alias, t)
	return alias
}

func (g *generator) declareState() {
	if g.sparse {
		return
	}
	var lines []string
	for i := range g.between(1, 3) + int(machine.Bit(g.theme != fairness && g.chance(60))) {
		t := g.typeThat(pick(g, 0, 0, 1, 1, 2), func(t *machine.Type) bool { return hasZero(t) || t.Count <= 4 })
		field := variable{name: g.fresh("f"), t: t, sealed: i > 0 && g.chance(8)}
		field.mutable = !field.sealed
		text := field.name + ": " + g.typeName(t)
		filled := t
		for filled.Kind == machine.Map {
			filled = filled.Elem
		}
		switch {
		case !hasZero(t) || t.Count <= 8 && g.chance(15):
			text += " = any"
		case g.chance(35):
			text += " = " + g.literal(filled, 0)
		}
		if field.sealed {
			text += " sealed"
		}
		lines = append(lines, text)
		g.fields = append(g.fields, field)
	}
	g.braces("state", func() {
		for _, text := range lines {
			g.line("%s", text)
		}
	})
}
