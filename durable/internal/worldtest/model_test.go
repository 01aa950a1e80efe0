package worldtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// dice makes every choice of one seed.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// design is what a model is made from. Nothing sees to it that the model is sound: that is for fgc to say.
type design struct {
	identities, crashes int
	serial              bool
	flows               []flow
	// capacity is the size of the stock, and gated says that shipping needs an approval.
	capacity int
	gated    bool
}

type flow struct {
	name string
	// anonymous says that the flow takes no order.
	anonymous, keyed            bool
	limit, concurrency, onCrash string
	parts                       []partMaker
	// variant seeds the choices within the parts, which an edit leaves as they are.
	variant uint64
}

func randomDesign(d dice) design {
	m := design{identities: pick(d, 1, 2, 2, 2)}
	unused := slices.Clone(partDraws)
	for _, name := range pick(d, []string{"First"}, []string{"First"}, []string{"First", "Second"}) {
		f := flow{name: name, anonymous: d.chance(10), keyed: d.chance(35), variant: d.Uint64()}
		f.limit = pick(d, "", "", "", "", "limit 1 each", "limit 1 each", "limit 1", "limit 2")
		for range pick(d, 1, 1, 2) {
			name := pick(d, unused...)
			f.parts = append(f.parts, parts[name])
			unused = slices.DeleteFunc(unused, func(other string) bool { return other == name })
		}
		f.drawClauses(d)
		m.flows = append(m.flows, f)
	}
	m.drawBounds(d)
	m.drawRules(d)
	return m
}

func (f *flow) drawClauses(d dice) {
	f.concurrency = pick(d, "", "concurrency 1", "concurrency 1 each", "concurrency 1 each")
	f.onCrash = pick(d, "", "on crash resume", "on crash resume", "on crash drop", "on crash restart")
}

func (m *design) drawBounds(d dice) {
	m.crashes = pick(d, 0, 0, 0, 1, 2)
	m.serial = d.chance(15)
}

func (m *design) drawRules(d dice) {
	m.capacity = pick(d, 1, 2)
	m.gated = d.chance(80)
}

// edited changes what a model promises, or its bounds and keys and thereby how it is split.
func (m design) edited(d dice) design {
	m.flows = slices.Clone(m.flows)
	f := &m.flows[d.IntN(len(m.flows))]
	switch d.IntN(5) {
	case 0:
		m.drawBounds(d)
	case 1:
		f.drawClauses(d)
	case 2:
		// With one identity the key says what the fields mean, so it stays.
		f.keyed = f.keyed != (m.identities > 1)
		m.serial = !m.serial
	default:
		m.capacity = 3 - m.capacity
		m.gated = !m.gated
	}
	return m
}

// speaksOfOneOrder reports whether the author has said that all of the model is about one order of many.
func (m design) speaksOfOneOrder() bool {
	return m.identities == 1 && slices.ContainsFunc(m.flows, func(f flow) bool { return f.keyed && !f.anonymous })
}

// speaksOfOneRun reports whether the author has said that all of the model is about one run of many.
func (m design) speaksOfOneRun() bool {
	return len(m.flows) == 1 && m.flows[0].anonymous && strings.HasPrefix(m.flows[0].limit, "limit 1")
}

// model is one version of the file, with what its blocks, actions and invariants mean in the world.
type model struct {
	design
	text       string
	services   map[string]service
	actions    []action
	invariants []invariant
}

// Parts are written for a flow that takes an order. These rewrite them for the other forms.
var (
	withoutMaps  = strings.NewReplacer("map[Order]", "", "[o]", "", "(o: Order):", ":", "sum o in Order: ", "")
	withoutOrder = strings.NewReplacer("o: Order", "", "(o)", "()", " key o", "", " each", "")
)

func (m design) build() *model {
	built := &model{design: m, services: map[string]service{}}
	built.text = fmt.Sprintf("model Shop\nid Order = %d\ncrashes %d\n", m.identities, m.crashes)
	built.text += only(m.serial, "serial\n")
	for _, f := range m.flows {
		w := &writer{model: built, flow: f, dice: dice{rand.New(rand.NewPCG(f.variant, 0))}}
		var code []string
		for _, part := range f.parts {
			code = append(code, part(w))
		}
		clauses := []string{only(f.keyed, "key o"), f.limit, f.concurrency, f.onCrash}
		w.declare("flow %s(o: Order) %s {\n  %s\n}", f.name, strings.Join(clauses, " "), strings.Join(code, "\n  "))
	}
	return built
}

// writer adds the parts of one flow to a model.
type writer struct {
	*model
	dice
	flow flow
}

// partMaker declares a part's fields, blocks, actions and invariants, and returns its code for the flow.
type partMaker func(*writer) string

func (w *writer) declare(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if w.flow.anonymous || w.speaksOfOneOrder() {
		text = withoutMaps.Replace(text)
	}
	if w.flow.anonymous {
		text = withoutOrder.Replace(text)
	}
	w.text += text + "\n"
}

// invariant declares a property twice: for the check, and in Go for the world.
func (w *writer) invariant(text string, holds func(facts) bool) {
	w.declare("invariant %s", text)
	w.invariants = append(w.invariants, invariant{text: text, flow: w.flow.name, holds: holds})
}

func (w *writer) action(a action) {
	a.flow = w.flow
	w.actions = append(w.actions, a)
}

func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
