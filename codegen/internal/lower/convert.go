package lower

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// plusOne reports whether an optional's code is its element's plus 1, and not its element's under a presence bit.
func plusOne(optional *machine.Type) bool { return optional.Elem.Width < 64 }

func (l *lowering) isSome(x value) *ir.Expr {
	if plusOne(x.t) {
		return ne(l.code(x), zero)
	}
	return l.bits(x, ir.Int(x.t.Elem.Width), 1)
}

// inside is the element of an optional that is known not to be none.
func (l *lowering) inside(x value) value {
	if plusOne(x.t) {
		return coded(x.t.Elem, sub(l.code(x), one))
	}
	return part(x, zero, x.t.Elem)
}

func (l *lowering) some(t *machine.Type, x value) value {
	if plusOne(t) {
		return coded(t, add(l.code(x), one))
	}
	return l.assemble(t, []machine.Field{{Type: t.Elem}, {Type: machine.BoolType, Offset: t.Elem.Width}}, []value{x, boolean(one)})
}

// mapSome is none for none, and otherwise holds what change makes of the element.
func (l *lowering) mapSome(x value, t *machine.Type, change func(value) value) value {
	x = l.share(x)
	result := l.fresh("optional", t)
	l.ifThen(l.isSome(x), func() { l.store(result, l.some(t, change(l.inside(x)))) })
	return result
}

// plain uses x as a value that is not optional.
func (l *lowering) plain(x value) value {
	if x.t.Kind != machine.Optional {
		return x
	}
	x = l.share(x)
	l.faultIf(ir.Not(l.isSome(x)), "none is used as a value", nil)
	return l.inside(x)
}

func plainType(t *machine.Type) *machine.Type {
	if t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

// convert gives x a type that it is assignable to, and faults if it does not fit.
func (l *lowering) convert(x value, t *machine.Type) value {
	switch {
	case x.t != numberType && machine.Identical(x.t, t):
		if x.v != nil && l.whole(x) {
			return x
		}
		x.t = t
		return x
	case t.Kind == machine.Optional && x.t.Kind == machine.Optional:
		return l.mapSome(x, t, func(elem value) value { return l.convert(elem, t.Elem) })
	case t.Kind == machine.Optional:
		return l.some(t, l.convert(x, t.Elem))
	case x.t.Kind == machine.Optional:
		return l.convert(l.plain(x), t)
	case t.Kind == machine.Range:
		return l.narrowed(l.num(x), t)
	}
	x = l.share(x)
	result := l.fresh("converted", t)
	if t.Kind == machine.Map {
		l.eachKey(t, func(i *ir.Expr) { l.store(entry(result, i), l.convert(entry(x, i), t.Elem)) })
	} else {
		l.visit(l.members(x), func(member value, _ *ir.Label) { l.insert(result, member) })
	}
	return result
}

func (l *lowering) narrowed(n *ir.Expr, t *machine.Type) value {
	if n.Lo < t.Lo || n.Hi > t.Hi {
		n = l.bind(n)
		outside := or(lt(n, ir.Int(t.Lo)), lt(ir.Int(t.Hi), n))
		l.faultIf(outside, fmt.Sprintf("%s is outside %s", machine.Detail, t), n)
	}
	return coded(t, sub(n.Within(arith.Interval{Lo: t.Lo, Hi: t.Hi}), ir.Int(t.Lo)))
}

// ifFits calls use with x as a t, unless no t equals it. Only none where a value is needed is a fault.
func (l *lowering) ifFits(x value, t *machine.Type, use func(value)) {
	if t.Kind != machine.Optional {
		x = l.plain(x)
	}
	l.block("fits", func(end *ir.Label) {
		raises := l.raises
		with(&l.trap, trap{exit: end, silent: true}, func() { x = l.convert(x, t) })
		l.raises = raises
		use(x)
	})
}

// holds is test of x as a t, and false if no t equals x.
func (l *lowering) holds(x value, t *machine.Type, test func(value) *ir.Expr) *ir.Expr {
	if x.t != numberType && machine.Identical(x.t, t) {
		return test(x)
	}
	result := l.fresh("holds", machine.BoolType)
	l.ifFits(x, t, func(x value) { l.store(result, boolean(test(x))) })
	return l.code(result)
}
