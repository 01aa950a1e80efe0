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

// habits is what a cycle does, and what it could do all along.
type habits struct {
	states   int
	possible map[duty]int  // by taker: in how many of the states
	done     map[duty]bool // the takers that move, and the marks that they make
}

func (p *pass) habitsOf(states []uint32, cycle []move) *habits {
	h := &habits{states: len(states), possible: map[duty]int{}, done: map[duty]bool{}}
	var takers []duty
	for i, s := range states {
		outcomes := p.labels.outcomes(s)
		if len(cycle) > 0 {
			taken := &outcomes[cycle[i].index]
			h.done[p.labels.taker(taken)] = true
			for _, mark := range taken.Marks {
				h.done[p.labels.making(taken, mark)] = true
			}
		}
		takers = takers[:0]
		for k := range outcomes {
			takers = append(takers, p.labels.taker(&outcomes[k]))
		}
		slices.Sort(takers)
		for _, taker := range slices.Compact(takers) {
			h.possible[taker]++
		}
	}
	return h
}

// exits lists the ways off a cycle, or out of the state where a path stops, one for each kind of step.
func (p *pass) exits(end uint32, cycle []move) []witness.Exit {
	states := []uint32{end}
	for _, m := range cycle[min(1, len(cycle)):] {
		states = append(states, m.from)
	}
	p.flag(states, onCycle)
	var h *habits
	best := map[string]witness.Exit{}
	for at, s := range states {
		p.tick()
		for i, e := range p.g.edges(s) {
			escapes := p.flags[e.to]&doomed == 0
			if !noCrash.admits(e) || p.flags[e.to]&onCycle != 0 {
				continue
			}
			if h == nil {
				h = p.habitsOf(states, cycle)
			}
			outcome := &p.labels.outcomes(s)[i]
			exit := witness.Exit{Step: witness.Step{p.g.words(s), i}, At: at, Escapes: escapes}
			p.prescribe(&exit, outcome, owedStep.admits(e), h)
			kind := fmt.Sprint(outcome.Transition, outcome.PC, outcome.Marks)
			if known, ok := best[kind]; !ok || compareExits(exit, known) < 0 {
				best[kind] = exit
			}
		}
	}
	exits := slices.SortedFunc(maps.Values(best), compareExits)
	return exits[:min(len(exits), maxExits)]
}

// prescribe works out which declarations would make the path unfair for ignoring an exit.
func (p *pass) prescribe(exit *witness.Exit, outcome *machine.Outcome, owed bool, h *habits) {
	exit.FairTransition, exit.FairMark = -1, -1
	if !owed {
		exit.FairTransition = outcome.Transition
	}
	taker := p.labels.taker(outcome)
	exit.NeedsMark = h.done[taker] || h.possible[taker] < h.states
	if !exit.NeedsMark {
		return
	}
	for _, mark := range outcome.Marks {
		if !h.done[p.labels.making(outcome, mark)] {
			exit.FairMark = mark
			return
		}
	}
}

// compareExits puts first those that end the trouble, and then those that take the least declaring.
func compareExits(a, b witness.Exit) int {
	cost := func(e witness.Exit) uint64 {
		return 4*machine.Bit(!e.Escapes) +
			machine.Bit(e.FairTransition >= 0) + machine.Bit(e.NeedsMark) + machine.Bit(e.NeedsMark && e.FairMark < 0)
	}
	return cmp.Or(cmp.Compare(cost(a), cost(b)), cmp.Compare(a.At, b.At), cmp.Compare(a.Outcome, b.Outcome))
}
