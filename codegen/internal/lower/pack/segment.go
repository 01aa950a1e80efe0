package pack

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Opening or closing a gap in a list or bag takes a few shifts for each word's worth of cells, at constant offsets
// and with no branch.

// segment is some adjacent cells that fit in a word together.
type segment struct {
	first int // the index of the first cell
	cells int // the number of cells
	width int // the bits in each cell
}

// segmentsOf divides a sequence into segments. It is nil where a loop over the cells is the shorter code.
func segmentsOf(t *machine.Type) (segments []segment) {
	const most = 8
	width := t.CellWidth()
	if t.Cap*width <= 64 {
		return []segment{{0, t.Cap, width}}
	}
	if width > 64 || t.Cap > most*(64/width) {
		return nil
	}
	for first := 0; first < t.Cap; first += 64 / width {
		segments = append(segments, segment{first, min(64/width, t.Cap-first), width})
	}
	return segments
}

// bitsBefore is how many of the segment's bits belong to cells before the index i.
func (r segment) bitsBefore(i *ir.Expr) *ir.Expr {
	all := ir.Int(r.cells)
	cells := Sub(i, ir.Int(r.first))
	cells = ir.Choose(Lt(cells, Zero), Zero, ir.Choose(Lt(all, cells), all, cells))
	most := min(r.cells, max(0, int(i.Hi)-r.first))
	return Times(cells.Within(UpTo(most)), r.width)
}

// cellsOf reads one segment of s.
func (b *Builder) cellsOf(s Value, r segment) *ir.Expr {
	return b.Bind(b.Bits(s, ir.Int(r.first*r.width), r.cells*r.width))
}

// openGap moves the cells from i on up by one, and puts code at i. The last cell must be unused.
func (b *Builder) openGap(s Value, segments []segment, i, code *ir.Expr) {
	for n, r := range slices.Backward(segments) {
		at := b.Bind(r.bitsBefore(i))
		cells := b.cellsOf(s, r)
		entering := code
		if n > 0 {
			entering = ir.Choose(Lt(i, ir.Int(r.first)), b.Bits(s, ir.Int((r.first-1)*r.width), r.width), code)
		}
		moved := b.withCellAt(cells, at, r.width, entering)
		all := machine.Ones(r.cells * r.width)
		if n < len(segments)-1 {
			moved = And(moved, ir.Int(all))
		}
		b.setBits(s, ir.Int(r.first*r.width), r.cells*r.width, moved.Within(ir.UpTo(all)))
	}
}

// withCellAt is a word of cells with code put in at a bit offset, and those from there on one cell higher.
func (b *Builder) withCellAt(cells, at *ir.Expr, width int, code *ir.Expr) *ir.Expr {
	high := b.Bind(Shl(Shr(cells, at), at))
	return Or(Or(Xor(cells, high), Shl(high, ir.Int(width))), Shl(code, at))
}

// closeGap moves the cells after i down by one.
func (b *Builder) closeGap(s Value, segments []segment, i *ir.Expr) {
	for n, r := range segments {
		at := b.Bind(r.bitsBefore(i))
		cells := b.cellsOf(s, r)
		lowered := Shr(cells, ir.Int(r.width))
		if n < len(segments)-1 {
			entering := b.Bits(s, ir.Int((r.first+r.cells)*r.width), r.width)
			lowered = Or(lowered, Shl(entering, ir.Int((r.cells-1)*r.width)))
		}
		kept := And(cells, Sub(Shl(One, at), One))
		moved := Or(kept, Shl(Shr(lowered, at), at))
		b.setBits(s, ir.Int(r.first*r.width), r.cells*r.width, moved.Within(ir.UpTo(machine.Ones(r.cells*r.width))))
	}
}
