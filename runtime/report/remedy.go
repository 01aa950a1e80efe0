package report

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// Remedy is a set of declarations that might remove a finding. Whether it does takes the compiler to find out, so
// a report only lists it, and no text shows it. Package verify tries it, and gives a hint if it works.
type Remedy struct {
	// If says what must be true of the real system for the declarations to be honest.
	If           string        `json:"if"`
	Declarations []Declaration `json:"declarations"`
}

// Declaration is something to add to a model.
type Declaration struct {
	Kind string `json:"kind"`
	// Name is the block, action, flow or mark that it is about.
	Name string `json:"name,omitempty"`
	// Value is what follows the keyword of a clause.
	Value string `json:"value,omitempty"`
	// Place is where the branch or behaviour that needs a new mark begins.
	Place
}

// The kinds of declaration.
const (
	DeclareFair        = "fair"
	DeclareFairMark    = "fair mark"
	DeclareNewFairMark = "new fair mark"
	DeclareConcurrency = "concurrency"
	DeclareSerial      = "serial"
	DeclareOnCrash     = "on crash"
)

func (f *Finding) propose(condition string, declarations ...Declaration) {
	f.Untried = append(f.Untried, Remedy{condition, declarations})
}

// proposeNoOverlap proposes the narrowest declaration that rules out the overlap in a trace. Runs of a flow with
// different arguments get none: a cap that keeps those apart would only hide their race.
func (e *explainer) proposeNoOverlap(f *Finding, seen overlap) {
	switch {
	case seen.sameArgs >= 0:
		flow := e.Transitions[seen.sameArgs]
		which := ""
		quota := "1"
		if len(flow.Params.Fields) > 0 {
			which = " with the same arguments"
			quota = "1 each"
		}
		condition := "Two runs of " + flow.Name + which + " overlap here. If yours cannot"
		f.propose(condition, Declaration{Kind: DeclareConcurrency, Name: flow.Name, Value: quota})
	case seen.flows && !seen.otherArgs:
		f.propose("Runs of different flows overlap here. If no two runs of yours ever do", Declaration{Kind: DeclareSerial})
	}
}

// explainCrash says so if a trace has a crash of a flow that declares no policy, and proposes those it does not take.
func (e *explainer) explainCrash(f *Finding, steps []machine.Outcome) {
	first := slices.IndexFunc(steps, func(o machine.Outcome) bool {
		return o.Crash != machine.NoCrash && len(e.Transitions[o.Transition].OnCrash) > 1
	})
	if first < 0 {
		return
	}
	flow := e.Transitions[steps[first].Transition]
	f.Hints = append(f.Hints, flow.Name+" has no `on crash`, so drop, restart and resume were all tried.")
	for _, policy := range flow.OnCrash {
		if policy != steps[first].Crash {
			condition := "If your runs always " + policy.String() + " on a crash"
			f.propose(condition, Declaration{Kind: DeclareOnCrash, Name: flow.Name, Value: policy.String()})
		}
	}
}

// proposeFairness proposes the declarations that would force a path to take an exit, whose outcome is o.
func (e *explainer) proposeFairness(f *Finding, exit witness.Exit, o *machine.Outcome, step *Step) {
	var declarations []Declaration
	if exit.FairTransition >= 0 {
		declarations = append(declarations, Declaration{Kind: DeclareFair, Name: step.Mover})
	}
	if exit.NeedsMark && exit.FairMark >= 0 {
		declarations = append(declarations, Declaration{Kind: DeclareFairMark, Name: e.Marks[exit.FairMark].Name})
	} else if exit.NeedsMark {
		declarations = append(declarations, e.newMarkFor(o))
	}
	if len(declarations) > 0 {
		f.propose(happensInTheEnd(step), declarations...)
	}
}

// mostFollowed is how many states comesBack looks at.
const mostFollowed = 32

// comesBack reports whether the runs in flight in one state are sure to end in another. To oblige a start that only
// leads back to a resting state cannot help, so no trial is spent on it.
func (e *explainer) comesBack(from, rest []uint64) bool {
	stepper := e.NewStepper()
	queue := [][]uint64{from}
	for i := 0; i < len(queue); i++ {
		if slices.Equal(queue[i], rest) {
			continue
		}
		queued := len(queue)
		for _, o := range stepper.Steps(queue[i]) {
			if o.PC >= 0 && o.Crash == machine.NoCrash && !o.Cut {
				queue = append(queue, slices.Clone(o.Next))
			}
		}
		if len(queue) == queued || len(queue) > mostFollowed {
			return false
		}
	}
	return true
}

func happensInTheEnd(step *Step) string {
	if step.Kind == StepCall {
		return "If " + step.Mover + "'s call of " + step.Block + " does go that way in the end"
	}
	return "If that step of " + step.Mover + " does happen in the end"
}

// newMarkFor puts a mark in the last branch that an outcome is known to take, or else in its block, action or flow.
func (e *explainer) newMarkFor(o *machine.Outcome) Declaration {
	transition := e.Transitions[o.Transition]
	mark := Declaration{Kind: DeclareNewFairMark, Name: transition.Name, Place: Place(transition.Pos)}
	if o.PC >= 0 {
		block := e.Blocks[e.ProgramCounters[o.PC].Block]
		mark.Name = block.Name
		mark.Place = Place(block.Pos)
	}
	for _, id := range slices.Backward(o.CoveragePoints) {
		if point := e.CoveragePoints[id]; point.Kind == "unreached_branch" {
			mark.Place = Place(point.Pos)
			break
		}
	}
	return mark
}
