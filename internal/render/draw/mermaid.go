package draw

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Mermaid refuses more than this unless the page that shows it says otherwise.
const (
	mermaidEdges      = 500
	mermaidCharacters = 50000
)

var mermaidShapes = [...][2]string{
	box:        {`["`, `"]`},
	terminal:   {`(["`, `"])`},
	decision:   {`{"`, `"}`},
	subroutine: {`[["`, `"]]`},
	slanted:    {`[/"`, `"/]`},
}

func (g *graph) mermaid() (string, error) {
	if len(g.edges) > mermaidEdges {
		return "", fmt.Errorf("too large to draw: it has %d edges, and Mermaid takes %d; try --format dot",
			len(g.edges), mermaidEdges)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "flowchart TD\n  %%%% %s\n", mermaidLabel(g.title))
	g.eachNode(func(group int) {
		fmt.Fprintf(&b, "  subgraph g%d [\"%s\"]\n", group, mermaidLabel(g.groups[group-1]))
	}, func(indent string, id int, n node) {
		class := ""
		if n.bad {
			class = ":::bad"
		}
		brackets := mermaidShapes[n.shape]
		fmt.Fprintf(&b, "%sn%d%s%s%s%s\n", indent, id, brackets[0], mermaidLabel(n.label...), brackets[1], class)
	}, func() { b.WriteString("  end\n") })
	for _, e := range g.edges {
		arrow := "-->"
		if e.dashed {
			arrow = "-.->"
		}
		if strings.Join(e.label, "") != "" {
			arrow += `|"` + mermaidLabel(e.label...) + `"|`
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", e.from, arrow, e.to)
	}
	return fitMermaid(b.String() + "  classDef bad stroke:#cc0000,stroke-width:3px\n")
}

func fitMermaid(text string) (string, error) {
	if n := len(utf16.Encode([]rune(text))); n > mermaidCharacters {
		return "", fmt.Errorf("too large to draw: it has %d characters, and Mermaid takes %d; try --format dot",
			n, mermaidCharacters)
	}
	return text, nil
}

// mermaidLabel is never empty, which would be a syntax error.
func mermaidLabel(lines ...string) string {
	if label := labelOf(lines, mermaidText, "<br/>"); label != "" {
		return label
	}
	return "#160;"
}

// mermaidText writes as an entity each character that could mean something to Mermaid's preprocessor, its lexers,
// Markdown, KaTeX or HTML. It lists those that are safe, so a new meaning for another does no harm.
func mermaidText(text string) string {
	var b strings.Builder
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		safe := inWord(i) || strings.ContainsRune(",=?/{}[]→…", r)
		switch r {
		case ' ':
			safe = !strings.HasSuffix(b.String(), "direction") // "direction TB" is a statement, even within quotes
		case '_':
			safe = inWord(i-1) && inWord(i+1)
		case '(':
			safe = i == 0 || runes[i-1] != ']' // a link
		case '.', ')', '+', '-', '!':
			safe = strings.Trim(string(runes[:i]), "0123456789") != "" // the marker of a list
		case 'ﬂ':
			safe = false // Mermaid's own placeholder for an entity
		}
		if safe {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
