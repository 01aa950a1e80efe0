package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// An identity's signature is a sum, over every place where it occurs, of a hash of that place: the path to it, and
// the values beside it with their identities blanked out. Nothing in it depends on what the identities are called.
// Two signatures that collide only cost the search some reduction, never a state.

// salt is the n-th of a sequence of unrelated odd numbers.
func salt(n int) *ir.Expr {
	x := uint64(n+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return ir.Int(x ^ x>>27 | 1)
}

func salted(x *ir.Expr, n int) *ir.Expr { return ir.Binary(ir.Mul, x, salt(n)) }

func (l *lowering) mix(x *ir.Expr) *ir.Expr {
	x = l.bind(salted(x, 0))
	x = l.bind(salted(xor(x, shr(x, ir.Int(32))), 1))
	return xor(x, shr(x, ir.Int(29)))
}

// groups visits the parts of x that stand side by side, with a number that tells the group from its siblings
// wherever their order counts.
func (l *lowering) groups(x value, visit func(order *ir.Expr, parts ...value)) {
	switch t := x.t; t.Kind {
	case machine.Optional:
		l.ifThen(l.isSome(x), func() { visit(one, l.inside(x)) })
	case machine.Record:
		visit(one, fieldsOf(x)...)
	case machine.Union:
		l.dispatch(l.tagOf(x), len(t.Fields), func(i int) { visit(ir.Int(i+1), fieldOf(x, t.Fields[i])) })
	case machine.Map:
		l.eachKey(t, func(i *ir.Expr) { visit(one, l.valueAt(t.Key, i), entry(x, i)) })
	case machine.Set:
		if t.Elem.Kind == machine.ID {
			// As a map to bits, this needs no branch.
			l.each(ir.Int(t.Width), func(i *ir.Expr) { visit(one, l.valueAt(t.Elem, i), boolean(l.bits(x, i, 1))) })
		} else {
			l.visit(l.members(x), func(member value, _ *ir.Label) { visit(one, member) })
		}
	case machine.List:
		l.each(l.length(x), func(i *ir.Expr) { visit(add(i, one), l.cell(x, i)) })
	default:
		l.each(l.length(x), func(i *ir.Expr) { visit(one, l.cell(x, i)) })
	}
}

func (l *lowering) groupShape(order *ir.Expr, parts []value) *ir.Expr {
	shape := salted(order, 2)
	for i, part := range parts {
		shape = add(shape, salted(l.shape(part), 3+i))
	}
	return shape
}

// shape is a hash of x that no renaming changes.
func (l *lowering) shape(x value) *ir.Expr {
	switch {
	case !l.renames(x.t) && narrow(x.t):
		return l.code(x)
	case x.t.Kind == machine.ID:
		return zero
	}
	x = l.share(x)
	return l.accumulate(ir.Add, arith.Everything, func(feed func(*ir.Expr)) {
		if l.renames(x.t) {
			l.groups(x, func(order *ir.Expr, parts ...value) { feed(l.mix(l.groupShape(order, parts))) })
		} else {
			l.chunks(x.t.Width, func(at *ir.Expr, width int) { feed(l.mix(add(l.bits(x, at, width), salted(at, 2)))) })
		}
	})
}

func (l *lowering) signState(parts []machine.Field) {
	signatures := &ir.Var{Name: "signatures", Words: l.identityCount()}
	l.emit(&ir.Stmt{Kind: ir.Clear, Var: signatures})
	for i, part := range parts {
		l.sign(signatures, fieldOf(l.state, part), salt(100+i))
	}
	l.emit(&ir.Stmt{Kind: ir.Emit, Var: signatures, X: one})
}

func (l *lowering) sign(signatures *ir.Var, x value, context *ir.Expr) {
	if !l.renames(x.t) {
		return
	}
	if x.t.Kind == machine.ID {
		at := l.bind(times(add(l.code(x), ir.Int(l.firstIdentity(x.t))), 64))
		l.storeBits(signatures, at, 64, add(ir.LoadBits(signatures, at, 64), l.mix(context)))
		return
	}
	x, context = l.share(x), l.bind(salted(context, 1))
	l.groups(x, func(order *ir.Expr, parts ...value) {
		// A part that is alone brings its own shape into the context further down.
		beside := parts
		if len(parts) == 1 {
			beside = nil
		}
		inner := l.bind(add(context, l.groupShape(order, beside)))
		for i, part := range parts {
			l.sign(signatures, part, add(inner, salt(1000+i)))
		}
	})
}
