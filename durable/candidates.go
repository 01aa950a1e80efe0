package durable

import "github.com/fgc/fgc/runtime/machine"

// Execution cannot see `world` fields, yet a reply is on the model only if some state that the check reached gives
// it. So an instance keeps its candidate states: every state that fits its history. This is the subset construction,
// done as events arrive. Before a step the set is widened by the actions that happen unobserved; the step is tried in
// each candidate; and what is reported narrows the set again. Trying every value of the `world` fields instead would
// accept histories that the check never explored.
//
// All candidates agree on the fields that execution tracks, so any of them answers a question about those. A model
// with no `world` field and no crash has one candidate, and pays nothing.

// maxCandidates bounds the set. Leaving states out can freeze a run needlessly, and can never take it off the model.
const maxCandidates = 1 << 14

// current is a candidate state, for reading what they all agree on.
func (in *Instance) current() []uint64 { return in.States[0] }

// candidates is every state that the instance may be in when its next step is taken.
func (t *turn) candidates() [][]uint64 {
	if !t.widened {
		t.in.States = t.widen(t.in.States)
		t.widened = true
	}
	return t.in.States
}

// moveTo replaces the instance's candidate states.
func (t *turn) moveTo(states [][]uint64) {
	if len(states) == 0 {
		panic("durable: an instance is left with no candidate state")
	}
	t.in.States = states
	t.widened = false
}

// widen adds the states that unobserved actions lead to, and leaves out repeats.
func (t *turn) widen(states [][]uint64) [][]uint64 {
	if len(states) == 1 && !t.facts.Unobserved {
		return states
	}
	var set machine.StateSet
	for _, state := range states {
		set.Add(state)
	}
	for _, state := range set.Walk() {
		if !t.facts.Unobserved || set.Len() >= maxCandidates {
			break
		}
		// In a machine that was compiled for execution, Steps takes only the unobserved actions.
		for _, o := range t.stepper.Steps(state) {
			if len(o.Violations) == 0 {
				set.Add(o.Next)
			}
		}
	}
	return set.States()[:min(set.Len(), maxCandidates)]
}

// outcomes tries a step in each state. The data that it makes up gets the handles after the instance's last.
// The counter of handles is zero in every stored state, so that it never makes two candidates differ.
func (t *turn) outcomes(states [][]uint64, step func(state []uint64) []machine.Outcome) (all []*machine.Outcome) {
	nextHandle := t.counter(machine.NextHandle)
	state := make([]uint64, t.Words)
	for _, original := range states {
		copy(state, original)
		nextHandle.In(state).SetCode(t.in.Handles + 1)
		for _, o := range step(state) {
			clone := o.Clone()
			nextHandle.In(clone.Next).Clear()
			all = append(all, &clone)
		}
	}
	return all
}

// starts is the outcomes, in all candidates, of firing an action or beginning a run.
func (t *turn) starts(transition int, args machine.Value) []*machine.Outcome {
	return t.outcomes(t.candidates(), func(state []uint64) []machine.Outcome {
		return t.stepper.Start(state, transition, args)
	})
}

// advances is the outcomes of a run's next call in some states.
func (t *turn) advances(states [][]uint64, run *Run) []*machine.Outcome {
	transition := t.transitionNamed(run.Flow)
	packed := t.packed(run)
	return t.outcomes(states, func(state []uint64) []machine.Outcome {
		index := t.Program.Runs(state, transition).Find(packed)
		return t.stepper.Advance(state, transition, index)
	})
}

// attempts has the outcomes of a run's call by level: levels[n] supposes that n of its lost attempts had an effect.
func (t *turn) attempts(run *Run) (levels [][]*machine.Outcome) {
	states := t.candidates()
	for len(states) > 0 {
		outcomes := t.advances(states, run)
		levels = append(levels, outcomes)
		if len(levels) > run.Intent().Lost {
			break
		}
		if t.in.OffModel && t.rules.looksAhead() {
			states = t.widen(t.unreported(outcomes))
		} else {
			states = t.widen(t.afterCrash(outcomes, machine.Resume))
		}
	}
	return levels
}

// afterCrash is the states that a crash under a policy leaves.
func (t *turn) afterCrash(outcomes []*machine.Outcome, policy machine.CrashPolicy) [][]uint64 {
	return t.withoutNewData(nextStates(withCrash(outcomes, policy)))
}

// withoutNewData undoes what a call stored in fields of type data. Its data was lost with its reply, and the model
// cannot tell one payload from another.
func (t *turn) withoutNewData(states [][]uint64) [][]uint64 {
	for _, field := range t.dataFields {
		if field.Type.Kind != machine.Data {
			continue
		}
		before := field.In(t.in.current())
		for _, state := range states {
			field.In(state).Set(before)
		}
	}
	return states
}
