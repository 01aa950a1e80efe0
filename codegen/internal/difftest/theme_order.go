package difftest

import (
	"fmt"
	"math"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// The compiler keeps symmetry on where it finds that the order of a loop or quantifier over identities cannot
// matter. To test that analysis, a model must have one such loop that really runs, and nothing else that turns
// symmetry off. These loops are put together from a few tests and effects, so that most lie near the border.

// The tests and effects of a loop over x, in a step with the argument `it`.
var (
	orderTests = []string{
		"x in marked", "x in marked", "!(x in marked)", "level[x] > 0", "level[x] != 1", "x == it", "x != it",
		"holder == x", "holder == none", "total == 0", "flag", "!flag", "len(marked) < 2", "it in marked",
		"level[it] == 0", "isFew()", "isMarked(it)", "(exists y in marked: y != x)",
	}
	orderEffects = []string{
		"holder = x", "holder = none", "marked.add(x)", "marked.remove(x)", "marked.add(it)", "marked.remove(it)",
		"marked += {x}", "marked -= {it}", "marked.clear()", "level[x] = min(level[x] + 1, 2)", "level[x] = 0",
		"level[it] = 1", "level[x] = total", "level[x] = level[it]", "level[it] = level[x]", "total += 1", "total -= 1",
		"total += level[x] - 1", "total = 1", "total = 2", "total = level[x]", "flag = true", "flag = false",
		"flag = x in marked", "if len(queue) < 2 { queue.push(x) }", "queue.remove(x)", "mark won",
		"either { marked.add(x) } or { total = 1 }", "either when x in marked { flag = true } or when flag { }",
		"choose c in marked", "assert x != it", "break", "continue", "return",
	}
)

// declareOrderedLoop adds state that can be in any arrangement, and a step that loops or quantifies over it.
func (g *generator) declareOrderedLoop() {
	id := g.declareID(pick[int64](g, 2, 2, 2, 3))
	body := g.orderedBody(id)
	// Only one field starts with any value, which keeps the model small.
	varied := pick(g, "marked", "level")
	if !strings.Contains(body, varied) {
		varied = map[string]string{"marked": "level", "level": "marked"}[varied]
	}
	initial := map[string]string{varied: " = any", "total": pick(g, "", " = 1", " = 2")}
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
	statements := make([]string, pick(g, 1, 1, 2, 2, 2, 3))
	for i := range statements {
		statements[i] = pick(g, orderEffects...)
		if g.chance(50) || strings.Contains("break continue return", statements[i]) {
			statements[i] = fmt.Sprintf("if %s { %s }", pick(g, orderTests...), statements[i])
		} else if strings.HasPrefix(statements[i], "choose") {
			statements[i] = fmt.Sprintf("if true { %s }", statements[i]) // The name lives to the end of its braces.
		}
	}
	return fmt.Sprintf("for x in %s { %s }", domain, strings.Join(statements, "; "))
}

// orderedQuantifier often faults for one member, and stops early at another.
func (g *generator) orderedQuantifier(domain string) string {
	if g.chance(25) {
		return fmt.Sprintf("(sum x in %s: (level[x] - 1) * %d) > 0", domain, math.MaxInt64)
	}
	test := pick(g, orderTests...)
	partial := pick(g, "2 / level[x] == 1", "queue[level[x]] == it", "1 / (level[x] + total) == 0", "level[x] == 1")
	return fmt.Sprintf("%s x in %s: %s %s %s", pick(g, "forall", "exists"), domain, test, pick(g, "&&", "||"), partial)
}
