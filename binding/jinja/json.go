package jinja

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/fgc/fgc/runtime/machine"
)

// FromJSON reads one JSON value, keeping the order of keys and every digit of an integer. The value is
// decoded as it is looked at, so it holds on to the data, and is not safe for concurrent use.
func FromJSON(data []byte) (Value, error) {
	member, err := readJSON(data)
	if err != nil {
		return nil, err
	}
	return loaded(member), nil
}

// SetJSON is Set with the value that FromJSON would give.
func (d *Dict) SetJSON(key string, data []byte) error {
	member, err := readJSON(data)
	if err == nil {
		d.Set(key, member)
	}
	return err
}

// unread is a long member of a Dict, which is decoded when it is first looked at. Decoded JSON can take many times
// the memory of its text, and most steps look at little of a large payload.
type unread func() Value

// longMember is the fewest bytes of a member that is left unread.
const longMember = 4096

// loaded is the value of a Dict's member.
func loaded(member Value) Value {
	if load, ok := member.(unread); ok {
		return load()
	}
	return member
}

// readJSON returns JSON as the member of a Dict. It finds all errors, so that decoding later has none.
func readJSON(data []byte) (Value, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	data = bytes.TrimSpace(data)
	return attempt(func() Value {
		for token, depth := range machine.JSONTokens(data) {
			checkDepth(depth)
			isNumber := token[0] == '-' || '0' <= token[0] && token[0] <= '9'
			if isNumber && (len(token) > 100 || bytes.ContainsAny(token, "eE")) {
				parseNumber(string(token))
			}
		}
		return decodeMember(data)
	})
}

func decodeMember(text []byte) Value {
	if len(text) < longMember {
		return decode(text)
	}
	return unread(sync.OnceValue(func() Value { return decode(text) }))
}

// opened decodes a Dict's text, if it still has one.
func (d *Dict) opened() *Dict {
	if text := d.text; text != nil {
		d.text = nil
		for name, member := range machine.JSONMembers(text) {
			d.Set(name, decodeMember(member))
		}
	}
	return d
}

// decode reads JSON that readJSON has checked.
func decode(text []byte) Value {
	switch text[0] {
	case '[':
		count := 0
		for range machine.JSONElements(text) {
			count++
		}
		list := make(List, 0, count)
		for element := range machine.JSONElements(text) {
			list = append(list, decode(element))
		}
		return list
	case '{':
		return &Dict{text: text}
	case '"':
		return machine.JSONString(text)
	case 'n':
		return nil
	case 't', 'f':
		return text[0] == 't'
	}
	if len(text) <= 18 && !bytes.ContainsAny(text, ".eE") {
		n, _ := strconv.ParseInt(string(text), 10, 64) // So few digits always fit.
		return big.NewInt(n)
	}
	return parseNumber(string(text))
}

// ToJSON writes a value as compact JSON.
func ToJSON(v Value) ([]byte, error) {
	return attempt(func() []byte {
		w := jsonWriter(newEnv(nil), func(text string) string {
			var out strings.Builder
			encoder := json.NewEncoder(&out)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(text) // a string always encodes
			return strings.TrimSuffix(out.String(), "\n")
		})
		return []byte(w.all(v))
	})
}

// toJSONFilter is Jinja's: keys are sorted, and the text is ASCII that is safe in HTML.
func toJSONFilter(c call) Value {
	w := jsonWriter(c.env, func(text string) string {
		quoted, _ := json.Marshal(text) // a string always encodes
		var out strings.Builder
		for _, unit := range utf16.Encode([]rune(string(quoted))) {
			if unit == '\'' || unit > '~' {
				fmt.Fprintf(&out, `\u%04x`, unit)
			} else {
				out.WriteByte(byte(unit))
			}
		}
		return out.String()
	})
	w.comma = ", "
	w.colon = ": "
	w.sorted = true
	if c.arg(0, nil) != nil {
		w.comma = ","
		w.lines = true
		w.indent = c.repeat(" ", c.count(0, 0))
	}
	return w.all(c.subject)
}

func jsonWriter(e *env, quote func(string) string) *writer {
	scalar := func(v Value) string {
		switch v := v.(type) {
		case nil:
			return "null"
		case string:
			return quote(v)
		}
		return strings.ToLower(scalarRepr(v))
	}
	key := func(v Value) string {
		if text, ok := v.(string); ok {
			return quote(text)
		}
		return quote(scalar(v))
	}
	return &writer{env: e, scalar: scalar, key: key, comma: ",", colon: ":"}
}

// writer spells out nested values, as Python or as JSON.
type writer struct {
	*env
	scalar, key           func(Value) string
	comma, colon, indent  string
	tuples, sorted, lines bool
	text                  strings.Builder
}

func (w *writer) all(v Value) string {
	w.write(v, 0)
	return w.text.String()
}

func (w *writer) put(text string) {
	w.spend(1 + len(text))
	w.text.WriteString(text)
}

func (w *writer) write(v Value, depth int) {
	checkDepth(depth)
	elements, isSequence := sequence(v)
	dict, isDict := v.(*Dict)
	_, isTuple := v.(Tuple)
	element := func(x Value) { w.write(x, depth+1) }
	switch {
	case isDict:
		keys := dict.opened().keys
		if w.sorted {
			keys = slices.SortedFunc(slices.Values(keys), w.order)
		}
		w.group("{", "}", keys, depth, func(key Value) {
			value, _ := dict.Get(key)
			w.put(w.key(key) + w.colon)
			element(value)
		})
	case isTuple && w.tuples && len(elements) == 1:
		w.group("(", ",)", elements, depth, element)
	case isTuple && w.tuples:
		w.group("(", ")", elements, depth, element)
	case isSequence:
		w.group("[", "]", elements, depth, element)
	default:
		w.put(w.scalar(v))
	}
}

func (w *writer) group(opening, closing string, items []Value, depth int, write func(Value)) {
	w.put(opening)
	for i, item := range items {
		if i > 0 {
			w.put(w.comma)
		}
		w.newLine(depth + 1)
		write(item)
	}
	if len(items) > 0 {
		w.newLine(depth)
	}
	w.put(closing)
}

func (w *writer) newLine(depth int) {
	if w.lines {
		w.put("\n" + w.repeat(w.indent, depth))
	}
}
