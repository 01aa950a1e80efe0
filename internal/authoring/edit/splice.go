package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

// An item of a list either has a line to itself, or shares one and is parted from its neighbours by a separator.
// What is put beside it follows suit.

const blank = " \t\r"

// list is a kind of list: what parts its items on one line, and the source around a list that is parsed alone.
type list struct{ what, separator, open, close string }

var (
	declarations = list{"declarations", "; ", "", ""}
	fields       = list{"fields", ", ", "state {\n", "\n}"}
	members      = list{"members", ", ", "enum E {\n", "\n}"}
	clauses      = list{"clauses", " ", "block B()\n", "\n{}"}
	statements   = list{"statements", "; ", "flow F() {\n", "\n}"}
	steps        = list{"a scenario's statements", "; ", "scenario S {\n", "\n}"}
	entries      = list{"an intent's entries", "; ", "intent {\n", "\n}"}
	value        = list{"one expression", "", "const C = ", ""}
)

// admit refuses a text that is not items of the list and nothing else, so that none can close a brace or open a comment.
func (l list) admit(text string) error {
	file, problems := grammar.Parse(diag.NewFile("", l.open+text+l.close))
	if problems.HasErrors() {
		return fmt.Errorf("the text is not %s: %s", l.what, describe(problems[0]))
	} else if l != declarations && len(file.Decls) != 1 {
		return fmt.Errorf("the text is not %s: it goes on to another declaration", l.what)
	}
	return nil
}

func (e *editor) splice(start, end int, text string) []diag.Edit {
	return []diag.Edit{{Span: diag.Span{File: e.file.Source, Start: start, End: end}, Text: text}}
}

func (e *editor) lineStart(offset int) int {
	return e.file.Source.LineStart(e.file.Source.LineOf(offset))
}

func (e *editor) lineEnd(offset int) int {
	return e.lineStart(offset) + len(e.file.Source.Line(e.file.Source.LineOf(offset)))
}

func (e *editor) indentAt(offset int) string {
	line := e.text()[e.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (e *editor) startsLine(offset int) bool {
	return offset <= e.lineStart(offset)+len(e.indentAt(offset))
}

// restOfLine finds the end of an item's line, and says whether only separators and comments lie before it.
func (e *editor) restOfLine(offset int) (end int, empty bool) {
	for {
		offset = len(e.text()) - len(strings.TrimLeft(e.text()[offset:], " \t,;"))
		at := slices.IndexFunc(e.file.Comments, func(c ast.Comment) bool { return c.Start == offset })
		if at < 0 {
			return e.lineEnd(offset), offset >= e.lineEnd(offset)
		}
		offset = e.file.Comments[at].End
	}
}

// docStart is where the comments directly above an item begin, or else the item.
func (e *editor) docStart(offset int) int {
	for _, c := range slices.Backward(e.file.Comments) {
		if c.End <= offset {
			between := e.text()[c.End:offset]
			if strings.TrimSpace(between) != "" || strings.Count(between, "\n") > 1 || !e.startsLine(c.Start) {
				break
			}
			offset = c.Start
		}
	}
	return offset
}

// Documented is the source of a part, with the comments above it.
func Documented(file *ast.File, part Part) diag.Span {
	span := part.Where()
	span.Start = (&editor{file: file}).docStart(span.Start)
	return span
}

// indented moves a text's later lines from under its first to an indentation. It leaves the insides of strings alone.
func indented(text, indent string) string {
	tokens, _ := grammar.Scan(diag.NewFile("", text))
	own := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	var out strings.Builder
	offset := 0
	for line := range strings.Lines(text) {
		for len(tokens) > 0 && tokens[0].End() <= offset {
			tokens = tokens[1:]
		}
		if inToken := len(tokens) > 0 && tokens[0].Start < offset; inToken || strings.TrimSpace(line) == "" {
			out.WriteString(line)
		} else {
			out.WriteString(indent + strings.TrimPrefix(line, own))
		}
		offset += len(line)
	}
	return strings.TrimSpace(out.String())
}

// fitted is a text that can stand before what follows an offset: a comment at its end must not swallow that.
func (e *editor) fitted(text string, start, next int) string {
	text = indented(text, e.indentAt(start))
	_, comments := grammar.Scan(diag.NewFile("", text))
	endsInComment := len(comments) > 0 && comments[len(comments)-1].End == len(text)
	if endsInComment && strings.TrimSpace(e.text()[next:max(next, e.lineEnd(next))]) != "" {
		text += "\n" + e.indentAt(start)
	}
	return text
}

func (l list) lineBreak() string {
	if l == declarations {
		return "\n\n"
	}
	return "\n"
}

func (e *editor) insertAfter(l list, item diag.Span, text string) []diag.Edit {
	if end, empty := e.restOfLine(item.End); empty {
		indent := e.indentAt(item.Start)
		return e.splice(end, end, l.lineBreak()+indent+indented(text, indent))
	}
	return e.splice(item.End, item.End, l.separator+e.fitted(text, item.Start, item.End))
}

func (e *editor) insertBefore(l list, item diag.Span, text string) []diag.Edit {
	if start := e.docStart(item.Start); e.startsLine(start) {
		return e.splice(start, start, indented(text, e.indentAt(start))+l.lineBreak()+e.indentAt(start))
	}
	text = e.fitted(text, item.Start, item.Start)
	if strings.TrimSpace(text) == text {
		text += l.separator
	}
	return e.splice(item.Start, item.Start, text)
}

// appendTo adds to the list in the braces that end a span.
func appendTo[Item ast.Node](e *editor, l list, braces diag.Span, items []Item, text string) ([]diag.Edit, error) {
	if len(items) > 0 {
		return e.insertAfter(l, items[len(items)-1].Where(), text), nil
	} else if !strings.HasSuffix(braces.Source(), "}") {
		return nil, fmt.Errorf("the brace on line %d is not closed; replace the whole declaration", lineOf(braces))
	}
	closing := braces.End - 1
	indent := e.indentAt(braces.Start)
	start := len(strings.TrimRight(e.text()[:closing], blank+"\n"))
	return e.splice(start, closing, "\n"+indent+"  "+indented(text, indent+"  ")+"\n"+indent), nil
}

func (e *editor) overwrite(item diag.Span, text string) []diag.Edit {
	return e.splice(item.Start, item.End, e.fitted(text, item.Start, item.End))
}

// delete removes an item with one separator, and its line if it has that to itself.
func (e *editor) delete(item diag.Span) []diag.Edit {
	text := e.text()
	end, endsLine := e.restOfLine(item.End)
	if endsLine && e.startsLine(item.Start) {
		start := e.lineStart(item.Start)
		end = nextLine(text, end)
		gapAbove := start == e.file.Source.LineStart(1) || strings.TrimSpace(text[e.lineStart(start-1):start]) == ""
		if gapAbove && strings.TrimSpace(text[end:nextLine(text, end)]) == "" {
			end = nextLine(text, end)
		}
		return e.splice(start, end, "")
	}
	rest := strings.TrimLeft(text[item.End:], " \t")
	if !endsLine && (e.startsLine(item.Start) || strings.IndexAny(rest, ",;") == 0) {
		return e.splice(item.Start, len(text)-len(strings.TrimLeft(rest, " \t,;")), "")
	}
	return e.splice(len(strings.TrimRight(text[:item.Start], " \t,;")), item.End, "")
}

func nextLine(text string, offset int) int {
	if at := strings.IndexByte(text[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(text)
}
