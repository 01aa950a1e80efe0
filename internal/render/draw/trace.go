package draw

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// mostNodes is the most states, or steps of a trace, that are drawn in any format.
const mostNodes = 2000

// Counterexample explores a model and draws the trace of a finding: the one named as NAME or KIND:NAME, or the first.
func Counterexample(ctx context.Context, m *verify.Model, name string, format Format, options verify.Options) (string, error) {
	options.States = format == ITF
	r, err := m.Run(ctx, options)
	if err != nil {
		return "", err
	}
	var names []string
	for i, f := range r.Findings {
		if f.Initial == nil {
			continue
		}
		names = append(names, f.Kind+":"+f.Name)
		if name == "" || name == f.Name || name == f.Kind+":"+f.Name {
			return Trace(m.Schema, &r.Findings[i], format)
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("there is no trace to draw: no finding has one, and the verdict is %s", r.Verdict)
	}
	return "", fmt.Errorf("no finding %s has a trace; there are %s", name, strings.Join(names, ", "))
}

// Trace draws a finding's trace, and its cycle if it has one. For ITF the report must have been made with States.
func Trace(schema *machine.Schema, f *report.Finding, format Format) (string, error) {
	steps := slices.Concat(f.Trace, f.Cycle)
	if slices.ContainsFunc(steps, func(step report.Step) bool { return step.Kind == report.StepOmitted }) {
		return "", fmt.Errorf("the path of %s %s is too long to export; make the model smaller", f.Kind, f.Name)
	}
	switch {
	case format == ITF:
		return itf(schema, f, steps)
	case len(steps) > mostNodes:
		return "", fmt.Errorf("too large to draw: the trace has %s, and the limit is %d; try --format itf",
			report.Count(len(steps), "step"), mostNodes)
	case format == Sequence:
		return sequence(f, steps)
	}
	g := &graph{title: f.Title()}
	first := []string{"initial state"}
	for _, setting := range f.Initially {
		first = append(first, setting.Name+" = "+setting.Value)
	}
	g.add(terminal, first...)
	for i, step := range steps {
		id := g.add(box, append([]string{fmt.Sprint(i+1, " ", step.Who(), " ", step.Text)}, step.Effects()...)...)
		g.edges = append(g.edges, edge{from: id - 1, to: id})
	}
	if len(f.Cycle) > 0 {
		g.edges = append(g.edges, edge{from: len(steps), to: len(f.Trace) + 1, label: []string{"for ever"}})
	}
	g.edges = append(g.edges, edge{from: len(steps), to: g.addBad(f.Title()), dashed: true})
	return g.render(format)
}

// sequence gives each run, action and block a lifeline.
func sequence(f *report.Finding, steps []report.Step) (string, error) {
	var head, body strings.Builder
	ids := map[string]string{}
	lifeline := func(name string) string {
		if ids[name] == "" {
			ids[name] = fmt.Sprint("p", len(ids))
			fmt.Fprintf(&head, "  participant %s as %s\n", ids[name], mermaidLabel(name))
		}
		return ids[name]
	}
	// Transitions go to the left of blocks.
	for _, step := range steps {
		lifeline(step.Who())
	}
	if len(steps) == 0 {
		lifeline("initial state")
	}
	for i, step := range steps {
		if i == len(f.Trace) {
			body.WriteString("  loop for ever\n")
		}
		who := lifeline(step.Who())
		target, arrow := who, "->>"
		if step.Kind == report.StepCall {
			target = lifeline(step.Block)
		}
		if step.Crash != "" || step.Failed != "" {
			arrow = "-x"
		}
		fmt.Fprintf(&body, "  %s%s%s: %s\n", who, arrow, target, mermaidLabel(fmt.Sprint(i+1, " ", step.Text)))
		if effects := step.Effects(); len(effects) > 0 {
			fmt.Fprintf(&body, "  Note over %s: %s\n", target, mermaidLabel(effects...))
		}
	}
	if len(f.Cycle) > 0 {
		body.WriteString("  end\n")
	}
	fmt.Fprintf(&body, "  Note over p0,p%d: %s\n", len(ids)-1, mermaidLabel("FAIL "+f.Title()))
	return fitMermaid("sequenceDiagram\n" + head.String() + body.String())
}
