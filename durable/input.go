package durable

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fgc/fgc/runtime/machine"
)

// input is a Start's or Signal's JSON object, split into the transition's arguments and the fields that start as `any`.
type input struct {
	args  machine.Value
	given map[string]machine.Value
}

// readInput parses the compact input of a transition. A parameter may be left out only if it is optional.
func (p *Program) readInput(transition int, text json.RawMessage, c codec) (input, error) {
	m := p.Transitions[transition]
	wanted := slices.Clone(m.Params.Fields)
	for _, field := range p.facts.Given {
		wanted = append(wanted, p.Fields[field])
	}
	members, err := membersOf(wanted, text)
	if err != nil {
		return input{}, err
	}
	in := input{args: machine.NewValue(m.Params), given: map[string]machine.Value{}}
	for i, field := range wanted {
		member, present := members[field.Name]
		isParam := i < len(m.Params.Fields)
		if !present {
			if isParam && field.Type.Kind != machine.Optional {
				return input{}, badInput("the input lacks %s, which %s takes as %s", field.Name, m.Name, field.Type)
			}
			continue
		}
		value, err := machine.ParseValidJSON(field.Type, member, c)
		if err != nil {
			return input{}, badInput("the input's %s: %v", field.Name, err)
		}
		if isParam {
			in.args.Field(i).Set(value)
		} else {
			in.given[field.Name] = value
		}
	}
	return in, nil
}

// membersOf splits an input by name. Where all that is wanted is `input: data` or `state: data`, the whole text is that.
func membersOf(wanted []machine.Field, text json.RawMessage) (map[string]json.RawMessage, error) {
	if !utf8.Valid(text) {
		return nil, badInput("the input is not UTF-8")
	}
	if len(text) == 0 {
		text = json.RawMessage("{}")
	}
	if len(wanted) == 1 && takesWholeInput(wanted[0]) {
		if text[0] != '{' {
			return nil, badInput("the input must be a JSON object")
		}
		return map[string]json.RawMessage{wanted[0].Name: text}, nil
	}
	var names []string
	for _, field := range wanted {
		names = append(names, field.Name)
	}
	want := "{" + strings.Join(names, ", ") + "}"
	if text[0] != '{' {
		return nil, badInput("the input must be a JSON object with the fields %s", want)
	}
	// The members are read one by one, as json.Unmarshal would take the last of two with the same name in silence.
	members := map[string]json.RawMessage{}
	for name, member := range machine.JSONMembers(text) {
		if !slices.Contains(names, name) {
			return nil, badInput("the input has an unknown field %q: want %s", name, want)
		}
		if members[name] != nil {
			return nil, badInput("the input has the field %q twice", name)
		}
		members[name] = member
	}
	return members, nil
}

func takesWholeInput(field machine.Field) bool {
	return field.Type.Kind == machine.Data && (field.Name == "input" || field.Name == "state")
}

// admit parses an input, and returns the transition's arguments. The first input creates the instance. A later
// one may repeat the values of the fields that start as `any`, and may not change them.
func (t *turn) admit(transition int, text json.RawMessage, c codec) (args machine.Value, err error) {
	begins := !t.in.Live()
	if t.isMisaddressed() {
		t.in.Names = nil
		begins = true
	}
	input, err := t.readInput(transition, text, c)
	if err != nil {
		return args, err
	}
	if begins {
		return input.args, t.create(input.given)
	}
	for _, name := range slices.Sorted(maps.Keys(input.given)) {
		original := t.in.Given[name]
		if !bytes.Equal(t.brief(input.given[name]), original) {
			return args, badInput("the instance began with %s = %s, and an input cannot change that", name, original)
		}
	}
	return input.args, nil
}

// create begins an instance in the model's initial states, with the given values for the fields that start as `any`.
func (t *turn) create(given map[string]machine.Value) error {
	var states [][]uint64
	for _, state := range t.stepper.Init() {
		states = append(states, slices.Clone(state))
	}
	t.in.Given = map[string]json.RawMessage{}
	for _, index := range t.facts.Given {
		field := t.Fields[index]
		value, present := given[field.Name]
		if !present {
			if field.Type.Kind != machine.Optional {
				return badInput("the input lacks %s, a field of type %s that starts as `any`", field.Name, field.Type)
			}
			value = machine.NewValue(field.Type)
		}
		for _, state := range states {
			field.In(state).Set(value)
		}
		t.in.Given[field.Name] = t.brief(value)
	}
	t.in.Layout = t.layout
	t.in.Retired = false
	t.in.Began = t.event.Rules
	t.in.Home = t.event.Home
	t.in.NoRunYet = t.event.Kind == Signal && t.rules.reusesIdentities()
	t.moveTo(states)
	t.fillArrays()
	t.log(Entry{Kind: EntryCreated, Model: t.Hash, Writes: t.in.Given})
	return nil
}
