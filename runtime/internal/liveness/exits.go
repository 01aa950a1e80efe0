package liveness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

const maxExits = 5

// cycleSummary says what a cycle does and what it could do, as if every transition and mark were fair.
type cycleSummary struct {
	states    int
	enabledIn map[constraint]int  // for each weak constraint, in how many of the states
	taken     map[constraint]bool // the constraints, weak and strong, that the cycle takes
}

// summarise describes a cycle through some states, or with no cycle the one state where a path stops.
func (p *pass) summarise(states []uint32, cycle []move) *cycleSummary {
	summary := &cycleSummary{states: len(states), enabledIn: map[constraint]int{}, taken: map[constraint]bool{}}
	var enabled []constraint
	for i, s := range states {
		outcomes := p.labels.outcomes(s)
		if len(cycle) > 0 {
			step := &outcomes[cycle[i].index]
			summary.taken[p.labels.weakConstraint(step)] = true
			for _, mark := range step.Marks {
				summary.taken[p.labels.strongConstraint(step, mark)] = true
			}
		}
		enabled = enabled[:0]
		for k := range outcomes {
			enabled = append(enabled, p.labels.weakConstraint(&outcomes[k]))
		}
		slices.Sort(enabled)
		for _, c := range slices.Compact(enabled) {
			summary.enabledIn[c]++
		}
	}
	return summary
}

// exits lists the best ways off a cycle, or out of the state where a path stops, one for each kind of step.
func (p *pass) exits(end uint32, cycle []move) []witness.Exit {
	states := []uint32{end}
	for i := 1; i < len(cycle); i++ {
		states = append(states, cycle[i].from)
	}
	p.flag(states, onCycle)
	var summary *cycleSummary // made at the first exit, since it steps every state
	best := map[string]witness.Exit{}
	for at, s := range states {
		p.tick()
		for i, e := range p.g.edges(s) {
			if !noCrash.admits(e) || p.flags[e.to]&onCycle != 0 {
				continue
			}
			if summary == nil {
				summary = p.summarise(states, cycle)
			}
			outcome := &p.labels.outcomes(s)[i]
			exit := witness.Exit{
				Step:    witness.Step{From: p.g.words(s), Outcome: i},
				At:      at,
				Escapes: p.flags[e.to]&doomed == 0,
			}
			p.suggestFairness(&exit, outcome, fairStep.admits(e), summary)
			kind := fmt.Sprint(outcome.Transition, outcome.PC, outcome.Marks)
			if known, ok := best[kind]; !ok || compareExits(exit, known) < 0 {
				best[kind] = exit
			}
		}
	}
	exits := slices.SortedFunc(maps.Values(best), compareExits)
	return exits[:min(len(exits), maxExits)]
}

// suggestFairness works out which declarations would make the path unfair for ignoring an exit.
func (p *pass) suggestFairness(exit *witness.Exit, outcome *machine.Outcome, isFair bool, cycle *cycleSummary) {
	exit.FairTransition = -1
	exit.FairMark = -1
	if !isFair {
		exit.FairTransition = outcome.Transition
	}
	// Weak fairness is not enough if the cycle takes the constraint some other way, or does not always enable it.
	weak := p.labels.weakConstraint(outcome)
	exit.NeedsMark = cycle.taken[weak] || cycle.enabledIn[weak] < cycle.states
	if !exit.NeedsMark {
		return
	}
	for _, mark := range outcome.Marks {
		if !cycle.taken[p.labels.strongConstraint(outcome, mark)] {
			exit.FairMark = mark
			return
		}
	}
}

// compareExits puts first those after which the target is sure, and then those that need the fewest edits.
func compareExits(a, b witness.Exit) int {
	return cmp.Or(
		cmp.Compare(machine.Bit(!a.Escapes), machine.Bit(!b.Escapes)),
		cmp.Compare(editsFor(a), editsFor(b)),
		cmp.Compare(a.At, b.At),
		cmp.Compare(a.Outcome, b.Outcome))
}

// editsFor counts the changes to the model that an exit suggests.
func editsFor(exit witness.Exit) (edits int) {
	if exit.FairTransition >= 0 {
		edits++
	}
	if exit.NeedsMark {
		edits++
	}
	if exit.NeedsMark && exit.FairMark < 0 {
		edits++
	}
	return edits
}
