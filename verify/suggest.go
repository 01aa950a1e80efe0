package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// Suggest writes, for a flow or else for every flow, the scenarios that repeat an input: A, AA, AB and ABA.
// It plays each, and says in a comment how that goes.
func (m *Model) Suggest(ctx context.Context, flow string, options Options) (string, error) {
	var texts, flows []string
	stepper := m.Machine().NewStepper()
	for i, transition := range m.Schema.Transitions {
		if !transition.Flow {
			continue
		}
		flows = append(flows, transition.Name)
		if flow != "" && flow != transition.Name {
			continue
		}
		inputs := twoInputs(stepper, i)
		for _, pattern := range []string{"A", "AA", "AB", "ABA"}[:2*len(inputs)] {
			d := m.newDraft(transition.Name + "_" + pattern)
			for _, letter := range pattern {
				d.inputs = append(d.inputs, inputs[letter-'A'])
			}
			played, err := m.tryDraft(ctx, d, options)
			if err != nil {
				return "", err
			}
			if played == nil {
				texts = append(texts, "// A scenario cannot spell the input "+inputs[0]+".\n")
				break
			}
			d.comments = []string{"Now: " + string(played.Status) + "."}
			if played.Status.Fails() {
				d.comments = append(d.comments, "Expected "+played.Expected, "Observed "+played.Observed)
			}
			texts = append(texts, d.String())
		}
	}
	switch near := diag.Nearest(flow, flows); {
	case len(flows) == 0:
		return "", fmt.Errorf("%s has no flow to suggest scenarios for", m.Schema.Model)
	case len(texts) == 0 && near != "":
		return "", fmt.Errorf("there is no flow %s; did you mean %s?", flow, near)
	case len(texts) == 0:
		return "", fmt.Errorf("there is no flow %s; the model has %s", flow, strings.Join(flows, ", "))
	}
	return strings.Join(texts, "\n"), nil
}

// twoInputs formats one or two starts of a flow with different arguments, first those that the first initial state
// allows.
func twoInputs(stepper *machine.Stepper, flow int) (inputs []string) {
	transition := stepper.Transitions[flow]
	add := func(args machine.Value) {
		if input := transition.Name + args.Source(); len(inputs) < 2 && !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	if initial := stepper.Init(); len(initial) > 0 {
		for _, o := range stepper.Steps(initial[0]) {
			if o.Transition == flow && o.PC < 0 {
				add(o.Args)
			}
		}
	}
	if len(inputs) == 0 {
		add(machine.NewValue(transition.Params))
		if transition.Params.Keyable && transition.Params.Count > 1 {
			add(machine.ValueAt(transition.Params, 1))
		}
	}
	return inputs
}
