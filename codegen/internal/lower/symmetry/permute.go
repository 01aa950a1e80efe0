package symmetry

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// Variables is what the routines read and write.
type Variables struct {
	// State is the state that a routine is given, and Next is a local of the same size.
	State, Next pack.Value
	// Registers holds a renaming, as one word for each identity from machine.RegArgs on.
	Registers *ir.Var
}

// emitter writes the routines of a group.
type emitter struct {
	*Group
	Variables
	b *pack.Builder
}

// Routines writes machine.Sign and machine.Permute, and describes the reduction in the schema, whose layout must be
// complete. Both are nil if there is no reduction.
func (g *Group) Routines(b *pack.Builder, schema *machine.Schema, variables Variables) (sign, permute *ir.Func) {
	parts := slices.Concat(schema.Fields, schema.Counters)
	g.identities = slices.DeleteFunc(g.identities, func(id *machine.Type) bool {
		isID := func(t *machine.Type) bool { return t.Kind == machine.ID && t.Name == id.Name }
		return !slices.ContainsFunc(parts, func(part machine.Field) bool { return part.Type.Mentions(isID) })
	})
	if len(g.identities) == 0 {
		g.Disable("the state holds no identities")
		return nil, nil
	}
	schema.NoSymmetry = g.Obstacle
	if g.Obstacle != "" {
		return nil, nil
	}
	parts = g.renamedFields(parts)
	schema.Symmetry = &machine.Symmetry{Fragile: g.Fragile, Separable: allFields(parts, g.separable)}
	for _, id := range g.identities {
		schema.Symmetry.Sizes = append(schema.Symmetry.Sizes, id.Count)
	}
	e := &emitter{g, variables, b}
	sign = e.b.Function("sign", func() { e.signState(parts) })
	permute = e.b.Function("permute", func() { e.permuteState(parts) })
	return sign, permute
}

// permuteState emits the state with the given parts renamed.
func (e *emitter) permuteState(parts []machine.Field) {
	e.b.Emit(&ir.Stmt{Kind: ir.Copy, Var: e.Next.Var, Src: e.State.Var})
	for _, part := range parts {
		renamed := e.permuted(pack.FieldOf(e.State, part))
		e.b.Store(pack.FieldOf(e.Next, part), renamed)
	}
	e.b.Emit(&ir.Stmt{Kind: ir.Emit, Var: e.Next.Var, X: pack.One})
}

// permuted is x under the renaming in the registers.
func (e *emitter) permuted(x pack.Value) pack.Value {
	t := x.Type
	if !e.Renames(t) {
		return x
	}
	x = e.b.Share(x)
	switch t.Kind {
	case machine.ID:
		register := pack.Add(e.b.Code(x), ir.Int(machine.RegArgs+e.firstIdentity(t)))
		return pack.Coded(t, ir.LoadBits(e.Registers, pack.Times(register, 64), 64))
	case machine.Optional:
		return e.b.MapSome(x, t, e.permuted)
	case machine.Record:
		fields := pack.FieldsOf(x)
		for i, field := range fields {
			fields[i] = e.permuted(field)
		}
		return e.b.Record(t, fields)
	case machine.Union:
		result := e.b.Fresh("renamed", t)
		e.b.Dispatch(e.b.TagOf(x), len(t.Fields), func(i int) {
			payload := e.permuted(pack.FieldOf(x, t.Fields[i]))
			e.b.Store(result, e.b.Variant(t, i, payload))
		})
		return result
	case machine.Map:
		result := e.b.Fresh("renamed", t)
		e.b.EachKey(t, func(i *ir.Expr) {
			offset := pack.Times(e.permutedIndex(t.Key, i), t.Elem.Width)
			e.place(result, offset, e.permuted(pack.Entry(x, i)))
		})
		return result
	case machine.Set:
		return e.permutedSet(x)
	case machine.List, machine.Bag:
		result := e.b.Fresh("renamed", t)
		e.b.Visit(e.b.Members(x), func(member pack.Value, _ *ir.Label) { e.b.AppendToRoom(result, e.permuted(member)) })
		return result
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.Data:
		// No renaming changes these.
	}
	panic(holdsNoIdentity(t))
}

// permutedSet moves each bit of a set to the index of its renamed member.
func (e *emitter) permutedSet(set pack.Value) pack.Value {
	t := set.Type
	result := e.b.Fresh("renamed", t)
	move := func(i, bit *ir.Expr) { e.place(result, e.permutedIndex(t.Elem, i), pack.Boolean(bit)) }
	if t.Width <= pack.SmallDomain {
		e.b.Each(ir.Int(t.Width), func(i *ir.Expr) { move(i, e.b.Bits(set, i, 1)) })
	} else {
		e.b.ScanBits(set, func(i *ir.Expr, _ *ir.Label) { move(i, pack.One) })
	}
	return result
}

// permutedIndex is the index that the renaming gives the value of t with index i.
func (e *emitter) permutedIndex(t *machine.Type, i *ir.Expr) *ir.Expr {
	return e.b.IndexOf(e.permuted(e.b.ValueAt(t, i)))
}

// place writes x at a bit offset in result, where the bits are still zero.
func (e *emitter) place(result pack.Value, offset *ir.Expr, x pack.Value) {
	if pack.Narrow(result.Type) {
		merged := pack.Or(e.b.Code(result), pack.Shl(e.b.Code(x), offset))
		e.b.Store(result, pack.Coded(result.Type, merged))
	} else {
		e.b.Store(pack.Part(result, offset, x.Type), x)
	}
}
