package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// story follows one path. A state keeps its runs unordered and nameless, so the story numbers them as they start,
// and knows each again by its value. Of two runs with the same value the older moves first.
type story struct {
	*machine.Schema
	options Options
	state   []uint64
	flying  []run
	started map[int]int // by transition

	overlapping int  // a transition of which two runs were in flight at once, or -1
	interleaved bool // runs of different flows were
}

type run struct {
	transition, number int
	value              machine.Value
}

func newStory(s *machine.Schema, initial []uint64, options Options) *story {
	story := &story{Schema: s, options: options, state: initial, started: map[int]int{}, overlapping: -1}
	// A trace whose start was left out may begin with runs in flight.
	for transition := range s.Transitions {
		for value := range s.Runs(initial, transition).Elements() {
			story.started[transition]++
			story.flying = append(story.flying, run{transition, story.started[transition], value})
		}
	}
	return story
}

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
			step.Kind, step.Text = StepStart, "starts"
		}
		if args := strings.TrimSuffix(strings.TrimPrefix(o.Args.String(), "("), ")"); args != "" {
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

func describeCall(s *machine.Schema, o *machine.Outcome, step *Step) {
	position := s.ProgramCounters[o.PC]
	step.Kind, step.Block, step.Place = StepCall, s.Blocks[position.Block].Name, Place(position.Pos)
	step.BlockArgs, step.Text = o.CallArgs.AppendJSON(nil, nil), step.Block+o.CallArgs.String()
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
	return strings.Join(append([]string{s.Who() + " " + s.Text}, s.Effects()...), "; ")
}

func (s *story) tell(o *machine.Outcome) Step {
	step := StepOf(s.Schema, s.state, o)
	step.Run = s.move(o)
	if s.options.States {
		step.State = s.State(s.state).AppendJSON(nil, nil)
	}
	return step
}

// move takes a step, and returns the number of its run, or 0 for an action.
func (s *story) move(o *machine.Outcome) int {
	s.state = o.Next
	if !s.Transitions[o.Transition].Flow {
		return 0
	}
	i := s.find(o)
	if i < 0 {
		for _, other := range s.flying {
			if other.transition == o.Transition {
				s.overlapping = o.Transition
			} else {
				s.interleaved = true
			}
		}
		s.started[o.Transition]++
		i = len(s.flying)
		s.flying = append(s.flying, run{transition: o.Transition, number: s.started[o.Transition]})
	}
	number := s.flying[i].number
	s.flying[i].value = o.Parked
	if o.ParkedAt < 0 {
		s.flying = slices.Delete(s.flying, i, i+1)
	}
	return number
}

// find is the index in flying of the run that takes a step, or -1 for a start.
func (s *story) find(o *machine.Outcome) int {
	return slices.IndexFunc(s.flying, func(r run) bool { return r.transition == o.Transition && r.value.Equal(o.Run) })
}

// waiting says where each run in flight is.
func (s *story) waiting() (lines []string) {
	for _, r := range s.flying {
		position := s.ProgramCounters[s.ProgramCounterOf(r.transition, r.value)]
		block := s.Blocks[position.Block]
		who := Step{Mover: s.Transitions[r.transition].Name, Run: r.number}
		line := who.Who() + " is at " + block.Name + " (line " + strconv.Itoa(position.Pos.Line) + ")"
		if block.Guard != "" {
			line += ", which waits for `" + block.Guard + "`"
		}
		lines = append(lines, line)
	}
	return lines
}
