package difftest

import (
	"fmt"
	"slices"
)

func (g *generator) declareProperties() {
	keywords := []string{"invariant", "invariant", "settled", "stable", "reachable"}
	if g.progress {
		keywords = []string{"settled", "stable", "reachable", "goal", "goal", "eventually", "eventually", "eventually"}
	}
	if g.progress && (g.ids && g.chance(50) || g.theme == identities || g.theme == ordering || g.theme == relations) {
		keywords = keywords[:5] // an eventually would turn symmetry off
	}
	count := g.between(1, 5)
	if g.sparse {
		count = g.IntN(3)
	}
	for range count {
		g.scope = scope{state: true, history: true}
		keyword := pick(g, keywords...)
		params := g.parameters(pick(g, 0, 0, 1, 2), g.smallType)
		if params != "" {
			params = "(" + params + ")"
		}
		text := g.stateCondition()
		switch keyword {
		case "invariant":
			text += " || " + g.mostlyTrue()
		case "goal", "eventually":
			// `P leadsto !P` is seldom settled in the first state.
			text = pick(g, text, g.stateCondition()+" leadsto "+text, text+" leadsto !"+text, "!"+text+" leadsto "+text)
			if keyword == "goal" && g.chance(35) {
				text += fmt.Sprint(" within ", g.IntN(5))
			}
		}
		g.line("%s %s%s: %s", keyword, g.fresh("Prop"), params, text)
	}
}

func (g *generator) stateCondition() string {
	switch n := g.IntN(10); {
	case n > 2 && g.theme == fairness:
		return g.somewhere()
	case n == 0 && g.flows:
		return "idle"
	case n == 1 && len(g.marks) > 0:
		return "saw(" + pick(g, g.marks...) + ")"
	}
	return g.condition(g.depth)
}

func (g *generator) declareScenarios() {
	for g.chance(25) {
		g.scope = scope{scenario: true}
		header := "scenario " + g.fresh("Scenario")
		if len(g.constants) > 0 && g.chance(30) {
			c := pick(g, g.constants...)
			header += fmt.Sprintf(" with %s = %s", c.name, g.literal(c.t, 0))
		} else if g.flows && g.chance(30) {
			header += " with " + pick(g, "crashes = 0", "crashes = 1", "concurrency = 1")
		}
		g.braces(header, func() {
			if g.chance(50) {
				g.braces("given", func() {
					g.state = true
					g.statements(g.between(1, 2), 0)
				})
			}
			for range pick(g, 0, 1, 2, 2, 3) {
				transition := pick(g, g.transitions...)
				if !slices.ContainsFunc(transition.params, func(p variable) bool { return !g.makeable(p.t) }) {
					g.line("%s(%s)", transition.name, commas(transition.params, func(p variable) string { return g.literal(p.t, 0) }))
				}
				g.expectation(40)
			}
			g.expectation(80)
		})
	}
}

func (g *generator) expectation(percent int) {
	if g.chance(percent) {
		g.state, g.history = true, true
		g.line("expect %s(%s)", pick(g, "", "some "), g.stateCondition())
		g.state, g.history = false, false
	}
}
