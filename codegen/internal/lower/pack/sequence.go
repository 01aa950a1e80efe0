package pack

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// A sequence is a list or a bag. A counted one stores its length. Any other fits in a word and is zero-terminated:
// each cell in use holds its element's code plus 1. In both, unused cells are zero, and a bag is kept sorted, so equal
// sequences have equal bits. One of a few words is changed by shifts, and a wider one cell by cell.

// lengthOf is the place where a counted sequence stores its length.
func lengthOf(s Value) Value {
	return Part(s, ir.Int(s.Type.TagOffset()), machine.RangeOf(0, int64(s.Type.Cap)))
}

// Length is the number of cells in use.
func (b *Builder) Length(s Value) *ir.Expr {
	if s.Type.Counted {
		return b.Code(lengthOf(s))
	}
	if s.Type.Cap <= 1 {
		return Ne(b.Code(s), Zero)
	}
	// Multiplying by a rounded-up reciprocal divides exactly at these sizes.
	width := s.Type.CellWidth()
	used := Add(ir.Unary(ir.BitLen, b.Code(s)), ir.Int(width-1))
	return Shr(Times(used, (1<<16+width-1)/width), ir.Int(16)).Within(UpTo(s.Type.Cap))
}

// LongerThan reports whether s has a cell at index i, which is not negative.
func (b *Builder) LongerThan(s Value, i *ir.Expr) *ir.Expr {
	if !s.Type.Counted && i.Op == ir.Const && i.Lo < int64(s.Type.Cap) {
		// Testing all the cells from i on is what the optimiser makes of a guard on the length.
		at := int(i.Lo) * s.Type.CellWidth()
		return Ne(b.Bits(s, ir.Int(at), s.Type.Width-at), Zero)
	}
	return Lt(i, b.Length(s))
}

// Cell is the element at an index that is in use. It is a place only in a counted sequence.
func (b *Builder) Cell(s Value, i *ir.Expr) Value {
	at := Times(i.Within(UpTo(max(s.Type.Cap-1, 0))), s.Type.CellWidth())
	switch {
	case s.Type.Cap == 0:
		return b.ZeroOf(s.Type.Elem)
	case s.Type.Counted:
		return Part(s, at, s.Type.Elem)
	default:
		return Coded(s.Type.Elem, Sub(b.Bits(s, at, s.Type.CellWidth()), One))
	}
}

// cellCode is what a cell of a sequence of type t holds for the element x.
func (b *Builder) cellCode(t *machine.Type, x Value) *ir.Expr {
	return Add(b.Code(x), ir.Bool(!t.Counted))
}

// SetCell overwrites the cell at index i, and leaves a stored length alone.
func (b *Builder) SetCell(s Value, i *ir.Expr, x Value) {
	switch {
	case s.Type.Cap == 0:
	case s.Type.Counted:
		b.Store(b.Cell(s, i), x)
	default:
		b.setBits(s, Times(i.Within(UpTo(s.Type.Cap-1)), s.Type.CellWidth()), s.Type.CellWidth(), b.cellCode(s.Type, x))
	}
}

// resize changes the stored length, if there is one.
func (b *Builder) resize(s Value, by int) {
	if length := lengthOf(s); s.Type.Counted {
		b.Store(length, Coded(length.Type, Add(b.Code(length), ir.Int(by))))
	}
}

// CountCells counts the elements for which test holds. It may be shown an unused cell, and must only compare.
func (b *Builder) CountCells(s Value, test func(Value) *ir.Expr) *ir.Expr {
	const unrolled = 12
	s = b.Share(s)
	if s.Type.Cap > unrolled {
		return b.Accumulate(ir.Add, UpTo(s.Type.Cap), func(feed func(*ir.Expr)) {
			b.Each(b.Length(s), func(i *ir.Expr) { feed(test(b.Cell(s, i))) })
		})
	}
	total := Zero
	if s.Type.Counted && s.Type.Cap > 3 && Narrow(s.Type.Elem) {
		// Unused cells are zero, so it is cheaper to count them too and take them back.
		for i := range s.Type.Cap {
			total = Add(total, test(b.Cell(s, ir.Int(i))))
		}
		unused := ir.Choose(test(b.ZeroOf(s.Type.Elem)), Sub(ir.Int(s.Type.Cap), b.Length(s)), Zero)
		return Sub(total, unused).Within(UpTo(s.Type.Cap))
	}
	for i := range s.Type.Cap {
		total = Add(total, And(b.LongerThan(s, ir.Int(i)), test(b.Cell(s, ir.Int(i)))))
	}
	return total
}

// indexIn is the index of the first x in a list, or its length. In a bag it is where x is or would be inserted.
func (b *Builder) indexIn(s, x Value) *ir.Expr {
	if s.Type.Kind == machine.Bag {
		return b.CountCells(s, func(cell Value) *ir.Expr { return b.below(cell, x) })
	}
	return b.Accumulate(ir.Add, UpTo(s.Type.Cap), func(feed func(*ir.Expr)) {
		b.count(Zero, b.Length(s), func(i *ir.Expr, end *ir.Label) {
			b.LeaveIf(b.Equal(b.Cell(s, i), x), end)
			feed(One)
		})
	})
}

// Occurs tests whether s holds x, which is of its element type.
func (b *Builder) Occurs(s, x Value) *ir.Expr {
	if hasLanes(s.Type) {
		return Ne(b.lanes(s, x).equal(), Zero)
	}
	x = b.Share(x)
	return Ne(b.CountCells(s, func(cell Value) *ir.Expr { return b.Equal(cell, x) }), Zero)
}

// isFirst reports whether no earlier cell equals the one at i.
func (b *Builder) isFirst(s Value, i *ir.Expr) *ir.Expr {
	if s.Type.Kind == machine.List {
		return Eq(b.indexIn(s, b.Share(b.Cell(s, i))), i)
	}
	if hasLanes(s.Type) {
		// Shifted up by a cell, the bag has the one before at the same place, and an unused one before the first.
		width := s.Type.CellWidth()
		cells := b.Bind(b.Code(s))
		differences := Xor(cells, Shl(cells, ir.Int(width)))
		return Ne(ir.Extract(differences, Times(i, width), width), Zero)
	}
	previous := b.Bind(ir.Choose(Eq(i, Zero), Zero, Sub(i, One)))
	return Or(Eq(i, Zero), ir.Not(b.Equal(b.Cell(s, previous), b.Cell(s, i))))
}

// Unique tests that no element of s is repeated.
func (b *Builder) Unique(s Value) *ir.Expr {
	s = b.Share(s)
	return ir.Not(b.Accumulate(ir.Or, UpTo(1), func(feed func(*ir.Expr)) {
		b.count(One, b.Length(s), func(i *ir.Expr, _ *ir.Label) { feed(ir.Not(b.isFirst(s, i))) })
	}))
}

// append adds x to a list or bag, and faults if that is full.
func (b *Builder) append(s, x Value) {
	full := One
	if s.Type.Cap > 0 {
		full = b.LongerThan(s, ir.Int(s.Type.Cap-1))
	}
	b.faultIf(full, fmt.Sprintf("the %s is full", s.Type), nil)
	b.AppendToRoom(s, x)
}

// AppendToRoom adds x to a list or bag that is known not to be full.
func (b *Builder) AppendToRoom(s, x Value) {
	if s.Type.Cap == 0 {
		return
	}
	s = b.Pin(s)
	if s.Type.Kind == machine.List || s.Type.Cap == 1 {
		b.SetCell(s, b.Bind(b.Length(s)), x)
		b.resize(s, 1)
		return
	}
	x = b.CopyOf("element", x)
	if hasLanes(s.Type) {
		b.insertSorted(s, x)
		return
	}
	i := b.Bind(b.indexIn(s, x))
	if segments := segmentsOf(s.Type); segments != nil {
		b.openGap(s, segments, i.Within(UpTo(s.Type.Cap-1)), b.cellCode(s.Type, x))
	} else {
		length := b.Bind(b.Length(s))
		b.Each(Sub(length, i).Within(UpTo(s.Type.Cap-1)), func(k *ir.Expr) {
			to := b.Bind(Sub(length, k))
			b.SetCell(s, to, b.Cell(s, Sub(to, One)))
		})
		b.SetCell(s, i, x)
	}
	b.resize(s, 1)
}

// RemoveAt takes out a cell that is in use.
func (b *Builder) RemoveAt(s Value, i *ir.Expr) {
	if s.Type.Cap == 0 {
		return
	}
	s = b.Pin(s)
	i = b.Bind(i.Within(UpTo(s.Type.Cap - 1)))
	if segments := segmentsOf(s.Type); segments != nil {
		b.closeGap(s, segments, i)
	} else {
		last := b.Bind(Sub(b.Length(s), One).Within(UpTo(s.Type.Cap - 1)))
		b.count(i, last, func(k *ir.Expr, _ *ir.Label) { b.SetCell(s, k, b.Cell(s, Add(k, One))) })
		b.Clear(b.Cell(s, last))
	}
	b.resize(s, -1)
}

// Pop takes out the first element of a list, and faults if there is none.
func (b *Builder) Pop(s Value) Value {
	s = b.Pin(s)
	b.faultIf(ir.Not(b.LongerThan(s, Zero)), "the list is empty", nil)
	front := b.CopyOf("front", b.Cell(s, Zero))
	b.RemoveAt(s, Zero)
	return front
}

// CheckedIndex is i, or a fault if the list has no such element.
func (b *Builder) CheckedIndex(s Value, i *ir.Expr) *ir.Expr {
	i = b.Bind(i)
	bad := Lt(i, Zero)
	if !bad.Is(1) {
		bad = Or(bad, ir.Not(b.LongerThan(s, i)))
	}
	b.faultIf(bad, "the list has no element at index "+machine.Detail, i)
	return i
}
