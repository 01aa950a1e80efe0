package difftest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// expr writes a value of a makeable type. It can fault only where the style takes a risk, or past the ends of int64.
func (g *generator) expr(t *machine.Type, depth int) string {
	read := func() string { return g.read(t, depth) }
	options := []func() string{read, read, read}
	if g.calls && g.theme == control && depth >= 0 && g.chance(35) {
		if text := g.call(t, depth+g.IntN(2)); text != "" {
			return text
		}
	}
	if depth > 0 {
		built := func() string { return g.operation(t, depth) }
		options = append(options, built, built, built, func() string { return g.call(t, depth) }, func() string {
			// One side is a variable, so that the other can take its type from it.
			sides := []string{g.variableOf(t), g.expr(t, depth-1)}
			if t.Kind <= machine.ID || t.Kind == machine.Record {
				sides[0] = g.expr(t, depth-1)
			}
			if sides[0] == "" || g.chance(50) {
				return ""
			}
			first := g.IntN(2)
			return fmt.Sprintf("(if %s { %s } else { %s })", g.condition(depth-1), sides[first], sides[1-first])
		})
	}
	if !g.chance(15) {
		if text := g.attempt(options...); text != "" {
			return text
		}
	}
	return g.literal(t, depth)
}

// surely writes a value where nothing converts it, so that its own type must fit.
func (g *generator) surely(t *machine.Type, depth int) string {
	risk := g.risk
	g.risk = 0
	defer func() { g.risk = risk }()
	return g.expr(t, depth)
}

// condition prefers what is not constant.
func (g *generator) condition(depth int) string {
	if g.chance(70) {
		if text := g.comparison(depth); text != "" {
			return text
		}
	}
	return g.expr(machine.BoolType, depth)
}

func (g *generator) read(t *machine.Type, depth int) string {
	loosely := g.risky()
	p, ok := g.findPlace(depth, false, func(from *machine.Type) bool {
		return fits(from, t, loosely) || from.Kind == machine.Optional && fits(from.Elem, t, false)
	})
	if !ok {
		return ""
	}
	if !fits(p.t, t, loosely) {
		p.guards = append(p.guards, p.text+" != none")
	}
	if len(p.guards) > 0 {
		if t.Kind >= machine.Optional && t.Kind != machine.Record {
			return ""
		}
		p.text = fmt.Sprintf("(if %s { %s } else { %s })", strings.Join(p.guards, " && "), p.text, g.literal(t, 0))
	}
	if g.old && g.chance(40) && !strings.Contains(p.text, "result") && !strings.Contains(p.text, "old(") {
		return "old(" + p.text + ")"
	}
	return p.text
}

func (g *generator) literal(t *machine.Type, depth int) string {
	part := func(t *machine.Type) string {
		if depth > 0 {
			return g.expr(t, depth-1)
		}
		return g.literal(t, 0)
	}
	switch t.Kind {
	case machine.Bool:
		return pick(g, "true", "false")
	case machine.Range:
		offset := int64(g.Uint64N(min(t.Max, 4) + 1))
		return fmt.Sprint(pick(g, t.Lo+offset, t.Hi-offset, max(t.Lo, min(t.Hi, offset))))
	case machine.Enum:
		return pick(g, "", "", t.Name+".") + pick(g, t.Members...)
	case machine.ID, machine.Map:
		if g.scenario && t.Kind == machine.ID {
			return fmt.Sprintf("%s(%d)", t, g.between(1, t.Count))
		}
		if hasZero(t) {
			return "{}"
		}
		return g.variableOf(t)
	case machine.Optional:
		if g.chance(35) || !g.makeable(t.Elem) {
			return "none"
		}
		return part(t.Elem)
	case machine.Record:
		given := slices.DeleteFunc(slices.Clone(t.Fields), func(f machine.Field) bool {
			return hasZero(f.Type) && (g.chance(25) || !g.makeable(f.Type))
		})
		g.Shuffle(len(given), func(i, j int) { given[i], given[j] = given[j], given[i] })
		return fmt.Sprintf("%s(%s)", t, commas(given, func(f machine.Field) string { return f.Name + ": " + part(f.Type) }))
	case machine.Set, machine.List, machine.Bag:
		return g.collectionLiteral(t, part)
	case machine.Invalid, machine.Data, machine.Union:
		// No generated type has these kinds.
	}
	panic(fmt.Sprintf("no literal has the type %s", t))
}

func (g *generator) collectionLiteral(t *machine.Type, element func(*machine.Type) string) string {
	count := g.IntN(3)
	if isSequence(t) {
		count = min(count, t.Cap)
	}
	if !g.makeable(t.Elem) {
		count = 0
	}
	elements := commas(slices.Repeat([]*machine.Type{t.Elem}, count), element)
	if t.Kind == machine.Set {
		return "{" + elements + "}"
	}
	return "[" + elements + "]"
}

func (g *generator) operation(t *machine.Type, depth int) string {
	switch t.Kind {
	case machine.Bool:
		return g.logic(depth)
	case machine.Range:
		if g.risky() {
			return g.arithmetic(depth)
		}
		if t.Max < 9 && t.Lo == 0 && g.chance(40) {
			return fmt.Sprintf("((%s %% %d + %[2]d) %% %[2]d)", g.arithmetic(depth), t.Count)
		}
		return fmt.Sprintf("max(%d, min(%s, %d))", t.Lo, g.arithmetic(depth), t.Hi)
	case machine.Set:
		if p, ok := g.unguardedPlace(depth-1, func(from *machine.Type) bool { return fits(from, t, false) }); ok {
			return fmt.Sprintf("(%s %s %s)", p.text, pick(g, "|", "&", "-"), g.surely(p.t, depth-1))
		}
		return ""
	case machine.Invalid, machine.Enum, machine.ID, machine.Data, machine.Optional, machine.Record, machine.Map,
		machine.List, machine.Bag, machine.Union:
		// No operator gives these.
	}
	return g.literal(t, depth)
}

func isInteger(t *machine.Type) bool { return t.Kind == machine.Range }

// integer writes any integer, but a huge one only at a risk.
func (g *generator) integer(depth int) string {
	if depth > 0 && g.chance(50) {
		return g.arithmetic(depth)
	}
	if g.chance(70) {
		bounds := machine.RangeOf(-1<<20, 1<<20)
		if g.risky() || g.theme == extremes {
			bounds = machine.RangeOf(-1<<63, 1<<63-1)
		}
		read := func() string { return g.read(bounds, depth) }
		call := func() string { return g.call(bounds, depth) }
		if text := g.attempt(read, call); text != "" {
			return text
		}
	}
	if g.theme == extremes && g.chance(30) {
		return fmt.Sprint(pick[int64](g, 1<<63-1, -1<<63, 1<<62, 1<<32, -1<<31, 3037000500, 7, 10))
	}
	return fmt.Sprint(pick(g, 0, 1, 1, 1, 2, 2, 3, -1, -2))
}

func (g *generator) arithmetic(depth int) string {
	left := func() string { return g.integer(depth - 1) }
	switch n := g.IntN(14); {
	case n < 6:
		return fmt.Sprintf("(%s %s %s)", left(), pick(g, "+", "+", "-", "-", "*"), left())
	case n < 8:
		divisor := fmt.Sprint(pick(g, 2, 2, 3, 4, -2, -3, 1, -1))
		if g.risky() {
			divisor = left()
		} else if g.chance(30) {
			divisor = pick(g, "max(1, ", "min(-1, ") + left() + ")"
		}
		return fmt.Sprintf("(%s %s %s)", left(), pick(g, "/", "%"), divisor)
	case n == 8:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), left(), left())
	case n == 9:
		return g.quantifier("count", depth, func() string { return g.condition(depth - 1) })
	case n == 10:
		return g.quantifier("sum", depth, left)
	case n == 11:
		return "-(" + left() + ")"
	}
	if p, ok := g.unguardedPlace(depth-1, isCollection); ok {
		return "len(" + p.text + ")"
	}
	if p, ok := g.unguardedPlace(depth-1, isInteger); ok {
		return fmt.Sprintf("(%s %s)", p.text, pick(g, "/ 2", "% 3", "/ -4", "% 4"))
	}
	return left()
}

func (g *generator) quantifier(op string, depth int, body func() string) string {
	return g.pure(func() string {
		domain, member, _ := g.domain(depth-1, g.risk > 0)
		x := variable{name: g.fresh("q"), t: member}
		return fmt.Sprintf("(%s %s in %s: %s)", op, x.name, domain, g.with(x, body))
	})
}

// call calls a func, block or proc whose result fits a type.
func (g *generator) call(t *machine.Type, depth int) string {
	loosely := g.risky()
	candidates := slices.DeleteFunc(slices.Clone(g.funcs), func(f callable) bool { return f.readsState && !g.state })
	if g.calls {
		candidates = append(candidates, g.blocks...)
	}
	candidates = slices.DeleteFunc(candidates, func(c callable) bool { return c.result == nil || !fits(c.result, t, loosely) })
	if depth <= 0 {
		return ""
	}
	text, _ := g.callOneOf(candidates, depth-1, true)
	return text
}

func (g *generator) callOneOf(candidates []callable, depth int, mayPipe bool) (string, callable) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c callable) bool {
		return slices.ContainsFunc(c.params, func(p variable) bool { return !g.makeable(p.t) })
	})
	if len(candidates) == 0 {
		return "", callable{}
	}
	c := pick(g, candidates...)
	if c.fails && g.failed != nil {
		*g.failed = true
	}
	args := commas(c.params, func(p variable) string { return g.expr(p.t, depth) })
	if len(c.params) == 1 && mayPipe && g.chance(20) {
		return fmt.Sprintf("(%s |> %s)", args, c.name), c
	}
	return fmt.Sprintf("%s(%s)", c.name, args), c
}
