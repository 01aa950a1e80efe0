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
