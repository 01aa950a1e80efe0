package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

const (
	trapStatesShown = 6
	exitsShown      = 4
)

// explainLiveness adds what the whole graph shows to a finding. The tracer stands in the state that fails.
func (e *explainer) explainLiveness(f *Finding, found *witness.Finding, t *tracer) {
	switch {
	case found.Lasso != nil:
		e.explainLasso(f, found.Lasso, t, e.Properties[found.Property].Reads)
	case found.Trap != nil && found.Trap.Needs > 0:
		f.Message += "; the shortest takes " + strconv.Itoa(found.Trap.Needs)
	case found.Trap != nil:
		f.Trap = e.trap(found.Trap)
	case found.Resting > 1:
		states := Count(found.Resting, "state")
		f.Hints = append(f.Hints, "From here the steps that are owed go round "+states+" for ever, and never leave them.")
	}
}

// trap describes a set of states that no step leaves.
func (e *explainer) trap(found *witness.Trap) *Trap {
	trap := &Trap{States: found.Size, Distance: found.Distance}
	trap.Movers = convert(found.Transitions, func(transition int) string { return e.Transitions[transition].Name })
	// The sample is the first few states of a breadth-first walk.
	wanted := min(found.Size, trapStatesShown)
	stepper := e.NewStepper()
	states := [][]uint64{found.State}
	for i := 0; i < len(states); i++ {
		for _, o := range stepper.Steps(states[i]) {
			known := slices.ContainsFunc(states, func(state []uint64) bool { return slices.Equal(state, o.Next) })
			if !known && !o.Cut && o.Crash == machine.NoCrash && len(states) < wanted {
				states = append(states, slices.Clone(o.Next))
			}
		}
	}
	trap.Sample = convert(states, func(state []uint64) []string { return Describe(e.Schema, state) })
	return trap
}

// Describe formats a state: each field, then each run in flight.
func Describe(s *machine.Schema, state []uint64) []string {
	var parts []string
	for _, field := range s.Fields {
		value := Brief(field.In(state))
		parts = append(parts, field.Name+" = "+clip(value))
	}
	for i, transition := range s.Transitions {
		for run := range s.Runs(state, i).Elements() {
			_, locals := run.Variant()
			args := make([]string, len(transition.Params.Fields))
			for k := range args {
				args[k] = locals.Field(k).String()
			}
			pc := s.ProgramCounters[s.ProgramCounterOf(i, run)]
			block := s.Blocks[pc.Block]
			parts = append(parts, transition.Name+"("+strings.Join(args, ", ")+") at "+block.Name)
		}
	}
	if len(parts) == 0 {
		return []string{"no run in flight"}
	}
	return parts
}

// explainLasso adds a fair path that never reaches what it should, and the steps that could have left it. The path
// ends in a cycle, or in a state in which no fair step is enabled.
func (e *explainer) explainLasso(f *Finding, lasso *witness.Lasso, t *tracer, reads []int) {
	stepper := e.NewStepper()
	f.Trace = append(f.Trace, t.describePath(stepper, lasso.Path)...)
	e.describeEnd(f, t, reads)
	if len(lasso.Cycle) > 0 {
		f.Cycle = t.describePath(stepper, lasso.Cycle)
	} else {
		f.Message = "the path can stop here without reaching it, since no step is owed"
	}
	starved := e.starvedFlow(lasso)
	if starved >= 0 {
		e.explainStarving(f, e.Transitions[starved])
	}
	for _, exit := range lasso.Exits {
		o := &stepper.Steps(exit.From)[exit.Outcome]
		// The cap accounts for the starved flow's start, and owed steps in another order only fill it again.
		isStarved := o.Transition == starved && o.PC < 0
		if isStarved || starved >= 0 && exit.FairTransition < 0 && !exit.Escapes {
			continue
		}
		step := StepOf(e.Schema, exit.From, o)
		e.proposeFairness(f, exit, o, &step)
		text := step.Summary()
		if len(lasso.Cycle) > 1 {
			text += " (instead of step " + strconv.Itoa(length(f.Trace)+exit.At+1) + ")"
		}
		f.Exits = append(f.Exits, text)
	}
	if len(lasso.Exits) == 0 && starved < 0 {
		f.Hints = append(f.Hints, "No step leads anywhere else, so no `fair` declaration can help.")
	}
}

// explainRest names what could still start in a resting state, one step of each transition.
func (e *explainer) explainRest(f *Finding, state []uint64) {
	last := -1
	proposed := map[int]bool{}
	for _, o := range e.NewStepper().Steps(state) {
		optional := o.PC < 0 && !e.Transitions[o.Transition].Fair && o.Crash == machine.NoCrash
		if optional && o.Transition != last && !slices.Equal(o.Next, state) && len(f.Exits) < exitsShown {
			step := StepOf(e.Schema, state, &o)
			f.Exits = append(f.Exits, step.Summary())
			last = o.Transition
		}
		if optional && !proposed[o.Transition] && len(proposed) < exitsShown && !e.comesBack(o.Next, state) {
			step := StepOf(e.Schema, state, &o)
			f.propose(happensInTheEnd(&step), Declaration{Kind: DeclareFair, Name: step.Mover})
			proposed[o.Transition] = true
		}
	}
}
