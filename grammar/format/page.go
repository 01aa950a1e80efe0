package format

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const indentation = "  "

// page collects lines, and aligns the comments that end neighbouring ones.
type page struct{ lines []line }

type line struct {
	indent  int
	code    []byte
	comment string
}

func (p *page) isEmpty() bool { return len(p.lines) == 0 }

func (p *page) current() *line { return &p.lines[len(p.lines)-1] }

func (p *page) indent() int { return p.current().indent }

func (p *page) newLine(indent int, afterBlank bool) {
	if afterBlank && !p.isEmpty() {
		p.lines = append(p.lines, line{})
	}
	p.lines = append(p.lines, line{indent: indent})
}

// write drops carriage returns, which mean nothing even in a raw string.
func (p *page) write(text string) {
	p.current().code = append(p.current().code, strings.ReplaceAll(text, "\r", "")...)
}

func (p *page) space() { p.write(" ") }

func (p *page) trail(comment string) { p.current().comment = comment }

// aligns reports whether the comment that ends l may be aligned with that of another line.
func (l line) aligns(with line) bool {
	return l.comment != "" && l.indent == with.indent && !bytes.ContainsRune(l.code, '\n')
}

func (p *page) String() string {
	var out strings.Builder
	for rest := p.lines; len(rest) > 0; {
		// The next count lines have their comments in one column.
		count := 1
		width := utf8.RuneCount(rest[0].code)
		for ; count < len(rest) && rest[0].aligns(rest[count]) && rest[count].aligns(rest[0]); count++ {
			width = max(width, utf8.RuneCount(rest[count].code))
		}
		for _, l := range rest[:count] {
			out.WriteString(strings.Repeat(indentation, min(l.indent, deepestIndent)))
			out.Write(l.code)
			if l.comment != "" {
				out.WriteString(strings.Repeat(" ", min(width-utf8.RuneCount(l.code), widestGap)+1))
				out.WriteString(l.comment)
			}
			out.WriteByte('\n')
		}
		rest = rest[count:]
	}
	return out.String()
}

// These keep one very long line, or absurd nesting, from padding every line near it.
const (
	widestGap     = 80
	deepestIndent = 40
)
