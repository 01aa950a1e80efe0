package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// analysis numbers what steps touch, as durable.Footprint does.
type analysis struct {
	*typecheck.Model
	durable.Facts
}

// factsOf lists blocks and transitions in source order, as a schema does.
func factsOf(model *typecheck.Model) (facts durable.Facts, unobserved []*typecheck.Behaviour) {
	a := &analysis{Model: model}
	var written []*typecheck.Field
	for i, field := range model.Fields {
		if field.Any && !field.Decl.World {
			a.Given = append(a.Given, i)
		}
		if field.Decl.Append && field.Type.Kind == machine.Data {
			a.Arrays = append(a.Arrays, i)
		}
	}
	for _, b := range model.Behaviours {
		for _, mark := range b.Sees {
			if !slices.Contains(a.Seen, mark.Index) {
				a.Seen = append(a.Seen, mark.Index)
			}
		}
		if b.Decl.Kind == ast.Flow {
			written = append(written, b.Writes...)
		}
	}
	for _, b := range model.Behaviours {
		switch b.Decl.Kind {
		case ast.Block:
			a.Blocks = append(a.Blocks, a.ofBlock(b))
		case ast.Action:
			a.Transitions = append(a.Transitions, a.footprint(b.Effects))
			if a.isUnobserved(b) {
				unobserved, a.Unobserved = append(unobserved, b), true
			}
		case ast.Flow:
			a.addFlow(b, written)
		}
	}
	return a.Facts, unobserved
}

func (a *analysis) addFlow(flow *typecheck.Behaviour, written []*typecheck.Field) {
	if flow.Budget != nil {
		a.Budgeted = append(a.Budgeted, len(a.Transitions))
	}
	once := flow.Limit != nil && flow.Limit.N <= 1 && !flow.Limit.Each
	if !once && slices.ContainsFunc(flow.Reads, func(f *typecheck.Field) bool { return !f.Decl.World && slices.Contains(written, f) }) {
		a.Shared = append(a.Shared, len(a.Transitions))
	}
	guards := slices.Clone(flow.When)
	for _, param := range flow.Params {
		if param.Domain != nil {
			guards = append(guards, param.Domain)
		}
	}
	var effects typecheck.Effects
	for _, guard := range guards {
		ast.Inspect(guard, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok {
				a.addUse(&effects, name)
			}
			return true
		})
	}
	a.Transitions = append(a.Transitions, a.footprint(effects))
}

func (a *analysis) addUse(effects *typecheck.Effects, name *ast.Ident) {
	switch object := a.Uses[name].(type) {
	case *typecheck.Field:
		effects.Reads = append(effects.Reads, object)
	case *typecheck.Mark:
		effects.Sees = append(effects.Sees, object)
	case *typecheck.Func:
		effects.Reads = append(effects.Reads, object.Reads...)
		effects.Sees = append(effects.Sees, object.Sees...)
	}
}

// ofBlock adds what a block's laws read, and the fields that its clauses list, which its handler may use.
func (a *analysis) ofBlock(b *typecheck.Behaviour) durable.Footprint {
	effects := b.Effects
	effects.Reads, effects.Sees = slices.Clone(b.Reads), slices.Clone(b.Sees)
	for _, law := range b.Laws {
		effects.Reads = append(effects.Reads, law.Reads...)
		effects.Sees = append(effects.Sees, law.Sees...)
	}
	for _, clause := range b.Decl.Clauses {
		for _, name := range clause.Names {
			if clause.Keyword == "reads" || clause.Keyword == "writes" {
				a.addUse(&effects, name)
			}
		}
	}
	return a.footprint(effects)
}

func (a *analysis) footprint(effects typecheck.Effects) durable.Footprint {
	number := func(fields []*typecheck.Field, marks []*typecheck.Mark) (numbers []int) {
		for _, field := range fields {
			numbers = append(numbers, slices.Index(a.Fields, field))
		}
		for _, mark := range marks {
			if slices.Contains(a.Seen, mark.Index) {
				numbers = append(numbers, len(a.Fields)+mark.Index)
			}
		}
		slices.Sort(numbers)
		return slices.Compact(numbers)
	}
	return durable.Footprint{Reads: number(effects.Reads, effects.Sees), Writes: number(effects.Writes, effects.Makes)}
}

// isUnobserved reports whether an action changes the world and nothing else, so that nobody would signal it.
func (a *analysis) isUnobserved(action *typecheck.Behaviour) bool {
	return len(action.Writes) > 0 &&
		!slices.ContainsFunc(action.Writes, func(f *typecheck.Field) bool { return !f.Decl.World }) &&
		!slices.ContainsFunc(action.Makes, func(m *typecheck.Mark) bool { return slices.Contains(a.Seen, m.Index) }) &&
		!slices.ContainsFunc(action.Params, func(p *typecheck.Local) bool { return durable.HoldsData(p.Type) })
}
