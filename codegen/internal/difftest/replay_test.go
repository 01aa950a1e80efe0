package difftest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
	"github.com/fgc/fgc/typecheck"
)

// A trace does not show all that the oracle keeps, so a replay follows the set of nodes that fit it so far.

func fieldsOf(m *machine.Machine, state []uint64) string {
	var fields []value
	for _, field := range m.Fields {
		fields = append(fields, unpack(field.In(state)))
	}
	return formatValues(fields)
}

func argumentsOf(packed machine.Value) []value {
	if packed.Type == nil {
		return nil
	}
	return unpack(packed).items
}

// label describes an engine's outcome as the oracle does its steps.
func label(m *machine.Machine, outcome *machine.Outcome) *step {
	transition := &m.Transitions[outcome.Transition]
	s := &step{transition: transition.Name + " " + formatValues(argumentsOf(outcome.Args)), crash: outcome.Crash}
	if outcome.PC >= 0 {
		s.call = m.Blocks[m.ProgramCounters[outcome.PC].Block].Name + " " + formatValues(argumentsOf(outcome.CallArgs))
		s.actor = fmt.Sprint(transition.Name, outcome.Run.Clone().Words)
	} else if transition.Fair {
		s.actor = s.transition
	}
	for _, mark := range outcome.Marks {
		s.marks = append(s.marks, m.Marks[mark].Name)
	}
	if outcome.LawBroken >= 0 && !m.Blocks[m.Laws[outcome.LawBroken].Block].Extern {
		s.marks = nil // they are undone with the writes
	}
	return s
}

func follow(m *machine.Machine, nodes []*node, outcome *machine.Outcome, violation finding) (next []*node, possible bool) {
	want, fields := label(m, outcome), fieldsOf(m, outcome.Next)
	for _, n := range nodes {
		for _, s := range n.steps {
			switch {
			case s.call != want.call || s.crash != want.crash:
			case outcome.Cut:
				possible = possible || s.violation == violation
			case s.to != nil && s.transition == want.transition && formatValues(s.to.fields) == fields &&
				slices.Equal(s.marks, want.marks):
				possible = true
				if !slices.Contains(next, s.to) {
					next = append(next, s.to)
				}
			}
		}
	}
	return next, possible
}

func (o *oracle) replay(m *machine.Machine, f *explore.Finding, seen tally) error {
	name := nameOf(f)
	if f.Trace == nil || name == unmet {
		return nil
	}
	initial := fieldsOf(m, f.Trace.Initial)
	nodes := slices.DeleteFunc(slices.Clone(o.nodes), func(n *node) bool {
		return n.depth > 0 || formatValues(n.fields) != initial
	})
	for i := range f.Trace.Steps {
		outcome, possible := &f.Trace.Steps[i], false
		nodes, possible = follow(m, nodes, outcome, name)
		if !possible {
			return fmt.Errorf("step %d cannot be taken", i+1)
		}
		if outcome.Cut && i == len(f.Trace.Steps)-1 {
			return nil
		}
	}
	if !slices.ContainsFunc(nodes, func(n *node) bool { return n.shows[name] }) {
		return errors.New("its last state does not show it")
	}
	if f.Kind != machine.KindInvariant && f.Kind != machine.KindEventually {
		return nil
	}
	p := o.Properties[slices.IndexFunc(o.Properties, func(p *typecheck.Property) bool { return p.Name == f.Name })]
	avoids := func(n *node) bool {
		return o.evaluate(n, p.Decl.Cond, p.Params, argumentsOf(f.Violation.Args)) == isFalse
	}
	if !slices.ContainsFunc(nodes, avoids) {
		return errors.New("it holds for the arguments that are named")
	}
	if f.Kind == machine.KindInvariant {
		return nil
	}
	seen["cycle"] += min(1, len(f.Liveness.Lasso.Cycle))
	return o.replayLasso(m, nodes, f.Trace.Last(), f.Liveness.Lasso, avoids)
}

func (o *oracle) replayLasso(
	m *machine.Machine, nodes []*node, at []uint64, lasso *witness.Lasso, avoids func(*node) bool,
) error {
	stepper := m.NewStepper()
	// The cycle is rebuilt as a graph of its own, with the engine's steps, for the oracle to judge its fairness.
	var cycle []*node
	for i, move := range slices.Concat(lasso.Path, lasso.Cycle) {
		if !slices.Equal(at, move.From) || i == len(lasso.Path) && !slices.Equal(at, lasso.End) {
			return fmt.Errorf("step %d of the lasso starts elsewhere", i+1)
		}
		outcomes := stepper.Steps(at)
		if i >= len(lasso.Path) {
			n := &node{}
			for k := range outcomes {
				n.steps = append(n.steps, label(m, &outcomes[k]))
			}
			cycle = append(cycle, n)
		}
		nodes, _ = follow(m, nodes, &outcomes[move.Outcome], "")
		at = slices.Clone(outcomes[move.Outcome].Next)
		if !slices.ContainsFunc(nodes, avoids) {
			return fmt.Errorf("step %d of the lasso cannot be taken, or reaches the target", i+1)
		}
	}
	if !slices.Equal(at, lasso.End) {
		return errors.New("the lasso does not close")
	}
	for i, n := range cycle {
		taken := n.steps[lasso.Cycle[i].Outcome]
		taken.to = cycle[(i+1)%len(cycle)]
		taken.to.into = []arrival{{n, taken}}
	}
	if len(o.onFairCycles(cycle)) < len(cycle) {
		return errors.New("the cycle is not fair")
	}
	if len(cycle) == 0 && every(nodes, func(n *node) bool { return slices.ContainsFunc(n.steps, (*step).fair) }) {
		return errors.New("the path stops where a fair step is enabled")
	}
	return nil
}
