package durable

import (
	"encoding/binary"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// Execution cannot see `world` fields, yet a reply is on the model only if some world that the check reached gives
// it. So an instance keeps every state that fits its history. Before a step the set is widened by the actions that
// happen unobserved; the step is tried in each state; and what is reported narrows the set again. Trying every value
// of the world instead would accept histories that the check never explored. A model with no `world` field and no
// crash has one state, and pays nothing.

// maxWorlds bounds that set. Leaving states out can freeze a run needlessly, and can never take it off the model.
const maxWorlds = 1 << 14

// stateSet keeps states in the order in which they first came.
type stateSet struct {
	states [][]uint64
	seen   map[string]bool
}

func keyOf(state []uint64) string {
	var key []byte
	for _, word := range state {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}

func (s *stateSet) add(state []uint64) {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	if key := keyOf(state); !s.seen[key] {
		s.seen[key], s.states = true, append(s.states, slices.Clone(state))
	}
}

// widen adds what unobserved actions lead to, and leaves out repeats.
func (t *turn) widen(states [][]uint64) [][]uint64 {
	if len(states) == 1 && !t.facts.Unobserved {
		return states
	}
	var set stateSet
	for _, state := range states {
		set.add(state)
	}
	for i := 0; t.facts.Unobserved && i < len(set.states) && len(set.states) < maxWorlds; i++ {
		for _, o := range t.stepper.Steps(set.states[i]) {
			if len(o.Raises) == 0 {
				set.add(o.Next)
			}
		}
	}
	return set.states[:min(len(set.states), maxWorlds)]
}

func (t *turn) worlds() [][]uint64 {
	if !t.widened {
		t.in.States, t.widened = t.widen(t.in.States), true
	}
	return t.in.States
}

// moveTo makes states the instance's.
func (t *turn) moveTo(states [][]uint64) {
	t.in.States, t.widened = states, false
}

// outcomes tries a step in each state. The data that it makes up gets the handles after the instance's last.
func (t *turn) outcomes(states [][]uint64, step func(state []uint64) []machine.Outcome) (all []*machine.Outcome) {
	counter := t.counter(machine.NextHandle)
	state := make([]uint64, t.Words)
	for _, original := range states {
		copy(state, original)
		counter.In(state).SetCode(t.in.Handles + 1)
		for _, o := range step(state) {
			clone := o.Clone()
			counter.In(clone.Next).Clear()
			all = append(all, &clone)
		}
	}
	return all
}

func (t *turn) starts(transition int, args machine.Value) []*machine.Outcome {
	return t.outcomes(t.worlds(), func(state []uint64) []machine.Outcome { return t.stepper.Start(state, transition, args) })
}

func (t *turn) advances(states [][]uint64, run *Run) []*machine.Outcome {
	transition, packed := t.transitionNamed(run.Flow), t.packed(run)
	return t.outcomes(states, func(state []uint64) []machine.Outcome {
		return t.stepper.Advance(state, transition, t.Program.Runs(state, transition).Find(packed))
	})
}

// attempts has the outcomes of a run's call if none of its lost attempts had an effect, then if one had, and so on.
func (t *turn) attempts(run *Run) (levels [][]*machine.Outcome) {
	for states := t.worlds(); len(states) > 0; {
		outcomes := t.advances(states, run)
		levels = append(levels, outcomes)
		if len(levels) > run.Intent.Lost {
			break
		}
		states = t.widen(t.afterCrash(outcomes, machine.Resume))
	}
	return levels
}

// afterCrash is the states that a crash under a policy leaves. The data of the call was lost with its reply, so a
// field of type data, which the model cannot tell from any other, stays as it was.
func (t *turn) afterCrash(outcomes []*machine.Outcome, policy machine.CrashPolicy) [][]uint64 {
	states := nextStates(crashing(outcomes, policy))
	for _, field := range t.carriers {
		for i := 0; i < len(states) && field.Type.Kind == machine.Data; i++ {
			field.In(states[i]).Set(field.In(t.in.States[0]))
		}
	}
	return states
}

func those(outcomes []*machine.Outcome, test func(*machine.Outcome) bool) (kept []*machine.Outcome) {
	for _, o := range outcomes {
		if test(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// crashing keeps the outcomes that end in a kind of crash, or in none. A raise before the crash belongs to none.
func crashing(outcomes []*machine.Outcome, policy machine.CrashPolicy) []*machine.Outcome {
	return those(outcomes, func(o *machine.Outcome) bool { return o.Crash == policy })
}

func nextStates(outcomes []*machine.Outcome) (states [][]uint64) {
	for _, o := range outcomes {
		if !o.Cut {
			states = append(states, o.Next)
		}
	}
	return states
}

// sound keeps the outcomes that break no contract and no invariant, and says what one of the others breaks.
// While an instance is on the model, the check has shown that there are no others.
func (t *turn) sound(outcomes []*machine.Outcome) (kept []*machine.Outcome, broken string) {
	kept = those(outcomes, func(o *machine.Outcome) bool {
		raises := o.Raises
		if len(raises) == 0 && len(t.Properties) > 0 {
			raises = t.stepper.Inspect(o.Next)
		}
		for _, raise := range raises {
			site := t.CheckSites[raise.Site]
			if site.Step || site.Property >= 0 && !overlap(t.Properties[site.Property].Reads, t.World) {
				broken = t.describeRaise(raise)
				return false
			}
		}
		return true
	})
	return kept, broken
}
