package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Opening or closing a gap in a list or bag takes a few shifts for each word's worth of cells, at constant offsets
// and with no branch.

// stretch is some cells that fit in a word together.
type stretch struct{ first, cells, width int }

// stretchesOf covers a sequence, or is nil where a loop over its cells is the shorter code.
func stretchesOf(t *machine.Type) (stretches []stretch) {
	const most = 8
	width := t.CellWidth()
	if t.Cap*width <= 64 {
		return []stretch{{0, t.Cap, width}}
	}
	if width > 64 || t.Cap > most*(64/width) {
		return nil
	}
	for first := 0; first < t.Cap; first += 64 / width {
		stretches = append(stretches, stretch{first, min(64/width, t.Cap-first), width})
	}
	return stretches
}

// bitsBefore is how many of the stretch's bits belong to cells before the index i.
func (r stretch) bitsBefore(i *ir.Expr) *ir.Expr {
	cells, all := sub(i, ir.Int(r.first)), ir.Int(r.cells)
	cells = ir.Choose(lt(cells, zero), zero, ir.Choose(lt(all, cells), all, cells))
	return times(cells.Within(upTo(min(r.cells, max(0, int(i.Hi)-r.first)))), r.width)
}

func (l *lowering) cellsOf(s value, r stretch) *ir.Expr {
	return l.bind(l.bits(s, ir.Int(r.first*r.width), r.cells*r.width))
}

// openGap moves the cells from i on up by one, and puts code at i. The last cell must be unused.
func (l *lowering) openGap(s value, stretches []stretch, i, code *ir.Expr) {
	for n, r := range slices.Backward(stretches) {
		at := l.bind(r.bitsBefore(i))
		cells := l.cellsOf(s, r)
		entering := code
		if n > 0 {
			entering = ir.Choose(lt(i, ir.Int(r.first)), l.bits(s, ir.Int((r.first-1)*r.width), r.width), code)
		}
		moved := l.withCellAt(cells, at, r.width, entering)
		all := machine.Ones(r.cells * r.width)
		if n < len(stretches)-1 {
			moved = and(moved, ir.Int(all))
		}
		l.setBits(s, ir.Int(r.first*r.width), r.cells*r.width, moved.Within(ir.UpTo(all)))
	}
}

// withCellAt is a word of cells with code put in at a bit offset, and those from there on one cell higher.
func (l *lowering) withCellAt(cells, at *ir.Expr, width int, code *ir.Expr) *ir.Expr {
	high := l.bind(shl(shr(cells, at), at))
	return or(or(xor(cells, high), shl(high, ir.Int(width))), shl(code, at))
}

// closeGap moves the cells after i down by one.
func (l *lowering) closeGap(s value, stretches []stretch, i *ir.Expr) {
	for n, r := range stretches {
		at, cells := l.bind(r.bitsBefore(i)), l.cellsOf(s, r)
		lowered := shr(cells, ir.Int(r.width))
		if n < len(stretches)-1 {
			lowered = or(lowered, shl(l.bits(s, ir.Int((r.first+r.cells)*r.width), r.width), ir.Int((r.cells-1)*r.width)))
		}
		moved := or(and(cells, sub(shl(one, at), one)), shl(shr(lowered, at), at))
		l.setBits(s, ir.Int(r.first*r.width), r.cells*r.width, moved.Within(ir.UpTo(machine.Ones(r.cells*r.width))))
	}
}
