package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// analysis numbers what steps touch, as durable.Footprint does.
type analysis struct {
	*typecheck.Model
	durable.Facts
}

// factsOf works out what execution needs to know of a model, and which actions happen with no signal. It lists
// blocks and transitions in source order, as a schema does.
func factsOf(model *typecheck.Model) (facts durable.Facts, unobserved []*typecheck.Behaviour) {
	a := &analysis{Model: model}
	for i, field := range model.Fields {
		if field.Any && isTracked(field) {
			a.Given = append(a.Given, i)
		}
		if field.Decl.Append && field.Type.Kind == machine.Data {
			a.Arrays = append(a.Arrays, i)
		}
	}
	for _, b := range model.Behaviours {
		for _, mark := range b.Sees {
			if !a.isSeen(mark) {
				a.Seen = append(a.Seen, mark.Index)
			}
		}
	}
	for _, b := range model.Behaviours {
		switch b.Decl.Kind {
		case ast.Block:
			a.Blocks = append(a.Blocks, a.blockFootprint(b))
			a.Keys = append(a.Keys, keyingOf(model, b))
			a.Handlers = append(a.Handlers, durable.Handling{Acts: binding.Acts(b), Formula: binding.Formula(b)})
		case ast.Action:
			a.Transitions = append(a.Transitions, a.footprint(b.Effects))
			if a.isUnobserved(b) {
				unobserved = append(unobserved, b)
			}
		case ast.Flow:
			a.addFlow(b)
		case ast.Proc:
			// A proc is no step of its own, and its effects are among those of its callers.
		}
	}
	a.Steering = steeringFields(model)
	a.Unobserved = len(unobserved) > 0
	return a.Facts, unobserved
}

// isTracked reports whether execution knows a field's value.
func isTracked(field *typecheck.Field) bool { return !field.Decl.World }

func (a *analysis) isSeen(mark *typecheck.Mark) bool { return slices.Contains(a.Seen, mark.Index) }

// addFlow adds a flow as the next transition.
func (a *analysis) addFlow(flow *typecheck.Behaviour) {
	index := len(a.Transitions)
	a.Transitions = append(a.Transitions, a.guardFootprint(flow))
	if flow.Budget != nil {
		a.Budgeted = append(a.Budgeted, index)
	}
}

// guardFootprint is what decides whether a flow may begin: its `when`, and the collections of its parameters.
func (a *analysis) guardFootprint(flow *typecheck.Behaviour) durable.Footprint {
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
	return a.footprint(effects)
}

// addUse adds the fields and marks that using a name reads.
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

// blockFootprint is a block's own effects, what its laws read, and the fields that its clauses list, which its
// handler may use.
func (a *analysis) blockFootprint(b *typecheck.Behaviour) durable.Footprint {
	effects := b.Effects
	effects.Reads = slices.Clone(b.Reads)
	effects.Sees = slices.Clone(b.Sees)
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
	footprint := a.footprint(effects)
	for _, i := range a.Arrays {
		if binding.OnlyPushes(a.Model, b, a.Fields[i]) {
			footprint.Pushes = append(footprint.Pushes, i)
		}
	}
	return footprint
}

func (a *analysis) footprint(effects typecheck.Effects) durable.Footprint {
	number := func(fields []*typecheck.Field, marks []*typecheck.Mark) (numbers []int) {
		for _, field := range fields {
			numbers = append(numbers, slices.Index(a.Fields, field))
		}
		for _, mark := range marks {
			if a.isSeen(mark) {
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
	takesData := slices.ContainsFunc(action.Params, func(p *typecheck.Local) bool { return durable.HoldsData(p.Type) })
	return len(action.Writes) > 0 && !changesTracked(action, a.Seen) && !takesData
}

// changesTracked reports whether a behaviour writes a tracked field, or makes one of the marks that are seen.
func changesTracked(b *typecheck.Behaviour, seen []int) bool {
	isSeen := func(mark *typecheck.Mark) bool { return slices.Contains(seen, mark.Index) }
	return slices.ContainsFunc(b.Writes, isTracked) || slices.ContainsFunc(b.Makes, isSeen)
}
