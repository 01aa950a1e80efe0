package difftest

import (
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// declareAutomaton adds fair and unfair moves between a few places, with marks on some.
func (g *generator) declareAutomaton() {
	places := g.between(2, 6)
	at := variable{name: g.fresh("at"), t: machine.RangeOf(1, int64(places))}
	g.line("state { %s: %s }", at.name, at.t)
	g.fields = append(g.fields, at)
	g.automaton = at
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

// declareCycles adds an automaton in which most places have one fair move and few others, and asks about every place.
func (g *generator) declareCycles() {
	places := g.between(3, 6)
	g.declareField("at", machine.RangeOf(1, int64(places)), "")
	move := func(fair string, from int) {
		name := g.fresh("Move")
		g.transitions = append(g.transitions, callable{name: name})
		guard := fmt.Sprintf("at in {%d, %d}", from, pick(g, from, from, g.between(1, places)))
		g.braces(fmt.Sprintf("%saction %s() when %s", fair, name, guard), func() {
			g.line("at = %d", pick(g, from%places+1, g.between(1, places)))
			if g.chance(50) {
				g.line("either {}")
				g.braces("or", func() {
					g.line("at = %d", g.between(1, places))
					g.mark()
				})
			}
		})
	}
	for place := 1; place <= places; place++ {
		move(pick(g, "fair ", "fair ", "fair ", "fair ", "fair ", ""), place)
	}
	for range g.IntN(4) {
		move(pick(g, "fair ", "fair ", ""), g.between(1, places))
	}
	for place := 1; place <= places; place++ {
		premise := pick(g, "", fmt.Sprintf("at == %d leadsto ", g.between(1, places)))
		g.line("eventually %s: %sat == %d", g.fresh("Prop"), premise, place)
	}
	if g.chance(25) {
		g.declareTraveller(places)
	}
}

// declareTraveller adds a run that moves the automaton, and that a crash can make repeat a call.
func (g *generator) declareTraveller(places int) {
	g.declareField("hops", machine.RangeOf(0, 2), "")
	g.line("%sblock Hop() { at = %d; hops = min(hops + 1, 2) }", pick(g, "", "extern "), g.between(1, places))
	g.line("%sflow Travel() limit 1 { Hop() }", pick(g, "", "fair "))
	g.line("crashes 1")
	for hops := range 3 {
		bound := pick(g, "", "", fmt.Sprint(" within ", g.between(1, 3)))
		g.line("goal %s: hops == %d%s", g.fresh("Prop"), hops, bound)
	}
}
