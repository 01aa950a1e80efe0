package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// The cells of a zero-terminated list or bag lie in one word, so all are compared with a value at once, by the
// technique called SIMD within a register. A result has the top bit of each cell that passes. Sums are taken without
// those bits, and so never carry into the next cell.

// lanes is such a sequence, ready to be compared with one value.
type lanes struct {
	// cells is the sequence, and wanted has the value in every cell.
	cells, wanted *ir.Expr
	// width is that of a cell.
	width int
	// tops masks the top bit of every cell, and rests masks their other bits.
	tops, rests *ir.Expr
}

// hasLanes reports whether a list or bag of type t can be handled in this way.
func hasLanes(t *machine.Type) bool { return !t.Counted && t.Cap >= 2 }

// lanes prepares to compare every cell of s with x.
func (b *Builder) lanes(s, x Value) lanes {
	width := s.Type.CellWidth()
	var bottoms uint64
	for i := range s.Type.Cap {
		bottoms |= 1 << (i * width)
	}
	tops := bottoms << (width - 1)
	return lanes{
		cells: b.Bind(b.Code(s)), wanted: b.Bind(ir.Binary(ir.Mul, b.cellCode(s.Type, x), ir.Int(bottoms))),
		width: width, tops: ir.Int(tops), rests: ir.Int(tops - bottoms),
	}
}

// nonZero passes the cells of x that are not zero.
func (n lanes) nonZero(x *ir.Expr) *ir.Expr { return And(Or(Add(And(x, n.rests), n.rests), x), n.tops) }

// equal passes the cells that hold the value.
func (n lanes) equal() *ir.Expr { return Xor(n.nonZero(Xor(n.cells, n.wanted)), n.tops) }

// less passes the cells that are in use and below the value.
func (n lanes) less() *ir.Expr {
	// Where the top bits differ they decide, and elsewhere the borrow from the other bits does.
	restIsLess := Xor(Sub(Or(n.cells, n.tops), And(n.wanted, n.rests)), n.tops)
	differing := Xor(n.cells, n.wanted)
	isLess := Xor(restIsLess, And(Xor(restIsLess, n.wanted), differing))
	return And(isLess, n.nonZero(n.cells))
}

// insertSorted adds x to a bag that has room.
func (b *Builder) insertSorted(s, x Value) {
	n := b.lanes(s, x)
	at := b.Bind(ir.Unary(ir.BitLen, n.less()).Within(UpTo(s.Type.Width - n.width)))
	b.Store(s, Coded(s.Type, b.withCellAt(n.cells, at, n.width, b.cellCode(s.Type, x))))
}

// removeFirst takes out the first x, if there is one.
func (b *Builder) removeFirst(s, x Value) {
	n := b.lanes(s, x)
	found := b.Bind(n.equal())
	first := And(found, Sub(Zero, found))
	// The cells below the first match stay where they are. With no match, this mask has every bit.
	kept := b.Bind(Sub(Shr(first, ir.Int(n.width-1)), One))
	moved := Shr(n.cells, ir.Int(n.width))
	b.Store(s, Coded(s.Type, Xor(moved, And(Xor(moved, n.cells), kept))))
}
