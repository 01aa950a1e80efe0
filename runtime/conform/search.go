package conform

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// The bounded search stops after this many outcomes or words of states. Random walks look for what lies beyond.
const (
	maxSearchOutcomes = 200_000
	maxSearchWords    = 4 << 20
)

// edge is an outcome, by its index among the Steps of a node. An initial node has -1 and its index among those.
type edge struct{ from, outcome int }

// node is a state, with the edge by which it was first reached.
type node struct {
	edge
	state []uint64
}

// graph is a breadth-first tree of states.
type graph struct {
	*machine.Stepper
	nodes []node
	seen  machine.StateSet
}

func newGraph(m *machine.Machine) *graph {
	return &graph{Stepper: m.NewStepper()}
}

// add makes a node for a state, unless it has been seen.
func (g *graph) add(e edge, state []uint64) {
	if i, isNew := g.seen.Add(state); isNew {
		g.nodes = append(g.nodes, node{e, g.seen.States()[i]})
	}
}

// pathTo is the outcomes that lead from an initial state through an edge.
func (g *graph) pathTo(e edge) (initial int, path []machine.Outcome) {
	for ; e.from >= 0; e = g.nodes[e.from].edge {
		path = append(path, g.Steps(g.nodes[e.from].state)[e.outcome].Clone())
	}
	slices.Reverse(path)
	return e.outcome, path
}

// route is a shortest way to a goal.
type route struct {
	goal int
	last edge
}

// boundedSearch explores the model breadth first to learn what there is to cover. It returns a route to each goal
// that the driver can reach, shortest first.
func (d *driver) boundedSearch() (g *graph, routes []route) {
	g = newGraph(d.Machine)
	for i, state := range d.initials[:min(len(d.initials), maxSearchOutcomes)] {
		g.add(edge{-1, i}, state)
	}
	routed := map[int]bool{}
	var waiting []int
	work := 0
	for at, state := range g.seen.Walk() {
		if work > maxSearchOutcomes || len(g.nodes)*d.Words > maxSearchWords {
			d.cover.wantAll()
			break
		}
		waiting = d.programCountersIn(state, waiting[:0])
		outcomes := g.Steps(state)
		work += len(outcomes) + 1
		drivable := false
		for i := range outcomes {
			o := &outcomes[i]
			if i == 0 || !sameStep(o, &outcomes[i-1]) {
				// The code chooses the outcome, so a step is never asked for if any outcome breaks the model.
				drivable = !anyCut(firstStep(outcomes[i:]))
			}
			d.cover.goalsOf(o, waiting, func(goal int) {
				if routed[goal] {
					return
				}
				d.cover.wanted[goal] = true
				if drivable {
					routed[goal] = true
					routes = append(routes, route{goal, edge{at, i}})
				}
			})
			if drivable {
				g.add(edge{at, i}, o.Next)
			}
		}
	}
	return g, routes
}

// firstStep is the leading outcomes that belong to one step.
func firstStep(outcomes []machine.Outcome) []machine.Outcome {
	end := 1
	for end < len(outcomes) && sameStep(&outcomes[0], &outcomes[end]) {
		end++
	}
	return outcomes[:end]
}

func sameStep(a, b *machine.Outcome) bool {
	return a.Transition == b.Transition && a.Run.Equal(b.Run) && a.Args.Equal(b.Args)
}

// programCountersIn appends the program counter of each run in flight.
func (cs *candidates) programCountersIn(state []uint64, pcs []int) []int {
	for transition := range cs.Transitions {
		for run := range cs.Runs(state, transition).Elements() {
			pcs = append(pcs, cs.ProgramCounterOf(transition, run))
		}
	}
	return pcs
}

// goalsOf yields the goals that an outcome meets in a state whose runs wait at some program counters.
func (c *coverage) goalsOf(o *machine.Outcome, waiting []int, yield func(goal int)) {
	yield(c.stepGoal(o))
	for _, point := range o.CoveragePoints {
		if c.isBranch(point) {
			yield(point)
		}
	}
	if self := slices.Index(waiting, o.PC); self >= 0 {
		for i, other := range waiting {
			if i != self {
				yield(c.overlapGoal(o.PC, other))
			}
		}
	}
}
