package difftest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

func (g *generator) parameters(most int, newType func() *machine.Type) string {
	for range g.IntN(most + 1) {
		g.locals = append(g.locals, variable{name: g.fresh("a"), t: newType()})
	}
	return commas(g.locals, func(v variable) string { return v.name + ": " + v.t.String() })
}

func (g *generator) passedType() *machine.Type { return g.typeThat(pick(g, 0, 0, 1), anyType) }

func (g *generator) declareFuncs() {
	for range pick(g, 0, 0, 1, 2) {
		g.scope = scope{state: g.chance(60)}
		params := g.parameters(2, g.passedType)
		f := callable{name: g.fresh("fn"), params: g.locals, result: g.typeThat(1, g.makeable), readsState: g.state}
		g.line("func %s(%s) -> %s = %s", f.name, params, f.result, g.expr(f.result, g.depth))
		g.funcs = append(g.funcs, f)
	}
}

func (g *generator) declareBehaviours() {
	actions := g.between(1, 4)
	if g.theme == fairness {
		actions = g.IntN(2)
	}
	if g.sparse {
		actions = pick(g, 0, 0, 0, 1)
	}
	if g.flows {
		actions = g.IntN(3)
		for range g.between(1, 4) {
			g.declareBlock()
		}
		for range pick(g, 0, 0, 1, 2) {
			g.declareProc()
		}
		for range pick(g, 1, 1, 2) {
			g.declareFlow()
		}
	}
	for range actions {
		g.declareAction()
	}
}

// signature begins a block or proc.
func (g *generator) signature(prefix string) (*callable, string) {
	c := &callable{name: g.fresh(prefix)}
	g.mayChoose = true
	g.mayReturn = true
	g.mayFail = true
	g.failed = &c.fails
	header := fmt.Sprintf("%s(%s)", c.name, g.parameters(pick(g, 0, 1, 2), g.passedType))
	c.params = slices.Clip(g.locals)
	if g.chance(55) || g.theme == control && g.chance(50) {
		c.result = pick(g, machine.BoolType, g.typeThat(1, g.makeable))
		header += " -> " + c.result.String()
	}
	g.result = c.result
	return c, header
}

func (g *generator) body(header string, count int) {
	g.braces(header, func() {
		g.cleanUp()
		g.statements(count, pick(g, 1, 1, 2))
		if g.theme == control && g.mayFail && g.chance(30) {
			g.braces("either", g.fail)
			g.line("or {}")
		}
		if g.result != nil {
			g.returnStatement()
		}
	})
}

// cleanUp may begin a flow or proc with deferred calls, where they are sure to be reached.
func (g *generator) cleanUp() {
	if g.calls && g.theme == control && g.chance(35) {
		for range g.between(1, 2) {
			g.deferral(0)
		}
	}
}

// afterwards writes a condition that may look at a block's result and at the state before it.
func (g *generator) afterwards(result *machine.Type) string {
	g.old = true
	defer func() { g.old = false }()
	if result == nil {
		return g.mostlyTrue()
	}
	return g.with(variable{name: "result", t: result}, g.mostlyTrue)
}

func (g *generator) mostlyTrue() string {
	return g.condition(g.depth) + " || " + g.condition(g.depth-1)
}

func (g *generator) declareBlock() {
	g.scope = scope{state: true, history: true}
	c, header := g.signature("Block")
	header = pick(g, "block ", "extern block ") + header
	if strings.HasPrefix(header, "extern") && len(c.params) > 0 && c.params[0].t.Kind == machine.ID {
		header += " key " + c.params[0].name
	}
	if g.chance(30) && (g.theme != control || g.chance(20)) {
		header += " when " + g.condition(g.depth-1) + pick(g, "", "", " patient")
	}
	if g.contracts && g.chance(30) {
		header += " requires " + g.mostlyTrue()
	}
	if g.contracts && g.chance(25) {
		header += " ensures " + g.afterwards(c.result)
	}
	if g.contracts && g.chance(40) {
		header += " idempotent"
	}
	g.body(header, g.between(1, 3))
	for g.contracts && g.chance(35) {
		if g.chance(35) {
			g.line("law %s before %s: %s", g.fresh("Law"), c.name, g.mostlyTrue())
		} else {
			g.line("law %s after %s: %s", g.fresh("Law"), c.name, g.afterwards(c.result))
		}
	}
	g.blocks = append(g.blocks, *c)
}

func (g *generator) declareProc() {
	g.scope = scope{calls: true}
	c, header := g.signature("Proc")
	g.body("proc "+header, g.between(1, 3))
	c.proc = true
	g.blocks = append(g.blocks, *c)
}

// transition begins a flow or an action.
func (g *generator) transition(keyword, prefix string, limited int) string {
	g.scope = scope{state: true, history: true, mayChoose: true, mayReturn: true}
	name := g.fresh(prefix)
	params := g.parameters(pick(g, 0, 1, 1, 2), g.smallType)
	if len(g.locals) < 2 && g.chance(30) {
		if p, ok := g.unguardedPlace(0, isCollection); ok {
			member := variable{name: g.fresh("a"), t: p.t.Elem}
			if params != "" {
				params += ", "
			}
			params = params + member.name + " in " + p.text
			g.locals = append(g.locals, member)
		}
	}
	g.transitions = append(g.transitions, callable{name: name, params: slices.Clip(g.locals)})
	header := fmt.Sprintf("%s %s(%s)", keyword, name, params)
	if g.progress && g.chance(60) {
		header = "fair " + header
	}
	if g.chance(35) {
		header += " when " + g.condition(g.depth-1)
	}
	if g.theme == control && keyword == "flow" && g.chance(60) {
		return header + " limit 1"
	}
	if g.chance(limited) || g.wide && g.chance(50) {
		header += fmt.Sprint(" limit ", pick(g, 1, 1, 1, 1, 2, 2, 2, 3, 0), g.each())
	}
	return header
}

func (g *generator) each() string {
	if len(g.locals) > 0 && g.chance(30) && !slices.ContainsFunc(g.locals, func(v variable) bool { return v.t.Count > 16 }) {
		return " each"
	}
	return ""
}

func (g *generator) declareAction() { g.body(g.transition("action", "Act", 20), g.between(1, 3)) }

func (g *generator) declareFlow() {
	header := g.transition("flow", "Flow", 50)
	if g.chance(45) {
		header += fmt.Sprint(" concurrency ", pick(g, 1, 1, 1, 1, 1, 2, 2, 3, 0), g.each())
	}
	if g.chance(20) {
		header += fmt.Sprint(" budget ", g.IntN(6), pick(g, "", " aborts", " aborts"))
	}
	if g.crashes && g.chance(70) {
		header += " on crash " + pick(g, "drop", "restart", "resume")
	}
	g.state = false
	g.history = false
	g.calls = true
	g.braces(header, func() {
		g.cleanUp()
		body := func() {
			g.callStatement(0)
			g.statements(g.IntN(4)+2*int(machine.Bit(g.theme == control)), pick(g, 1, 1, 2))
		}
		if len(g.failMarks) == 0 || g.chance(40) {
			body()
			return
		}
		g.braces("try", body)
		g.nested("catch", 0)
	})
}

func (g *generator) declareBounds() {
	if g.flows && g.chance(40) {
		g.line("concurrency %d", pick(g, 1, 1, 1, 2, 3))
	}
	if g.flows && g.crashes {
		g.line("crashes %d", pick(g, 1, 1, 2))
	}
	if g.flows && g.chance(15) {
		g.line("serial")
	}
	for _, mark := range slices.Compact(slices.Sorted(slices.Values(g.marks))) {
		if g.progress && g.chance(60) {
			g.line("fair mark %s", mark)
		}
	}
}
