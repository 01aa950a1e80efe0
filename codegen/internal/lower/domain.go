package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// domainOf evaluates what a loop, quantifier, choice or parameter ranges over.
// With snapshot, the domain stays as it is now, whatever is stored or called later.
func (c *context) domainOf(e ast.Expr, snapshot bool) pack.Domain {
	e = ast.Unparen(e)
	c = c.at(e)
	t := c.model.Types[e]
	if c.model.IsType[e] {
		return c.b.ValuesOf(t)
	}
	if r, ok := e.(*ast.Range); ok {
		return c.rangeDomain(r)
	}
	if literal, ok := e.(*ast.SetLit); ok && t.Kind == machine.Set && !pack.Narrow(t) {
		return c.b.Members(c.sparseSet(literal))
	}
	collection := c.b.Plain(c.expr(e))
	// The keys of a map never change.
	if snapshot && collection.Type.Kind != machine.Map {
		return c.b.Members(c.b.CopyOf("domain", collection))
	}
	return c.b.Members(c.b.Share(collection))
}

// sparseSet is a set literal as a bag without repeats, since a bit for each value of {1, 1000000} would be wasteful.
func (c *context) sparseSet(literal *ast.SetLit) pack.Value {
	elems := c.operands(literal.Elems...)
	bag := c.b.Fresh("domain", machine.BagOf(c.model.Types[literal].Elem, len(elems)))
	for _, x := range elems {
		x = c.b.Share(c.b.Convert(x, bag.Type.Elem))
		c.b.IfThen(ir.Not(c.b.Occurs(bag, x)), func() { c.b.AppendToRoom(bag, x) })
	}
	return bag
}

// rangeDomain is the domain of a range whose bounds need not be constants. It is empty if they are the wrong way round.
func (c *context) rangeDomain(r *ast.Range) pack.Domain {
	bounds := c.operands(r.Lo, r.Hi)
	first := c.b.Num(c.b.CopyOf("first", c.b.Plain(bounds[0])))
	end := c.b.Num(c.b.Plain(bounds[1]))
	span, overflows := arith.Bound("-", end.Interval, first.Interval)
	if overflows || span.Hi >= machine.Huge {
		refuse(r, "this range may have too many values to try each; give its bounds narrower types")
	}
	size := c.b.Bind(pack.Add(pack.Sub(end, first), ir.Bool(!r.Exclusive)))
	size = ir.Choose(pack.Lt(size, pack.Zero), pack.Zero, size).Within(pack.UpTo(int(max(size.Hi, 0))))
	if size.Op == ir.Const {
		c.b.CheckCombinations(int(size.Lo), "this range has too many values to try each")
	}
	elem := machine.RangeOf(first.Lo, max(first.Lo, end.Hi-int64(machine.Bit(r.Exclusive))))
	at := func(i *ir.Expr) pack.Value { return pack.Coded(elem, pack.Sub(pack.Add(first, i), ir.Int(elem.Lo))) }
	return pack.Domain{Elem: elem, Size: size, At: at}
}
