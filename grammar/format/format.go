// Package format prints .flow source in its one style.
//
// As gofmt does, it leaves to the author where a long line breaks and whether a body fits on one. It copies the
// tokens and comments in order, and decides only the space between them and the separators between items.
package format

import (
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

// Source returns the file's text, formatted. A file with syntax errors comes back as it is, with those errors.
// A byte-order mark stays, and every line ends as the first one does.
func Source(file *diag.File) (string, diag.List) {
	tree, problems := grammar.Parse(file)
	if problems.HasErrors() {
		return file.Text, problems
	}
	return Tree(tree), nil
}

// Tree is Source for a file that has been parsed, and has no syntax error.
func Tree(tree *ast.File) string {
	file := tree.Source
	tokens, comments := grammar.Scan(file)
	p := printer{text: file.Text, comments: comments, roles: findRoles(tree, tokens)}
	text := p.print(tokens)
	if first, _, _ := strings.Cut(file.Text, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return file.Text[:file.LineStart(1)] + text
}
