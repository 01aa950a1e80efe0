package draw

import (
	"fmt"
	"strings"
)

var dotShapes = [...]string{
	box:        `shape=box`,
	terminal:   `shape=box, style=rounded`,
	decision:   `shape=diamond`,
	subroutine: `shape=box, peripheries=2`,
	slanted:    `shape=parallelogram`,
}

func (g *graph) dot() string {
	// Graphviz reads backslash escapes and HTML entities in a quoted label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`).Replace
	quote := func(lines ...string) string { return `"` + labelOf(lines, escape, `\n`) + `"` }
	var b strings.Builder
	fmt.Fprintf(&b, "digraph {\n  label=%s\n  labelloc=t\n", quote(g.title))
	g.eachNode(func(group int) {
		fmt.Fprintf(&b, "  subgraph cluster_%d {\n    label=%s\n", group, quote(g.groups[group-1]))
	}, func(indent string, id int, n node) {
		colour := ""
		if n.bad {
			colour = `, color="#cc0000", penwidth=2`
		}
		fmt.Fprintf(&b, "%sn%d [label=%s, %s%s]\n", indent, id, quote(n.label...), dotShapes[n.shape], colour)
	}, func() { b.WriteString("  }\n") })
	for _, e := range g.edges {
		style := ""
		if e.dashed {
			style = ", style=dashed"
		}
		fmt.Fprintf(&b, "  n%d -> n%d [label=%s%s]\n", e.from, e.to, quote(e.label...), style)
	}
	return b.String() + "}\n"
}

// eachNode visits the nodes, opening and closing each group around its own.
func (g *graph) eachNode(open func(group int), visit func(indent string, id int, n node), end func()) {
	for id, n := range g.nodes {
		if n.group == 0 {
			visit("  ", id, n)
			continue
		}
		if id == 0 || g.nodes[id-1].group != n.group {
			open(n.group)
		}
		visit("    ", id, n)
		if id+1 == len(g.nodes) || g.nodes[id+1].group != n.group {
			end()
		}
	}
}
