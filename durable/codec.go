package durable

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/fgc/fgc/runtime/machine"
)

// codec converts values to and from JSON with an instance's payloads and its names for identities. Parsing a value
// adds to those.
type codec struct {
	*Instance
	// brief writes a long payload as its digest, for entries whose cause holds all of it.
	brief bool
	// pin is set when a value goes to a handler. An identity that has no name then keeps the model's own for good,
	// as the outside world is about to learn it.
	pin bool
	// recycler, if set, lets a new string have an identity that an old one no longer needs.
	recycler *recycler
}

// longPayload is the most bytes of a payload that an entry repeats.
const longPayload = 256

// Handle stores a payload under a new handle. Half of the handles are left for the data that steps make up.
func (c codec) Handle(payload json.RawMessage) (uint64, error) {
	if c.Handles >= machine.Ones(machine.HandleWidth-1) {
		return 0, errors.New("the instance has used up its handles for data")
	}
	c.Handles++
	c.Payloads[c.Handles] = NewPayload(payload)
	return c.Handles, nil
}

// Payload is null for the zero handle.
func (c codec) Payload(handle uint64) json.RawMessage {
	payload := c.Payloads[handle]
	if c.brief && payload.Size() > longPayload {
		return fmt.Appendf(nil, `{"$sha256":"%x","bytes":%d}`, payload.sum(), payload.Size())
	}
	return payload.JSON()
}

// Name is the string that an identity stands for, or else the model's own name for it.
func (c codec) Name(identity machine.Value) string {
	name, named := c.Names[identity.Type.Name][identity.Code()]
	if !named {
		name = identity.String()
		if c.pin {
			c.name(identity, name)
		}
	}
	return name
}

// Identity finds the identity that a string stands for, and gives a new string a free one.
func (c codec) Identity(t *machine.Type, name string) (machine.Value, error) {
	names := c.Names[t.Name]
	for code, taken := range names {
		if taken == name {
			identity := machine.ValueOf(t, code)
			c.recycler.meet(identity)
			return identity, nil
		}
	}
	if name == "" || len(name) > MaxName {
		return machine.Value{}, fmt.Errorf("want a string of 1 to %d bytes for %s", MaxName, t.Name)
	}
	if strings.ContainsRune(name, utf8.RuneError) {
		// Decoding turns all bad bytes into this one character, which would make different identities one.
		return machine.Value{}, fmt.Errorf("%q is not UTF-8", name)
	}
	identity, free := machine.FreeIdentity(t, name, 0, func(code uint64) bool { return names[code] != "" })
	var holders string
	if !free {
		identity, free, holders = c.recycler.spare(t, name)
	}
	if !free {
		return machine.Value{}, fmt.Errorf("%q is one %s too many for this instance: "+
			"the model was checked with `id %[2]s = %d`%s", name, t.Name, t.Count, holders)
	}
	c.recycler.meet(identity)
	c.name(identity, name)
	return identity, nil
}

// name gives an identity its string. It copies the maps, which earlier instances share.
func (c codec) name(identity machine.Value, name string) {
	names := map[uint64]string{}
	maps.Copy(names, c.Names[identity.Type.Name])
	names[identity.Code()] = name
	all := map[string]map[uint64]string{}
	maps.Copy(all, c.Names)
	all[identity.Type.Name] = names
	c.Names = all
}

// scratch is a codec that knows an instance's names, and parses values without adding to the instance.
func scratch(in *Instance) codec {
	return codec{Instance: &Instance{Names: in.Names, Payloads: map[uint64]Payload{}}}
}

// brief is a value as an entry holds it. It is nil for no value, and for no arguments.
func (t *turn) brief(v machine.Value) json.RawMessage {
	if v.Type == nil || v.Type.Kind == machine.Record && len(v.Type.Fields) == 0 {
		return nil
	}
	return v.AppendJSON(nil, codec{Instance: t.in, brief: true})
}

// handleList is a machine.Payloads that collects the handles of a value while the value is written.
type handleList []uint64

func (*handleList) Handle(json.RawMessage) (uint64, error) { return 0, errors.ErrUnsupported }

func (l *handleList) Payload(handle uint64) json.RawMessage {
	*l = append(*l, handle)
	return json.RawMessage("{}")
}

// shape splits a value into all that is not data, and the handles of its data in order.
func shape(v machine.Value) (rest string, handles handleList) {
	rest = string(v.AppendJSON(nil, &handles))
	return rest, handles
}

// dropUnusedPayloads drops the data that no field or run refers to.
func (t *turn) dropUnusedPayloads() {
	if len(t.in.Payloads) == 0 {
		return
	}
	used := map[uint64]bool{}
	use := func(v machine.Value) {
		_, handles := shape(v)
		for _, handle := range handles {
			used[handle] = true
		}
	}
	for _, field := range t.dataFields {
		use(field.In(t.in.current()))
	}
	for i := range t.in.Runs {
		if run := &t.in.Runs[i]; run.admitted() {
			use(t.packed(run))
		}
	}
	maps.DeleteFunc(t.in.Payloads, func(handle uint64, _ Payload) bool { return !used[handle] })
}

// writes has the new value of each tracked field that differs between two states, or of each entry if it is a map.
func (t *turn) writes(before, after []uint64) map[string]json.RawMessage {
	diff := machine.Diff{WholeRecords: true, FormatKey: func(key machine.Value) string { return string(t.brief(key)) }}
	var changes []machine.Change
	for i, field := range t.Fields {
		if !t.isWorld(i) {
			changes = diff.Append(changes, field.Name, field.In(before), field.In(after))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	writes := map[string]json.RawMessage{}
	for _, change := range changes {
		writes[change.Path] = t.brief(change.To)
	}
	return writes
}
