package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// indexIsCode reports whether a value's place among its type's indexes is its code.
func indexIsCode(t *machine.Type) bool { return !t.Keyable || uint64(t.Count-1) == t.Max }

// IndexOf numbers a value from 0 up to its type's Count, with no holes if the type is Keyable.
// A record's index has its fields' indexes as digits, in a mixed radix.
func (b *Builder) IndexOf(x Value) *ir.Expr {
	switch {
	case x.Type.Count == machine.Huge && x.Type.Keyable:
		// Only a map whose values take no bits can have such a key.
		return Zero
	case indexIsCode(x.Type):
		return b.Code(x)
	}
	x = b.Share(x)
	index := Zero
	if x.Type.Kind == machine.Optional {
		whenSome := b.Fresh("index", machine.RangeOf(0, int64(x.Type.Count-1)))
		b.IfThen(b.IsSome(x), func() {
			elemIndex := b.IndexOf(b.Inside(x))
			b.Store(whenSome, Coded(whenSome.Type, Add(elemIndex, One)))
		})
		return b.Code(whenSome)
	}
	for _, field := range FieldsOf(x) {
		index = Add(Times(index, field.Type.Count), b.IndexOf(field))
	}
	return index
}

// ValueAt is the value of t that has an index. It undoes IndexOf.
func (b *Builder) ValueAt(t *machine.Type, index *ir.Expr) Value {
	if indexIsCode(t) {
		return Coded(t, index)
	}
	index = b.Bind(index)
	if t.Kind == machine.Optional {
		elemIndex := ir.Choose(Eq(index, Zero), Zero, Sub(index, One))
		elem := b.ValueAt(t.Elem, elemIndex.Within(UpTo(t.Elem.Count-1)))
		return Coded(t, ir.Choose(Eq(index, Zero), Zero, b.Code(b.Some(t, elem))))
	}
	fields := make([]Value, len(t.Fields))
	for i := len(fields) - 1; i >= 0; i-- {
		count := ir.Int(t.Fields[i].Type.Count)
		fields[i] = b.ValueAt(t.Fields[i].Type, ir.Binary(ir.Rem, index, count))
		index = b.Bind(ir.Binary(ir.Div, index, count))
	}
	return b.Record(t, fields)
}

// Entry is a map's value for the key with an index.
func Entry(m Value, index *ir.Expr) Value {
	return Part(m, Times(index, m.Type.Elem.Width), m.Type.Elem)
}

// EachKey visits the indexes of a map's keys, unless its values take no bits.
func (b *Builder) EachKey(t *machine.Type, visit func(index *ir.Expr)) {
	if t.Width > 0 {
		b.Each(ir.Int(t.Key.Count), visit)
	}
}

// IsValue reports whether a code, of no more bits than a narrow type has, is the code of one of its values.
func (b *Builder) IsValue(t *machine.Type, code *ir.Expr) *ir.Expr {
	if t.Width == 0 {
		return One
	}
	code = b.Bind(code)
	valid := Le(code, ir.Int(t.Max))
	piece := func(offset, width int) *ir.Expr { return ir.Extract(code, ir.Int(offset), width) }
	switch t.Kind {
	case machine.Optional:
		elemCode := And(Sub(code, One), ir.Int(machine.Ones(t.Elem.Width)))
		valid = And(valid, Or(Eq(code, Zero), b.IsValue(t.Elem, elemCode)))
	case machine.Record:
		for _, f := range t.Fields {
			valid = And(valid, b.IsValue(f.Type, piece(f.Offset, f.Type.Width)))
		}
	case machine.Map:
		for i := range t.Key.Count {
			valid = And(valid, b.IsValue(t.Elem, piece(i*t.Elem.Width, t.Elem.Width)))
		}
	case machine.List, machine.Bag:
		return b.isSequence(t, code)
	case machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data, machine.Set:
	// Every code up to the greatest is a value.
	case machine.Invalid, machine.Union:
		panic("pack: cannot enumerate " + t.String())
	}
	return valid
}

// isSequence is IsValue for a list or bag: the cells in use hold values, the others are zero, and a bag is sorted.
func (b *Builder) isSequence(t *machine.Type, code *ir.Expr) *ir.Expr {
	width := t.CellWidth()
	length := ir.Extract(code, ir.Int(t.TagOffset()), t.Width-t.TagOffset())
	if !t.Counted {
		length = b.Length(Value{Type: t, Code: code})
	}
	length = b.Bind(length)
	valid := Le(length, ir.Int(t.Cap))
	previous := Zero
	for i := 0; i < t.Cap && width > 0; i++ {
		cell := b.Bind(ir.Extract(code, ir.Int(i*width), width))
		used := b.IsValue(t.Elem, cell)
		if !t.Counted {
			// Such a cell is coded as an optional is, and one in use is not none.
			cellType := &machine.Type{Kind: machine.Optional, Elem: t.Elem, Width: width, Max: t.Elem.Max + 1}
			used = And(Ne(cell, Zero), b.IsValue(cellType, cell))
		}
		if t.Kind == machine.Bag {
			used = And(used, Le(previous, cell))
		}
		inUse := Lt(ir.Int(i), length)
		valid = And(valid, ir.Choose(inUse, used, Eq(cell, Zero)))
		previous = cell
	}
	return valid
}
