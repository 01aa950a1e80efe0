package report

import (
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// StepOf describes one outcome in a state, outside any trace, so that its run has no number.
func StepOf(s *machine.Schema, state []uint64, o *machine.Outcome) Step {
	transition := s.Transitions[o.Transition]
	step := Step{
		Kind: StepAction, Mover: transition.Name, Args: o.Args.AppendJSON(nil, nil), Place: Place(transition.Pos),
		Crash: o.Crash.String(), Ends: transition.Flow && o.ParkedAt < 0 && !o.Cut,
	}
	if o.PC >= 0 {
		describeCall(s, o, &step)
	} else {
		step.Input = transition.Name + o.Args.Source()
		step.Text = "happens"
		if transition.Flow {
			step.Kind = StepStart
			step.Text = "starts"
		}
		args := strings.TrimPrefix(o.Args.String(), "(")
		args = strings.TrimSuffix(args, ")")
		if args != "" {
			step.Text += " with " + args
		}
	}
	for _, mark := range o.Marks {
		step.Marks = append(step.Marks, s.Marks[mark].Name)
	}
	for _, mark := range o.Caught {
		step.Caught = append(step.Caught, s.Marks[mark].Name)
	}
	if o.OverBudget {
		step.Aborted = "budget"
	} else if o.LawBroken >= 0 {
		step.Aborted = "law " + s.Laws[o.LawBroken].Name
	}
	if changes := s.Changes(state, o.Next); len(changes) > 0 {
		step.Changes = convert(changes, changeOf)
	}
	return step
}

// describeCall fills in a step in which a run calls a block.
func describeCall(s *machine.Schema, o *machine.Outcome, step *Step) {
	pc := s.ProgramCounters[o.PC]
	step.Kind = StepCall
	step.Place = Place(pc.Pos)
	step.Block = s.Blocks[pc.Block].Name
	step.BlockArgs = o.CallArgs.AppendJSON(nil, nil)
	step.Text = step.Block + o.CallArgs.String()
	if o.Failed >= 0 {
		step.Failed = s.Marks[o.Failed].Name
		step.Text += " fails " + step.Failed
	} else if o.Result.Type != nil {
		step.Result = o.Result.AppendJSON(nil, nil)
		step.Text += " -> " + o.Result.String()
	}
}

// Who names the transition of a step: "Pay#2" for a run.
func (s *Step) Who() string {
	if s.Run == 0 {
		return s.Mover
	}
	return s.Mover + "#" + strconv.Itoa(s.Run)
}

// Remarks says what happened in a step beyond its Text and Changes.
func (s *Step) Remarks() (remarks []string) {
	for _, mark := range s.Marks {
		if mark != s.Failed {
			remarks = append(remarks, "marks "+mark)
		}
	}
	for _, mark := range s.Caught {
		remarks = append(remarks, "catches "+mark)
	}
	if s.Aborted != "" {
		remarks = append(remarks, "aborted by its "+s.Aborted)
	}
	if s.Crash != "" {
		remarks = append(remarks, "CRASH, and the run "+afterCrash(s.Crash))
	}
	return remarks
}

// afterCrash says what a crash policy does to a run.
func afterCrash(policy string) string {
	if policy == machine.Drop.String() {
		return "is gone"
	}
	return policy + "s"
}

// Effects is the step's Changes and Remarks as text.
func (s *Step) Effects() []string { return append(convert(s.Changes, Change.String), s.Remarks()...) }

// Summary is the whole step on one line.
func (s *Step) Summary() string {
	parts := append([]string{s.Who() + " " + s.Text}, s.Effects()...)
	return strings.Join(parts, "; ")
}
