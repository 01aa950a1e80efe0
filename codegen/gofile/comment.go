package gofile

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// Comment is a line comment for each of the lines, which may be any text. One that starts with a tab is preformatted.
func Comment(lines ...string) *jen.Statement {
	comment := jen.Null()
	for i, line := range lines {
		if i > 0 {
			comment.Line()
		}
		// The space keeps the line from being a directive.
		lead := "// "
		if strings.HasPrefix(line, "\t") {
			lead = "//\t"
			line = line[1:]
		}
		comment.Comment(strings.TrimSpace(lead + Printable(line)))
	}
	return comment
}

// Printable replaces each character that could end a line, or would not show, with a space.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
