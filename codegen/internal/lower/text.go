package lower

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// oneLine replaces each stretch of white space by one space.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// excerpt is the start of a node's text, on one line.
func excerpt(n ast.Node) string {
	const most = 80
	source := n.Where().Source()
	text := []rune(oneLine(strings.ToValidUTF8(source[:min(len(source), 16*most)], "")))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}

// isFalse is the message for a condition that does not hold.
func isFalse(cond ast.Expr) string { return fmt.Sprintf("`%s` is false", excerpt(cond)) }

// guardText is all the `when` clauses of b as one condition.
func guardText(b *typecheck.Behaviour) string {
	texts := make([]string, len(b.When))
	for i, cond := range b.When {
		texts[i] = oneLine(cond.Where().Source())
	}
	return strings.Join(texts, " && ")
}
