package difftest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// A wrong step may change no finding of a random model, so the steps themselves are compared too.

func formatStep(from string, s *step, to string) string {
	if s.violation != "" {
		return fmt.Sprint(from, " -> ", s.call, " ", s.crash, " violates ", s.violation)
	}
	return fmt.Sprint(from, " -> ", s.transition, " ", s.call, " ", s.crash, s.marks, " -> ", to)
}

func (o *oracle) transitions() map[string]bool {
	formatState := func(s *state) string {
		var runs []string
		for _, r := range s.runs {
			runs = append(runs, r.flow.Name+" at "+r.block.Name)
		}
		slices.Sort(runs)
		return fmt.Sprint(formatValues(s.fields), runs)
	}
	all := map[string]bool{}
	for _, n := range o.nodes {
		from := formatState(n.state)
		for _, s := range n.steps {
			to := ""
			if s.next != nil {
				to = formatState(s.next)
			}
			all[formatStep(from, s, to)] = true
		}
	}
	return all
}

func formatPacked(m *machine.Machine, state []uint64) string {
	var runs []string
	for transition := range m.Transitions {
		for i := range m.Runs(state, transition).Len() {
			pc := m.ProgramCounterOf(transition, m.Runs(state, transition).At(i))
			runs = append(runs, m.Transitions[transition].Name+" at "+m.Blocks[m.ProgramCounters[pc].Block].Name)
		}
	}
	slices.Sort(runs)
	return fmt.Sprint(fieldsOf(m, state), runs)
}

// violationOf is the finding that cuts an outcome off, if there is one.
func violationOf(m *machine.Machine, outcome *machine.Outcome) (found finding) {
	for _, violation := range outcome.Violations {
		if site := m.CheckSites[violation.Site]; site.Cuts {
			found = findingOf(site.Kind, site.Name)
		}
	}
	return found
}

func (o *oracle) stepsAgree(m *machine.Machine, result *explore.Result) (err error) {
	got := map[string]bool{}
	var states, transitions int64
	walk(m, func(stepper *machine.Stepper, state []uint64, outcomes []machine.Outcome) {
		states++
		from := formatPacked(m, state)
		for i := range outcomes {
			s := label(m, &outcomes[i])
			s.violation = violationOf(m, &outcomes[i])
			transitions += int64(machine.Bit(s.violation == ""))
			if s.violation.kind() != machine.KindExpect {
				got[formatStep(from, s, formatPacked(m, outcomes[i].Next))] = true
			}
		}
		if err == nil && len(o.inputs) == 0 && (states < 10 || states%16 == 0) {
			err = singleStepsAgree(stepper, state, outcomes)
		}
	})
	if states != result.States || transitions != result.Transitions {
		return mismatchf("counts", "Steps gives %d states and %d transitions, and Expand %d and %d",
			states, transitions, result.States, result.Transitions)
	}
	want := o.transitions()
	for _, text := range slices.Sorted(maps.Keys(want)) {
		if !got[text] {
			return mismatchf("missed step", "%s", text)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(got)) {
		if !want[text] {
			return mismatchf("extra step", "%s", text)
		}
	}
	return err
}

// singleStepsAgree checks that Start and Advance, which execution uses, give their share of the outcomes of Steps.
func singleStepsAgree(stepper *machine.Stepper, state []uint64, outcomes []machine.Outcome) error {
	got, want := map[string]bool{}, map[string]bool{}
	record := func(into map[string]bool, outcomes []machine.Outcome) {
		for _, outcome := range outcomes {
			if !outcome.Cut {
				into[fmt.Sprint(outcome.Transition, outcome.Args, outcome.PC, outcome.Marks, outcome.Crash, outcome.Next)] = true
			}
		}
	}
	record(want, outcomes)
	for transition := range stepper.Transitions {
		for i := range stepper.Runs(state, transition).Len() {
			record(got, stepper.Advance(state, transition, i))
		}
	}
	for i, outcome := range outcomes {
		repeated := i > 0 && outcomes[i-1].PC < 0 && outcomes[i-1].Transition == outcome.Transition &&
			outcomes[i-1].Args.Equal(outcome.Args)
		if outcome.PC < 0 && !repeated {
			record(got, stepper.Start(state, outcome.Transition, outcome.Args))
		}
	}
	for transition := range stepper.Transitions {
		if params := stepper.Transitions[transition].Params; params.Keyable && params.Count <= 16 && len(outcomes) > 0 {
			for i := range params.Count {
				record(got, stepper.Start(state, transition, machine.ValueAt(params, i)))
			}
		}
	}
	if len(outcomes) > 0 && !maps.Equal(got, want) {
		return mismatchf("single steps", "from %v: %v, but Steps gives %v", state, got, want)
	}
	return nil
}
