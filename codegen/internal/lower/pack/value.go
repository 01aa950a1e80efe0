package pack

import (
	"math"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Value is a typed string of bits, laid out as machine.Type describes. It is either an expression or a place in a
// variable, and one of more than 64 bits is always a place. Both forms are read when they are used, so a value that
// must outlive a store is first copied. The zero Value stands for no value.
type Value struct {
	Type *machine.Type
	// Code is the bits of a value that is not a place.
	Code *ir.Expr
	// Var and Offset, in bits, locate a place.
	Var    *ir.Var
	Offset *ir.Expr
}

// numberType is the type of integer arithmetic, whose code is the int64 itself. No variable has it.
var numberType = &machine.Type{Kind: machine.Range, Hi: math.MaxInt64, Width: 64, Max: math.MaxUint64}

// Number is the result of integer arithmetic.
func Number(n *ir.Expr) Value { return Value{Type: numberType, Code: n} }

// Boolean is a truth value, from an expression that is 0 or 1.
func Boolean(cond *ir.Expr) Value { return Value{Type: machine.BoolType, Code: cond} }

// Narrow reports whether the values of t fit in a word.
func Narrow(t *machine.Type) bool { return t.Width <= 64 }

// Variable is a new local that has not been written.
func (b *Builder) Variable(name string, t *machine.Type) Value {
	b.CheckWidth(t)
	v := &ir.Var{Name: name, Words: machine.WordsFor(t.Width)}
	b.types[v] = t
	return Value{Type: t, Var: v, Offset: Zero}
}

// Fresh is a new local that holds its type's zero.
func (b *Builder) Fresh(name string, t *machine.Type) Value {
	local := b.Variable(name, t)
	b.Clear(local)
	return local
}

// Typed returns the whole of v as a value. If v was made without a type, it gets that of a plain word,
// and known is false.
func (b *Builder) Typed(v *ir.Var) (x Value, known bool) {
	known = b.types[v] != nil
	if !known {
		b.types[v] = BitsType(64)
	}
	return Value{Type: b.types[v], Var: v, Offset: Zero}, known
}

// whole reports whether x is all of a local, and so can be read and written without masks.
func (b *Builder) whole(x Value) bool {
	return x.Var != nil && b.types[x.Var] == x.Type && x.Offset.Is(0)
}

// CopyOf is a snapshot of x, which later stores do not change.
func (b *Builder) CopyOf(name string, x Value) Value {
	if x.Type == numberType {
		x = b.Convert(x, machine.RangeOf(x.Code.Lo, x.Code.Hi))
	}
	if x.Var == nil && x.Code.Op == ir.Const {
		return x
	}
	local := b.Variable(name, x.Type)
	b.Store(local, x)
	b.fixed[local.Var] = true
	return local
}

// Keep puts x where it outlives a Pause: in a variable whose type tells symmetry where the identities are.
func (b *Builder) Keep(x Value) Value {
	if b.whole(x) {
		return x
	}
	return b.CopyOf("pending", x)
}

// Share makes x cheap to use several times, while nothing is stored to it.
func (b *Builder) Share(x Value) Value {
	if Narrow(x.Type) {
		return Value{Type: x.Type, Code: b.Bind(b.Code(x))}
	}
	return b.Pin(x)
}

// Pin evaluates the offset of a place, so that later stores do not move it.
func (b *Builder) Pin(place Value) Value {
	place.Offset = b.Bind(place.Offset)
	return place
}

// Code is the bits of a narrow value.
func (b *Builder) Code(x Value) *ir.Expr {
	switch {
	case x.Var == nil:
		return x.Code
	case b.whole(x):
		return Word(x.Var).Within(ir.UpTo(x.Type.Max))
	default:
		return ir.LoadBits(x.Var, x.Offset, x.Type.Width).Within(ir.UpTo(x.Type.Max))
	}
}

// Coded makes a value from a code that is known to be valid for t.
func Coded(t *machine.Type, code *ir.Expr) Value {
	return Value{Type: t, Code: code.Within(ir.UpTo(t.Max))}
}

// Num is the int64 that a scalar stands for.
func (b *Builder) Num(x Value) *ir.Expr {
	if x.Type == numberType {
		return x.Code
	}
	return Add(b.Code(x), ir.Int(x.Type.Lo)).Within(arith.Interval{Lo: x.Type.Lo, Hi: x.Type.Hi})
}

// Part is the value of type t at a bit offset within x.
func Part(x Value, offset *ir.Expr, t *machine.Type) Value {
	if x.Var != nil {
		return Value{Type: t, Var: x.Var, Offset: Add(x.Offset, offset)}
	}
	return Coded(t, ir.Extract(x.Code, offset, t.Width))
}

// FieldOf is a field of a record, of a union or of the state.
func FieldOf(x Value, f machine.Field) Value { return Part(x, ir.Int(f.Offset), f.Type) }

// BitsType is a type whose every code of that width, up to 64, is a value.
func BitsType(width int) *machine.Type { return machine.DataOf(width) }

// Bits reads up to 64 bits at an offset within x.
func (b *Builder) Bits(x Value, offset *ir.Expr, width int) *ir.Expr {
	return b.Code(Part(x, offset, BitsType(width)))
}

// setBits writes up to 64 bits at an offset within a place.
func (b *Builder) setBits(place Value, offset *ir.Expr, width int, bits *ir.Expr) {
	b.StoreBits(place.Var, Add(place.Offset, offset), width, bits)
}

// Chunks covers width bits from the lowest up, 64 at a time.
func (b *Builder) Chunks(width int, visit func(offset *ir.Expr, width int)) {
	const unrolled = 4
	full := width / 64
	if full > unrolled {
		b.Each(ir.Int(full), func(i *ir.Expr) { visit(Times(i, 64), 64) })
	} else {
		for i := range full {
			visit(ir.Int(64*i), 64)
		}
	}
	if width%64 > 0 {
		visit(ir.Int(64*full), width%64)
	}
}

// Store writes x, which is of the place's type.
func (b *Builder) Store(place, x Value) {
	if place.Var == nil && place.Type.Width > 0 {
		panic("pack: a store to a value that is not a place")
	}
	switch {
	case Narrow(place.Type) && b.whole(place):
		b.SetWord(place.Var, b.Code(x))
	case Narrow(place.Type):
		b.setBits(place, Zero, place.Type.Width, b.Code(x))
	default:
		place = b.Pin(place)
		x = b.Pin(x)
		if b.whole(place) && place.Var != x.Var {
			// This shows that the old value is dead.
			b.Clear(place)
		}
		b.Chunks(place.Type.Width, func(at *ir.Expr, width int) { b.setBits(place, at, width, b.Bits(x, at, width)) })
	}
}

// Clear sets every bit of a place to zero.
func (b *Builder) Clear(place Value) {
	switch {
	case Narrow(place.Type):
		b.Store(place, Value{Type: place.Type, Code: Zero})
	case b.whole(place):
		b.Emit(&ir.Stmt{Kind: ir.Clear, Var: place.Var})
	default:
		place = b.Pin(place)
		b.Chunks(place.Type.Width, func(at *ir.Expr, width int) { b.setBits(place, at, width, Zero) })
	}
}

// Increment adds 1 to a counter that is known to be below its maximum.
func (b *Builder) Increment(place Value) { b.Store(place, Coded(place.Type, Add(b.Code(place), One))) }

// ZeroOf is the value of t whose bits are all zero.
func (b *Builder) ZeroOf(t *machine.Type) Value {
	if Narrow(t) {
		return Value{Type: t, Code: Zero}
	}
	return b.Fresh("zero", t)
}

// assemble makes a value of type t from parts at the offsets of fields. A part with no type is left zero.
func (b *Builder) assemble(t *machine.Type, fields []machine.Field, parts []Value) Value {
	built := b.ZeroOf(t)
	for i, x := range parts {
		switch {
		case x.Type == nil:
		case Narrow(t):
			built = Coded(t, Or(built.Code, Shl(b.Code(x), ir.Int(fields[i].Offset))))
		default:
			b.Store(FieldOf(built, fields[i]), x)
		}
	}
	return built
}

// Record makes a record from its first fields. The others are zero.
func (b *Builder) Record(t *machine.Type, fields []Value) Value {
	return b.assemble(t, t.Fields, fields)
}

// FieldsOf lists the fields of a record.
func FieldsOf(record Value) []Value {
	fields := make([]Value, len(record.Type.Fields))
	for i, f := range record.Type.Fields {
		fields[i] = FieldOf(record, f)
	}
	return fields
}

// tagField is the part of a union that says which variant it holds.
func tagField(t *machine.Type) machine.Field {
	return machine.Field{Type: machine.RangeOf(0, int64(len(t.Fields)-1)), Offset: t.TagOffset()}
}

// Variant makes a union's value.
func (b *Builder) Variant(t *machine.Type, index int, payload Value) Value {
	tag := tagField(t)
	return b.assemble(t, []machine.Field{tag, t.Fields[index]}, []Value{Coded(tag.Type, ir.Int(index)), payload})
}

// TagOf is the index of the variant that a union holds.
func (b *Builder) TagOf(union Value) *ir.Expr { return b.Code(FieldOf(union, tagField(union.Type))) }

// Equal compares two values of one type. Unused bits are always zero, so it compares bits.
func (b *Builder) Equal(x, y Value) *ir.Expr {
	if Narrow(x.Type) {
		return Eq(b.Code(x), b.Code(y))
	}
	x = b.Pin(x)
	y = b.Pin(y)
	return Eq(Zero, b.Accumulate(ir.Or, arith.Everything, func(feed func(*ir.Expr)) {
		b.Chunks(x.Type.Width, func(at *ir.Expr, width int) { feed(Xor(b.Bits(x, at, width), b.Bits(y, at, width))) })
	}))
}

// below orders two values of one type by their codes. The highest word that differs decides.
func (b *Builder) below(x, y Value) *ir.Expr {
	if Narrow(x.Type) {
		return ir.Binary(ir.Below, b.Code(x), b.Code(y))
	}
	x = b.Pin(x)
	y = b.Pin(y)
	less := b.Fresh("less", machine.BoolType)
	b.Chunks(x.Type.Width, func(at *ir.Expr, width int) {
		left := b.Bind(b.Bits(x, at, width))
		right := b.Bind(b.Bits(y, at, width))
		soFar := ir.Choose(Eq(left, right), b.Code(less), ir.Binary(ir.Below, left, right))
		b.Store(less, Boolean(soFar))
	})
	return b.Code(less)
}
