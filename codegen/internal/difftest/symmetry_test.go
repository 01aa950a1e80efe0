package difftest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// An unsound reduction seldom changes a finding of a random model, so symmetry is also held against its definition.
// Where the compiler claims it, every renaming of identities must map the unreduced state graph onto itself, and the
// search must store exactly one state of each orbit.

func (s *subject) symmetryAgrees() error {
	hasIdentities := false
	for _, name := range s.TypeNames {
		hasIdentities = hasIdentities || name.Type.Kind == machine.ID
	}
	if !hasIdentities {
		return nil
	}
	program, err := lowered(s.Model, lower.Options{})
	if err != nil {
		return err
	}
	if program.Schema.Symmetry == nil {
		if strings.Contains(program.Schema.NoSymmetry, "loop") {
			s.tally.countIf("loop whose order matters", graphOf(s.plain).orbits() == asymmetric)
		}
		return nil
	}
	reduced, err := s.optimised(optimise.Interpreter, program)
	if err != nil {
		return err
	}
	got := search(reduced, explore.Options{Threads: 1})
	if got.RedoWithoutSymmetry {
		s.tally["redone without symmetry"]++
		return nil
	}
	s.tally.countSymmetry(s, reduced.Schema, got)
	if m, ok := errors.AsType[*mismatch](s.agrees(reduced, got, tally{})); ok {
		return mismatchf("symmetry "+m.class, "%s", m.details)
	}
	if gaps(reduced, got) != gaps(s.plain, s.result) {
		return mismatchf("symmetry gaps", "%s, and without %s", gaps(reduced, got), gaps(s.plain, s.result))
	}
	orbits := graphOf(s.plain).orbits()
	if orbits == asymmetric {
		return mismatchf("not symmetric", "a renaming changes the state graph")
	}
	if got.States != int64(orbits) {
		return mismatchf("orbits", "the search stores %d states for %d orbits", got.States, orbits)
	}
	return s.sameResult("symmetry stress", reduced, explore.Options{Threads: 2, Stress: true}, got)
}

func gaps(m *machine.Machine, result *explore.Result) (text string) {
	for i, point := range m.CoveragePoints {
		if !result.Covered[i] && point.Kind != "" {
			text += fmt.Sprintln(point.Gap)
		}
	}
	return text
}

// stateGraph is all of a machine's states, as trees, and its steps.
type stateGraph struct {
	stateType  *machine.Type // a record of the fields and counters
	identities []*machine.Type
	states     []value
	edges      map[edge]bool
}

// edge is a step between two states, by their numbers. Its label holds no identity.
type edge struct {
	from, to int
	label    string
}

func graphOf(m *machine.Machine) *stateGraph {
	parts := slices.Concat(m.Fields, m.Counters)
	g := &stateGraph{stateType: &machine.Type{Kind: machine.Record, Fields: parts}, edges: map[edge]bool{}}
	for _, declared := range m.Types {
		if declared.Type.Kind == machine.ID && declared.Name == declared.Type.Name {
			g.identities = append(g.identities, declared.Type)
		}
	}
	numbers := map[string]int{}
	number := func(state []uint64) int {
		key := string(bytesOf(state))
		if _, known := numbers[key]; !known {
			numbers[key] = len(g.states)
			var tree value
			for _, part := range parts {
				tree.items = append(tree.items, unpack(part.In(state)))
			}
			g.states = append(g.states, tree)
		}
		return numbers[key]
	}
	walk(m, func(_ *machine.Stepper, state []uint64, outcomes []machine.Outcome) {
		from := number(state)
		for i := range outcomes {
			outcome := &outcomes[i]
			if outcome.Cut {
				g.edges[edge{from, from, string(violationOf(m, outcome))}] = true
				continue
			}
			marks := slices.Compact(slices.Sorted(slices.Values(outcome.Marks)))
			label := fmt.Sprint(outcome.Transition, outcome.PC, outcome.Crash, marks)
			g.edges[edge{from, number(outcome.Next), label}] = true
		}
	})
	return g
}

// asymmetric is the number of orbits of a graph that some renaming changes.
const asymmetric = -1

// orbits counts the classes of states that differ only by a renaming. Swaps of two neighbouring identities generate
// every renaming, so only those are tried.
func (g *stateGraph) orbits() int {
	numbers := map[string]int{}
	for i, state := range g.states {
		numbers[state.String()] = i
	}
	var swaps [][]int
	for _, id := range g.identities {
		for first := range int64(id.Count - 1) {
			image := g.automorphism(swap{id, first}, numbers)
			if image == nil {
				return asymmetric
			}
			swaps = append(swaps, image)
		}
	}
	seen := make([]bool, len(g.states))
	var visit func(state int)
	visit = func(state int) {
		if !seen[state] {
			seen[state] = true
			for _, image := range swaps {
				visit(image[state])
			}
		}
	}
	count := 0
	for state := range g.states {
		if !seen[state] {
			count++
			visit(state)
		}
	}
	return count
}

// automorphism returns the state to which a swap takes each state, or nil if the swap changes the graph.
func (g *stateGraph) automorphism(s swap, numbers map[string]int) (image []int) {
	image = make([]int, len(g.states))
	for i, state := range g.states {
		number, reachable := numbers[s.apply(state, g.stateType).String()]
		if !reachable {
			return nil
		}
		image[i] = number
	}
	for e := range g.edges {
		if !g.edges[edge{image[e.from], image[e.to], e.label}] {
			return nil
		}
	}
	return image
}

// swap exchanges one identity with the next.
type swap struct {
	id    *machine.Type
	first int64
}

func (s swap) apply(v value, t *machine.Type) value {
	if v.none || !t.Mentions(func(part *machine.Type) bool { return machine.Identical(part, s.id) }) {
		return v
	}
	items := slices.Clone(v.items)
	switch t.Kind {
	case machine.ID:
		if v.n == s.first || v.n == s.first+1 {
			return integer(2*s.first + 1 - v.n)
		}
		return v
	case machine.Optional:
		return s.apply(v, t.Elem)
	case machine.Record:
		for i, field := range t.Fields {
			items[i] = s.apply(v.items[i], field.Type)
		}
	case machine.Union:
		items[1] = s.apply(v.items[1], t.Fields[v.items[0].n].Type)
	case machine.Map:
		s.applyToMap(items, v, t)
	case machine.Set, machine.List, machine.Bag:
		for i, item := range v.items {
			items[i] = s.apply(item, t.Elem)
		}
		return collect(t.Kind, items)
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.Data:
		panic("a scalar holds an identity")
	}
	return value{items: items}
}

func (s swap) applyToMap(items []value, v value, t *machine.Type) {
	keys := value{items: valuesOf(t.Key)}
	for i, item := range v.items {
		to := i
		// The counters of a limit may have other keys, but then those hold no identity.
		if t.Key.Keyable {
			to = keys.find(s.apply(keys.items[i], t.Key))
		}
		items[to] = s.apply(item, t.Elem)
	}
}
