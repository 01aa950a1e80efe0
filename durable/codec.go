package durable

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/fgc/fgc/runtime/machine"
)

// codec spells values with an instance's payloads and names. Reading a value adds to those.
type codec struct {
	*Instance
	// brief writes a long payload as its digest, for entries whose cause holds all of it.
	brief bool
	// pin gives an identity that has no name the model's spelling for good, as the world is about to learn it.
	pin bool
}

const longPayload = 256

func (c codec) Handle(payload json.RawMessage) (uint64, error) {
	if c.Handles >= machine.Ones(machine.HandleWidth-1) {
		return 0, errors.New("the instance has used up its handles for data")
	}
	c.Handles++
	c.Payloads[c.Handles] = payload
	return c.Handles, nil
}

func (c codec) Payload(handle uint64) json.RawMessage {
	payload := c.Payloads[handle]
	if payload == nil {
		return json.RawMessage("null")
	}
	if c.brief && len(payload) > longPayload {
		return fmt.Appendf(nil, `{"$sha256":"%x","bytes":%d}`, sha256.Sum256(payload), len(payload))
	}
	return payload
}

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

func (c codec) Identity(t *machine.Type, name string) (machine.Value, error) {
	names := c.Names[t.Name]
	for code, taken := range names {
		if taken == name {
			return machine.ValueOf(t, code), nil
		}
	}
	if name == "" || len(name) > MaxName {
		return machine.Value{}, fmt.Errorf("want a string of 1 to %d bytes for %s", MaxName, t.Name)
	}
	if strings.ContainsRune(name, utf8.RuneError) {
		// Decoding turns all bad bytes into this one character, which would make different identities one.
		return machine.Value{}, fmt.Errorf("%q is not UTF-8", name)
	}
	if len(names) == t.Count {
		return machine.Value{}, fmt.Errorf("%q is one %s too many for this instance: the model was checked with `id %s = %d`",
			name, t.Name, t.Name, t.Count)
	}
	// The model's own spelling of a free identity must mean that one, or two would be spelled alike.
	identity, spelled := machine.ParseScalar(t, name)
	if !spelled || identity.String() != name || names[identity.Code()] != "" {
		for identity = machine.NewValue(t); names[identity.Code()] != ""; {
			identity.SetCode(identity.Code() + 1)
		}
	}
	c.name(identity, name)
	return identity, nil
}

// name copies the maps, which earlier instances share.
func (c codec) name(identity machine.Value, name string) {
	all := map[string]map[uint64]string{}
	names := map[uint64]string{identity.Code(): name}
	maps.Copy(all, c.Names)
	maps.Copy(names, c.Names[identity.Type.Name])
	all[identity.Type.Name], c.Names = names, all
}

// scratch reads values without adding to an instance.
func scratch(in *Instance) codec {
	return codec{Instance: &Instance{Names: in.Names, Payloads: map[uint64]json.RawMessage{}}}
}

func (t *turn) brief(v machine.Value) json.RawMessage {
	if v.Type == nil || v.Type.Kind == machine.Record && len(v.Type.Fields) == 0 {
		return nil
	}
	return v.AppendJSON(nil, codec{Instance: t.in, brief: true})
}

// handleList lists the handles that are written through it.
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

// forgetPayloads drops the data that nothing refers to.
func (t *turn) forgetPayloads() {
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
	for _, field := range t.carriers {
		use(field.In(t.in.States[0]))
	}
	for i := range t.in.Runs {
		use(t.packed(&t.in.Runs[i]))
	}
	maps.DeleteFunc(t.in.Payloads, func(handle uint64, _ json.RawMessage) bool { return !used[handle] })
}

// writes lists what differs between two states, down to the entries of maps.
func (t *turn) writes(before, after []uint64) (writes map[string]json.RawMessage) {
	var compare func(path string, old, now machine.Value)
	compare = func(path string, old, now machine.Value) {
		switch {
		case old.Equal(now):
		case now.Type.Kind == machine.Map:
			for key, entry := range now.Entries() {
				if was := old.Entry(key.Index()); !was.Equal(entry) {
					compare(path+"["+string(t.brief(key))+"]", was, entry)
				}
			}
		default:
			if writes == nil {
				writes = map[string]json.RawMessage{}
			}
			writes[path] = t.brief(now)
		}
	}
	for i, field := range t.Fields {
		if !t.isWorld(i) {
			compare(field.Name, field.In(before), field.In(after))
		}
	}
	return writes
}

func (p *Program) markNames(marks []int) (names []string) {
	for _, mark := range marks {
		names = append(names, p.Marks[mark].Name)
	}
	return names
}

func (p *Program) describeRaise(raise machine.Violate) string {
	site := p.CheckSites[raise.Site]
	return fmt.Sprintf("%s %s: %s", site.Kind, site.Name, strings.ReplaceAll(site.Message, machine.Detail, fmt.Sprint(raise.Detail)))
}
