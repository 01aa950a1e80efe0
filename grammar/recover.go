package grammar

import (
	"strings"

	"github.com/fgc/fgc/diag"
)

// The parser recovers from an error in panic mode: it stops reading, returns up to the nearest list of items, and skips
// to where the next item can start. Indentation has no meaning in the language, but it guides the skipping, so that one
// missing brace does not swallow the declarations after it.

// fail reports an error after which the current item cannot be read. It is silent if the parser has already stopped, or
// is at text that the scanner has reported.
func (p *parser) fail(code diag.Code, span diag.Span, format string, args ...any) problem {
	silent := p.stopped() || p.peek().Kind == Invalid
	p.failed = true
	if silent {
		return unreported()
	}
	return p.report(code, span, format, args...)
}

// expected fails at the next token, and says what should have been there.
func (p *parser) expected(what string) problem {
	found := p.peek()
	after := ""
	if p.cursor() > 0 && !found.StartsLine {
		if before := p.tokens[p.cursor()-1]; before.Kind != terminator {
			after = " after " + before.describe()
		}
	}
	at := p.cursor()
	reported := p.fail(CodeSyntax, p.spanOf(found), "expected %s%s, found %s", what, after, found.describe())
	adviseOnHabit(reported, p.tokens, at)
	return reported
}

// closeBracket reads closing, the partner of open. The text in expected is for the error if that is absent.
func (p *parser) closeBracket(open Token, closing, expected string) {
	if p.accept(closing) {
		return
	}
	if t := p.peek(); open.unclosed && (t.Kind == terminator || t.Kind == endOfFile || t.is("{", "}")) {
		p.fail(CodeUnclosed, p.spanOf(open), "this %s is never closed", quote(open.Text)).
			edit("add "+quote(closing), p.since(p.lastEnd()), closing)
		return
	}
	p.expected(expected)
}

// braced reads `{ items }`, where commas may separate the items if commas is set. After an error in an item it skips to
// the next, and calls broken with the index of the failed item's first token.
func (p *parser) braced(commas bool, item func(), broken func(first int)) {
	open := p.peek()
	p.expect("{")
	if p.stopped() {
		return
	}
	p.descend()
	defer p.ascend()
	for {
		for p.peek().Kind == terminator {
			p.next()
		}
		t := p.peek()
		if p.accept("}") {
			if p.misaligned == nil && t.StartsLine && p.indent(t) < p.indent(open) {
				p.misaligned = &open
			}
			return
		}
		if p.leftBraces() {
			p.reportUnclosed(open)
			return
		}
		first := p.cursor()
		item()
		p.endItem(commas)
		if p.failed {
			p.skipItem(first, commas)
			broken(first)
		}
	}
}

// endItem requires a separator or a closing brace after an item.
func (p *parser) endItem(commas bool) {
	switch {
	case p.peek().endsStatement():
	case commas && p.at(","):
		p.next()
	case commas && p.tokens[p.cursor()-1].Text == "}": // The arms of a match need nothing between them.
	case commas:
		p.expected("`,` or the end of the line")
	default:
		p.expected("the end of the line")
	}
}

// leftBraces reports whether the file has ended, or the next declaration begun, inside braces.
func (p *parser) leftBraces() bool {
	t := p.peek()
	return t.Kind == endOfFile || atMargin(p.file, t) && opensDeclaration(p.tokens[p.cursor():])
}

// reportUnclosed reports a missing `}`, at most once in a declaration, and not if an earlier error may be its cause.
func (p *parser) reportUnclosed(open Token) {
	if p.bracesInDoubt {
		return
	}
	p.bracesInDoubt = true
	if p.misaligned != nil {
		p.report(CodeUnclosed, p.spanOf(*p.misaligned), "this `{` is never closed").advise("add its `}`")
		return
	}
	p.report(CodeUnclosed, p.spanOf(open), "this `{` is never closed").edit("add `}`", p.since(p.lastEnd()), "\n}")
}

// indent returns the indentation of a token's line, in bytes.
func (p *parser) indent(t Token) int {
	line := p.file.Text[p.file.LineStart(p.file.LineOf(t.Start)):t.Start]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// skipItem goes to the end of the statement, field or entry that began at first.
func (p *parser) skipItem(first int, commas bool) {
	p.skip(first, func(t Token, brackets int) bool {
		return t.Kind == terminator || t.Text == "}" || commas && brackets <= 0 && p.accept(",")
	})
}

// skipDeclaration goes to the next line that can start a declaration.
func (p *parser) skipDeclaration(first int) {
	p.skip(first, func(t Token, _ int) bool {
		starts := p.cursor() > first && p.tokens[p.cursor()-1].Kind == terminator && !t.is(ClauseWords...)
		return starts && (t.Kind == Name && atMargin(p.file, t) || opensDeclaration(p.tokens[p.cursor():]))
	})
}

// skip resumes parsing after an error in the item that began at first. It passes tokens until it is outside that item's
// braces and done returns true. done is also told how many round and square brackets are open. The bodies on the way
// are parsed, so that their errors are reported too.
func (p *parser) skip(first int, done func(t Token, brackets int) bool) {
	p.failed = false
	var braces, brackets int
	count := func(t Token) {
		switch t.Text {
		case "{":
			braces++
		case "}":
			braces = max(0, braces-1)
		case "(", "[":
			brackets++
		case ")", "]":
			brackets--
		}
		p.bracesInDoubt = p.bracesInDoubt || t.Kind == Invalid && strings.Contains(t.Text, "}")
	}
	for _, t := range p.tokens[first:p.cursor()] {
		count(t)
	}
	p.bracesInDoubt = p.bracesInDoubt || braces > 0
	hasBody := p.tokens[first].is(bodyWords...)
	for p.peek().Kind != endOfFile && (p.cursor() == first || !p.leftBraces()) {
		t := p.peek()
		switch {
		case braces == 0 && done(t, brackets):
			return
		case braces == 0 && hasBody && t.Text == "{" && p.peekAt(1).Kind == terminator:
			p.body()
		default:
			hasBody = hasBody && t.Text != "match"
			count(p.next())
		}
	}
}
