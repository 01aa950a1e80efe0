package flowmind

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fgc/fgc/diag"
)

// writer writes a graph as .flow. The formatter indents it.
type writer struct {
	*listing
	*graph
	flow           string
	blocks, labels map[*vertex]string
	tests          map[*branchCase]string
	connections    map[string]string // by the variable of their secret
	dispatching    bool              // some jumps remain, so the flow is a loop around a match
}

func write(g *graph) *listing {
	sections, jumps := structure(g)
	w := writer{&listing{}, g, "", map[*vertex]string{}, map[*vertex]string{}, map[*branchCase]string{}, map[string]string{}, jumps}
	w.chooseNames(sections)
	w.line(g.at, "model %s", identifier(g.name))
	w.line(g.at, "")
	w.line(g.at, "// A call that a crash cuts short is not repeated unasked. To allow that, declare `crashes 1`.")
	w.line(g.at, "crashes 0")
	w.declareConnections()
	for _, v := range g.vertices {
		w.declare(v)
	}
	if jumps {
		var members []string
		for _, s := range sections {
			members = append(members, w.labels[s.label])
		}
		w.line(g.at, "")
		w.line(g.at, "enum Place { %s }", strings.Join(members, ", "))
	}
	w.flowAndGoal(sections)
	return w.listing
}

func (l *listing) line(origin diag.Span, format string, args ...any) {
	fmt.Fprintf(&l.text, format+"\n", args...)
	l.origins = append(l.origins, origin)
}

// chooseNames serves the nodes first, so that reports use their ids.
func (w *writer) chooseNames(sections []section) {
	names := newNamer()
	for _, v := range w.vertices {
		w.blocks[v] = names.take(v.id)
	}
	w.flow = names.take(w.name)
	for _, v := range w.vertices {
		for i, c := range v.cases {
			w.tests[c] = w.blocks[v]
			if len(v.cases) > 1 {
				w.tests[c] = names.take(fmt.Sprint(v.id, "_", i+1))
			}
		}
	}
	for _, s := range sections {
		w.labels[s.label] = names.take("at_" + s.label.id)
	}
	for _, v := range w.vertices {
		for _, secret := range v.call.secrets {
			if w.connections[secret] == "" {
				w.connections[secret] = names.take(secret)
			}
		}
	}
}

// declareConnections declares one for each secret, at the first node that has it.
func (w *writer) declareConnections() {
	declared := map[string]bool{}
	for _, v := range w.vertices {
		for _, secret := range v.call.secrets {
			if !declared[secret] {
				declared[secret] = true
				w.line(v.call.at, "")
				w.line(v.call.at, "connection %s { secret: %s }", w.connections[secret], quote(secret))
			}
		}
	}
}

func (w *writer) declare(v *vertex) {
	w.line(v.at, "")
	for line := range strings.Lines(v.comment) {
		words := strings.FieldsFunc(strings.TrimLeft(line, "# "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
		w.line(v.at, "// %s", strings.Join(words, " "))
	}
	switch {
	case len(v.cases) > 0:
	case v.call.updates:
		w.block(v.at, w.blocks[v], " -> data", v.call, "return any")
	default:
		w.block(v.at, w.blocks[v], "", v.call, "")
	}
	for i, c := range v.cases {
		if i > 0 {
			w.line(c.at, "")
		}
		outcomes := []string{"return true", "return false"}
		if c.call.always != "" {
			outcomes = []string{"return " + c.call.always}
		}
		w.block(c.at, w.tests[c], " -> bool", c.call, outcomes...)
	}
}

func (w *writer) block(at diag.Span, name, result string, c call, outcomes ...string) {
	if c.fails {
		outcomes = append(outcomes, "fail error")
	}
	if c.timesOut {
		outcomes = append(outcomes, "fail timeout")
	}
	body := outcomes[0]
	if len(outcomes) > 1 {
		body = "either { " + strings.Join(outcomes, " } or { ") + " }"
	}
	w.line(at, "extern block %s(state: data)%s", name, result)
	w.line(c.at, "  via %s(%s)", c.handler, strings.Join(c.args, ", "))
	var using []string
	for _, secret := range c.secrets {
		using = append(using, w.connections[secret])
	}
	if using != nil {
		w.line(c.at, "  using %s", strings.Join(using, ", "))
	}
	w.line(at, "{ %s }", body)
}

// canFail reports whether some step's failure ends the run.
func (r route) canFail() bool {
	return slices.ContainsFunc(r, func(s statement) bool {
		v := s.vertex
		return !s.jump && (v.call.fails && v.onError == nil || slices.ContainsFunc(s.arms, route.canFail) ||
			slices.ContainsFunc(v.cases, func(c *branchCase) bool { return c.call.fails }))
	})
}

func (w *writer) flowAndGoal(sections []section) {
	canFail := slices.ContainsFunc(sections, func(s section) bool { return s.body.canFail() })
	finished := "idle"
	w.line(w.at, "")
	w.line(w.at, "flow %s(input: data) limit 1 on crash resume {", w.flow)
	w.line(w.at, "var state = input")
	if canFail {
		w.line(w.at, "try {")
	}
	if w.dispatching {
		w.dispatch(sections)
	} else {
		w.route(sections[0].body, true)
	}
	if canFail {
		w.line(w.at, "} catch {")
		w.line(w.at, "mark failed")
		w.line(w.at, "}")
		finished += " && !saw(failed)"
	}
	w.line(w.at, "}")
	w.line(w.at, "")
	w.line(w.at, "// Wherever a run is, it has a way to the end on which it does not fail.")
	w.line(w.at, "goal CanFinish: !idle leadsto %s", finished)
}

func (w *writer) dispatch(sections []section) {
	w.line(w.at, "var at = %s", w.labels[w.entry])
	w.line(w.at, "while true {")
	w.line(w.at, "match at {")
	for _, s := range sections {
		w.line(s.label.at, "%s => {", w.labels[s.label])
		w.route(s.body, true)
		w.line(s.label.at, "}")
	}
	w.line(w.at, "}")
	w.line(w.at, "}")
}

// route writes statements. last says that nothing follows them in their section.
func (w *writer) route(r route, last bool) {
	for i, s := range r {
		switch isLast := last && i == len(r)-1; {
		case s.jump:
			w.jump(s.vertex, isLast)
		case len(s.vertex.cases) > 0:
			w.branch(s, isLast)
		default:
			w.node(s)
		}
	}
}

func (w *writer) jump(to *vertex, last bool) {
	at := w.origins[len(w.origins)-1]
	switch {
	case to != nil:
		w.line(at, "at = %s", w.labels[to])
		if !last {
			w.line(at, "continue")
		}
	case !last || w.dispatching:
		w.line(at, "return")
	}
}

func (w *writer) node(s statement) {
	v := s.vertex
	call := w.blocks[v] + "(state)"
	if v.call.updates {
		call = "state = " + call
	}
	if v.onError == nil {
		w.line(v.at, "%s", call)
		return
	}
	w.line(v.at, "try {")
	w.line(v.at, "%s", call)
	w.line(v.at, "} catch {")
	w.route(s.arms[0], false)
	w.line(v.at, "}")
}

func (w *writer) branch(s statement, last bool) {
	cases := s.arms[:len(s.arms)-1]
	otherwise := s.arms[len(s.arms)-1]
	// Where every case leaves, the tests can stand one after another, and the default after them all.
	flat := !slices.ContainsFunc(cases, func(arm route) bool { return !arm.leaves() })
	opening := "if"
	for i, c := range s.vertex.cases {
		w.line(c.at, "%s %s(state) {", opening, w.tests[c])
		w.route(cases[i], last && !flat)
		if flat {
			w.line(c.at, "}")
		} else {
			opening = "} else if"
		}
	}
	if !flat && len(otherwise) > 0 {
		w.line(s.vertex.at, "} else {")
	}
	w.route(otherwise, last)
	if !flat {
		w.line(s.vertex.at, "}")
	}
}
