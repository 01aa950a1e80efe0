package report

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// starvedFlow finds a fair flow that the cap on runs keeps from starting on a fair path. It returns -1 if there is
// none, or if the path is better explained by a step that nothing obliges.
func (e *explainer) starvedFlow(lasso *witness.Lasso) int {
	if len(lasso.Exits) > 0 && lasso.Exits[0].Escapes && lasso.Exits[0].FairTransition >= 0 {
		return -1
	}
	states := convert(lasso.Cycle, func(step witness.Step) []uint64 { return step.From })
	if len(states) == 0 {
		states = append(states, lasso.End)
	}
	for i, flow := range e.Transitions {
		if !flow.Flow || !flow.Fair {
			continue
		}
		full := 0
		for _, state := range states {
			full += int(machine.Bit(e.isAtCap(state, i)))
		}
		if full > 0 && e.missesStart(lasso, i, full == len(states)) {
			return i
		}
	}
	return -1
}

// explainStarving names the cap that starves a flow.
func (e *explainer) explainStarving(f *Finding, flow machine.Transition) {
	f.Starved = "The cap on runs starves " + flow.Name + ", whose start is owed only if it stays possible: "
	if e.Bounds.Serial {
		f.Starved += "under `serial`, any run holds it back."
		return
	}
	const format = "`concurrency %d` counts runs with any arguments together, unlike `concurrency 1 each`."
	f.Starved += fmt.Sprintf(format, flow.Concurrency)
	each := Declaration{Kind: DeclareConcurrency, Name: flow.Name, Value: "1 each"}
	f.propose("If your runs of "+flow.Name+" wait only for those with the same arguments", each)
}

// isAtCap reports whether runs of other flows, or with other arguments, could be why a flow cannot start in a state.
func (e *explainer) isAtCap(state []uint64, transition int) bool {
	if e.Bounds.Serial {
		for other := range e.Transitions {
			if e.Runs(state, other).Len() > 0 {
				return true
			}
		}
		return false
	}
	flow := e.Transitions[transition]
	shared := !flow.Each && flow.Params.Count > 1 && flow.Concurrency > 0
	return shared && e.Runs(state, transition).Len() == flow.Concurrency
}

// missesStart reports whether a fair path passes over a start of a flow that would be possible but for the cap.
func (e *explainer) missesStart(lasso *witness.Lasso, transition int, alwaysFull bool) bool {
	stepper := e.NewStepper()
	if alwaysFull {
		return e.couldStartAlone(stepper, lasso.End, transition)
	}
	started := map[string]bool{}
	for _, step := range lasso.Cycle {
		if o := stepper.Steps(step.From)[step.Outcome]; o.Transition == transition && o.PC < 0 {
			started[o.Args.String()] = true
		}
	}
	for _, step := range lasso.Cycle {
		for _, o := range stepper.Steps(step.From) {
			if o.Transition == transition && o.PC < 0 && !started[o.Args.String()] {
				return true
			}
		}
	}
	return false
}

// couldStartAlone reports whether, with no run in flight, a flow could start with arguments that none of its runs has.
func (e *explainer) couldStartAlone(stepper *machine.Stepper, state []uint64, transition int) bool {
	running := map[string]bool{}
	for value := range e.Runs(state, transition).Elements() {
		running[argumentsOf(e.Transitions[transition], value).String()] = true
	}
	alone := slices.Clone(state)
	for i, other := range e.Transitions {
		if other.Runs >= 0 {
			e.Runs(alone, i).Clear()
		}
	}
	return slices.ContainsFunc(stepper.Steps(alone), func(o machine.Outcome) bool {
		return o.Transition == transition && !running[o.Args.String()]
	})
}
