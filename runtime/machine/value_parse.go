package machine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ValueError says which part of some JSON does not fit its type.
type ValueError struct {
	Path    string // such as `.items[2]`, and empty for the whole value
	Problem string
}

func (e *ValueError) Error() string {
	if e.Path == "" {
		return e.Problem
	}
	return strings.TrimPrefix(e.Path, ".") + ": " + e.Problem
}

// ParseJSON is the inverse of AppendJSON. A record needs all its fields but the optional ones, and may be an array
// if it has no name; a map's missing keys take their zero. The error is a *ValueError. Payloads are slices
// of the text.
func ParseJSON(t *Type, text []byte, payloads Payloads) (Value, error) {
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(json.RawMessage))
		return Value{}, &ValueError{Problem: "not JSON: " + err.Error()}
	}
	return ParseValidJSON(t, bytes.TrimSpace(text), payloads)
}

// ParseValidJSON is ParseJSON for text that is known to be JSON, and has no space around it.
func ParseValidJSON(t *Type, text []byte, payloads Payloads) (Value, error) {
	v := NewValue(t)
	return v, v.read(text, payloads)
}

// ParseScalar reads a bool, integer, enum member, identity or none, as String or Source formats it.
func ParseScalar(t *Type, text string) (Value, bool) {
	v := NewValue(t)
	switch t.Kind {
	case Bool:
		return v, v.SetInt(int64(slices.Index([]string{"false", "true"}, text)))
	case Range:
		n, err := strconv.ParseInt(text, 10, 64)
		return v, err == nil && v.SetInt(n)
	case Enum:
		return v, v.SetInt(int64(slices.Index(t.Members, strings.TrimPrefix(text, t.Name+"."))))
	case ID:
		n, _ := strconv.ParseInt(strings.Trim(strings.TrimPrefix(text, t.Name), "()"), 10, 64)
		return v, v.SetInt(n-1) && (text == v.String() || text == v.Source())
	case Optional:
		x, ok := ParseScalar(t.Elem, text)
		if ok {
			v.SetSome(x)
		}
		return v, ok || text == "none"
	case Invalid, Data, Record, Map, Set, List, Bag, Union:
		// These are not scalars.
	}
	return v, false
}

// read fills v, which is zero, from valid JSON with no space around it.
func (v Value) read(raw json.RawMessage, payloads Payloads) error {
	if names, ok := payloads.(Identities); ok && v.Type.Kind == ID {
		return v.readIdentity(raw, names)
	}
	switch t := v.Type; t.Kind {
	case Data:
		if payloads == nil {
			return nil
		}
		handle, err := payloads.Handle(raw)
		if err != nil {
			return &ValueError{Problem: err.Error()}
		}
		v.SetCode(handle)
		return nil
	case Optional:
		if string(raw) == "null" {
			return nil
		}
		x := NewValue(t.Elem)
		err := x.read(raw, payloads)
		v.SetSome(x)
		return err
	case Record:
		return v.readRecord(raw, payloads)
	case Map:
		return v.readMap(raw, payloads)
	case Set, List, Bag:
		return v.readElements(raw, payloads)
	case Union:
		var union struct {
			Variant int
			Value   json.RawMessage
		}
		if json.Unmarshal(raw, &union) != nil || union.Value == nil || uint(union.Variant) >= uint(len(t.Fields)) {
			return mismatch(t, raw)
		}
		return Under(".value", v.SetVariant(union.Variant).read(union.Value, payloads))
	case Invalid, Bool, Range, Enum, ID:
		return v.readScalar(raw)
	}
	panic("machine: unknown kind of type")
}

func (v Value) readScalar(raw json.RawMessage) error {
	text := string(raw)
	if text == "null" {
		return mismatch(v.Type, raw)
	}
	quoted := v.Type.Kind == Enum || v.Type.Kind == ID
	if quoted && json.Unmarshal(raw, &text) != nil {
		return mismatch(v.Type, raw)
	}
	x, ok := ParseScalar(v.Type, wholeNumber(text))
	if !ok {
		return mismatch(v.Type, raw)
	}
	v.Set(x)
	return nil
}

func (v Value) readIdentity(raw json.RawMessage, names Identities) error {
	var name string
	if raw[0] != '"' || json.Unmarshal(raw, &name) != nil {
		return &ValueError{Problem: fmt.Sprintf("got %s, want a string for %s", brief(raw), v.Type.Name)}
	}
	x, err := names.Identity(v.Type, name)
	if err != nil {
		return &ValueError{Problem: err.Error()}
	}
	v.Set(x)
	return nil
}

// wholeNumber drops the ".0" that languages with only floats add.
func wholeNumber(text string) string {
	if whole, fraction, ok := strings.Cut(text, "."); ok && fraction != "" && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// Untracked is Payloads that keep none, so that a record's `data` fields may be left out.
type Untracked interface{ Untracked() }

func (v Value) readRecord(raw json.RawMessage, payloads Payloads) error {
	t := v.Type
	members := map[string][]byte{}
	var list []json.RawMessage
	if t.Name == "" && raw[0] == '[' && json.Unmarshal(raw, &list) == nil && len(list) == len(t.Fields) {
		for i, field := range t.Fields {
			members[field.Name] = list[i]
		}
	} else if raw[0] == '{' {
		maps.Insert(members, JSONMembers(raw))
	} else {
		return mismatch(t, raw)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if FieldIndex(t.Fields, name) < 0 {
			return &ValueError{Problem: fmt.Sprintf("unknown field %q: want %s", name, wanted(t))}
		}
	}
	_, untracked := payloads.(Untracked)
	for i, field := range t.Fields {
		mayBeAbsent := field.Type.Kind == Optional || field.Type.Kind == Data && untracked
		if member, ok := members[field.Name]; ok {
			if err := v.Field(i).read(member, payloads); err != nil {
				return Under("."+field.Name, err)
			}
		} else if !mayBeAbsent {
			return &ValueError{"." + field.Name, "missing: want " + wanted(field.Type)}
		}
	}
	return nil
}

func (v Value) readMap(raw json.RawMessage, payloads Payloads) error {
	if raw[0] != '{' {
		return mismatch(v.Type, raw)
	}
	members := maps.Collect(JSONMembers(raw))
	if names, ok := payloads.(Identities); ok && v.Type.Key.Kind == ID {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if _, err := names.Identity(v.Type.Key, name); err != nil {
				return &ValueError{Problem: err.Error()}
			}
		}
	}
	for key, entry := range v.Entries() {
		name := key.nameIn(payloads)
		if member, ok := members[name]; ok {
			if err := entry.read(member, payloads); err != nil {
				return Under("["+name+"]", err)
			}
			delete(members, name)
		}
	}
	if len(members) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(members)))
		return &ValueError{Problem: fmt.Sprintf("unknown key %q: want one like %q", name, NewValue(v.Type.Key))}
	}
	return nil
}

func (v Value) readElements(raw json.RawMessage, payloads Payloads) error {
	if raw[0] != '[' {
		return mismatch(v.Type, raw)
	}
	list := slices.Collect(JSONElements(raw))
	for i, element := range list {
		x := NewValue(v.Type.Elem)
		if err := x.read(element, payloads); err != nil {
			return Under("["+strconv.Itoa(i)+"]", err)
		}
		if !v.Add(x) {
			return &ValueError{Problem: fmt.Sprintf("got %d elements, want at most %d", len(list), v.Type.Cap)}
		}
	}
	return nil
}

// Under puts a step, such as ".name" or "[2]", before the path of a *ValueError.
func Under(step string, err error) error {
	if inner, ok := errors.AsType[*ValueError](err); ok {
		inner.Path = step + inner.Path
	}
	return err
}

func mismatch(t *Type, raw json.RawMessage) error {
	return &ValueError{Problem: fmt.Sprintf("got %s, want %s", brief(raw), wanted(t))}
}

func brief(raw json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw) // it is valid
	return Shorten(compact.String(), 40)
}

// wanted describes the JSON that a type takes, for an error.
func wanted(t *Type) string {
	switch t.Kind {
	case Bool:
		return "true or false"
	case Range:
		return "an integer in " + t.String()
	case Enum:
		return `one of "` + strings.Join(t.Members, `", "`) + `"`
	case ID:
		return fmt.Sprintf(`one of "%s1" to "%s%d"`, t.Name, t.Name, t.Count)
	case Record:
		var names []string
		for _, field := range t.Fields {
			names = append(names, field.Name)
		}
		return "an object with the fields {" + strings.Join(names, ", ") + "}"
	case Map:
		return "an object for " + t.String()
	case Set, List, Bag:
		return "an array for " + t.String()
	case Union:
		return "an object with a variant and its value"
	case Invalid, Data, Optional:
		return "a value of " + t.String()
	}
	panic("machine: unknown kind of type")
}
