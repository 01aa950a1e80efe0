package machine

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Payloads keeps what the handles in values of type `data` stand for. Where it is nil, as in a search,
// any JSON is read as the zero handle and every handle is written as null.
type Payloads interface {
	Handle(payload json.RawMessage) (uint64, error)
	Payload(handle uint64) json.RawMessage
}

// HandleWidth is the width of `data` in an executor's machine, and NextHandle names the counter that `any` draws on.
const (
	HandleWidth = 32
	NextHandle  = "next handle"
)

// Identities is Payloads that also write each identity as a string of their own, as a value and as a map's key.
type Identities interface {
	Payloads
	Identity(t *Type, name string) (Value, error)
	Name(identity Value) string
}

// FreeIdentity chooses the identity of type t that a new name is to stand for, and reports whether one is free.
// It prefers the one that the model itself writes that way, or two identities could be written alike. Otherwise it
// takes the lowest. All codes below from must be taken.
func FreeIdentity(t *Type, name string, from uint64, taken func(code uint64) bool) (Value, bool) {
	own, ok := ParseScalar(t, name)
	if ok && own.String() == name && !taken(own.Code()) {
		return own, true
	}
	for code := from; code <= t.Max; code++ {
		if !taken(code) {
			return ValueOf(t, code), true
		}
	}
	return Value{}, false
}

// nameIn is String, unless v is an identity that the payloads have a name for.
func (v Value) nameIn(payloads Payloads) string {
	if names, ok := payloads.(Identities); ok && v.Type.Kind == ID {
		return names.Name(v)
	}
	return v.String()
}

// MarshalJSON is AppendJSON without payloads.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil, nil), nil }

// AppendJSON writes enums and identities as strings, none as null, sets, lists and bags as arrays, and records and
// maps as objects. A map's keys are written by String. A value with no Type is null.
func (v Value) AppendJSON(out []byte, payloads Payloads) []byte {
	if v.Type == nil {
		return append(out, "null"...)
	}
	switch v.Type.Kind {
	case Invalid:
		// A type error leaves no value to write.
	case Bool:
		return strconv.AppendBool(out, v.Bool())
	case Range:
		return strconv.AppendInt(out, v.Int(), 10)
	case Enum, ID:
		return appendQuoted(out, v.nameIn(payloads))
	case Data:
		if payloads != nil {
			return append(out, payloads.Payload(v.Code())...)
		}
	case Optional:
		x, _ := v.Some()
		return x.AppendJSON(out, payloads)
	case Record:
		out = append(out, '{')
		for i, field := range v.Type.Fields {
			out = v.Field(i).AppendJSON(appendKey(out, field.Name), payloads)
		}
		return append(out, '}')
	case Map:
		out = append(out, '{')
		for key, value := range v.Entries() {
			out = value.AppendJSON(appendKey(out, key.nameIn(payloads)), payloads)
		}
		return append(out, '}')
	case Set, List, Bag:
		out = append(out, '[')
		for x := range v.Elements() {
			out = x.AppendJSON(appendComma(out), payloads)
		}
		return append(out, ']')
	case Union:
		i, x := v.Variant()
		out = strconv.AppendInt(append(out, `{"variant":`...), int64(i), 10)
		return append(x.AppendJSON(appendKey(out, "value"), payloads), '}')
	}
	return append(out, "null"...)
}

// State is a view of the model's own fields as one record, for reading, printing and JSON. Its parts are views into
// the state; as a whole it is not to be compared or copied, since counters may lie between them.
func (s *Schema) State(state []uint64) Value {
	return Value{Type: &Type{Kind: Record, Name: s.Model, Fields: s.Fields, Width: s.Bits}, Words: state}
}

func appendComma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

func appendKey(out []byte, key string) []byte {
	return append(appendQuoted(appendComma(out), key), ':')
}

func appendQuoted(out []byte, text string) []byte {
	mayNeedEscape := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }
	if !strings.ContainsFunc(text, mayNeedEscape) {
		out = append(out, '"')
		out = append(out, text...)
		return append(out, '"')
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}
