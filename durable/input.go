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
		value, err := machine.ParseJSON(field.Type, member, c)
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
func membersOf(wanted []machine.Field, text json.RawMessage) (members map[string]json.RawMessage, err error) {
	if !utf8.Valid(text) {
		return nil, badInput("the input is not UTF-8")
	} else if len(text) == 0 {
		text = json.RawMessage("{}")
	}
	if len(wanted) == 1 && wanted[0].Type.Kind == machine.Data && (wanted[0].Name == "input" || wanted[0].Name == "state") {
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
	if text[0] != '{' || json.Unmarshal(text, &members) != nil {
		return nil, badInput("the input must be a JSON object with the fields %s", want)
	}
	seen := map[string]bool{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, err = decoder.Token(); err == nil && decoder.More(); err = decoder.Decode(new(json.RawMessage)) {
		key, _ := decoder.Token() // the text is valid
		name, _ := key.(string)
		if !slices.Contains(names, name) {
			return nil, badInput("the input has an unknown field %q: want %s", name, want)
		} else if seen[name] {
			return nil, badInput("the input has the field %q twice", name)
		}
		seen[name] = true
	}
	return members, err
}

// admit reads an event's input. It begins the instance if that is new, and otherwise holds the input to how it began.
func (t *turn) admit(transition int) (args machine.Value, err error) {
	input, err := t.readInput(transition, t.event.Input, codec{Instance: t.in})
	if err != nil {
		return args, err
	}
	if t.in.Seq == 0 {
		return input.args, t.create(input.given)
	}
	for _, name := range slices.Sorted(maps.Keys(input.given)) {
		if !bytes.Equal(t.brief(input.given[name]), t.in.Given[name]) {
			return args, badInput("the instance began with %s = %s, and an input cannot change that", name, t.in.Given[name])
		}
	}
	return input.args, nil
}

func (t *turn) create(given map[string]machine.Value) error {
	var states [][]uint64
	for _, state := range t.stepper.Init() {
		states = append(states, slices.Clone(state))
	}
	t.in.Given = map[string]json.RawMessage{}
	for _, index := range t.facts.Given {
		field := t.Fields[index]
		value, present := given[field.Name]
		if !present && field.Type.Kind != machine.Optional {
			return badInput("the input lacks %s, a field of type %s that starts as `any`", field.Name, field.Type)
		} else if !present {
			value = machine.NewValue(field.Type)
		}
		for _, state := range states {
			field.In(state).Set(value)
		}
		t.in.Given[field.Name] = t.brief(value)
	}
	t.in.Layout = t.layout
	t.moveTo(states)
	t.log(Entry{Kind: EntryCreated, Model: t.Hash, Writes: t.in.Given})
	return nil
}

// Route names the instance that a Start or a Signal goes to, among those of the model. A name given by hand wins.
// A run goes by its flow's key, and else to an instance of its own. A signal goes by the key of a flow, if its action
// has parameters of the same names and types.
func (p *Program) Route(event Event, byHand string) (string, error) {
	name, err := p.route(event, byHand)
	if err == nil && (len(name) > MaxName || !utf8.ValidString(name)) {
		return "", badInput("the name of an instance is UTF-8, and at most %d bytes", MaxName)
	}
	return name, err
}

func (p *Program) route(event Event, byHand string) (string, error) {
	if byHand != "" {
		return byHand, nil
	}
	index, err := p.transition(event.Name, event.Kind == Start)
	if err != nil {
		return "", err
	}
	transition := p.Transitions[index]
	switch key := p.keyOf(transition); {
	case len(key) > 0:
		return p.spellKey(index, key, event.Input)
	case !transition.Flow:
		return "", badInput("name the instance that %s is for", transition.Name)
	case slices.Contains(p.facts.Shared, index):
		return "", badInput("%s can run more than once and reads what runs write, so its runs must share an instance: "+
			"give the flow a `key`, or name an instance", transition.Name)
	}
	return event.Run, nil
}

// keyOf is the parameters of a transition that choose its instance.
func (p *Program) keyOf(transition machine.Transition) []int {
	if transition.Flow {
		return transition.Key
	}
	for _, flow := range p.Transitions {
		var key []int
		for _, i := range flow.Key {
			wanted := flow.Params.Fields[i]
			if own := machine.FieldIndex(transition.Params.Fields, wanted.Name); own >= 0 && machine.Identical(transition.Params.Fields[own].Type, wanted.Type) {
				key = append(key, own)
			}
		}
		if len(key) > 0 && len(key) == len(flow.Key) {
			return key
		}
	}
	return nil
}

// spellKey is a key's JSON, and a single string bare.
func (p *Program) spellKey(transition int, key []int, text json.RawMessage) (string, error) {
	text, err := compact("the input", text)
	if err != nil {
		return "", err
	}
	names := scratch(&Instance{})
	input, err := p.readInput(transition, text, names)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, i := range key {
		parts = append(parts, string(input.args.Field(i).AppendJSON(nil, names)))
	}
	name := strings.Join(parts, ",")
	if len(parts) == 1 && name[0] == '"' {
		err = json.Unmarshal([]byte(name), &name)
	}
	return name, err
}
