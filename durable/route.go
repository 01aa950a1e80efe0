package durable

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fgc/fgc/runtime/machine"
)

// Route names the instance that a Start or a Signal goes to, among those of the model. A name given by hand wins.
// A run goes by its flow's key, and else to an instance of its own. A signal goes by the key of a flow, if its action
// has parameters of the same names and types.
func (p *Program) Route(event Event, byHand string) (string, error) {
	name := byHand
	if name == "" {
		var err error
		if name, err = p.route(event); err != nil {
			return "", err
		}
	}
	if len(name) > MaxName || !utf8.ValidString(name) {
		return "", badInput("the name of an instance is UTF-8, and at most %d bytes", MaxName)
	}
	return name, nil
}

func (p *Program) route(event Event) (string, error) {
	index, err := p.transition(event.Name, event.Kind == Start)
	if err != nil {
		return "", err
	}
	transition := p.Transitions[index]
	switch key := p.keyOf(transition); {
	case len(key) > 0:
		return p.formatKey(index, key, event.Input)
	case !transition.Flow:
		return "", badInput("name the instance that %s is for", transition.Name)
	case slices.Contains(p.facts.Shared, index):
		return "", badInput("%s can run more than once and reads what runs write, so its runs must share an instance: "+
			"give the flow a `key`, or name an instance", transition.Name)
	}
	return event.Run, nil
}

// keyOf is the parameters of a transition that choose its instance. An action takes the key of the first flow whose
// key it has in full.
func (p *Program) keyOf(transition machine.Transition) []int {
	if transition.Flow {
		return transition.Key
	}
	params := transition.Params.Fields
	for _, flow := range p.Transitions {
		var key []int
		for _, i := range flow.Key {
			wanted := flow.Params.Fields[i]
			own := machine.FieldIndex(params, wanted.Name)
			if own >= 0 && machine.Identical(params[own].Type, wanted.Type) {
				key = append(key, own)
			}
		}
		if len(key) > 0 && len(key) == len(flow.Key) {
			return key
		}
	}
	return nil
}

// formatKey is the JSON of the key's parameters in an input, joined by commas. A single string has no quotes.
func (p *Program) formatKey(transition int, key []int, text json.RawMessage) (string, error) {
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
		part := input.args.Field(i).AppendJSON(nil, names)
		parts = append(parts, string(part))
	}
	name := strings.Join(parts, ",")
	if len(parts) == 1 && name[0] == '"' {
		err = json.Unmarshal([]byte(name), &name)
	}
	return name, err
}
