package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// initial is the routine Init. It emits each initial state.
func (c *context) initial() {
	c.coverNonValues()
	build := func(c *context) {
		for _, field := range c.model.Fields {
			c.at(field.Decl).reportedAs(field.Name).initialiseField(field)
		}
		c.applyGiven()
		c.b.Emit(&ir.Stmt{Kind: ir.Emit, Var: c.layout.next.Var, X: pack.One})
	}
	c.seeing(c.layout.next, c.layout.state).explore(stepLevel, &ir.Label{Name: "initial"}, func(c *context) {
		c.b.Emit(&ir.Stmt{Kind: ir.Clear, Var: c.layout.next.Var})
		c.trapped(trap{site: machine.CheckSite{Property: -1, Cuts: true}}, build, nil)
	})
}

// initialiseField gives a field, which is zero so far, its declared value.
func (c *context) initialiseField(field *typecheck.Field) {
	place := pack.FieldOf(c.layout.next, c.layout.fields[field])
	if field.Any {
		// An executor is given the values of the fields that it stores.
		if c.execution == nil || field.Decl.World {
			c.fillAny(place)
		}
	} else if field.Decl.Init != nil {
		c.fill(place, field.InitDepth, c.b.Share(c.expr(field.Decl.Init)))
	}
}

// fill stores x in all the entries that lie depth maps down from place.
func (c *context) fill(place pack.Value, depth int, x pack.Value) {
	if depth == 0 {
		c.b.Store(place, c.b.Convert(x, place.Type))
		return
	}
	c.b.EachKey(place.Type, func(i *ir.Expr) { c.fill(pack.Entry(place, i), depth-1, x) })
}

// fillAny stores each value of the place's type in turn.
func (c *context) fillAny(place pack.Value) {
	switch t := place.Type; {
	case t.Width == 0:
	case t.Kind == machine.Record:
		for _, field := range pack.FieldsOf(place) {
			c.fillAny(field)
		}
	case t.Kind == machine.Map:
		c.b.EachKey(t, func(i *ir.Expr) { c.fillAny(pack.Entry(place, i)) })
	default:
		c.b.Store(place, c.pick(c.b.ValuesOf(t), nil))
	}
}
