package draw

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

const mostSteps = 10 * mostNodes

// States explores a model in process, and draws every state and step with the findings marked.
// The model must have been loaded with NoReduce, so that each step leads to the very state that is drawn.
func States(ctx context.Context, m *verify.Model, format Format, options verify.Options) (string, error) {
	const advice = "lower its constants with -D, or try --concurrency 1 or --serial"
	stepped := m.Machine()
	search := explore.Options{MaxStates: mostNodes, MaxTime: options.MaxTime, MaxMemory: options.MaxMemory}
	if options.MaxStates > 0 {
		search.MaxStates = min(options.MaxStates, mostNodes)
	}
	// Labelled steps are large, so they are kept only once a bare search has shown that they are few.
	result := explore.Run(ctx, stepped, search)
	search.KeepGraph = true
	if result.Stop == explore.Exhausted && result.Transitions <= mostSteps {
		result = explore.Run(ctx, stepped, search)
	}
	switch {
	case result.Err != nil:
		return "", result.Err
	case result.Stop == explore.StateCap || result.States > search.MaxStates:
		return "", fmt.Errorf("too large to draw: the model has more than %s; %s", report.Count(search.MaxStates, "state"), advice)
	case result.Stop != explore.Exhausted:
		return "", fmt.Errorf("the search did not finish (%s), so there is no graph to draw", result.Stop)
	case result.Drawing == nil:
		return "", fmt.Errorf("too large to draw: the model has more than %s; %s", report.Count(mostSteps, "transition"), advice)
	}
	g := &stateGraph{schema: m.Schema, graph: graph{title: m.Schema.Model}, drawing: result.Drawing}
	g.addStates(result.Findings)
	g.addSteps()
	return g.render(format)
}

type stateGraph struct {
	graph
	schema  *machine.Schema
	drawing *explore.Drawing
}

func failure(kind, name string) string { return "FAIL " + kind + " " + name }

func (g *stateGraph) mark(id int, kind, name string) {
	if n := &g.nodes[id]; !slices.Contains(n.label, failure(kind, name)) {
		n.label = slices.Insert(n.label, 0, failure(kind, name))
		n.bad = true
	}
}

func (g *stateGraph) addStates(findings []explore.Finding) {
	for _, state := range g.drawing.States {
		g.add(box, report.Describe(g.schema, state)...)
	}
	start := g.add(terminal, "start")
	for id := range g.drawing.Initial {
		g.edges = append(g.edges, edge{from: start, to: id})
	}
	for _, mark := range g.drawing.Marks {
		g.mark(mark.State, g.schema.CheckSites[mark.Site].Kind, g.schema.CheckSites[mark.Site].Name)
	}
	for _, f := range findings {
		if f.Trace == nil {
			g.addBad(failure(f.Kind, f.Name))
		} else if f.Liveness != nil {
			last := f.Trace.Last()
			isLast := func(state []uint64) bool { return slices.Equal(state, last) }
			g.mark(slices.IndexFunc(g.drawing.States, isLast), f.Kind, f.Name)
		}
	}
}

// addSteps draws the steps between two states as one edge, and a finding that ends a step as a node.
func (g *stateGraph) addSteps() {
	drawn, ended := map[[2]int]int{}, map[string]int{}
	for _, e := range g.drawing.Edges {
		step := report.StepOf(g.schema, g.drawing.States[e.From], &e.Outcome)
		var violated []string
		for _, violation := range e.Outcome.Violations {
			violated = append(violated, failure(g.schema.CheckSites[violation.Site].Kind, g.schema.CheckSites[violation.Site].Name))
		}
		if e.To < 0 {
			key := strings.Join(violated, "\n")
			if ended[key] == 0 {
				ended[key] = g.addBad(violated...)
			}
			e.To, violated = ended[key], nil
		}
		between := [2]int{e.From, e.To}
		if drawn[between] == 0 {
			drawn[between] = len(g.edges)
			g.edges = append(g.edges, edge{from: e.From, to: e.To, dashed: true})
		}
		line := strings.Join(slices.Concat([]string{step.Mover + " " + step.Text}, step.Remarks(), violated), ", ")
		shared := &g.edges[drawn[between]]
		shared.dashed = shared.dashed && step.Crash != ""
		if !slices.Contains(shared.label, line) {
			shared.label = append(shared.label, line)
		}
	}
}
