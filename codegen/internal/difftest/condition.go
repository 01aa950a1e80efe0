package difftest

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

func (g *generator) logic(depth int) string {
	operand := func() string { return g.condition(depth - 1) }
	switch n := g.IntN(12); {
	case n < 4:
		return fmt.Sprintf("(%s %s %s)", operand(), pick(g, "&&", "&&", "||", "||", "implies"), operand())
	case n == 4:
		return "!" + operand()
	case n < 7:
		return g.quantifier(pick(g, "forall", "exists"), depth, operand)
	case n == 7 && g.history && len(g.marks) > 0:
		return "saw(" + pick(g, g.marks...) + ")"
	case n == 8 && g.history && g.flows:
		return "idle"
	}
	return g.comparison(depth)
}

// comparison tests a place in a way that suits its type.
func (g *generator) comparison(depth int) string {
	p, ok := g.findPlace(depth, false, anyType)
	if !ok {
		return ""
	}
	test := func(format string, t *machine.Type) func() string {
		return func() string {
			if !g.makeable(t) {
				return ""
			}
			return fmt.Sprintf(format, p.text, g.expr(t, depth-1))
		}
	}
	order := pick(g, "<", "<=", ">", ">=")
	options := []func() string{test(pick(g, "%s == %s", "%s != %s", "%[2]s == %[1]s"), p.t)}
	other, ok := g.unguardedPlace(depth-1, func(t *machine.Type) bool { return fits(t, p.t, true) })
	if ok && other.text != p.text {
		options = append(options, func() string { return p.text + pick(g, " == ", " != ") + other.text })
	}
	switch p.t.Kind {
	case machine.Range:
		options = append(options, test("%s "+order+" %s", p.t), func() string {
			lo := g.between(-1, 2)
			a := g.integer(depth - 1)
			b := g.integer(depth - 1)
			return p.text + pick(g, fmt.Sprintf(" in %d..%d", lo, lo+g.IntN(3)), " "+order+" "+a, " "+order+" "+a,
				" in ("+g.newRange().String()+")",
				fmt.Sprintf(pick(g, " in (%s)..(%s)", " in (%s)..<(%s)", " in {%s, %s}", " in [%s, %s]"), a, b))
		})
	case machine.Enum:
		options = append(options, test("%s "+order+" %s", p.t), test("%s in {%s, "+pick(g, p.t.Members...)+"}", p.t))
	case machine.Set, machine.List, machine.Bag:
		options = append(options, test("%[2]s in %[1]s", g.widened(p.t.Elem)), test("len(%s) "+order+" %s", machine.RangeOf(0, 2)))
		if p.t.Kind == machine.Set {
			options = append(options, test(pick(g, "%s <= %s", "%s >= %s"), p.t))
		} else {
			options = append(options, func() string { return "unique(" + p.text + ")" })
		}
	case machine.Invalid, machine.Bool, machine.ID, machine.Data, machine.Optional, machine.Record, machine.Map, machine.Union:
		// These have only equality.
	}
	text := g.attempt(options...)
	if text == "" {
		return ""
	}
	return "(" + strings.Join(append(p.guards, text), " && ") + ")"
}

// widened now and then adds values that a collection cannot hold, which may still be looked for and removed.
func (g *generator) widened(t *machine.Type) *machine.Type {
	if t.Kind == machine.Range && t.Lo > -100 && t.Hi < 100 && g.chance(30) {
		return machine.RangeOf(t.Lo-2, t.Hi+2)
	}
	return t
}
