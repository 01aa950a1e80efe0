package conform

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// cacheBytes bounds the memory spent on what has been parsed. A log says the same few things again and again.
const cacheBytes = 16 << 20

// values parses a log's values and paths. A log names identities as it likes: each new name takes a free one.
type values struct {
	// parsed and parts cache values by their text, and parts of the state by their path. They take about bytes.
	parsed map[*machine.Type]map[string]machine.Value
	parts  map[string]machine.Field
	bytes  int

	identities map[identityName]uint64
	names      map[identityCode]string
	// firstFree has, by type, a code below which all are taken.
	firstFree map[string]uint64
}

type identityName struct{ idType, name string }

type identityCode struct {
	idType string
	code   uint64
}

func newValues() values {
	return values{
		parsed: map[*machine.Type]map[string]machine.Value{}, parts: map[string]machine.Field{},
		identities: map[identityName]uint64{}, names: map[identityCode]string{}, firstFree: map[string]uint64{},
	}
}

// spend accounts for a new entry in the caches, and empties them when they are full.
func (v *values) spend(bytes int) {
	const overhead = 128
	v.bytes += bytes + overhead
	if v.bytes > cacheBytes {
		clear(v.parsed)
		clear(v.parts)
		v.bytes = 0
	}
}

func (v *values) value(t *machine.Type, text []byte) (machine.Value, error) {
	if x, ok := v.parsed[t][string(text)]; ok {
		return x, nil
	}
	x, err := machine.ParseJSON(t, text, v)
	if err != nil {
		return x, err
	}
	v.spend(len(text) + 8*len(x.Words))
	if v.parsed[t] == nil {
		v.parsed[t] = map[string]machine.Value{}
	}
	v.parsed[t][string(text)] = x
	return x, nil
}

// part finds a field, or a path into one such as jobs[Job1].owner.
func (v *values) part(s *machine.Schema, path []byte) (machine.Field, error) {
	if part, ok := v.parts[string(path)]; ok {
		return part, nil
	}
	at := s.State(nil)
	for rest := "." + string(path); rest != ""; {
		if key, after, closed := cutKey(rest[1:]); rest[0] == '[' && closed && at.Type.Kind == machine.Map {
			k, err := v.key(at.Type.Key, key)
			if err != nil {
				return machine.Field{}, fmt.Errorf("%.80s: %w", path, err)
			}
			at = at.Entry(k.Index())
			rest = after
			continue
		}
		end := 1 + strings.IndexAny(rest[1:]+".", ".[")
		i := machine.FieldIndex(at.Type.Fields, rest[1:end])
		if rest[0] != '.' || i < 0 {
			return machine.Field{}, fmt.Errorf("the state has no part %.80q; its fields are %s", path, fieldNames(s.Fields))
		}
		at = at.Field(i)
		rest = rest[end:]
	}
	v.spend(len(path))
	v.parts[string(path)] = machine.Field{Name: string(path), Type: at.Type, Offset: at.Offset}
	return v.parts[string(path)], nil
}

// cutKey takes the key up to a path's next `]`. It may be a JSON string, as it is in an audit log's writes.
func cutKey(text string) (key, after string, closed bool) {
	if !strings.HasPrefix(text, `"`) {
		return strings.Cut(text, "]")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&key)
	after, closed = strings.CutPrefix(text[decoder.InputOffset():], "]")
	return key, after, closed && err == nil
}

func (v *values) key(t *machine.Type, text string) (machine.Value, error) {
	if t.Kind == machine.ID {
		return v.Identity(t, text)
	}
	if key, ok := machine.ParseScalar(t, text); ok {
		return key, nil
	}
	return machine.Value{}, fmt.Errorf("the key is no %s", t)
}

// Identity finds the identity that a name stands for, and gives a new name a free one.
func (v *values) Identity(t *machine.Type, name string) (machine.Value, error) {
	if code, ok := v.identities[identityName{t.Name, name}]; ok {
		return machine.ValueOf(t, code), nil
	}
	// A log may also write the model's own Order1 as a scenario does: Order(1).
	preferred := name
	if own, ok := machine.ParseScalar(t, name); ok {
		preferred = own.String()
	}
	x, free := machine.FreeIdentity(t, preferred, v.firstFree[t.Name], func(code uint64) bool {
		_, taken := v.names[identityCode{t.Name, code}]
		return taken
	})
	if !free {
		return x, fmt.Errorf("%.80s is one %s more than the model's %d; give it more", strconv.Quote(name), t.Name, t.Count)
	}
	if x.String() != preferred {
		v.firstFree[t.Name] = x.Code() + 1 // It was the lowest that was free.
	}
	v.identities[identityName{t.Name, name}] = x.Code()
	v.names[identityCode{t.Name, x.Code()}] = name
	return x, nil
}

// Name is what the log calls an identity.
func (v *values) Name(x machine.Value) string {
	if name, ok := v.names[identityCode{x.Type.Name, x.Code()}]; ok {
		return name
	}
	return x.String()
}

// Handle drops a payload, which a model does not track.
func (*values) Handle(json.RawMessage) (uint64, error) { return 0, nil }

// Untracked lets a line leave out a payload.
func (*values) Untracked() {}

// Payload is null.
func (*values) Payload(uint64) json.RawMessage { return json.RawMessage("null") }
