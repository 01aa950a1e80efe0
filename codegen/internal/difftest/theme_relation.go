package difftest

import (
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// declareRelation adds a relation between identities, of one type or two, and steps that build it up. Its cycles and
// matchings give identities equal signatures although they cannot be swapped, which is the hard case of symmetry.
func (g *generator) declareRelation() {
	from := g.declareID(pick[int64](g, 2, 3, 3, 4))
	to := from
	if from.Count < 4 && g.chance(40) {
		to = g.declareID(pick[int64](g, 2, 2, 3))
	}
	pair := g.record(machine.Field{Name: "from", Type: from}, machine.Field{Name: "to", Type: to})
	both := fmt.Sprintf("%s(from: a, to: b)", pair)
	shape := pick(g, []struct {
		t            *machine.Type
		link, unlink string
	}{
		{machine.MapOf(from, machine.OptionalOf(to)), "links[a] = b", "links[a] = none"},
		{machine.MapOf(from, machine.SetOf(to)), "links[a].add(b)", "links[a].remove(b)"},
		{machine.MapOf(from, machine.ListOf(to, 1)), "links[a] = [b]", "links[a].remove(b)"},
		{machine.MapOf(pair, machine.BoolType), "links[" + both + "] = true", "links[" + both + "] = false"},
		{machine.SetOf(pair), "links.add(" + both + ")", "links.remove(" + both + ")"},
		{machine.BagOf(pair, 2), "if len(links) < 2 { links.add(" + both + ") }", "links.remove(" + both + ")"},
		{machine.ListOf(pair, 2), "if len(links) < 2 { links.push(" + both + ") }", "links.remove(" + both + ")"},
	}...)
	g.declareField("links", shape.t, "")

	params := fmt.Sprintf("a: %s, b: %s", from, to)
	pairs := from.Count * to.Count
	limit := fmt.Sprint("limit ", g.between(2, 3))
	switch {
	case pairs <= 4 && g.chance(40):
		limit = "limit 1 each"
	case pairs > 9:
		limit = "limit 2"
	}
	if pairs <= 9 && g.chance(40) {
		// The runs in flight are a relation too.
		g.line("block Write(%s) { %s }", params, shape.link)
		g.line("flow Link(%s) limit 2 concurrency 2 { Write(a, b) }", params)
	} else {
		g.line("%saction Link(%s) %s { %s }", pick(g, "", "fair "), params, limit, shape.link)
	}
	if pairs <= 6 && g.chance(50) {
		g.line("action Unlink(%s) { %s }", params, shape.unlink)
	}
	g.transitions = append(g.transitions, callable{name: "Link", params: []variable{{t: from}, {t: to}}})
}
