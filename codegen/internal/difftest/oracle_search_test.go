package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

type oracle struct {
	*typecheck.Model
	seen map[string]bool // the marks that `saw` asks about

	fuel int // what the oracle may still spend

	scenario string
	givens   []*ast.Given
	inputs   []*ast.Call
	expects  map[int][]*ast.Expect // by the number of inputs before them

	reached map[string]bool   // by the kind and name of the gap that it would otherwise be
	entered map[ast.Node]bool // the branches and statements that were run

	nodes []*node // in breadth-first order
	byKey map[string]*node
	cut   bool
	idle  int64
	// findings has the least and the greatest length that a shortest trace may have. They differ only for resting
	// states: an engine forgets dead locals, and may so come to rest sooner.
	findings map[finding][2]int
}

// noTrace is the length of a finding that has no trace, or none that must be shortest.
const noTrace = -1

type node struct {
	*state
	depth int
	cut   bool
	steps []*step
	into  []arrival
	shows map[finding]bool
}

type arrival struct {
	from *node
	step *step
}

// consult explores a model, or plays one of its scenarios. It returns nil if there are more states than most.
func consult(model *typecheck.Model, scenario string, most int) *oracle {
	o := &oracle{
		Model: model, fuel: 500 * most, scenario: scenario, seen: map[string]bool{}, expects: map[int][]*ast.Expect{},
		reached: map[string]bool{}, entered: map[ast.Node]bool{}, byKey: map[string]*node{}, findings: map[finding][2]int{},
	}
	for _, mark := range model.Marks {
		o.seen[mark.Name] = mark.Seen
	}
	o.readScenario()
	if _, gaveUp := catching[tooLarge](func() { o.explore(most) }); gaveUp {
		return nil
	}
	return o
}

// tooLarge is the panic with which the oracle gives up.
type tooLarge struct{}

func mustFit(fits bool) {
	if !fits {
		panic(tooLarge{})
	}
}

func (o *oracle) burn(fuel int) {
	o.fuel -= fuel
	mustFit(o.fuel > 0)
}

func (o *oracle) explore(most int) {
	o.addInitialStates()
	for i := 0; i < len(o.nodes); i++ {
		o.expand(o.nodes[i])
		mustFit(len(o.nodes) <= most)
	}
	o.judgeRest()
	o.judgeExpectations()
	for _, p := range o.Properties {
		if len(o.inputs) == 0 {
			o.judgeProperty(p)
		}
	}
}

func (o *oracle) readScenario() {
	i := slices.IndexFunc(o.Scenarios, func(s *typecheck.Scenario) bool { return s.Name == o.scenario })
	if i < 0 {
		return
	}
	for _, mark := range o.Scenarios[i].Sees {
		o.seen[mark.Name] = true
	}
	for _, s := range o.Scenarios[i].Decl.Body.Stmts {
		switch s := s.(type) {
		case *ast.Given:
			o.givens = append(o.givens, s)
		case *ast.ExprStmt:
			o.inputs = append(o.inputs, s.X.(*ast.Call))
		case *ast.Expect:
			if s.Cond != nil {
				o.expects[len(o.inputs)] = append(o.expects[len(o.inputs)], s)
			}
		case *ast.Assert, *ast.Assign, *ast.BadStmt, *ast.Body, *ast.Break, *ast.Choose, *ast.Continue, *ast.Defer,
			*ast.Either, *ast.Fail, *ast.For, *ast.If, *ast.Let, *ast.Mark, *ast.Match, *ast.Return, *ast.Try, *ast.While:
			panic(fmt.Sprintf("a scenario holds %T", s))
		}
	}
}

func filled(t *machine.Type, depth int, v value) value {
	if depth == 0 {
		return v
	}
	return value{items: slices.Repeat([]value{filled(t.Elem, depth-1, v)}, t.Key.Count)}
}

func (o *oracle) addInitialStates() {
	everyWay(func(c *choices) {
		x := o.interpreter(&state{})
		x.choices = c
		for _, field := range o.Fields {
			v := zero(field.Type)
			if field.Any {
				all := valuesOf(field.Type)
				v = all[c.among(len(all))]
			} else if field.Decl.Init != nil {
				v = filled(field.Type, field.InitDepth, x.eval(field.Decl.Init))
			}
			x.fields = append(x.fields, v)
		}
		kind, cut := catching[violated](func() {
			for _, given := range o.givens {
				x.body(&frame{}, given.Body)
			}
		})
		if cut {
			o.cut = true
			o.report(findingOf(string(kind), o.scenario), noTrace)
		} else {
			o.add(&state{fields: x.fields}, 0)
		}
	})
}

func (o *oracle) add(s *state, depth int) *node {
	key := s.describe(func(r *run) string { return r.key })
	if o.byKey[key] == nil {
		o.byKey[key] = &node{state: s, depth: depth, shows: map[finding]bool{}}
		o.nodes = append(o.nodes, o.byKey[key])
		o.idle += int64(machine.Bit(len(s.runs) == 0))
	}
	return o.byKey[key]
}

func (o *oracle) report(f finding, length int) {
	if known, ok := o.findings[f]; !ok || length < known[0] {
		o.findings[f] = [2]int{length, length}
	}
}

func (o *oracle) show(n *node, f finding) {
	n.shows[f] = true
	o.report(f, n.depth)
}

func instances(p *typecheck.Property) [][]value {
	var types []*machine.Type
	for _, param := range p.Params {
		types = append(types, param.Type)
	}
	return products(types)
}

// truth is three-valued: a condition that faults is neither true nor false.
type truth int

const (
	faults truth = iota
	isFalse
	isTrue
)

func (o *oracle) evaluate(n *node, e ast.Expr, params []*typecheck.Local, args []value) (t truth) {
	x := o.interpreter(n.state)
	x.bindAll(params, args)
	catching[violated](func() { t = isFalse + truth(x.some(e).n) })
	return t
}

// ask evaluates a side of a property, and reports a fault.
func (o *oracle) ask(n *node, p *typecheck.Property, side ast.Expr, args []value) truth {
	t := o.evaluate(n, side, p.Params, args)
	if t == faults {
		o.show(n, findingOf(machine.KindFault, p.Name))
	}
	return t
}

func (o *oracle) expand(n *node) {
	for _, p := range o.Properties {
		if p.Decl.Keyword != machine.KindInvariant {
			continue
		}
		for _, args := range instances(p) {
			t := o.ask(n, p, p.Decl.Cond, args)
			n.cut = n.cut || t != isTrue
			if t == isFalse {
				o.show(n, findingOf(machine.KindInvariant, p.Name))
			}
		}
	}
	if n.cut {
		o.cut = true
		return
	}
	n.steps = o.stepsFrom(n.state)
	for _, s := range n.steps {
		if s.next == nil {
			o.cut = true
			o.report(s.violation, n.depth+1)
			continue
		}
		s.to = o.add(s.next, n.depth+1)
		s.to.into = append(s.to.into, arrival{n, s})
	}
}

func (o *oracle) sound() []*node {
	return slices.DeleteFunc(slices.Clone(o.nodes), func(n *node) bool { return n.cut })
}

// unmet is the one finding of all the ways in which a scenario's expectations fail.
const unmet = finding(machine.KindExpect)

func (o *oracle) judgeExpectations() {
	met := map[*ast.Expect]bool{}
	for _, n := range o.sound() {
		if len(o.inputs) > 0 && len(n.runs) > 0 {
			continue
		}
		if n.inputs < len(o.inputs) && len(n.steps) == 0 {
			o.report(unmet, noTrace)
		}
		for _, e := range o.expects[n.inputs] {
			switch o.evaluate(n, e.Cond, nil, nil) {
			case faults:
				o.show(n, findingOf(machine.KindFault, o.scenario))
			case isTrue:
				met[e] = true
			case isFalse:
				if e.Kind == ast.ExpectAll {
					o.report(unmet, noTrace)
				}
			}
		}
	}
	for _, expects := range o.expects {
		if !o.cut && slices.ContainsFunc(expects, func(e *ast.Expect) bool { return e.Kind == ast.ExpectSome && !met[e] }) {
			o.report(unmet, noTrace)
		}
	}
}
