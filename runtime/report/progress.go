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
	// lassoStepsKept is how many steps are kept at each end of a fair path, which unlike a trace need not be short.
	lassoStepsKept = 5000
)

// explainLiveness adds what the whole graph shows to a finding, whose story has been told up to the state that fails.
func (n *narrator) explainLiveness(f *Finding, found *witness.Finding, s *story) {
	switch {
	case found.Lasso != nil:
		n.explainLasso(f, found.Lasso, s, n.Properties[found.Property].Reads)
	case found.Trap != nil && found.Trap.Needs > 0:
		f.Message += "; the shortest takes " + strconv.Itoa(found.Trap.Needs)
	case found.Trap != nil:
		f.Trap = n.trap(found.Trap)
	case found.Resting > 1:
		f.Hints = append(f.Hints, "From here the steps that are owed go round "+Count(found.Resting, "state")+" for ever, and never leave them.")
	}
}

func (n *narrator) trap(found *witness.Trap) *Trap {
	trap := &Trap{States: found.Size, Distance: found.Distance}
	trap.Movers = convert(found.Transitions, func(transition int) string { return n.Transitions[transition].Name })
	stepper := n.NewStepper()
	states := [][]uint64{found.State}
	for i := 0; i < len(states); i++ {
		for _, o := range stepper.Steps(states[i]) {
			known := slices.ContainsFunc(states, func(state []uint64) bool { return slices.Equal(state, o.Next) })
			if !known && !o.Cut && o.Crash == machine.NoCrash && len(states) < min(found.Size, trapStatesShown) {
				states = append(states, slices.Clone(o.Next))
			}
		}
	}
	trap.Sample = convert(states, func(state []uint64) []string { return Describe(n.Schema, state) })
	return trap
}

// Describe spells a state: each field, then each run in flight.
func Describe(s *machine.Schema, state []uint64) []string {
	parts := convert(s.Fields, func(field machine.Field) string { return field.Name + " = " + clip(Brief(field.In(state))) })
	for i, transition := range s.Transitions {
		for run := range s.Runs(state, i).Elements() {
			_, locals := run.Variant()
			args := make([]string, len(transition.Params.Fields))
			for k := range args {
				args[k] = locals.Field(k).String()
			}
			block := s.Blocks[s.ProgramCounters[s.ProgramCounterOf(i, run)].Block]
			parts = append(parts, transition.Name+"("+strings.Join(args, ", ")+") at "+block.Name)
		}
	}
	if len(parts) == 0 {
		return []string{"no run in flight"}
	}
	return parts
}

func (n *narrator) explainLasso(f *Finding, lasso *witness.Lasso, s *story, reads []int) {
	stepper := n.NewStepper()
	f.Trace = append(f.Trace, s.tellPath(stepper, lasso.Path)...)
	n.describeEnd(f, s, reads)
	if len(lasso.Cycle) > 0 {
		f.Cycle = s.tellPath(stepper, lasso.Cycle)
	} else {
		f.Message = "the path can stop here without reaching it, since no step is owed"
	}
	for _, exit := range lasso.Exits {
		step := StepOf(n.Schema, exit.From, &stepper.Steps(exit.From)[exit.Outcome])
		text := step.Summary()
		if len(lasso.Cycle) > 1 {
			text += " (instead of step " + strconv.Itoa(length(f.Trace)+exit.At+1) + ")"
		}
		f.Exits = append(f.Exits, text)
	}
	if len(lasso.Exits) == 0 {
		f.Hints = append(f.Hints, "No step leads anywhere else, so no `fair` declaration can help.")
	} else if remedy := n.remedy(lasso.Exits[0]); remedy != "" {
		f.Hints = append(f.Hints, "If the first of these does happen in the end, "+remedy+". That rules this path out.")
	}
}

// explainRest names what could still start in a resting state, one step of each transition.
func (n *narrator) explainRest(f *Finding, state []uint64) {
	last := -1
	for _, o := range n.NewStepper().Steps(state) {
		optional := o.PC < 0 && !n.Transitions[o.Transition].Fair && o.Crash == machine.NoCrash
		if optional && o.Transition != last && !slices.Equal(o.Next, state) && len(f.Exits) < exitsShown {
			step := StepOf(n.Schema, state, &o)
			f.Exits, last = append(f.Exits, step.Summary()), o.Transition
		}
	}
	if len(f.Exits) > 0 {
		f.Hints = append(f.Hints, "If one of these does happen in the end, and puts things right, declare it `fair`.")
	}
}

func (n *narrator) remedy(exit witness.Exit) string {
	var parts []string
	if exit.FairTransition >= 0 {
		transition, keyword := n.Transitions[exit.FairTransition], "action"
		if transition.Flow {
			keyword = "flow"
		}
		parts = append(parts, "declare `fair "+keyword+" "+transition.Name+"`")
	}
	if exit.NeedsMark && exit.FairMark >= 0 {
		parts = append(parts, "declare `fair mark "+n.Marks[exit.FairMark].Name+"`")
	} else if exit.NeedsMark {
		parts = append(parts, "give that outcome a `mark m` and declare `fair mark m`")
	}
	return strings.Join(parts, " and ")
}

// tellPath tells a path. In place of the middle of a very long one it puts a StepOmitted.
func (s *story) tellPath(stepper *machine.Stepper, path []witness.Step) (steps []Step) {
	middle := len(path) - 2*lassoStepsKept
	for i, step := range path {
		o := stepper.Steps(step.From)[step.Outcome].Clone()
		if i < lassoStepsKept || i >= lassoStepsKept+middle {
			steps = append(steps, s.tell(&o))
			continue
		}
		s.move(&o)
		if i == lassoStepsKept {
			steps = append(steps, omitted(middle))
		}
	}
	return steps
}

func omitted(steps int) Step {
	return Step{Kind: StepOmitted, Omitted: steps, Text: "… " + Count(steps, "step")}
}

// length is the number of steps, counting those omitted.
func length(steps []Step) (n int) {
	for i := range steps {
		n += max(1, steps[i].Omitted)
	}
	return n
}
