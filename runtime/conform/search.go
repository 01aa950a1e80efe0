package conform

import (
	"encoding/binary"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// A survey stops after this many outcomes or words of states. Random walks look for what lies beyond.
const (
	surveyOutcomes = 200_000
	surveyWords    = 4 << 20
)

// edge is an outcome, by its index among the Steps of a node. An initial node has -1 and its index among those.
type edge struct{ from, outcome int }

type node struct {
	edge
	state []uint64
}

// graph is a breadth-first tree of states.
type graph struct {
	*machine.Stepper
	nodes []node
	known map[string]bool
	key   []byte
}

func newGraph(m *machine.Machine) *graph {
	return &graph{Stepper: m.NewStepper(), known: map[string]bool{}}
}

func (g *graph) add(e edge, state []uint64) {
	g.key, _ = binary.Append(g.key[:0], binary.LittleEndian, state) // words always encode
	if !g.known[string(g.key)] {
		g.known[string(g.key)] = true
		g.nodes = append(g.nodes, node{e, slices.Clone(state)})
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

// survey searches the model for what there is to cover, and returns the routes, shortest first.
func (d *driver) survey() (g *graph, routes []route) {
	g = newGraph(d.Machine)
	for i, state := range d.initials[:min(len(d.initials), surveyOutcomes)] {
		g.add(edge{-1, i}, state)
	}
	routed := map[int]bool{}
	var waiting []int
	work := 0
	for at := 0; at < len(g.nodes); at++ {
		if work > surveyOutcomes || len(g.nodes)*d.Words > surveyWords {
			d.cover.wantAll()
			break
		}
		state := g.nodes[at].state
		waiting = d.positionsIn(state, waiting[:0])
		outcomes := g.Steps(state)
		work += len(outcomes) + 1
		for start, end := 0, 0; start < len(outcomes); start = end {
			for end < len(outcomes) && sameStep(&outcomes[start], &outcomes[end]) {
				end++
			}
			drivable := !anyCut(outcomes[start:end])
			for i := start; i < end; i++ {
				d.cover.goalsOf(&outcomes[i], waiting, func(goal int) {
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
					g.add(edge{at, i}, outcomes[i].Next)
				}
			}
		}
	}
	return g, routes
}

func sameStep(a, b *machine.Outcome) bool {
	return a.Transition == b.Transition && a.Run.Equal(b.Run) && a.Args.Equal(b.Args)
}

// positionsIn appends the position of each run in flight.
func (w *worlds) positionsIn(state []uint64, positions []int) []int {
	for transition := range w.Transitions {
		for run := range w.Runs(state, transition).Elements() {
			positions = append(positions, w.ProgramCounterOf(transition, run))
		}
	}
	return positions
}

// goalsOf yields the goals that an outcome meets in a state whose runs wait at some positions.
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
