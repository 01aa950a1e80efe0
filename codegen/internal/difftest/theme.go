package difftest

import (
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// theme aims a model at a corner that an even mix would seldom reach.
type theme int

const (
	anything   theme = iota
	identities       // symmetry, and the loops that may break it
	bulk             // collections of several words, and conversions between them
	extremes         // the ends of int64
	control          // calls inside expressions, loops and handlers
	fairness         // small automata with many cycles
	themeCount
)

func (g *generator) chooseStyle() {
	g.style = style{
		risk: pick(g, 0, 0, 0, 0, 3, 10, 30), depth: pick(g, 1, 1, 2, 2, 3),
		ids: g.chance(35), wide: g.chance(25), collections: g.chance(60), flows: g.chance(65),
		contracts: g.chance(35), crashes: g.chance(40), failures: g.chance(50), progress: g.chance(55),
		theme: theme(g.IntN(int(themeCount))),
	}
	switch g.theme {
	case identities:
		g.ids, g.collections, g.wide, g.flows, g.depth = true, true, g.chance(10), g.chance(40), pick(g, 1, 1, 2)
		g.contracts = g.chance(50)
	case bulk:
		g.wide, g.collections, g.flows, g.depth = true, true, g.chance(30), pick(g, 1, 2)
	case extremes:
		g.wide, g.ids, g.collections, g.flows, g.risk = true, false, g.chance(20), g.chance(15), pick(g, 10, 40, 80)
	case control:
		g.flows, g.failures, g.wide, g.risk, g.depth = true, true, false, pick(g, 0, 0, 5), 2
	case fairness:
		g.progress, g.risk, g.depth, g.wide, g.collections, g.contracts, g.ids = true, 0, 1, false, false, false, g.chance(15)
	}
}

// seedPool puts the theme's types where typeThat will pick them again and again.
func (g *generator) seedPool() {
	for _, t := range g.named {
		if g.theme == identities && t.Kind == machine.ID {
			held := pick(g, machine.BoolType, machine.RangeOf(0, 2), machine.OptionalOf(t), machine.SetOf(t), machine.ListOf(t, 1))
			if g.chance(40) {
				g.pool = append(g.pool, g.tied(t), g.tied(t))
			}
			g.pool = append(g.pool, t, t, machine.SetOf(t), machine.MapOf(t, held), machine.OptionalOf(t),
				pick(g, machine.BagOf(t, 2), machine.ListOf(t, 2), machine.SetOf(machine.OptionalOf(t))))
		}
	}
	if g.theme == bulk {
		elem := pick(g, machine.RangeOf(-3, 66), machine.RangeOf(0, 63), machine.RangeOf(1, 130), machine.RangeOf(0, 3))
		wide := pick(g, elem, machine.RangeOf(0, 1<<40), machine.SetOf(elem), g.newType(1))
		t := pick(g, machine.SetOf(elem), machine.SetOf(elem), machine.ListOf(wide, pick(g, 2, 3, 11)), machine.BagOf(wide, pick(g, 2, 3, 11)),
			machine.MapOf(machine.RangeOf(1, 3), wide), machine.MapOf(elem, machine.RangeOf(0, 4)))
		g.pool = append(g.pool, t, t, g.relative(t), g.relative(t), t.Elem)
	}
}

// tied is a type in which identities lie deep, beside each other or beside wide values.
func (g *generator) tied(id *machine.Type) *machine.Type {
	other := pick(g, id, machine.OptionalOf(id), machine.BoolType, machine.RangeOf(0, 20), machine.SetOf(machine.RangeOf(0, 69)))
	pair := g.record(machine.Field{Name: g.fresh("p"), Type: id}, machine.Field{Name: g.fresh("p"), Type: other})
	options := []*machine.Type{pair, machine.OptionalOf(pair), machine.BagOf(pair, 2), machine.ListOf(pair, 2), machine.MapOf(id, machine.OptionalOf(pair))}
	if pair.Keyable {
		options = append(options, machine.SetOf(pair), machine.SetOf(machine.OptionalOf(pair)), machine.MapOf(pair, machine.BoolType))
	}
	return pick(g, options...)
}

// relative is a type that shares some values with another, packed differently.
func (g *generator) relative(t *machine.Type) *machine.Type {
	switch t.Kind {
	case machine.Range:
		if t.Lo > -1<<50 && t.Hi < 1<<50 {
			return machine.RangeOf(t.Lo-pick[int64](g, 0, 0, 1, 5), t.Hi+pick[int64](g, 0, 1, 2))
		}
	case machine.Optional:
		return machine.OptionalOf(g.relative(t.Elem))
	case machine.Set:
		return machine.SetOf(g.relative(t.Elem))
	case machine.Map:
		return machine.MapOf(t.Key, g.relative(t.Elem))
	case machine.List:
		return machine.ListOf(g.relative(t.Elem), t.Cap+g.IntN(2))
	case machine.Bag:
		return machine.BagOf(g.relative(t.Elem), t.Cap+g.IntN(2))
	}
	if g.chance(30) {
		return machine.OptionalOf(t)
	}
	return t
}

// declareAutomaton adds fair and unfair moves between a few places, with marks on some.
func (g *generator) declareAutomaton() {
	places := g.between(2, 6)
	at := variable{name: g.fresh("at"), t: machine.RangeOf(1, int64(places))}
	g.line("state { %s: %s }", at.name, at.t)
	g.fields, g.automaton = append(g.fields, at), at
	for range g.between(2, 5) {
		g.scope = scope{state: true}
		name := g.fresh("Move")
		params := g.parameters(pick(g, 0, 0, 1), g.smallType)
		g.transitions = append(g.transitions, callable{name: name, params: g.locals})
		header := fmt.Sprintf("%saction %s(%s) when %s", pick(g, "", "fair ", "fair ", "fair "), name, params, g.somewhere())
		g.braces(header, func() {
			for i := range g.between(2, 3) {
				g.braces(map[bool]string{true: "either", false: "or when " + g.condition(0)}[i == 0], func() {
					g.line("%s = %d", at.name, g.between(1, places))
					if g.chance(50) {
						g.mark()
					}
				})
			}
		})
	}
}

// somewhere says that the automaton is at one of some places.
func (g *generator) somewhere() string {
	places := g.Perm(g.automaton.t.Count)[:g.between(1, g.automaton.t.Count)]
	return fmt.Sprintf("(%s in {%s})", g.automaton.name, commas(places, func(i int) string { return fmt.Sprint(i + 1) }))
}
