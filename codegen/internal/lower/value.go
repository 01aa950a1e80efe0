package lower

import (
	"math"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// value is a typed string of bits: either an expression for its code, or a place in a variable. One of more than
// 64 bits is always a place. Both are read late, so a value that must outlive a store is first copied.
type value struct {
	t    *machine.Type
	code *ir.Expr
	v    *ir.Var
	at   *ir.Expr
}

// numberType is the type of integer arithmetic, whose code is the int64 itself. No variable has it.
var numberType = &machine.Type{Kind: machine.Range, Hi: math.MaxInt64, Width: 64, Max: math.MaxUint64}

func number(n *ir.Expr) value  { return value{t: numberType, code: n} }
func boolean(b *ir.Expr) value { return value{t: machine.BoolType, code: b} }

func narrow(t *machine.Type) bool { return t.Width <= 64 }

// variable is a new local that has not been written.
func (l *lowering) variable(name string, t *machine.Type) value {
	l.checkWidth(t)
	v := &ir.Var{Name: name, Words: machine.WordsFor(t.Width)}
	l.types[v] = t
	return value{t: t, v: v, at: zero}
}

// fresh is a new local that holds its type's zero.
func (l *lowering) fresh(name string, t *machine.Type) value {
	local := l.variable(name, t)
	l.clear(local)
	return local
}

func (l *lowering) whole(x value) bool { return x.v != nil && l.types[x.v] == x.t && x.at.Is(0) }

// copyOf is x as it is now.
func (l *lowering) copyOf(name string, x value) value {
	if x.t == numberType {
		x = l.convert(x, machine.RangeOf(x.code.Lo, x.code.Hi))
	}
	if x.v == nil && x.code.Op == ir.Const {
		return x
	}
	local := l.variable(name, x.t)
	l.store(local, x)
	l.fixed[local.v] = true
	return local
}

// keep puts x where it outlives a call of a block: in a variable whose type tells symmetry where the identities are.
func (l *lowering) keep(x value) value {
	if l.whole(x) {
		return x
	}
	return l.copyOf("pending", x)
}

// share makes x cheap to use several times, while nothing is stored to it.
func (l *lowering) share(x value) value {
	if narrow(x.t) {
		return value{t: x.t, code: l.bind(l.code(x))}
	}
	return l.pin(x)
}

// pin fixes where a place is, whatever is stored later.
func (l *lowering) pin(place value) value {
	place.at = l.bind(place.at)
	return place
}

// code is the bits of a narrow value.
func (l *lowering) code(x value) *ir.Expr {
	switch {
	case x.v == nil:
		return x.code
	case l.whole(x):
		return word(x.v).Within(ir.UpTo(x.t.Max))
	default:
		return ir.LoadBits(x.v, x.at, x.t.Width).Within(ir.UpTo(x.t.Max))
	}
}

// coded is the value with a code that is known to be one of its type's.
func coded(t *machine.Type, code *ir.Expr) value {
	return value{t: t, code: code.Within(ir.UpTo(t.Max))}
}

// num is the int64 that a scalar stands for.
func (l *lowering) num(x value) *ir.Expr {
	if x.t == numberType {
		return x.code
	}
	return add(l.code(x), ir.Int(x.t.Lo)).Within(arith.Interval{Lo: x.t.Lo, Hi: x.t.Hi})
}

// part is the value of type t at a bit offset within x.
func part(x value, offset *ir.Expr, t *machine.Type) value {
	if x.v != nil {
		return value{t: t, v: x.v, at: add(x.at, offset)}
	}
	return coded(t, ir.Extract(x.code, offset, t.Width))
}

func fieldOf(x value, f machine.Field) value { return part(x, ir.Int(f.Offset), f.Type) }

// bitsType is a type whose every code of that width, up to 64, is a value.
func bitsType(width int) *machine.Type { return machine.DataOf(width) }

func (l *lowering) bits(x value, offset *ir.Expr, width int) *ir.Expr {
	return l.code(part(x, offset, bitsType(width)))
}

func (l *lowering) setBits(place value, offset *ir.Expr, width int, bits *ir.Expr) {
	l.storeBits(place.v, add(place.at, offset), width, bits)
}

// chunks covers width bits from the lowest up, 64 at a time.
func (l *lowering) chunks(width int, visit func(offset *ir.Expr, width int)) {
	const unrolled = 4
	full := width / 64
	if full > unrolled {
		l.each(ir.Int(full), func(i *ir.Expr) { visit(times(i, 64), 64) })
	} else {
		for i := range full {
			visit(ir.Int(64*i), 64)
		}
	}
	if width%64 > 0 {
		visit(ir.Int(64*full), width%64)
	}
}

// store writes x, which is of the place's type.
func (l *lowering) store(place, x value) {
	switch {
	case narrow(place.t) && l.whole(place):
		l.setWord(place.v, l.code(x))
	case narrow(place.t):
		l.setBits(place, zero, place.t.Width, l.code(x))
	default:
		place, x = l.pin(place), l.pin(x)
		if l.whole(place) && place.v != x.v {
			// This shows that the old value is dead.
			l.clear(place)
		}
		l.chunks(place.t.Width, func(at *ir.Expr, width int) { l.setBits(place, at, width, l.bits(x, at, width)) })
	}
}

func (l *lowering) clear(place value) {
	switch {
	case narrow(place.t):
		l.store(place, value{t: place.t, code: zero})
	case l.whole(place):
		l.emit(&ir.Stmt{Kind: ir.Clear, Var: place.v})
	default:
		place = l.pin(place)
		l.chunks(place.t.Width, func(at *ir.Expr, width int) { l.setBits(place, at, width, zero) })
	}
}

func (l *lowering) zeroOf(t *machine.Type) value {
	if narrow(t) {
		return value{t: t, code: zero}
	}
	return l.fresh("zero", t)
}

// assemble makes a value of type t from parts at the offsets of fields. A part with no type is left zero.
func (l *lowering) assemble(t *machine.Type, fields []machine.Field, parts []value) value {
	built := l.zeroOf(t)
	for i, x := range parts {
		switch {
		case x.t == nil:
		case narrow(t):
			built = coded(t, or(built.code, shl(l.code(x), ir.Int(fields[i].Offset))))
		default:
			l.store(fieldOf(built, fields[i]), x)
		}
	}
	return built
}

func (l *lowering) record(t *machine.Type, fields []value) value {
	return l.assemble(t, t.Fields, fields)
}

func fieldsOf(record value) []value {
	fields := make([]value, len(record.t.Fields))
	for i, f := range record.t.Fields {
		fields[i] = fieldOf(record, f)
	}
	return fields
}

func tagField(t *machine.Type) machine.Field {
	return machine.Field{Type: machine.RangeOf(0, int64(len(t.Fields)-1)), Offset: t.TagOffset()}
}

// variant makes a union's value.
func (l *lowering) variant(t *machine.Type, index int, payload value) value {
	tag := tagField(t)
	return l.assemble(t, []machine.Field{tag, t.Fields[index]}, []value{coded(tag.Type, ir.Int(index)), payload})
}

func (l *lowering) tagOf(union value) *ir.Expr { return l.code(fieldOf(union, tagField(union.t))) }

// equal compares two values of one type. Unused bits are always zero, so it compares bits.
func (l *lowering) equal(x, y value) *ir.Expr {
	if narrow(x.t) {
		return eq(l.code(x), l.code(y))
	}
	x, y = l.pin(x), l.pin(y)
	return eq(zero, l.accumulate(ir.Or, arith.Everything, func(feed func(*ir.Expr)) {
		l.chunks(x.t.Width, func(at *ir.Expr, width int) { feed(xor(l.bits(x, at, width), l.bits(y, at, width))) })
	}))
}

// below orders two values of one type by their codes.
func (l *lowering) below(x, y value) *ir.Expr {
	if narrow(x.t) {
		return ir.Binary(ir.Below, l.code(x), l.code(y))
	}
	x, y = l.pin(x), l.pin(y)
	less := l.fresh("less", machine.BoolType)
	l.chunks(x.t.Width, func(at *ir.Expr, width int) {
		a := l.bind(l.bits(x, at, width))
		b := l.bind(l.bits(y, at, width))
		l.store(less, boolean(ir.Choose(eq(a, b), l.code(less), ir.Binary(ir.Below, a, b))))
	})
	return l.code(less)
}

// choose is the value of type t that `then` or `otherwise` gives. It needs no branch where both are plain arithmetic.
func (l *lowering) choose(t *machine.Type, cond *ir.Expr, then, otherwise func() value) value {
	if cond.Is(1) {
		return then()
	} else if cond.Is(0) {
		return otherwise()
	}
	var a, b value
	yes, no := l.capture(func() { a = then() }), l.capture(func() { b = otherwise() })
	if narrow(t) && speculable(yes) && speculable(no) {
		l.splice(yes)
		l.splice(no)
		return coded(t, selectOf(cond, l.code(a), l.code(b)))
	}
	result := l.variable("chosen", t)
	l.branch(cond,
		l.capture(func() { l.splice(yes); l.store(result, a) }),
		l.capture(func() { l.splice(no); l.store(result, b) }))
	return result
}

func selectOf(cond, yes, no *ir.Expr) *ir.Expr {
	if yes.Is(1) && no.IsBool() {
		return or(cond, no)
	}
	return ir.Choose(cond, yes, no)
}

// speculable reports whether an expression's code is short and cannot fault, so that running it needlessly is cheap.
func speculable(f fragment) bool {
	for _, s := range f.stmts {
		if s.Kind != ir.Store {
			return false
		}
	}
	return !f.closed && len(f.stmts) <= 8
}
