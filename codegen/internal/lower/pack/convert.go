package pack

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// plusOne reports whether an optional's code is its element's plus 1, and not its element's under a presence bit.
func plusOne(optional *machine.Type) bool { return optional.Elem.Width < 64 }

// IsSome tests that an optional is not none.
func (b *Builder) IsSome(x Value) *ir.Expr {
	if plusOne(x.Type) {
		return Ne(b.Code(x), Zero)
	}
	return b.Bits(x, ir.Int(x.Type.Elem.Width), 1)
}

// Inside is the element of an optional that is known not to be none.
func (b *Builder) Inside(x Value) Value {
	if plusOne(x.Type) {
		return Coded(x.Type.Elem, Sub(b.Code(x), One))
	}
	return Part(x, Zero, x.Type.Elem)
}

// Some wraps x in the optional type t.
func (b *Builder) Some(t *machine.Type, x Value) Value {
	if plusOne(t) {
		return Coded(t, Add(b.Code(x), One))
	}
	fields := []machine.Field{{Type: t.Elem}, {Type: machine.BoolType, Offset: t.Elem.Width}}
	return b.assemble(t, fields, []Value{x, Boolean(One)})
}

// MapSome is none for none, and otherwise holds what change makes of the element.
func (b *Builder) MapSome(x Value, t *machine.Type, change func(Value) Value) Value {
	x = b.Share(x)
	result := b.Fresh("optional", t)
	b.IfThen(b.IsSome(x), func() {
		changed := change(b.Inside(x))
		b.Store(result, b.Some(t, changed))
	})
	return result
}

// Plain unwraps x if it is an optional, and faults if it is none.
func (b *Builder) Plain(x Value) Value {
	if x.Type.Kind != machine.Optional {
		return x
	}
	x = b.Share(x)
	b.faultIf(ir.Not(b.IsSome(x)), "none is used as a value", nil)
	return b.Inside(x)
}

// PlainType is the type that Plain gives a value of type t.
func PlainType(t *machine.Type) *machine.Type {
	if t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

// Convert gives x a type that it is assignable to, and faults if it does not fit.
func (b *Builder) Convert(x Value, t *machine.Type) Value {
	switch {
	case x.Type != numberType && machine.Identical(x.Type, t):
		if x.Var != nil && b.whole(x) {
			return x
		}
		x.Type = t
		return x
	case t.Kind == machine.Optional && x.Type.Kind == machine.Optional:
		return b.MapSome(x, t, func(elem Value) Value { return b.Convert(elem, t.Elem) })
	case t.Kind == machine.Optional:
		return b.Some(t, b.Convert(x, t.Elem))
	case x.Type.Kind == machine.Optional:
		return b.Convert(b.Plain(x), t)
	case t.Kind == machine.Range:
		return b.Narrowed(b.Num(x), t)
	}
	// What is left is a collection, which is converted element by element.
	x = b.Share(x)
	result := b.Fresh("converted", t)
	if t.Kind == machine.Map {
		b.EachKey(t, func(i *ir.Expr) { b.Store(Entry(result, i), b.Convert(Entry(x, i), t.Elem)) })
	} else {
		b.Visit(b.Members(x), func(member Value, _ *ir.Label) { b.Insert(result, member) })
	}
	return result
}

// Narrowed gives an integer the Range type t, and faults if it is outside.
func (b *Builder) Narrowed(n *ir.Expr, t *machine.Type) Value {
	if n.Lo < t.Lo || n.Hi > t.Hi {
		n = b.Bind(n)
		outside := Or(Lt(n, ir.Int(t.Lo)), Lt(ir.Int(t.Hi), n))
		b.faultIf(outside, fmt.Sprintf("%s is outside %s", machine.Detail, t), n)
	}
	return Coded(t, Sub(n.Within(arith.Interval{Lo: t.Lo, Hi: t.Hi}), ir.Int(t.Lo)))
}

// ifFits calls use with x converted to t, unless no value of t equals x.
// It faults only if x is none and t is not optional.
func (b *Builder) ifFits(x Value, t *machine.Type, use func(Value)) {
	if t.Kind != machine.Optional {
		x = b.Plain(x)
	}
	b.Block("fits", func(end *ir.Label) {
		fits := *b
		fits.misfit = end
		use(fits.Convert(x, t))
	})
}

// Holds applies test to x converted to t. It is false if no value of t equals x.
func (b *Builder) Holds(x Value, t *machine.Type, test func(Value) *ir.Expr) *ir.Expr {
	if x.Type != numberType && machine.Identical(x.Type, t) {
		return test(x)
	}
	result := b.Fresh("holds", machine.BoolType)
	b.ifFits(x, t, func(x Value) { b.Store(result, Boolean(test(x))) })
	return b.Code(result)
}
