package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

func (g *generator) choose(int) bool {
	calls := g.calls
	g.calls = false
	domain, member, total := g.domain(g.depth-1, false)
	x := variable{name: g.fresh("c"), t: member}
	filter, where := "true", ""
	if g.chance(40) {
		filter = g.with(x, func() string { return g.condition(g.depth - 1) })
		where, total = " where "+filter, false
	}
	g.calls = calls
	choose := func() {
		g.line("choose %s in %s%s", x.name, domain, where)
		g.locals = append(g.locals, x)
		g.statements(1, 0)
	}
	if total || g.risky() {
		choose()
	} else {
		g.braces(fmt.Sprintf("if (exists %s in %s: %s)", x.name, domain, filter), choose)
	}
	return true
}

func (g *generator) ifStatement(nesting int) bool {
	g.nested("if "+g.condition(g.depth), nesting)
	if g.chance(15) {
		g.nested("else if "+g.condition(g.depth), nesting)
	}
	if g.chance(40) {
		g.nested("else", nesting)
	}
	return true
}

func (g *generator) forStatement(nesting int) bool {
	domain, member, _ := g.domain(g.depth, true)
	x := variable{name: g.fresh("i"), t: member}
	g.braces(fmt.Sprintf("for %s in %s", x.name, domain), func() {
		g.locals, g.inLoop = append(g.locals, x), true
		g.statements(g.between(1, 2), nesting)
		if g.chance(25) {
			g.braces("if "+g.condition(g.depth-1), func() { g.line("%s", pick(g, "break", "continue")) })
			g.statements(1, 0)
		}
	})
	return true
}

func (g *generator) match(nesting int) bool {
	p, ok := g.unguardedPlace(g.depth, func(t *machine.Type) bool {
		if t.Kind == machine.Optional {
			t = t.Elem
		}
		return t.Kind <= machine.Enum && t.Count < 7
	})
	if !ok || slices.ContainsFunc(g.constants, func(c variable) bool { return c.name == p.text }) {
		return false
	}
	g.braces("match "+p.text, func() {
		for rest := g.Perm(p.t.Count); len(rest) > 0; {
			if g.chance(25) {
				g.nested("else =>", nesting)
				return
			}
			taken := g.between(1, min(2, len(rest)))
			g.nested(commas(rest[:taken], func(i int) string {
				// A range may overlap other arms, and then the first wins.
				text := machine.ValueAt(p.t, i).Source()
				if isInteger(p.t) && i+1 < p.t.Count && g.chance(30) {
					text += ".." + machine.ValueAt(p.t, i+1).Source()
				}
				return text
			})+" =>", nesting)
			rest = rest[taken:]
		}
	})
	return true
}

func (g *generator) either(nesting int) bool {
	if !g.mayChoose {
		return false
	}
	count := g.between(2, 3)
	always := g.IntN(count)
	for i := range count {
		header := map[bool]string{true: "either", false: "or"}[i == 0]
		if (i != always || g.risky()) && g.chance(50) {
			header += " when " + g.pure(func() string { return g.condition(g.depth - 1) })
		}
		g.braces(header, func() {
			g.statements(g.IntN(3), nesting)
			if g.chance(40) {
				g.mark()
			}
			g.jump()
		})
	}
	return true
}

func (g *generator) while(nesting int) bool {
	if !g.calls {
		return false
	}
	blocks := slices.DeleteFunc(slices.Clone(g.blocks), func(c callable) bool { return c.proc })
	call, callee := g.callOneOf(blocks, 0, false)
	if call == "" {
		return false
	}
	condition := g.condition(g.depth)
	if callee.result != nil && callee.result.Kind == machine.Bool {
		condition, call = pick(g, "", "!")+call, ""
	}
	g.braces("while "+condition, func() {
		g.inLoop = true
		if call != "" {
			g.line("%s", call)
		}
		g.statements(g.IntN(3), nesting)
	})
	return true
}

func (g *generator) try(nesting int) bool {
	if !g.calls || len(g.failMarks) == 0 {
		return false
	}
	g.braces("try", func() {
		g.callStatement(nesting)
		g.statements(g.IntN(2), nesting)
		g.jump()
	})
	g.catches(nesting)
	return true
}

func (g *generator) catches(nesting int) {
	named := g.chance(50)
	if named {
		g.nested("catch "+pick(g, g.failMarks...), nesting)
	}
	if !named || g.chance(60) {
		g.nested("catch", nesting)
	}
}
