package difftest

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// statements writes a few, nested at most nesting deep.
func (g *generator) statements(count, nesting int) {
	for range count {
		options := []func(int) bool{g.assignment, g.assignment, g.declaration}
		switch {
		case g.calls:
			options = append(options, g.callStatement, g.callStatement, g.callStatement, g.callStatement, g.deferral)
		default:
			options = append(options, g.assignment, g.assignment, g.method, g.method, g.method)
		}
		if g.mayChoose {
			options = append(options, g.choose, g.markOrAssert)
		}
		if nesting > 0 && g.theme == identities {
			options = append(options, g.forStatement, g.forStatement, g.forStatement)
		}
		if nesting > 0 {
			options = append(options, g.ifStatement, g.ifStatement, g.forStatement, g.match, g.either, g.while, g.try)
		}
		for _, i := range g.Perm(len(options)) {
			if options[i](nesting - 1) {
				break
			}
		}
	}
}

// nested writes a body in braces, which may end in a jump.
func (g *generator) nested(header string, nesting int) {
	g.braces(header, func() {
		g.statements(pick(g, 0, 1, 1, 1, 2), nesting)
		g.jump()
	})
}

func (g *generator) jump() {
	switch n := g.IntN(10); {
	case g.theme == identities && g.inLoop && g.chance(70):
	case n == 0 && g.mayReturn:
		g.returnStatement()
	case n < 3 && g.inLoop:
		g.line("%s", pick(g, "break", "continue"))
	case n > 6 && g.mayFail && g.failures:
		g.fail()
	}
}

func (g *generator) fail() {
	mark := pick(g, "timeout", "refused")
	g.line("fail %s", mark)
	g.marks = append(g.marks, mark)
	g.failMarks = append(g.failMarks, mark)
	*g.failed = true
}

func (g *generator) returnStatement() {
	if g.result == nil {
		g.line("return")
	} else {
		g.line("return %s", g.expr(g.result, g.depth))
	}
}

func (g *generator) guarded(guards []string, text string) bool {
	if len(guards) == 0 {
		g.line("%s", text)
	} else {
		g.braces("if "+strings.Join(guards, " && "), func() { g.line("%s", text) })
	}
	return true
}

// guard adds a guard, except at a risk.
func (g *generator) guard(p *place, format string, args ...any) {
	if !g.risky() {
		p.guards = append(p.guards, fmt.Sprintf(format, args...))
	}
}

func (g *generator) assignment(int) bool {
	p, ok := g.findPlace(g.depth, true, g.makeable)
	if !ok {
		return false
	}
	if isInteger(p.t) && p.t.Max < 9 && g.chance(40) {
		if g.chance(65) {
			g.guard(&p, "%s < %d", p.text, p.t.Hi)
			return g.guarded(p.guards, p.text+" += 1")
		}
		g.guard(&p, "%s > %d", p.text, p.t.Lo)
		return g.guarded(p.guards, p.text+" -= 1")
	}
	if p.t.Kind == machine.Set && g.chance(50) {
		if g.chance(50) {
			return g.guarded(p.guards, p.text+" += "+g.expr(p.t, g.depth))
		}
		return g.guarded(p.guards, p.text+" -= "+g.surely(p.t, g.depth))
	}
	if (isInteger(p.t) || p.t.Kind == machine.Optional && isInteger(p.t.Elem)) && g.risky() {
		return g.guarded(p.guards, p.text+pick(g, " += ", " -= ")+g.integer(g.depth))
	}
	if p.t.Kind == machine.Bool && g.chance(25) {
		return g.guarded(p.guards, p.text+" = !"+p.text)
	}
	value := g.expr(p.t, g.depth)
	if value == p.text {
		value = g.literal(p.t, g.depth)
	}
	return g.guarded(p.guards, p.text+" = "+value)
}

func (g *generator) method(int) bool {
	p, ok := g.findPlace(g.depth, true, isCollection)
	if !ok {
		return false
	}
	switch n := g.IntN(10); {
	case n < 5 && g.makeable(p.t.Elem):
		if isSequence(p.t) {
			g.guard(&p, "len(%s) < %d", p.text, p.t.Cap)
		}
		verb := map[bool]string{true: "push", false: "add"}[p.t.Kind == machine.List]
		return g.guarded(p.guards, fmt.Sprintf("%s.%s(%s)", p.text, verb, g.expr(p.t.Elem, g.depth-1)))
	case n < 8 && p.t.Kind == machine.List:
		g.guard(&p, "len(%s) > 0", p.text)
		target, ok := g.findPlace(0, true, func(t *machine.Type) bool { return fits(p.t.Elem, t, false) })
		if ok && len(target.guards) == 0 {
			return g.guarded(p.guards, fmt.Sprintf("%s = %s.pop()", target.text, p.text))
		}
		return g.guarded(p.guards, p.text+".pop()")
	case n < 9 && g.makeable(p.t.Elem):
		return g.guarded(p.guards, fmt.Sprintf("%s.remove(%s)", p.text, g.expr(g.widened(p.t.Elem), g.depth-1)))
	}
	return g.guarded(p.guards, p.text+".clear()")
}

func (g *generator) declaration(int) bool {
	t := g.typeThat(1, func(t *machine.Type) bool { return g.makeable(t) || hasZero(t) })
	local := variable{name: g.fresh("v"), t: t, mutable: g.chance(60)}
	if !g.makeable(t) || hasZero(t) && g.chance(15) {
		local.mutable = true
		g.line("var %s: %s", local.name, t)
	} else {
		g.line("%s %s: %s = %s", map[bool]string{true: "var", false: "let"}[local.mutable], local.name, t, g.expr(t, g.depth))
	}
	g.locals = append(g.locals, local)
	return true
}

func (g *generator) callStatement(nesting int) bool {
	text, callee := g.callOneOf(g.blocks, g.depth-1, false)
	switch {
	case text == "":
		return false
	case callee.result != nil && g.chance(70):
		local := variable{name: g.fresh("v"), t: callee.result, mutable: g.chance(30)}
		g.line("%s %s = %s", map[bool]string{true: "var", false: "let"}[local.mutable], local.name, text)
		g.locals = append(g.locals, local)
	case callee.fails && nesting >= 0 && g.chance(50):
		g.braces("try", func() { g.line("%s", text) })
		g.catches(nesting)
	default:
		g.line("%s", text)
	}
	return true
}

func (g *generator) deferral(int) bool {
	if g.inLoop {
		return false
	}
	text, _ := g.callOneOf(g.blocks, g.depth-1, false)
	if text != "" {
		g.line("defer %s", text)
	}
	return text != ""
}

func (g *generator) markOrAssert(int) bool {
	if g.risky() {
		g.line("assert %s%s", g.condition(g.depth), pick(g, "", `, "it \"must\" hold"`))
		return true
	}
	g.mark()
	return true
}

func (g *generator) mark() {
	mark := pick(g, "won", "lost", "tried")
	g.line("mark %s", mark)
	g.marks = append(g.marks, mark)
}
