package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// maxIdentities bounds an id type that symmetry reduces: the search sorts all of its identities for every state.
const maxIdentities = 256

// symmetry is what is known about renaming identities.
type symmetry struct {
	identities []*machine.Type // the id types that are renamed
	renamed    map[*machine.Type]bool
	obstacle   string // why there can be no reduction
	fragile    bool
}

func (l *lowering) noSymmetry(reason string) {
	if l.obstacle == "" {
		l.obstacle = reason
	}
}

func (l *lowering) chooseIdentities() {
	l.renamed = map[*machine.Type]bool{}
	for _, name := range l.model.TypeNames {
		if t := name.Type; t.Kind == machine.ID && t.Name == name.Name && t.Count > 1 && t.Count <= maxIdentities {
			l.identities = append(l.identities, t)
		}
	}
}

func (l *lowering) identityCount() (count int) {
	for _, t := range l.identities {
		count += t.Count
	}
	return count
}

// firstIdentity is where an id type's identities begin among all that are renamed, or -1.
func (l *lowering) firstIdentity(t *machine.Type) (first int) {
	for _, id := range l.identities {
		if t.Kind == machine.ID && t.Name == id.Name {
			return first
		}
		first += id.Count
	}
	return -1
}

// renames reports whether a renaming can change values of a type, as far as symmetry still applies.
func (l *lowering) renames(t *machine.Type) bool {
	if l.obstacle != "" || len(l.identities) == 0 || t.Width == 0 {
		return false
	}
	found, known := l.renamed[t]
	if !known {
		found = t.Mentions(func(t *machine.Type) bool { return l.firstIdentity(t) >= 0 })
		l.renamed[t] = found
	}
	return found
}

func (l *lowering) symmetryRoutines() (sign, permute *ir.Func) {
	parts := slices.Concat(l.schema.Fields, l.schema.Counters)
	l.identities = slices.DeleteFunc(l.identities, func(id *machine.Type) bool {
		return !slices.ContainsFunc(parts, func(part machine.Field) bool {
			return part.Type.Mentions(func(t *machine.Type) bool { return t.Kind == machine.ID && t.Name == id.Name })
		})
	})
	if len(l.identities) == 0 {
		l.noSymmetry("the state holds no identities")
		return nil, nil
	}
	l.schema.NoSymmetry = l.obstacle
	if l.obstacle != "" {
		return nil, nil
	}
	parts = slices.DeleteFunc(parts, func(part machine.Field) bool { return !l.renames(part.Type) })
	l.schema.Symmetry = &machine.Symmetry{Fragile: l.fragile, Separable: l.allFields(parts, l.separable)}
	for _, id := range l.identities {
		l.schema.Symmetry.Sizes = append(l.schema.Symmetry.Sizes, id.Count)
	}
	sign = l.function("sign", func() { l.signState(parts) })
	permute = l.function("permute", func() {
		l.copyState(l.next, l.state)
		for _, part := range parts {
			l.store(fieldOf(l.next, part), l.permuted(fieldOf(l.state, part)))
		}
		l.emit(&ir.Stmt{Kind: ir.Emit, Var: l.next.v, X: one})
	})
	return sign, permute
}

func (l *lowering) allFields(fields []machine.Field, test func(*machine.Type) bool) bool {
	return !slices.ContainsFunc(fields, func(f machine.Field) bool { return !test(f.Type) })
}

// single reports whether a value holds at most one identity.
func (l *lowering) single(t *machine.Type) bool {
	switch {
	case !l.renames(t), t.Kind == machine.ID:
		return true
	case t.Kind == machine.Optional:
		return l.single(t.Elem)
	case t.Kind == machine.Union:
		return l.allFields(t.Fields, l.single)
	case t.Kind == machine.Record:
		holders := slices.DeleteFunc(slices.Clone(t.Fields), func(f machine.Field) bool { return !l.renames(f.Type) })
		return len(holders) == 1 && l.single(holders[0].Type)
	default:
		return false
	}
}

// separable reports whether a value never ties one identity to another, so that a signature says all about each.
func (l *lowering) separable(t *machine.Type) bool {
	switch {
	case l.single(t):
		return true
	case t.Kind == machine.Record, t.Kind == machine.Union:
		return l.allFields(t.Fields, l.separable)
	case t.Kind == machine.Map && l.renames(t.Key):
		return l.single(t.Key) && !l.renames(t.Elem)
	case t.Kind == machine.Set, t.Kind == machine.Bag:
		return l.single(t.Elem)
	default:
		return l.separable(t.Elem)
	}
}

// permuted is x under the renaming in the registers.
func (l *lowering) permuted(x value) value {
	t := x.t
	if !l.renames(t) {
		return x
	}
	x = l.share(x)
	switch t.Kind {
	case machine.ID:
		at := times(add(l.code(x), ir.Int(machine.RegArgs+l.firstIdentity(t))), 64)
		return coded(t, ir.LoadBits(l.shared, at, 64))
	case machine.Optional:
		return l.mapSome(x, t, l.permuted)
	case machine.Record:
		fields := fieldsOf(x)
		for i, field := range fields {
			fields[i] = l.permuted(field)
		}
		return l.record(t, fields)
	}
	result := l.fresh("renamed", t)
	place := func(offset *ir.Expr, part value) {
		if narrow(t) {
			l.store(result, coded(t, or(l.code(result), shl(l.code(part), offset))))
		} else {
			l.store(fieldOf(value{v: result.v, at: offset}, machine.Field{Type: part.t}), part)
		}
	}
	switch t.Kind {
	case machine.Union:
		l.dispatch(l.tagOf(x), len(t.Fields), func(i int) { l.store(result, l.variant(t, i, l.permuted(fieldOf(x, t.Fields[i])))) })
	case machine.Map:
		l.eachKey(t, func(i *ir.Expr) {
			place(times(l.indexOf(l.permuted(l.valueAt(t.Key, i))), t.Elem.Width), l.permuted(entry(x, i)))
		})
	case machine.Set:
		move := func(i, bit *ir.Expr) { place(l.indexOf(l.permuted(l.valueAt(t.Elem, i))), boolean(bit)) }
		if t.Width <= smallDomain {
			l.each(ir.Int(t.Width), func(i *ir.Expr) { move(i, l.bits(x, i, 1)) })
		} else {
			l.scanBits(x, func(i *ir.Expr, _ *ir.Label) { move(i, one) })
		}
	default:
		l.visit(l.members(x), func(member value, _ *ir.Label) { l.appendToRoom(result, l.permuted(member)) })
	}
	return result
}
