package jinja

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// FromJSON reads one JSON value, keeping the order of keys and every digit of an integer.
func FromJSON(data []byte) (Value, error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return attempt(func() Value { return decode(decoder, 0) })
}

// decode reads JSON that is known to be valid.
func decode(decoder *json.Decoder, depth int) Value {
	checkDepth(depth)
	token, _ := decoder.Token()
	switch token {
	case json.Delim('['):
		list := List{}
		for decoder.More() {
			list = append(list, decode(decoder, depth+1))
		}
		_, _ = decoder.Token()
		return list
	case json.Delim('{'):
		dict := &Dict{}
		for decoder.More() {
			dict.Set(decode(decoder, depth), decode(decoder, depth+1))
		}
		_, _ = decoder.Token()
		return dict
	}
	if number, ok := token.(json.Number); ok {
		return parseNumber(number.String())
	}
	return token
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
		keys := dict.keys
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
