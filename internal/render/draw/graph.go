// Package draw shows flows, traces and state graphs as Mermaid or DOT, and exports traces as ITF.
package draw

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Format is a language that something is drawn in.
type Format string

// The formats. Only a trace has the last two.
const (
	Mermaid  Format = "mermaid"
	DOT      Format = "dot"
	Sequence Format = "sequence" // a Mermaid sequence diagram
	ITF      Format = "itf"
)

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	if format := Format(name); format == Mermaid || format == DOT || format == Sequence || format == ITF {
		return format, nil
	}
	return "", errors.New("want mermaid, dot, sequence or itf")
}

type shape int

const (
	box shape = iota
	terminal
	decision
	subroutine
	slanted
)

// graph is what both Mermaid's flowcharts and DOT can show. Its labels are lines of plain text.
type graph struct {
	title  string
	groups []string
	nodes  []node
	edges  []edge
}

type node struct {
	label []string
	shape shape
	bad   bool
	group int // from 1, or 0 for none
}

type edge struct {
	from, to int
	label    []string
	dashed   bool
}

// add puts a node in the latest group, and returns its index.
func (g *graph) add(shape shape, label ...string) int {
	g.nodes = append(g.nodes, node{label: label, shape: shape, group: len(g.groups)})
	return len(g.nodes) - 1
}

func (g *graph) addBad(label ...string) int {
	id := g.add(terminal, label...)
	g.nodes[id].bad = true
	return id
}

func (g *graph) render(format Format) (string, error) {
	switch format {
	case Mermaid:
		return g.mermaid()
	case DOT:
		return g.dot(), nil
	case Sequence, ITF:
		// These show steps in order, which a graph does not have.
	}
	return "", fmt.Errorf("only a trace can be written as %s; add --trace, or choose mermaid or dot", format)
}

const longestLine = 120

// labelOf joins lines for a format, each shortened and escaped.
func labelOf(lines []string, escape func(string) string, newline string) string {
	var escaped []string
	for _, line := range lines {
		words := strings.Fields(strings.ReplaceAll(line, " -> ", " → "))
		text := report.Harmless(strings.Join(words, " "))
		if text != "" {
			escaped = append(escaped, escape(machine.Shorten(text, longestLine)))
		}
	}
	if more := len(escaped) - mostLines; more > 1 {
		escaped = append(escaped[:mostLines], "and "+report.Count(more, "other line"))
	}
	return strings.Join(escaped, newline)
}

const mostLines = 24
