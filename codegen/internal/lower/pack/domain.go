package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// SmallDomain is the size up to which visiting every candidate costs less than the branches that would skip some.
const SmallDomain = 16

// Domain is what a loop, quantifier, choice or parameter ranges over.
// It has candidates that are numbered from 0 up to Size, of which some or all are members.
type Domain struct {
	Elem *machine.Type
	Size *ir.Expr
	// Member tests a candidate. It is nil if all are members.
	Member func(i *ir.Expr) *ir.Expr
	// At is the value of a member.
	At func(i *ir.Expr) Value
	// Sequence is the list or bag that the members come from, if any. They may then repeat.
	Sequence *Value
	// Set is the set that the members come from, if any. Its bits say which candidates are members.
	Set *Value
}

// Sorted reports whether the order of the members comes from their values, as it does everywhere but in a list.
func (d Domain) Sorted() bool { return d.Sequence == nil || d.Sequence.Type.Kind == machine.Bag }

// ValuesOf is the domain of all the values of a type.
func (b *Builder) ValuesOf(t *machine.Type) Domain {
	b.CheckCombinations(t.Count, t.String()+" has too many values to try each")
	d := Domain{Elem: t, Size: ir.Int(t.Count), At: func(i *ir.Expr) Value { return b.ValueAt(t, i) }}
	if !t.Keyable {
		d.Member = func(i *ir.Expr) *ir.Expr { return b.IsValue(t, i) }
	}
	return d
}

// Members is the domain of a collection's elements, or of a map's keys.
// The collection must not change while it is in use.
func (b *Builder) Members(c Value) Domain {
	switch c.Type.Kind {
	case machine.Map:
		return b.ValuesOf(c.Type.Key)
	case machine.Set:
		d := b.ValuesOf(c.Type.Elem)
		d.Set = &c
		d.Member = func(i *ir.Expr) *ir.Expr { return b.Bits(c, i, 1) }
		return d
	case machine.List, machine.Bag:
		at := func(i *ir.Expr) Value { return b.Cell(c, i) }
		return Domain{Elem: c.Type.Elem, Size: b.Length(c), At: at, Sequence: &c}
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data,
		machine.Optional, machine.Record, machine.Union:
		// These have no members.
	}
	panic("pack: " + c.Type.String() + " is not a collection")
}

// Distinct is d without repeated members.
func (b *Builder) Distinct(d Domain) Domain {
	if d.Sequence != nil {
		d.Member = func(i *ir.Expr) *ir.Expr { return b.isFirst(*d.Sequence, i) }
	}
	return d
}

// VisitFrom runs body with the number of each member, from the candidate numbered from.
func (b *Builder) VisitFrom(d Domain, from *ir.Expr, body func(i *ir.Expr, end *ir.Label)) {
	// A run cannot wait in the middle of a scan.
	if d.Set != nil && d.Set.Type.Width > SmallDomain && from.Is(0) && !b.host.MayPause() {
		b.ScanBits(*d.Set, body)
		return
	}
	b.count(from, d.Size, func(i *ir.Expr, end *ir.Label) {
		member := One
		if d.Member != nil {
			member = d.Member(i)
		}
		b.IfThen(member, func() { body(i, end) })
	})
}

// ScanBits runs body for each bit that is set, skipping the others a word at a time.
func (b *Builder) ScanBits(set Value, body func(i *ir.Expr, end *ir.Label)) {
	padded := b.Variable("members", set.Type)
	rest := NewWord("rest")
	b.Store(padded, set)
	b.Block("scan", func(end *ir.Label) {
		b.Each(ir.Int(padded.Var.Words), func(n *ir.Expr) {
			b.SetWord(rest, ir.LoadBits(padded.Var, Times(n, 64), 64))
			b.Forever("bits", func(emptied *ir.Label) {
				b.LeaveIf(Eq(Word(rest), Zero), emptied)
				lowest := Add(Times(n, 64), ir.Unary(ir.TrailingZeros, Word(rest)))
				i := b.Bind(lowest.Within(UpTo(set.Type.Width - 1)))
				b.SetWord(rest, And(Word(rest), Sub(Word(rest), One)))
				b.repeated(64, func() { body(i, end) })
			})
		})
	})
}

// Visit runs body with the value of each member.
func (b *Builder) Visit(d Domain, body func(member Value, end *ir.Label)) {
	b.VisitFrom(d, Zero, func(i *ir.Expr, end *ir.Label) { body(d.At(i), end) })
}
