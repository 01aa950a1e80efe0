package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// The cells of a zero-terminated list or bag lie in one word, so all are compared with a value at once. A result has
// the top bit of each cell that passes. Sums are taken without those bits, and so never carry into the next cell.

// lanes is such a sequence, beside a word that has one value in every cell.
type lanes struct {
	cells, wanted *ir.Expr
	width         int
	tops, rests   *ir.Expr
}

func hasLanes(t *machine.Type) bool { return !t.Counted && t.Cap >= 2 }

func (l *lowering) lanes(s, x value) lanes {
	width, bottoms := s.t.CellWidth(), uint64(0)
	for i := range s.t.Cap {
		bottoms |= 1 << (i * width)
	}
	tops := bottoms << (width - 1)
	return lanes{
		cells: l.bind(l.code(s)), wanted: l.bind(ir.Binary(ir.Mul, l.cellCode(s.t, x), ir.Int(bottoms))),
		width: width, tops: ir.Int(tops), rests: ir.Int(tops - bottoms),
	}
}

func (n lanes) nonZero(x *ir.Expr) *ir.Expr { return and(or(add(and(x, n.rests), n.rests), x), n.tops) }

func (n lanes) equal() *ir.Expr { return xor(n.nonZero(xor(n.cells, n.wanted)), n.tops) }

// less passes the cells that are in use and below the value.
func (n lanes) less() *ir.Expr {
	// Where the top bits differ they decide, and elsewhere the borrow from the other bits does.
	restIsLess := xor(sub(or(n.cells, n.tops), and(n.wanted, n.rests)), n.tops)
	return and(xor(restIsLess, and(xor(restIsLess, n.wanted), xor(n.cells, n.wanted))), n.nonZero(n.cells))
}

// insertSorted adds x to a bag that has room.
func (l *lowering) insertSorted(s, x value) {
	n := l.lanes(s, x)
	at := l.bind(ir.Unary(ir.BitLen, n.less()).Within(upTo(s.t.Width - n.width)))
	l.store(s, coded(s.t, l.withCellAt(n.cells, at, n.width, l.cellCode(s.t, x))))
}

// removeFirst takes out the first x, if there is one.
func (l *lowering) removeFirst(s, x value) {
	n := l.lanes(s, x)
	found := l.bind(n.equal())
	// With none found, this is every bit.
	kept := l.bind(sub(shr(and(found, sub(zero, found)), ir.Int(n.width-1)), one))
	moved := shr(n.cells, ir.Int(n.width))
	l.store(s, coded(s.t, xor(moved, and(xor(moved, n.cells), kept))))
}
