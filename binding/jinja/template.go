package jinja

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// statement is a compiled piece of a template.
type statement func(*env)

var (
	tagPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[{%#][-+]?`) })
	endRawPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(\s*\{%-|\{%\+?)\s*endraw\s*(-%\}\s*|\+?%\})`)
	})
)

// normalizeLines does as Jinja does: every line ends in a line feed, but for the last.
func normalizeLines(source string) string {
	return strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
}

func (e *env) run(body []statement) {
	for _, s := range body {
		e.spend(stepCost)
		s(e)
	}
}

func (e *env) print(text string) {
	e.spend(len(text))
	e.out.WriteString(text)
}

func plain(text string) statement { return func(e *env) { e.print(text) } }

// statements reads up to a tag that opens with one of ends, and returns that word with the rest of its tag unread.
// With no ends it reads to the end of the text.
func (p *parser) statements(ends ...string) (body []statement, end string) {
	defer p.nested()()
	for {
		rest := p.source[p.at:]
		tag := tagPattern().FindStringIndex(rest)
		if tag == nil {
			if len(ends) > 0 {
				failf("`{%% %s %%}` is missing", ends[len(ends)-1])
			}
			return append(body, plain(rest)), ""
		}
		text, opener := rest[:tag[0]], rest[tag[0]:tag[1]]
		if strings.HasSuffix(opener, "-") {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		body = append(body, plain(text))
		p.at = p.at + tag[1]
		switch opener[1] {
		case '#':
			p.comment()
		case '{':
			body = append(body, p.output())
		default:
			p.openTag("%}")
			keyword := p.name()
			if slices.Contains(ends, keyword) {
				return body, keyword
			}
			body = append(body, p.tag(keyword))
		}
	}
}

func (p *parser) openTag(closer string) {
	p.closer = closer
	p.advance()
}

func (p *parser) closeTag() {
	if p.token.kind != endOfTag {
		p.unexpected("`" + p.closer + "`")
	}
	if p.token.text[0] == '-' {
		p.skipSpace()
	}
}

func (p *parser) comment() {
	inside, _, closed := strings.Cut(p.source[p.at:], "#}")
	if !closed {
		failf("a comment is never closed")
	}
	p.at += len(inside) + len("#}")
	if strings.HasSuffix(inside, "-") {
		p.skipSpace()
	}
}

func (p *parser) output() statement {
	p.openTag("}}")
	x := p.tuple(p.expr)
	p.closeTag()
	return func(e *env) {
		text := e.text(e.value(x))
		if e.escape != nil && !e.isSafe(text, safeInURL) {
			e.spend(e.out.Len())
			text = e.escape(e.out.String(), text)
		}
		e.print(text)
	}
}

func (p *parser) tag(keyword string) statement {
	switch keyword {
	case "if":
		return p.ifTag()
	case "for":
		return p.forTag()
	case "set":
		targets := p.targets()
		p.expect("=")
		x := p.tuple(p.expr)
		p.closeTag()
		return func(e *env) { e.assign(targets, e.value(x)) }
	case "raw":
		p.closeTag()
		rest := p.source[p.at:]
		end := endRawPattern().FindStringIndex(rest)
		if end == nil {
			failf("`{%% endraw %%}` is missing")
		}
		p.at += end[1]
		return plain(rest[:end[0]])
	case "elif", "else", "endif", "endfor", "endraw":
		failf("`{%% %s %%}` is out of place", keyword)
	case "include", "import", "from", "extends":
		failf("the tag `%s` is not supported: templates read no files", keyword)
	}
	failf("the tag `%s` is not supported", keyword)
	return nil
}

// section closes a tag and reads what it holds.
func (p *parser) section(ends ...string) ([]statement, string) {
	p.closeTag()
	return p.statements(ends...)
}

func (p *parser) ifTag() statement {
	var conditions []node
	var bodies [][]statement
	for end := "if"; end != "endif"; {
		var body []statement
		if end == "else" {
			conditions = append(conditions, constant(true))
			body, end = p.section("endif")
		} else {
			conditions = append(conditions, p.tuple(p.expr))
			body, end = p.section("elif", "else", "endif")
		}
		bodies = append(bodies, body)
	}
	p.closeTag()
	return func(e *env) {
		if i := slices.IndexFunc(conditions, func(condition node) bool { return Truth(e.value(condition)) }); i >= 0 {
			e.run(bodies[i])
		}
	}
}

func (p *parser) targets() (names []string) {
	for more := true; more; more = p.accept(",") {
		name := p.name()
		names = append(names, name)
		p.bound[name] = true
	}
	return names
}

func (e *env) unpack(v Value, count int) []Value {
	elements := e.iterate(v)
	if len(elements) != count {
		failf("expected %d values to unpack, found %d", count, len(elements))
	}
	return elements
}

func (e *env) assign(targets []string, v Value) {
	values := []Value{v}
	if len(targets) > 1 {
		values = e.unpack(v, len(targets))
	}
	for i, name := range targets {
		e.spend(4*stepCost + len(name))
		e.scopes[len(e.scopes)-1].Set(name, values[i])
	}
}

func (e *env) scoped(f func()) {
	e.scopes = append(e.scopes, &Dict{})
	f()
	e.scopes = e.scopes[:len(e.scopes)-1]
}

func (p *parser) forTag() statement {
	targets, keep := p.targets(), constant(true)
	p.expect("in")
	source := p.tuple(p.or)
	if p.accept("if") {
		keep = p.expr()
	}
	p.bound["loop"] = true
	var otherwise []statement
	body, end := p.section("else", "endfor")
	if end == "else" {
		otherwise, _ = p.section("endfor")
	}
	p.closeTag()
	return func(e *env) {
		var kept []Value
		for _, v := range e.iterate(e.value(source)) {
			e.scoped(func() {
				e.assign(targets, v)
				if Truth(e.value(keep)) {
					kept = append(kept, v)
				}
			})
		}
		for i, v := range kept {
			e.scoped(func() {
				e.assign(targets, v)
				e.assign([]string{"loop"}, e.loopInfo(kept, i))
				e.run(body)
			})
		}
		if len(kept) == 0 {
			e.scoped(func() { e.run(otherwise) })
		}
	}
}

func (e *env) loopInfo(elements []Value, i int) *Dict {
	e.spend(32 * stepCost)
	info, n := &Dict{}, len(elements)
	info.Set("index", fromInt(i+1))
	info.Set("index0", fromInt(i))
	info.Set("revindex", fromInt(n-i))
	info.Set("revindex0", fromInt(n-i-1))
	info.Set("length", fromInt(n))
	info.Set("first", i == 0)
	info.Set("last", i == n-1)
	if i > 0 {
		info.Set("previtem", elements[i-1])
	}
	if i < n-1 {
		info.Set("nextitem", elements[i+1])
	}
	return info
}
