package lower

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Lists and bags. One of a few words is changed by shifts; a wider one cell by cell.

func lengthOf(s value) value {
	return part(s, ir.Int(s.t.TagOffset()), machine.RangeOf(0, int64(s.t.Cap)))
}

func (l *lowering) length(s value) *ir.Expr {
	if s.t.Counted {
		return l.code(lengthOf(s))
	}
	if s.t.Cap <= 1 {
		return ne(l.code(s), zero)
	}
	// Multiplying by a rounded-up reciprocal divides exactly at these sizes.
	width := s.t.CellWidth()
	used := add(ir.Unary(ir.BitLen, l.code(s)), ir.Int(width-1))
	return shr(times(used, (1<<16+width-1)/width), ir.Int(16)).Within(upTo(s.t.Cap))
}

// longerThan reports whether s has a cell at index i, which is not negative.
func (l *lowering) longerThan(s value, i *ir.Expr) *ir.Expr {
	if !s.t.Counted && i.Op == ir.Const && i.Lo < int64(s.t.Cap) {
		// Testing all the cells from i on is what the optimiser makes of a guard on the length.
		at := int(i.Lo) * s.t.CellWidth()
		return ne(l.bits(s, ir.Int(at), s.t.Width-at), zero)
	}
	return lt(i, l.length(s))
}

// cell is the element at an index that is in use. It is a place only in a counted sequence.
func (l *lowering) cell(s value, i *ir.Expr) value {
	at := times(i.Within(upTo(max(s.t.Cap-1, 0))), s.t.CellWidth())
	switch {
	case s.t.Cap == 0:
		return l.zeroOf(s.t.Elem)
	case s.t.Counted:
		return part(s, at, s.t.Elem)
	default:
		return coded(s.t.Elem, sub(l.bits(s, at, s.t.CellWidth()), one))
	}
}

func (l *lowering) cellCode(t *machine.Type, x value) *ir.Expr {
	return add(l.code(x), ir.Bool(!t.Counted))
}

func (l *lowering) setCell(s value, i *ir.Expr, x value) {
	switch {
	case s.t.Cap == 0:
	case s.t.Counted:
		l.store(l.cell(s, i), x)
	default:
		l.setBits(s, times(i.Within(upTo(s.t.Cap-1)), s.t.CellWidth()), s.t.CellWidth(), l.cellCode(s.t, x))
	}
}

func (l *lowering) resize(s value, by int) {
	if length := lengthOf(s); s.t.Counted {
		l.store(length, coded(length.t, add(l.code(length), ir.Int(by))))
	}
}

// countCells counts the elements for which test holds. It may be shown an unused cell, and must only compare.
func (l *lowering) countCells(s value, test func(value) *ir.Expr) *ir.Expr {
	const unrolled = 12
	s = l.share(s)
	if s.t.Cap > unrolled {
		return l.accumulate(ir.Add, upTo(s.t.Cap), func(feed func(*ir.Expr)) {
			l.each(l.length(s), func(i *ir.Expr) { feed(test(l.cell(s, i))) })
		})
	}
	total := zero
	if s.t.Counted && s.t.Cap > 3 && narrow(s.t.Elem) {
		// Unused cells are zero, so it is cheaper to count them too and take them back.
		for i := range s.t.Cap {
			total = add(total, test(l.cell(s, ir.Int(i))))
		}
		unused := ir.Choose(test(l.zeroOf(s.t.Elem)), sub(ir.Int(s.t.Cap), l.length(s)), zero)
		return sub(total, unused).Within(upTo(s.t.Cap))
	}
	for i := range s.t.Cap {
		total = add(total, and(l.longerThan(s, ir.Int(i)), test(l.cell(s, ir.Int(i)))))
	}
	return total
}

// indexIn is the index of the first x in s, or its length.
func (l *lowering) indexIn(s, x value) *ir.Expr {
	if s.t.Kind == machine.Bag {
		return l.countCells(s, func(cell value) *ir.Expr { return l.below(cell, x) })
	}
	return l.accumulate(ir.Add, upTo(s.t.Cap), func(feed func(*ir.Expr)) {
		l.count(zero, l.length(s), func(i *ir.Expr, end *ir.Label) {
			l.leaveIf(l.equal(l.cell(s, i), x), end)
			feed(one)
		})
	})
}

func (l *lowering) occurs(s, x value) *ir.Expr {
	if hasLanes(s.t) {
		return ne(l.lanes(s, x).equal(), zero)
	}
	x = l.share(x)
	return ne(l.countCells(s, func(cell value) *ir.Expr { return l.equal(cell, x) }), zero)
}

// isFirst reports whether no earlier cell equals the one at i.
func (l *lowering) isFirst(s value, i *ir.Expr) *ir.Expr {
	if s.t.Kind == machine.List {
		return eq(l.indexIn(s, l.share(l.cell(s, i))), i)
	}
	if hasLanes(s.t) {
		// Shifted up by a cell, the bag has the one before at the same place, and an unused one before the first.
		width, cells := s.t.CellWidth(), l.bind(l.code(s))
		return ne(ir.Extract(xor(cells, shl(cells, ir.Int(width))), times(i, width), width), zero)
	}
	previous := l.bind(ir.Choose(eq(i, zero), zero, sub(i, one)))
	return or(eq(i, zero), ir.Not(l.equal(l.cell(s, previous), l.cell(s, i))))
}

func (l *lowering) unique(s value) *ir.Expr {
	s = l.share(s)
	return ir.Not(l.accumulate(ir.Or, upTo(1), func(feed func(*ir.Expr)) {
		l.count(one, l.length(s), func(i *ir.Expr, _ *ir.Label) { feed(ir.Not(l.isFirst(s, i))) })
	}))
}

// append adds x to a list or bag, and faults if that is full.
func (l *lowering) append(s, x value) {
	full := one
	if s.t.Cap > 0 {
		full = l.longerThan(s, ir.Int(s.t.Cap-1))
	}
	l.faultIf(full, fmt.Sprintf("the %s is full", s.t), nil)
	l.appendToRoom(s, x)
}

// appendToRoom adds x to a list or bag that is known not to be full.
func (l *lowering) appendToRoom(s, x value) {
	if s.t.Cap == 0 {
		return
	}
	s = l.pin(s)
	if s.t.Kind == machine.List || s.t.Cap == 1 {
		l.setCell(s, l.bind(l.length(s)), x)
		l.resize(s, 1)
		return
	}
	x = l.copyOf("element", x)
	if hasLanes(s.t) {
		l.insertSorted(s, x)
		return
	}
	i := l.bind(l.indexIn(s, x))
	if stretches := stretchesOf(s.t); stretches != nil {
		l.openGap(s, stretches, i.Within(upTo(s.t.Cap-1)), l.cellCode(s.t, x))
	} else {
		length := l.bind(l.length(s))
		l.each(sub(length, i).Within(upTo(s.t.Cap-1)), func(k *ir.Expr) {
			to := l.bind(sub(length, k))
			l.setCell(s, to, l.cell(s, sub(to, one)))
		})
		l.setCell(s, i, x)
	}
	l.resize(s, 1)
}

// removeAt takes out a cell that is in use.
func (l *lowering) removeAt(s value, i *ir.Expr) {
	if s.t.Cap == 0 {
		return
	}
	s, i = l.pin(s), l.bind(i.Within(upTo(s.t.Cap-1)))
	if stretches := stretchesOf(s.t); stretches != nil {
		l.closeGap(s, stretches, i)
	} else {
		last := l.bind(sub(l.length(s), one).Within(upTo(s.t.Cap - 1)))
		l.count(i, last, func(k *ir.Expr, _ *ir.Label) { l.setCell(s, k, l.cell(s, add(k, one))) })
		l.clear(l.cell(s, last))
	}
	l.resize(s, -1)
}

func (l *lowering) pop(s value) value {
	s = l.pin(s)
	l.faultIf(ir.Not(l.longerThan(s, zero)), "the list is empty", nil)
	front := l.copyOf("front", l.cell(s, zero))
	l.removeAt(s, zero)
	return front
}

// checkedIndex is i, or a fault if the list has no such element.
func (l *lowering) checkedIndex(s value, i *ir.Expr) *ir.Expr {
	i = l.bind(i)
	bad := lt(i, zero)
	if !bad.Is(1) {
		bad = or(bad, ir.Not(l.longerThan(s, i)))
	}
	l.faultIf(bad, "the list has no element at index "+machine.Detail, i)
	return i
}
