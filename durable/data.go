package durable

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// A state holds handles, and the instance their payloads. A step that makes up data takes the handles after the
// instance's last, so that taking in a reply is only a matter of giving those their payloads.

// takeData gives each `any` of an outcome its payload from the reply. It is the last part of matching that can fail,
// and changes the instance only if it does not.
func (m *matching) takeData(o *machine.Outcome, output machine.Value) error {
	m.unify(o.Result, output, m.fresh)
	for _, name := range slices.Sorted(maps.Keys(m.reply.Data)) {
		i := machine.FieldIndex(m.Fields, name)
		if !slices.Contains(m.subject.writes, i) || !HoldsData(m.Fields[i].Type) {
			return fmt.Errorf("the reply has data for %s, and %s writes no data there", name, m.name)
		}
	}
	for _, i := range m.subject.writes {
		field := m.Fields[i]
		if m.isWorld(i) || !HoldsData(field.Type) {
			continue
		}
		if err := m.fill(field.Name, field.In(o.Next), m.unfilled(o, i)); err != nil {
			return err
		}
	}
	m.in.Names = m.read.Names
	for handle, payload := range m.fresh {
		m.in.store(handle, NewPayload(payload))
	}
	return nil
}

// store gives a payload to a handle that a step made up.
func (in *Instance) store(handle uint64, payload Payload) {
	in.Payloads[handle] = payload
	in.Handles = max(in.Handles, handle)
}

// unfilled is the handles of the `any` that an outcome stores in a field, and that have no payload yet.
func (t *turn) unfilled(o *machine.Outcome, field int) []uint64 {
	_, handles := shape(t.Fields[field].In(o.Next))
	for _, push := range o.Appends {
		if push.Field == field {
			handles = append(handles, push.Item)
		}
	}
	handles = slices.DeleteFunc(handles, func(handle uint64) bool {
		// The array that a push makes gets its payload from its elements, not from the reply.
		isArray := slices.ContainsFunc(o.Appends, func(push machine.Append) bool { return push.Made == handle })
		return handle <= t.in.Handles || isArray
	})
	slices.Sort(handles)
	return slices.Compact(handles)
}

// fill finds payloads for the handles that a step stores in a field, whose new value is given.
func (m *matching) fill(name string, value machine.Value, handles []uint64) error {
	handles = slices.DeleteFunc(handles, func(handle uint64) bool { return m.fresh[handle] != nil })
	payload := m.payloadFor(name)
	switch {
	case len(handles) == 0:
		return nil
	case payload == nil:
		return fmt.Errorf("%s stores data in %s, and the reply has none for it", m.name, name)
	case len(handles) == 1:
		m.fresh[handles[0]] = payload
		return nil
	case value.Type.Kind == machine.Data:
		return fmt.Errorf("%s pushes several payloads onto %s, and a reply has only one for it", m.name, name)
	}
	read, err := machine.ParseValidJSON(value.Type, payload, m.read)
	if err != nil || !m.unify(value, read, m.fresh) {
		return fmt.Errorf("%s stores several payloads in %s, so the reply's data for it must be the field's whole value",
			m.name, name)
	}
	return nil
}

// payloadFor is what the reply has for a field, or nil. An output that is no typed result stands in for data that is
// left out, and so does the message of a failure.
func (m *matching) payloadFor(field string) json.RawMessage {
	failed := m.reply.Fail != ""
	typedResult := !failed && m.result != nil && m.result.Kind != machine.Data
	switch {
	case m.reply.Data[field] != nil:
		return m.reply.Data[field]
	case m.reply.Output != nil && !typedResult:
		return m.reply.Output
	case failed:
		message, _ := Marshal(m.reply.Message) // A string always encodes.
		return message
	}
	return nil
}

// push gives the arrays that a step has pushed onto their payloads.
func (t *turn) push(appends []machine.Append) {
	for _, push := range appends {
		element := t.in.Payloads[push.Item].JSON()
		t.in.store(push.Made, t.in.Payloads[push.Old].Push(push.Old, element))
	}
}

// fillArrays gives [] to each `data append` field that is null, so that it is an array wherever its handle goes.
func (t *turn) fillArrays() {
	if !t.rules.fillsArrays() || len(t.in.States) == 0 {
		return
	}
	for _, i := range t.facts.Arrays {
		field := t.Fields[i]
		if t.isWorld(i) || !t.in.Payloads[field.In(t.in.current()).Code()].isNull() {
			continue
		}
		t.in.store(t.in.Handles+1, NewPayload(json.RawMessage("[]")))
		var states [][]uint64
		for _, shared := range t.in.States {
			state := slices.Clone(shared)
			field.In(state).SetCode(t.in.Handles)
			states = append(states, state)
		}
		t.in.States = states
	}
}
