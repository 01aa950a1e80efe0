package difftest

import (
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
	cycles           // such an automaton alone, with few moves, so that each fairness constraint decides something
	ordering         // one loop or quantifier over identities, whose order may matter
	relations        // identities that are tied to each other
	drifting         // a counter by which states are evicted
)

// themes has each theme as often as it should be picked.
var themes = []theme{
	anything, identities, bulk, extremes, control, control, fairness, cycles, ordering, ordering, ordering, relations,
	drifting,
}

func (g *generator) chooseStyle() {
	g.style = style{
		risk: pick(g, 0, 0, 0, 0, 3, 10, 30), depth: pick(g, 1, 1, 2, 2, 3),
		ids: g.chance(35), wide: g.chance(25), collections: g.chance(60), flows: g.chance(65),
		contracts: g.chance(35), crashes: g.chance(40), failures: g.chance(50), progress: g.chance(55),
		theme: pick(g, themes...),
	}
	switch g.theme {
	case anything:
	case identities:
		g.ids, g.collections = true, true
		g.wide = g.chance(10)
		g.flows = g.chance(40)
		g.depth = pick(g, 1, 1, 2)
		g.contracts = g.chance(50)
	case bulk:
		g.wide, g.collections = true, true
		g.flows = g.chance(30)
		g.depth = pick(g, 1, 2)
	case extremes:
		g.wide = true
		g.ids = false
		g.collections = g.chance(20)
		g.flows = g.chance(15)
		g.risk = pick(g, 10, 40, 80)
	case control:
		g.flows, g.failures = true, true
		g.wide = false
		g.risk = pick(g, 0, 0, 5)
		g.depth = 2
	case fairness:
		g.wide, g.collections, g.contracts = false, false, false
		g.progress = true
		g.risk = 0
		g.depth = 1
		g.ids = g.chance(15)
	case cycles:
		g.style = style{theme: cycles, sparse: true, depth: 1, progress: true}
	case ordering, relations, drifting:
		g.style = style{theme: g.theme, sparse: true, depth: 1, progress: g.chance(40)}
	}
}

// declareTheme adds the state and the steps that are the theme's own.
func (g *generator) declareTheme() {
	switch g.theme {
	case fairness:
		g.declareAutomaton()
	case cycles:
		g.declareCycles()
	case ordering:
		g.declareOrderedLoop()
	case relations:
		g.declareRelation()
	case drifting:
		g.declareClock()
	case anything, identities, bulk, extremes, control:
		// These only shift the odds.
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
		t := pick(g, machine.SetOf(elem), machine.SetOf(elem), machine.ListOf(wide, pick(g, 2, 3, 11)),
			machine.BagOf(wide, pick(g, 2, 3, 11)),
			machine.MapOf(machine.RangeOf(1, 3), wide), machine.MapOf(elem, machine.RangeOf(0, 4)))
		g.pool = append(g.pool, t, t, g.relative(t), g.relative(t), t.Elem)
	}
}

// tied is a type in which identities lie deep, beside each other or beside wide values.
func (g *generator) tied(id *machine.Type) *machine.Type {
	other := pick(g, id, machine.OptionalOf(id), machine.BoolType, machine.RangeOf(0, 20),
		machine.SetOf(machine.RangeOf(0, 69)))
	pair := g.record(machine.Field{Name: g.fresh("p"), Type: id}, machine.Field{Name: g.fresh("p"), Type: other})
	options := []*machine.Type{pair, machine.OptionalOf(pair), machine.BagOf(pair, 2), machine.ListOf(pair, 2),
		machine.MapOf(id, machine.OptionalOf(pair))}
	if pair.Keyable {
		options = append(options, machine.SetOf(pair), machine.SetOf(machine.OptionalOf(pair)),
			machine.MapOf(pair, machine.BoolType))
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
	case machine.Invalid, machine.Bool, machine.Enum, machine.ID, machine.Data, machine.Record, machine.Union:
		// These have only one packing.
	}
	if g.chance(30) {
		return machine.OptionalOf(t)
	}
	return t
}
