package symmetry

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// An identity's signature is a sum, over every place where it occurs, of a hash of that place: the path to it, and
// the values beside it with their identities blanked out. Nothing in it depends on what the identities are called.
// Two signatures that collide only cost the search some reduction, never a state.
func salt(n int) *ir.Expr {
	x := uint64(n+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return ir.Int(x ^ x>>27 | 1)
}

// salted multiplies x by the n-th salt, so that equal values in different roles hash differently.
func salted(x *ir.Expr, n int) *ir.Expr { return ir.Binary(ir.Mul, x, salt(n)) }

// mix scrambles a word, so that sums of hashes seldom collide.
func (e *emitter) mix(x *ir.Expr) *ir.Expr {
	x = e.b.Bind(salted(x, 0))
	x = e.b.Bind(salted(pack.Xor(x, pack.Shr(x, ir.Int(32))), 1))
	return pack.Xor(x, pack.Shr(x, ir.Int(29)))
}

// groups visits the parts of x that stand side by side, with a number that tells the group from its siblings
// wherever their order counts.
func (e *emitter) groups(x pack.Value, visit func(order *ir.Expr, parts ...pack.Value)) {
	switch t := x.Type; t.Kind {
	case machine.Optional:
		e.b.IfThen(e.b.IsSome(x), func() { visit(pack.One, e.b.Inside(x)) })
	case machine.Record:
		visit(pack.One, pack.FieldsOf(x)...)
	case machine.Union:
		e.b.Dispatch(e.b.TagOf(x), len(t.Fields), func(i int) { visit(ir.Int(i+1), pack.FieldOf(x, t.Fields[i])) })
	case machine.Map:
		e.b.EachKey(t, func(i *ir.Expr) { visit(pack.One, e.b.ValueAt(t.Key, i), pack.Entry(x, i)) })
	case machine.Set:
		if t.Elem.Kind == machine.ID {
			// As a map to bits, this needs no branch.
			e.b.Each(ir.Int(t.Width), func(i *ir.Expr) {
				isMember := pack.Boolean(e.b.Bits(x, i, 1))
				visit(pack.One, e.b.ValueAt(t.Elem, i), isMember)
			})
		} else {
			e.b.Visit(e.b.Members(x), func(member pack.Value, _ *ir.Label) { visit(pack.One, member) })
		}
	case machine.List:
		e.b.Each(e.b.Length(x), func(i *ir.Expr) { visit(pack.Add(i, pack.One), e.b.Cell(x, i)) })
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data:
		panic("symmetry: " + t.String() + " has no parts")
	case machine.Bag:
		e.b.Each(e.b.Length(x), func(i *ir.Expr) { visit(pack.One, e.b.Cell(x, i)) })
	}
}

// groupShape is a hash of one group that no renaming changes.
func (e *emitter) groupShape(order *ir.Expr, parts []pack.Value) *ir.Expr {
	shape := salted(order, 2)
	for i, part := range parts {
		shape = pack.Add(shape, salted(e.shape(part), 3+i))
	}
	return shape
}

// shape is a hash of x that no renaming changes.
func (e *emitter) shape(x pack.Value) *ir.Expr {
	switch {
	case !e.Renames(x.Type) && pack.Narrow(x.Type):
		return e.b.Code(x)
	case x.Type.Kind == machine.ID:
		return pack.Zero
	}
	x = e.b.Share(x)
	return e.b.Accumulate(ir.Add, arith.Everything, func(feed func(*ir.Expr)) {
		if e.Renames(x.Type) {
			e.groups(x, func(order *ir.Expr, parts ...pack.Value) { feed(e.mix(e.groupShape(order, parts))) })
		} else {
			e.b.Chunks(x.Type.Width, func(at *ir.Expr, width int) {
				chunk := pack.Add(e.b.Bits(x, at, width), salted(at, 2))
				feed(e.mix(chunk))
			})
		}
	})
}

// signState emits the signatures of all identities, one word for each.
func (e *emitter) signState(parts []machine.Field) {
	signatures := &ir.Var{Name: "signatures", Words: e.IdentityCount()}
	e.b.Emit(&ir.Stmt{Kind: ir.Clear, Var: signatures})
	for i, part := range parts {
		e.sign(signatures, pack.FieldOf(e.State, part), salt(100+i))
	}
	e.b.Emit(&ir.Stmt{Kind: ir.Emit, Var: signatures, X: pack.One})
}

// sign adds to the signature of each identity in x. The context is a hash of the path to x.
func (e *emitter) sign(signatures *ir.Var, x pack.Value, context *ir.Expr) {
	if !e.Renames(x.Type) {
		return
	}
	if x.Type.Kind == machine.ID {
		identity := pack.Add(e.b.Code(x), ir.Int(e.firstIdentity(x.Type)))
		at := e.b.Bind(pack.Times(identity, 64))
		e.b.StoreBits(signatures, at, 64, pack.Add(ir.LoadBits(signatures, at, 64), e.mix(context)))
		return
	}
	x = e.b.Share(x)
	context = e.b.Bind(salted(context, 1))
	e.groups(x, func(order *ir.Expr, parts ...pack.Value) {
		// A part that is alone brings its own shape into the context further down.
		beside := parts
		if len(parts) == 1 {
			beside = nil
		}
		inner := e.b.Bind(pack.Add(context, e.groupShape(order, beside)))
		for i, part := range parts {
			e.sign(signatures, part, pack.Add(inner, salt(1000+i)))
		}
	})
}
