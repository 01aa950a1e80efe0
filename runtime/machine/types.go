package machine

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Kind is the shape of a type.
type Kind uint8

// The kinds. A value is a string of Width bits, and a type's zero is all zeros.
const (
	Invalid  Kind = iota // what a type error leaves behind
	Bool                 // 0 or 1
	Range                // the value minus Lo
	Enum                 // the member's index
	ID                   // the identity's index
	Data                 // an opaque payload: no bits in a search
	Optional             // 0 for none, else Elem plus 1; for a wide Elem, Elem under a presence bit
	Record               // the fields, the first one highest, so that codes sort as values do
	Map                  // one Elem for each Key, by the key's index
	Set                  // one bit for each Elem, by its index
	List                 // Cap cells: see Type.Counted
	Bag                  // a list kept in ascending order
	Union                // one of Fields, under its index; only runs have this type
)

// Huge is where Width and Count stop growing, far past every limit. It is 2^40, or 2^29 where an int has 32 bits,
// so that the sum of two never overflows.
const Huge = 1 << (29 + 11*(bits.UintSize/64))

// Type describes a set of values and how they are packed. Build one with the functions below.
// Enums, ids and records are the same type when they have the same Name.
type Type struct {
	Kind      Kind
	Name      string
	Lo, Hi    int64    // of a Range; the codes of a Bool, Enum or ID
	Members   []string // of an Enum
	Key, Elem *Type
	Fields    []Field // of a Record or Union
	Cap       int     // of a List or Bag

	Width int    // in bits
	Max   uint64 // no code is greater, where Width <= 64
	// Count is the number of indexes. A Keyable type has one for each value, in ascending order. Any other is
	// indexed by its code, and not every code is a value.
	Count   int
	Keyable bool // a scalar, or a record of scalars
	// Counted says that a list's length is stored above its cells. Otherwise a cell holds its element plus 1,
	// and the first zero cell ends the list.
	Counted bool
}

// Field is a named part of a record or of the state, at an offset in bits.
type Field struct {
	Name   string
	Type   *Type
	Offset int
}

// BoolType is bool.
var BoolType = scalar(Bool, "", 0, 1)

func scalar(kind Kind, name string, lo, hi int64) *Type {
	span := uint64(hi) - uint64(lo)
	return &Type{
		Kind: kind, Name: name, Lo: lo, Hi: hi,
		Width: bits.Len64(span), Max: span, Count: int(min(span, Huge-1)) + 1, Keyable: true,
	}
}

// RangeOf is lo..hi.
func RangeOf(lo, hi int64) *Type { return scalar(Range, "", lo, hi) }

// EnumOf is an enum of at least one member.
func EnumOf(name string, members ...string) *Type {
	t := scalar(Enum, name, 0, int64(len(members)-1))
	t.Members = members
	return t
}

// IDOf is count identities.
func IDOf(name string, count int64) *Type { return scalar(ID, name, 0, count-1) }

// DataOf is the type `data`. A search gives it no bits; an executor gives it enough for a handle.
func DataOf(width int) *Type {
	return &Type{Kind: Data, Width: width, Max: Ones(width), Count: 1}
}

// OptionalOf is elem?. An optional of an optional is the same type.
func OptionalOf(elem *Type) *Type {
	if elem.Kind == Optional {
		return elem
	}
	t := &Type{Kind: Optional, Elem: elem}
	if elem.Width < 64 {
		t.Width, t.Max = bits.Len64(elem.Max+1), elem.Max+1
	} else {
		t.Width = min(elem.Width+1, Huge)
	}
	if elem.Keyable {
		t.Keyable, t.Count = true, min(elem.Count+1, Huge)
		return t
	}
	return t.indexedByCode()
}

// RecordOf is a record. It works out the fields' offsets.
func RecordOf(name string, fields ...Field) *Type {
	t := &Type{Kind: Record, Name: name, Fields: slices.Clone(fields), Count: 1, Keyable: true}
	for i := len(fields) - 1; i >= 0; i-- {
		field := fields[i].Type
		t.Fields[i].Offset = t.Width
		t.Max |= field.Max << t.Width
		t.Width = min(t.Width+field.Width, Huge)
		t.Count = product(t.Count, field.Count)
		t.Keyable = t.Keyable && field.Keyable
	}
	if t.Keyable {
		return t
	}
	return t.indexedByCode()
}

// MapOf is map[key]elem.
func MapOf(key, elem *Type) *Type {
	t := &Type{Kind: Map, Key: key, Elem: elem, Width: product(key.Count, elem.Width)}
	for offset := 0; offset < min(t.Width, 64); offset += elem.Width {
		t.Max |= elem.Max << offset
	}
	return t.indexedByCode()
}

// SetOf is set[elem].
func SetOf(elem *Type) *Type {
	return (&Type{Kind: Set, Elem: elem, Width: elem.Count, Max: Ones(elem.Count)}).indexedByCode()
}

// ListOf is list[elem, capacity].
func ListOf(elem *Type, capacity int) *Type { return sequence(List, elem, capacity) }

// BagOf is bag[elem, capacity].
func BagOf(elem *Type, capacity int) *Type { return sequence(Bag, elem, capacity) }

// sequence packs a list or bag in the narrower of two layouts: with a length, or with a zero cell to end it.
func sequence(kind Kind, elem *Type, capacity int) *Type {
	t := &Type{Kind: kind, Elem: elem, Cap: capacity}
	counted := min(product(capacity, elem.Width)+bits.Len(uint(capacity)), Huge)
	terminated := product(capacity, bits.Len64(elem.Max+1))
	// Finding the first zero cell is one instruction only within a word.
	t.Counted = terminated > min(counted, 64) || elem.Width >= 64
	if t.Counted {
		t.Width = counted
	} else {
		t.Width = terminated
	}
	t.Max = Ones(t.Width)
	return t.indexedByCode()
}

// UnionOf holds a value of any one of the variants, of which there is at least one.
func UnionOf(variants ...Field) *Type {
	payload := 0
	for _, variant := range variants {
		payload = max(payload, variant.Type.Width)
	}
	last := len(variants) - 1
	t := &Type{Kind: Union, Fields: variants, Width: payload + bits.Len(uint(last))}
	t.Max = uint64(last)<<payload | variants[last].Type.Max
	return t.indexedByCode()
}

// indexedByCode completes a type that is not Keyable, whose index is its code.
func (t *Type) indexedByCode() *Type {
	if t.Width > 64 {
		t.Max = math.MaxUint64
	}
	t.Count = int(min(t.Max, Huge-1)) + 1
	return t
}

// CellWidth is the width of one cell of a list or bag.
func (t *Type) CellWidth() int {
	if t.Counted {
		return t.Elem.Width
	}
	return bits.Len64(t.Elem.Max + 1)
}

// TagOffset is where a union keeps its variant's index, and a counted list its length. Both run to the top.
func (t *Type) TagOffset() int {
	if t.Kind == Union {
		return t.Width - bits.Len(uint(len(t.Fields)-1))
	}
	return t.Cap * t.Elem.Width
}

// Identical reports whether two types have the same values, packed in the same way.
func Identical(a, b *Type) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	if a.Kind != b.Kind || a.Name != b.Name || a.Width != b.Width {
		return false
	}
	if a.Name != "" {
		return true
	}
	return a.Lo == b.Lo && a.Hi == b.Hi && a.Cap == b.Cap &&
		Identical(a.Key, b.Key) && Identical(a.Elem, b.Elem) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool { return Identical(x.Type, y.Type) })
}

// Mentions reports whether the type, or any type that it is made of, passes a test.
func (t *Type) Mentions(test func(*Type) bool) bool {
	seen := map[*Type]bool{}
	var visit func(*Type) bool
	visit = func(t *Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		return test(t) || visit(t.Key) || visit(t.Elem) ||
			slices.ContainsFunc(t.Fields, func(f Field) bool { return visit(f.Type) })
	}
	return visit(t)
}

// String formats the type as a model does.
func (t *Type) String() string {
	switch t.Kind {
	case Invalid:
		return "invalid type"
	case Bool:
		return "bool"
	case Range:
		return fmt.Sprintf("%d..%d", t.Lo, t.Hi)
	case Data:
		return "data"
	case Optional:
		if t.Elem.Kind == Map {
			return "(" + t.Elem.String() + ")?"
		}
		return t.Elem.String() + "?"
	case Map:
		return fmt.Sprintf("map[%s]%s", t.Key, t.Elem)
	case Set:
		return fmt.Sprintf("set[%s]", t.Elem)
	case List:
		return fmt.Sprintf("list[%s, %d]", t.Elem, t.Cap)
	case Bag:
		return fmt.Sprintf("bag[%s, %d]", t.Elem, t.Cap)
	case Enum, ID, Record, Union:
		return t.Name
	}
	panic("machine: unknown kind of type")
}

// product is a * b, or Huge if that is less.
func product(a, b int) int {
	if hi, lo := bits.Mul64(uint64(a), uint64(b)); hi == 0 && lo < Huge {
		return int(lo)
	}
	return Huge
}
