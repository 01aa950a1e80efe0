package durable

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// On the model, the check has shown that no step breaks a property. Off it nobody has, so each step is checked before
// it is taken: in every candidate state, for every way in which it can go, and with `world` fields too. To wait for
// the reply would be too late, as the effect comes first.

// risk says what some outcome of a step would break, and is empty if the step is safe or the instance is on the model.
func (t *turn) risk(outcomes []*machine.Outcome) string {
	if !t.in.OffModel || !t.rules.looksAhead() {
		return ""
	}
	if _, broken := t.sound(outcomes); broken != "" {
		return broken
	}
	states := t.widen(nextStates(outcomes))
	if len(states) >= maxCandidates || len(t.candidates()) >= maxCandidates {
		return fmt.Sprintf("a property unseen: the instance may be in more than %d states", maxCandidates)
	}
	for _, state := range states {
		violations := t.stepper.Inspect(state)
		if i := slices.IndexFunc(violations, t.isOfInvariant); i >= 0 {
			return t.describeViolation(violations[i])
		}
	}
	return ""
}

func (p *Program) isOfInvariant(violation machine.ViolationEvent) bool {
	property := p.CheckSites[violation.Site].Property
	return property >= 0 && p.Properties[property].Kind == machine.KindInvariant
}

// riskOfRepeat is the risk of another attempt at a run's call, whichever of its lost attempts had an effect.
func (t *turn) riskOfRepeat(run *Run) string {
	if !t.in.OffModel {
		return ""
	}
	return t.risk(withoutCrash(slices.Concat(t.attempts(run)...)))
}

// leaveModel records that an instance is off the model from here on, unless the obstacle is empty.
func (t *turn) leaveModel(run *Run, what, obstacle string) {
	if obstacle != "" && !t.in.OffModel {
		t.in.OffModel = true
		t.log(Entry{Kind: EntryOffModel, Run: run.ID, Message: what + ", and " + obstacle})
	}
}

// unreported is the states in which a run's call has had one of its outcomes, and the run has not heard of it.
// The machine has such states only for the crashes that were checked, so they are made here from ordinary outcomes.
func (t *turn) unreported(outcomes []*machine.Outcome) (states [][]uint64) {
	for _, next := range nextStates(withoutCrash(outcomes)) {
		state := slices.Clone(next)
		for _, transition := range t.Transitions {
			if transition.Runs >= 0 {
				runs := t.Counters[transition.Runs]
				runs.In(state).Set(runs.In(t.in.current()))
			}
		}
		states = append(states, state)
	}
	return t.withoutNewData(states)
}
