package difftest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// The compiler keeps symmetry on where it finds that the order of a loop or quantifier over identities cannot
// matter. To test that analysis, a model must have one such loop that really runs, and nothing else that turns
// symmetry off. These loops are put together from a few tests and effects, so that most lie near the border.

// usage is the ways in which a loop over x, in a step with the argument `it`, may read and write one field.
type usage struct{ reads, writes []string }

var (
	usages = []usage{{
		reads: []string{"x in marked", "it in marked", "len(marked) < 2", "isFew()", "isMarked(it)"},
		writes: []string{
			"marked.add(x)", "marked.remove(x)", "marked.add(it)", "marked.remove(it)", "marked += {x}", "marked -= {it}",
			"marked.clear()",
		},
	}, {
		reads: []string{"level[x] > 0", "level[it] == 0", "isLow(it)"},
		writes: []string{
			"level[x] = min(level[x] + 1, 2)", "level[x] = 0", "level[x] = 2", "level[it] = 1", "level[x] = level[it]",
			"level[it] = level[x]",
		},
	}, {
		reads:  []string{"total == 1", "isZero()"},
		writes: []string{"total += 1", "total -= 1", "total += level[x] - 1", "total -= level[x] - 1", "total = level[x]"},
	}, {
		reads:  []string{"flag", "!flag"},
		writes: []string{"flag = true", "flag = true", "flag = false", "flag = false", "flag = x in marked"},
	}, {
		reads:  []string{"holder == none", "len(queue) == 0"},
		writes: []string{"holder = x", "holder = none", "if len(queue) < 2 { queue.push(x) }", "queue.remove(x)"},
	}}
	// memberTests tell the members of a loop apart.
	memberTests = []string{"x == it", "x != it", "x == it", "x != it", "x in marked", "level[x] > 0"}
	// orderExits end a turn, the loop or the step, at least in some states.
	orderExits = []string{
		"break", "break", "continue", "return", "assert x in marked", "choose c in marked", "choose c in 0..1 where c > level[x]",
		"either when x in marked { mark won } or when flag { }", "total += 2",
	}
)

// declareOrderedLoop adds state that can be in any arrangement, and a step that loops or quantifies over it.
func (g *generator) declareOrderedLoop() {
	id := g.declareID(pick[int64](g, 2, 2, 3))
	body := g.orderedBody(id)
	initial := map[string]string{"total": pick(g, "", " = 1", " = 2")}
	for _, field := range []string{"level", "marked"} {
		if strings.Contains(body, field) {
			initial[field] = " = any"
			if id.Count > 2 {
				break // Both would make the model too large.
			}
		}
	}
	for _, field := range []variable{
		{name: "marked", t: machine.SetOf(id)},
		{name: "level", t: machine.MapOf(id, machine.RangeOf(0, 2))},
		{name: "holder", t: machine.OptionalOf(id)},
		{name: "queue", t: machine.ListOf(id, 2)},
		{name: "total", t: machine.RangeOf(0, 2)},
		{name: "flag", t: machine.BoolType},
	} {
		g.declareField(field.name, field.t, initial[field.name])
	}
	g.line("func isFew() -> bool = len(marked) < 2")
	g.line("func isZero() -> bool = total == 0")
	g.line("func isLow(y: %s) -> bool = level[y] == 0", id)
	g.line("func isMarked(y: %s) -> bool = y in marked", id)

	it := variable{name: "it", t: id}
	limit := pick(g, " limit 1", " limit 2", "")
	if g.chance(70) {
		g.line("action Visit(it: %s)%s { %s }", id, limit, body)
	} else {
		g.line("block Loop(it: %s)%s { %s }", id, pick(g, "", " idempotent"), body)
		g.line("flow Visit(it: %s)%s concurrency 1 { Loop(it) }", id, limit)
	}
	g.transitions = append(g.transitions, callable{name: "Visit", params: []variable{it}})
}

func (g *generator) orderedBody(id *machine.Type) string {
	domain := pick(g, id.Name, id.Name, id.Name, "marked", "level")
	if g.chance(20) {
		return fmt.Sprintf("flag = %s", g.orderedQuantifier(domain))
	}
	field := pick(g, usages...)
	sometimes := func(percent int, statement string) string {
		switch {
		case !g.chance(percent):
			return statement
		case g.chance(25):
			return fmt.Sprintf("if %s { %s }", pick(g, field.reads...), statement)
		}
		return fmt.Sprintf("if %s { %s }", pick(g, memberTests...), statement)
	}
	statements := []string{sometimes(60, pick(g, field.writes...))}
	switch n := g.IntN(10); {
	case n < 4:
		statements = append(statements, sometimes(75, pick(g, field.writes...)))
	case n < 7:
		statements = append(statements, sometimes(100, pick(g, orderExits...)))
	case n < 8:
		statements = append(statements, sometimes(50, pick(g, pick(g, usages...).writes...)))
	}
	if g.chance(25) {
		// A fault in one turn competes with whatever ends another.
		statements = append(statements, fmt.Sprintf("if %s { let d = 1 / level[x] }", pick(g, memberTests...)))
	}
	if g.chance(50) {
		slices.Reverse(statements)
	}
	return fmt.Sprintf("for x in %s { %s }", domain, strings.Join(statements, "; "))
}

// orderedQuantifier often faults for one member, and stops early at another.
func (g *generator) orderedQuantifier(domain string) string {
	if g.chance(25) {
		term := pick(g, "(level[x] - 1)", "(if x == it { -1 } else { 1 })")
		return fmt.Sprintf("(sum x in %s: %s * %d) > 0", domain, term, math.MaxInt64)
	}
	test := pick(g, memberTests...)
	partial := pick(g, "2 / level[x] == 1", "queue[level[x]] == it", "1 / (level[x] + total) == 0", "level[x] == 1")
	return fmt.Sprintf("%s x in %s: %s %s %s", pick(g, "forall", "exists"), domain, test, pick(g, "&&", "||"), partial)
}
