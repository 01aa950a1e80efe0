package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// indexIsCode reports whether a value's place among its type's indexes is its code.
func indexIsCode(t *machine.Type) bool { return !t.Keyable || uint64(t.Count-1) == t.Max }

// indexOf numbers a value as machine.Type.Count says.
func (l *lowering) indexOf(x value) *ir.Expr {
	switch {
	case x.t.Count == machine.Huge && x.t.Keyable:
		// Only a map whose values take no bits can have such a key.
		return zero
	case indexIsCode(x.t):
		return l.code(x)
	}
	x = l.share(x)
	index := zero
	if x.t.Kind == machine.Optional {
		whenSome := l.fresh("index", machine.RangeOf(0, int64(x.t.Count-1)))
		l.ifThen(l.isSome(x), func() { l.store(whenSome, coded(whenSome.t, add(l.indexOf(l.inside(x)), one))) })
		return l.code(whenSome)
	}
	for _, field := range fieldsOf(x) {
		index = add(times(index, field.t.Count), l.indexOf(field))
	}
	return index
}

// valueAt undoes indexOf.
func (l *lowering) valueAt(t *machine.Type, index *ir.Expr) value {
	if indexIsCode(t) {
		return coded(t, index)
	}
	index = l.bind(index)
	if t.Kind == machine.Optional {
		elem := l.valueAt(t.Elem, ir.Choose(eq(index, zero), zero, sub(index, one)).Within(upTo(t.Elem.Count-1)))
		return coded(t, ir.Choose(eq(index, zero), zero, l.code(l.some(t, elem))))
	}
	fields := make([]value, len(t.Fields))
	for i := len(fields) - 1; i >= 0; i-- {
		count := ir.Int(t.Fields[i].Type.Count)
		fields[i] = l.valueAt(t.Fields[i].Type, ir.Binary(ir.Rem, index, count))
		index = l.bind(ir.Binary(ir.Div, index, count))
	}
	return l.record(t, fields)
}

// entry is a map's value for the key with an index.
func entry(m value, index *ir.Expr) value { return part(m, times(index, m.t.Elem.Width), m.t.Elem) }

// eachKey visits the indexes of a map's keys, unless its values take no bits.
func (l *lowering) eachKey(t *machine.Type, visit func(index *ir.Expr)) {
	if t.Width > 0 {
		l.each(ir.Int(t.Key.Count), visit)
	}
}

// isValue reports whether a code, of no more bits than a narrow type has, is the code of one of its values.
func (l *lowering) isValue(t *machine.Type, code *ir.Expr) *ir.Expr {
	if t.Width == 0 {
		return one
	}
	code = l.bind(code)
	valid := le(code, ir.Int(t.Max))
	piece := func(offset, width int) *ir.Expr { return ir.Extract(code, ir.Int(offset), width) }
	switch t.Kind {
	case machine.Optional:
		valid = and(valid, or(eq(code, zero), l.isValue(t.Elem, and(sub(code, one), ir.Int(machine.Ones(t.Elem.Width))))))
	case machine.Record:
		for _, f := range t.Fields {
			valid = and(valid, l.isValue(f.Type, piece(f.Offset, f.Type.Width)))
		}
	case machine.Map:
		for i := range t.Key.Count {
			valid = and(valid, l.isValue(t.Elem, piece(i*t.Elem.Width, t.Elem.Width)))
		}
	case machine.List, machine.Bag:
		return l.isSequence(t, code)
	}
	return valid
}

func (l *lowering) isSequence(t *machine.Type, code *ir.Expr) *ir.Expr {
	width := t.CellWidth()
	length := ir.Extract(code, ir.Int(t.TagOffset()), t.Width-t.TagOffset())
	if !t.Counted {
		length = l.length(value{t: t, code: code})
	}
	length = l.bind(length)
	valid, previous := le(length, ir.Int(t.Cap)), zero
	for i := 0; i < t.Cap && width > 0; i++ {
		cell := l.bind(ir.Extract(code, ir.Int(i*width), width))
		used := l.isValue(t.Elem, cell)
		if !t.Counted {
			used = and(ne(cell, zero), l.isValue(&machine.Type{Kind: machine.Optional, Elem: t.Elem, Width: width, Max: t.Elem.Max + 1}, cell))
		}
		if t.Kind == machine.Bag {
			used = and(used, le(previous, cell))
		}
		valid, previous = and(valid, ir.Choose(lt(ir.Int(i), length), used, eq(cell, zero))), cell
	}
	return valid
}
