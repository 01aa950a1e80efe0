package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// This file has what sets, lists and bags have in common, and the algebra of sets.

// Size is the number of elements of a collection, or of keys of a map.
func (b *Builder) Size(c Value) *ir.Expr {
	switch {
	case c.Type.Kind == machine.Map:
		return ir.Int(c.Type.Key.Count)
	case c.Type.Kind != machine.Set:
		return b.Length(c)
	case Narrow(c.Type):
		return ir.Unary(ir.OnesCount, b.Code(c))
	}
	c = b.Pin(c)
	return b.Accumulate(ir.Add, UpTo(c.Type.Width), func(feed func(*ir.Expr)) {
		b.Chunks(c.Type.Width, func(at *ir.Expr, width int) { feed(ir.Unary(ir.OnesCount, b.Bits(c, at, width))) })
	})
}

// Contains tests whether a set, list or bag holds x.
func (b *Builder) Contains(c, x Value) *ir.Expr {
	return b.Holds(x, c.Type.Elem, func(x Value) *ir.Expr {
		if c.Type.Kind == machine.Set {
			return b.Bits(c, b.IndexOf(x), 1)
		}
		return b.Occurs(c, x)
	})
}

// Insert adds x to a set or bag, or to the end of a list. It faults if x does not fit or there is no room.
func (b *Builder) Insert(c, x Value) {
	x = b.Convert(x, c.Type.Elem)
	if c.Type.Kind == machine.Set {
		b.setBits(c, b.IndexOf(x), 1, One)
	} else {
		b.append(b.Pin(c), x)
	}
}

// Remove takes the first x out of a set, list or bag, if there is one.
func (b *Builder) Remove(c, x Value) {
	b.ifFits(x, c.Type.Elem, func(x Value) {
		if c.Type.Kind == machine.Set {
			b.setBits(c, b.IndexOf(x), 1, Zero)
			return
		}
		c = b.Pin(c)
		x = b.Share(x)
		if hasLanes(c.Type) {
			b.removeFirst(c, x)
			return
		}
		b.IfThen(b.Occurs(c, x), func() { b.RemoveAt(c, b.indexIn(c, x)) })
	})
}

// Combine is x | y, x & y or x - y, for sets of one type.
func (b *Builder) Combine(op string, x, y Value) Value {
	apply := func(left, right *ir.Expr, width int) *ir.Expr {
		switch op {
		case "|":
			return Or(left, right)
		case "&":
			return And(left, right)
		case "-":
			return And(left, Xor(right, ir.Int(machine.Ones(width))))
		default:
			panic("pack: unknown set operator " + op)
		}
	}
	if Narrow(x.Type) {
		return Coded(x.Type, apply(b.Code(x), b.Code(y), x.Type.Width))
	}
	x = b.Pin(x)
	y = b.Pin(y)
	result := b.Fresh("set", x.Type)
	b.Chunks(x.Type.Width, func(at *ir.Expr, width int) {
		b.setBits(result, at, width, apply(b.Bits(x, at, width), b.Bits(y, at, width), width))
	})
	return result
}

// IsZero tests that every bit of x is zero, which for a collection means that it is empty.
func (b *Builder) IsZero(x Value) *ir.Expr {
	if Narrow(x.Type) {
		return Eq(b.Code(x), Zero)
	}
	x = b.Pin(x)
	return Eq(Zero, b.Accumulate(ir.Or, arith.Everything, func(feed func(*ir.Expr)) {
		b.Chunks(x.Type.Width, func(at *ir.Expr, width int) { feed(b.Bits(x, at, width)) })
	}))
}

// ChangeSet is s += other if adds is set, and otherwise s -= other.
func (b *Builder) ChangeSet(s Value, adds bool, other Value) {
	op := "-"
	change := b.Remove
	if adds {
		op = "|"
		change = b.Insert
	}
	if machine.Identical(s.Type, other.Type) {
		b.Store(s, b.Combine(op, s, other))
		return
	}
	b.Visit(b.Members(b.CopyOf("other", other)), func(member Value, _ *ir.Label) {
		if !adds && member.Type.Kind == machine.Optional && s.Type.Elem.Kind != machine.Optional {
			// As in s - other, a none that s cannot hold is just not there.
			member = b.Share(member)
			b.IfThen(b.IsSome(member), func() { change(s, b.Inside(member)) })
			return
		}
		change(s, member)
	})
}
