package jinja

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Value is nil, bool, *big.Int, float64, string, List, Tuple or *Dict. Evaluation never changes one.
type Value = any

// List is Python's list.
type List []Value

// Tuple is Python's tuple. In JSON it is a list.
type Tuple []Value

// Dict is Python's dict: it keeps its keys in the order of their arrival. The zero Dict is empty.
type Dict struct {
	// A value may be unread: see loaded.
	keys, values []Value
	// index has the place of each key, once there are more than fewKeys.
	index map[any]int
	// text is the JSON of an object that nothing has looked into yet. The other fields are valid once it is opened.
	text []byte
}

// fewKeys is the most keys that are searched one by one, as a map would take more memory than they do.
const fewKeys = 8

// undefined is what a missing name, key or index gives. Only `is defined` and `default` accept it.
type undefined struct{ why string }

// numberKey makes 1, 1.0 and true one key, as they are in Python.
type numberKey string

func hashOf(key Value) any {
	if _, ok := key.(string); ok || key == nil {
		return key
	}
	n, ok := exact(key)
	if !ok {
		failf("%s cannot be a key", TypeName(key))
	}
	return numberKey(n.Text('p', 0))
}

// Set adds or replaces a key, which must be a string, a number, a bool or nil.
func (d *Dict) Set(key, value Value) {
	if i, ok := d.find(key); ok {
		d.values[i] = value
		return
	}
	d.keys = append(d.keys, key)
	d.values = append(d.values, value)
	if len(d.keys) <= fewKeys {
		return
	}
	if d.index == nil {
		d.index = map[any]int{}
	}
	for i := len(d.index); i < len(d.keys); i++ {
		d.index[hashOf(d.keys[i])] = i
	}
}

// find returns the place of a key.
func (d *Dict) find(key Value) (place int, found bool) {
	hash := hashOf(key)
	if d.opened().index != nil {
		place, found = d.index[hash]
		return place, found
	}
	place = slices.IndexFunc(d.keys, func(other Value) bool { return hashOf(other) == hash })
	return place, place >= 0
}

// Get looks up a key.
func (d *Dict) Get(key Value) (Value, bool) {
	if i, ok := d.find(key); ok {
		return loaded(d.values[i]), true
	}
	return nil, false
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i, key := range d.opened().keys {
			if !yield(key, loaded(d.values[i])) {
				return
			}
		}
	}
}

// loadedValues is the values in order.
func (d *Dict) loadedValues() List {
	values := make(List, len(d.opened().values))
	for i, member := range d.values {
		values[i] = loaded(member)
	}
	return values
}

// Merge is a new Dict with the entries of each in turn.
func Merge(dicts ...*Dict) *Dict {
	merged := &Dict{}
	for _, d := range dicts {
		for i, key := range d.opened().keys {
			merged.Set(key, d.values[i])
		}
	}
	return merged
}

// TypeName names a value's type in a message, with its article.
func TypeName(v Value) string {
	switch v.(type) {
	case nil:
		return "none"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case List:
		return "a list"
	case Tuple:
		return "a tuple"
	case *Dict:
		return "an object"
	}
	return "a number"
}

// Truth is Python's bool(v).
func Truth(v Value) bool {
	if n, ok := exact(v); ok {
		return n.Sign() != 0
	}
	return size(v) > 0
}

// size is the number of bytes or elements, and 0 for a scalar.
func size(v Value) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case *Dict:
		return len(v.opened().keys)
	}
	elements, _ := sequence(v)
	return len(elements)
}

func sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case List:
		return v, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// like gives elements the type of the list, tuple or string that they came from.
func like(model Value, elements []Value) Value {
	switch model.(type) {
	case Tuple:
		return Tuple(elements)
	case string:
		var text strings.Builder
		for _, character := range elements {
			text.WriteString(character.(string))
		}
		return text.String()
	}
	return List(elements)
}

// Literal writes a value as an expression that gives it back. It is Python's repr.
func Literal(v Value) (string, error) {
	return attempt(func() string { return newEnv(nil).repr(v) })
}

// text is Python's str(v).
func (e *env) text(v Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return e.repr(v)
}

func (e *env) repr(v Value) string {
	w := writer{env: e, scalar: scalarRepr, key: scalarRepr, comma: ", ", colon: ": ", tuples: true}
	return w.all(v)
}

func scalarRepr(v Value) string {
	switch v := v.(type) {
	case bool:
		if v {
			return "True"
		}
		return "False"
	case *big.Int:
		return v.String()
	case float64:
		return floatRepr(v)
	case string:
		return stringRepr(v)
	}
	return "None"
}

func floatRepr(f float64) string {
	if magnitude := math.Abs(f); magnitude >= 1e16 || magnitude < 1e-4 && f != 0 {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func stringRepr(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var out strings.Builder
	out.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xff && !strings.ContainsRune("\n\r\t", r):
			out.WriteString(`\x` + strconv.FormatInt(int64(0x100+r), 16)[1:])
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	out.WriteRune(mark)
	return out.String()
}
