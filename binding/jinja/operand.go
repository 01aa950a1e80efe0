package jinja

import "strings"

// postfix reads an operand with its attributes, indexes and method calls.
func (p *parser) postfix() node {
	start := p.token.start
	x := p.operand()
	for p.is(".", "[", "(") {
		whose := p.since(start)
		literal := p.literalSince(start)
		switch p.take() {
		case "(":
			failf("%s cannot be called", whose)
		case "[":
			x = p.subscript(x, whose)
		default:
			if p.is("format") {
				checkBraceFormat(literal)
			}
			x = p.attribute(x, whose)
		}
	}
	return x
}

func (p *parser) attribute(x node, whose string) node {
	if index := p.token.value; isNumber(index) {
		p.jinjaOnly("an index after a dot")
		p.advance()
		return indexing(x, constant(index), whose)
	}
	name := p.name()
	if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		failf("the attribute `%s` is not supported", name)
	}
	if !p.is("(") {
		return indexing(x, constant(name), whose)
	}
	return p.call("method", methods(), name, x)
}

func indexing(x, key node, whose string) node {
	return func(e *env) Value { return e.item(e.value(x), e.value(key), whose) }
}

func (p *parser) subscript(x node, whose string) node {
	bounds := []node{constant(nil), constant(nil), constant(nil)}
	colons := 0
	for {
		if !p.is(":") && (colons == 0 || !p.is("]")) {
			bounds[colons] = p.expr()
		}
		if colons == 2 || !p.accept(":") {
			break
		}
		colons++
	}
	p.expect("]")
	if colons == 0 {
		return indexing(x, bounds[0], whose)
	}
	return func(e *env) Value { return e.slice(e.value(x), e.values(bounds)) }
}

func (p *parser) operand() node {
	switch {
	case p.token.kind == literal:
		return p.literal()
	case p.token.kind == word && !p.is("and", "or", "not", "in", "is", "if", "else"):
		return p.named()
	case p.accept("("):
		x := constant(Tuple{})
		if !p.is(")") {
			x = p.tuple(p.expr)
		}
		p.expect(")")
		return x
	case p.accept("["):
		var elements []node
		p.commaSeparated("]", func() { elements = append(elements, p.expr()) })
		return func(e *env) Value { return List(e.values(elements)) }
	case p.accept("{"):
		return p.dict()
	}
	p.unexpected("a value")
	return nil
}

// literal reads a number, or strings that stand side by side.
func (p *parser) literal() node {
	if v := p.token.value; isNumber(v) {
		p.advance()
		return constant(v)
	}
	start := p.token.start
	var text strings.Builder
	for ; sameType(p.token.value, ""); p.advance() {
		text.WriteString(p.token.value.(string))
	}
	p.lastLiteral = stringLiteral{start, p.previous, text.String()}
	return constant(text.String())
}

func (p *parser) named() node {
	if p.python {
		p.refuseForeign()
	}
	name := p.take()
	switch name {
	case "true", "True":
		return constant(true)
	case "false", "False":
		return constant(false)
	case "none", "None":
		return constant(nil)
	}
	if p.token.start == p.previous && sameType(p.token.value, "") {
		failf("a string with the prefix `%s`, such as an f-string, is not supported", name)
	}
	if p.is("(") {
		return p.call("function", functions(), name, constant(nil))
	}
	p.read = append(p.read, name)
	return func(e *env) Value { return e.lookUp(name) }
}

func (p *parser) commaSeparated(closer string, item func()) {
	for !p.is(closer) {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}

func (p *parser) dict() node {
	var keys, values []node
	p.commaSeparated("}", func() {
		keys = append(keys, p.expr())
		if p.is(",", "}") {
			failf("a set is not supported; write a list, and write a whole expression without {{ }}")
		}
		p.expect(":")
		values = append(values, p.expr())
	})
	return func(e *env) Value {
		dict := &Dict{}
		for i := range keys {
			key := e.value(keys[i])
			e.spend(4*stepCost + size(key))
			dict.Set(key, e.value(values[i]))
		}
		return dict
	}
}

// filtered reads the filters and tests that follow x, which began at an offset.
func (p *parser) filtered(x node, start int) node {
	for {
		literal := p.literalSince(start)
		switch {
		case p.accept("|"):
			if p.is("format") {
				checkPercentFormat(literal)
			}
			x = p.call("filter", filters(), p.name(), x)
		case p.accept("is"):
			negated := p.accept("not")
			x = p.call("test", predicates(), p.name(), x)
			if negated {
				x = negation(x)
			}
		default:
			return x
		}
	}
}
