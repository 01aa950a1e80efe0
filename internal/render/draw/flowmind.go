package draw

import (
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load/flowmind"
)

// flowMind draws a YAML flow's own nodes and edges, which its translation hides behind a dispatch loop.
func flowMind(title string, file *diag.File) *graph {
	g := &graph{title: title}
	stops, entry := flowmind.Outline(file)
	for _, stop := range stops {
		if stop.Step == "" {
			g.add(decision, stop.ID)
		} else {
			g.add(box, stop.ID, stop.Step)
		}
	}
	g.edges = append(g.edges, edge{from: g.add(terminal, title), to: entry})
	done := g.add(terminal, "done")
	for i, stop := range stops {
		for _, exit := range stop.Exits {
			e := edge{from: i, to: exit.To, dashed: exit.OnError}
			if exit.To == flowmind.End {
				e.to = done
			}
			if exit.Label != "" {
				e.label = []string{exit.Label}
			}
			g.edges = append(g.edges, e)
		}
	}
	return g
}
