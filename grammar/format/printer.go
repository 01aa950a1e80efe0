package format

import (
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/grammar"
)

// frame is an open bracket, or the whole file.
type frame struct {
	indent   int  // the indentation of the closing bracket; what is inside has one level more
	items    bool // it holds statements or the like, rather than part of an expression
	tall     bool // each of its items gets a line
	inClause bool // a clause that began a line is still going on
}

// printer copies tokens and comments to a page, and decides the space between them.
type printer struct {
	text     string
	comments []ast.Comment // those that are still to be printed
	roles    roles

	out        page
	frames     []frame       // the open brackets, innermost last
	copied     int           // the offset after the last token or comment printed
	last       grammar.Token // the last token printed
	lastRole   role
	closedTall bool // the last token was the `}` of a tall frame
}

func (p *printer) print(tokens []grammar.Token) string {
	p.frames = []frame{{indent: -1, items: true, tall: true}}
	tall := p.tallBraces(tokens)
	for i, t := range tokens {
		if !p.isSeparator(tokens, i) {
			p.token(t, p.roles[i], tall[i])
		}
	}
	p.printComments(len(p.text), 0, false)
	return p.out.String()
}

// tallBraces marks each `{` that is on another line than its `}`, with something between them.
func (p *printer) tallBraces(tokens []grammar.Token) map[int]bool {
	tall := map[int]bool{}
	var open []int
	for i, t := range tokens {
		switch t.Text {
		case "{":
			open = append(open, i)
		case "}":
			first := open[len(open)-1]
			open = open[:len(open)-1]
			inside := p.text[tokens[first].End():t.Start]
			tall[first] = strings.Contains(inside, "\n") && strings.TrimLeft(inside, " \t\r\n;") != ""
		}
	}
	return tall
}

// isSeparator finds the commas and semicolons that are not copied: those between items, which are written afresh,
// and one that a closing bracket follows on its line.
func (p *printer) isSeparator(tokens []grammar.Token, i int) bool {
	if tokens[i].Text != "," {
		return tokens[i].Text == ";"
	}
	next, nextRole := tokens[i+1], p.roles[i+1]
	endsItem := next.Text == ";" || nextRole.has(startsItem) || next.Text == "}" && nextRole.has(bracesItems)
	return endsItem || closes(next) && !next.StartsLine
}

func closes(t grammar.Token) bool { return t.Text == ")" || t.Text == "]" || t.Text == "}" }

func opens(t grammar.Token) bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }

// token prints a token, after the separator, the comments and the space or line break that precede it. tall says that
// it is a `{` that opens a tall frame.
func (p *printer) token(t grammar.Token, r role, tall bool) {
	top := &p.frames[len(p.frames)-1]
	indent := top.indentOf(t, r)
	commented := len(p.comments) > 0 && p.comments[0].Start < t.Start
	broken := strings.Contains(p.text[p.copied:t.Start], "\n")
	breakLine := p.wantsBreak(t, r, *top, broken)
	firstInFrame := opens(p.last) || p.last.Text == ""
	if r.has(startsItem) && !firstInFrame && !breakLine {
		p.separate(r)
	}

	if commented {
		inner := indent
		if closes(t) {
			inner++
		}
		firstInFrame = p.printComments(t.Start, inner, firstInFrame)
		breakLine = p.breaksBefore(t.Start) > 0 || breakLine && !broken
	}
	if breakLine {
		spaced := !closes(t) && !firstInFrame && (commented || r.has(startsItem))
		p.out.newLine(indent, spaced && p.breaksBefore(t.Start) > 1)
	} else if p.wantsSpace(t, r, commented) {
		p.out.space()
	}
	p.out.write(t.Text)
	p.copied = t.End()
	p.last = t
	p.lastRole = r
	p.closedTall = closes(t) && top.tall
	p.track(t, r, tall)
}

// wantsSpace reports whether a space precedes a token that does not start a line. commented says that a comment does.
func (p *printer) wantsSpace(t grammar.Token, r role, commented bool) bool {
	if hugsPrevious(t, r) {
		return false
	}
	emptyBraces := p.last.Text == "{" && t.Text == "}"
	return commented || !hugsNext(p.last, p.lastRole) && !emptyBraces
}

// separate writes what stands between two items on one line.
func (p *printer) separate(item role) {
	if item.has(afterComma) {
		p.out.write(",")
	} else {
		p.out.write(";")
	}
}

// wantsBreak reports whether the token is to start a line. broken says whether it does so in the source.
func (p *printer) wantsBreak(t grammar.Token, r role, top frame, broken bool) bool {
	switch {
	case r.has(startsItem):
		return top.tall && (broken || opens(p.last) || !r.has(sharesLine))
	case r.has(bracesItems) && t.Text == "}":
		return top.tall
	case r.has(bracesItems):
		return r.has(ownLine)
	case r.has(continuesItem):
		return broken && !p.closedTall
	}
	return broken
}

// indentOf returns the indentation of a token that starts a line in the frame. A line that continues an item gets one
// level more than the item, and one that continues a clause gets two.
func (f frame) indentOf(t grammar.Token, r role) int {
	switch {
	case closes(t):
		return f.indent
	case !f.items || r.has(startsItem|continuesItem|bracesItems):
		return f.indent + 1
	case f.inClause && !r.has(startsClause):
		return f.indent + 3
	}
	return f.indent + 2
}

// track opens or closes a frame after a token has been printed.
func (p *printer) track(t grammar.Token, r role, tall bool) {
	top := &p.frames[len(p.frames)-1]
	top.inClause = r.has(startsClause) || top.inClause && !r.has(bracesItems)
	switch {
	case closes(t):
		p.frames = p.frames[:len(p.frames)-1]
	case r.has(bracesItems):
		p.frames = append(p.frames, frame{indent: top.indent + 1, items: true, tall: tall})
	case opens(t):
		p.frames = append(p.frames, frame{indent: p.out.indent()})
	}
}

// breaksBefore counts the source's line breaks between what was last printed and an offset.
func (p *printer) breaksBefore(offset int) int { return strings.Count(p.text[p.copied:offset], "\n") }

// printComments prints those before an offset. Each stays on a line of its own, or after code, as it was.
// It reports whether the frame's first line is still to come.
func (p *printer) printComments(before, indent int, firstInFrame bool) bool {
	for ; len(p.comments) > 0 && p.comments[0].Start < before; p.comments = p.comments[1:] {
		comment := p.comments[0]
		text := strings.TrimRight(comment.Source(), " \t")
		switch breaks := p.breaksBefore(comment.Start); {
		case breaks > 0 || p.out.isEmpty():
			p.out.newLine(indent, breaks > 1 && !firstInFrame)
			p.out.write(text)
			firstInFrame = false
		case strings.HasPrefix(text, "//"):
			p.out.trail(text)
		default:
			p.out.space()
			p.out.write(text)
		}
		p.copied = comment.End
	}
	return firstInFrame
}
