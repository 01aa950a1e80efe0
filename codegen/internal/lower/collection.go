package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// What sets, lists and bags have in common, and the algebra of sets.

func (l *lowering) size(c value) *ir.Expr {
	switch {
	case c.t.Kind == machine.Map:
		return ir.Int(c.t.Key.Count)
	case c.t.Kind != machine.Set:
		return l.length(c)
	case narrow(c.t):
		return ir.Unary(ir.OnesCount, l.code(c))
	}
	c = l.pin(c)
	return l.accumulate(ir.Add, upTo(c.t.Width), func(feed func(*ir.Expr)) {
		l.chunks(c.t.Width, func(at *ir.Expr, width int) { feed(ir.Unary(ir.OnesCount, l.bits(c, at, width))) })
	})
}

func (l *lowering) contains(c, x value) *ir.Expr {
	return l.holds(x, c.t.Elem, func(x value) *ir.Expr {
		if c.t.Kind == machine.Set {
			return l.bits(c, l.indexOf(x), 1)
		}
		return l.occurs(c, x)
	})
}

// insert is add and push.
func (l *lowering) insert(c, x value) {
	x = l.convert(x, c.t.Elem)
	if c.t.Kind == machine.Set {
		l.setBits(c, l.indexOf(x), 1, one)
	} else {
		l.append(l.pin(c), x)
	}
}

func (l *lowering) remove(c, x value) {
	l.ifFits(x, c.t.Elem, func(x value) {
		if c.t.Kind == machine.Set {
			l.setBits(c, l.indexOf(x), 1, zero)
			return
		}
		c, x = l.pin(c), l.share(x)
		if hasLanes(c.t) {
			l.removeFirst(c, x)
			return
		}
		l.ifThen(l.occurs(c, x), func() { l.removeAt(c, l.indexIn(c, x)) })
	})
}

// combine is x | y, x & y or x - y, for sets of one type.
func (l *lowering) combine(op string, x, y value) value {
	apply := func(a, b *ir.Expr, width int) *ir.Expr {
		switch op {
		case "|":
			return or(a, b)
		case "&":
			return and(a, b)
		default:
			return and(a, xor(b, ir.Int(machine.Ones(width))))
		}
	}
	if narrow(x.t) {
		return coded(x.t, apply(l.code(x), l.code(y), x.t.Width))
	}
	x, y = l.pin(x), l.pin(y)
	result := l.fresh("set", x.t)
	l.chunks(x.t.Width, func(at *ir.Expr, width int) {
		l.setBits(result, at, width, apply(l.bits(x, at, width), l.bits(y, at, width), width))
	})
	return result
}

func (l *lowering) isZero(x value) *ir.Expr {
	if narrow(x.t) {
		return eq(l.code(x), zero)
	}
	x = l.pin(x)
	return eq(zero, l.accumulate(ir.Or, arith.Everything, func(feed func(*ir.Expr)) {
		l.chunks(x.t.Width, func(at *ir.Expr, width int) { feed(l.bits(x, at, width)) })
	}))
}

// changeSet is s += other and s -= other.
func (l *lowering) changeSet(s value, adds bool, other value) {
	op, change := "-", l.remove
	if adds {
		op, change = "|", l.insert
	}
	if machine.Identical(s.t, other.t) {
		l.store(s, l.combine(op, s, other))
		return
	}
	l.visit(l.members(l.copyOf("other", other)), func(member value, _ *ir.Label) {
		if !adds && member.t.Kind == machine.Optional && s.t.Elem.Kind != machine.Optional {
			// As in s - other, a none that s cannot hold is just not there.
			member = l.share(member)
			l.ifThen(l.isSome(member), func() { change(s, l.inside(member)) })
			return
		}
		change(s, member)
	})
}
