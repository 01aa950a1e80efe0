package jinja

import (
	"fmt"
	"slices"
	"strings"
)

type parser struct {
	scanner
	python bool
	depth  int
	read   []string
	bound  map[string]bool
	// lastLiteral is the latest string that was read.
	lastLiteral stringLiteral
}

func newParser(source string, python bool) *parser {
	if len(source) > MaxSource {
		failf("the text has %d bytes; the limit is %d", len(source), MaxSource)
	}
	return &parser{scanner: scanner{source: source}, python: python, bound: map[string]bool{}}
}

func (p *parser) is(texts ...string) bool { return slices.Contains(texts, p.token.text) }

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) take() string {
	text := p.token.text
	p.advance()
	return text
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("`" + text + "`")
	}
}

func (p *parser) name() string {
	if p.token.kind != word {
		p.unexpected("a name")
	}
	return p.take()
}

func (p *parser) unexpected(wanted string) {
	p.refuseForeign()
	if p.token.kind == endOfText {
		failf("expected %s, found the end of the text", wanted)
	}
	failf("expected %s, found `%.40s`", wanted, p.token.text)
}

// nested counts one level of depth until the function that it returns is called.
func (p *parser) nested() func() {
	p.depth++
	checkDepth(p.depth)
	return func() { p.depth-- }
}

// tuple reads `a` or `a, b`.
func (p *parser) tuple(element func() node) node {
	elements := []node{element()}
	if !p.is(",") {
		return elements[0]
	}
	for p.accept(",") && p.token.kind > endOfTag && !p.is(")") {
		elements = append(elements, element())
	}
	return func(e *env) Value { return Tuple(e.values(elements)) }
}

func (p *parser) expr() node {
	defer p.nested()()
	x := p.or()
	for p.accept("if") {
		then := x
		condition := p.or()
		otherwise := constant("")
		if p.accept("else") {
			otherwise = p.expr()
		} else {
			p.jinjaOnly("`if` without `else`")
		}
		x = func(e *env) Value {
			if Truth(e.value(condition)) {
				return then(e)
			}
			return otherwise(e)
		}
	}
	return x
}

func constant(v Value) node { return func(*env) Value { return v } }

func (p *parser) or() node  { return p.logical("or", p.and) }
func (p *parser) and() node { return p.logical("and", p.not) }

func (p *parser) logical(op string, operand func() node) node {
	x := operand()
	for p.accept(op) {
		left, right := x, operand()
		x = func(e *env) Value {
			if v := e.value(left); Truth(v) == (op == "or") {
				return v
			}
			return right(e)
		}
	}
	return x
}

func (p *parser) not() node {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.nested()()
	return negation(p.not())
}

func negation(x node) node { return func(e *env) Value { return !Truth(e.value(x)) } }

// comparison reads a chain: a < b < c means a < b and b < c.
func (p *parser) comparison() node {
	first := p.operators(0)
	var ops []string
	var operands []node
	for p.is("==", "!=", "<", "<=", ">", ">=", "in", "not", "is") {
		op := p.take()
		switch op {
		case "not":
			p.expect("in")
			op = "not in"
		case "is":
			op = p.identity()
		}
		ops = append(ops, op)
		operands = append(operands, p.operators(0))
	}
	if len(ops) == 0 {
		return first
	}
	return func(e *env) Value {
		left := e.value(first)
		for i, op := range ops {
			right := e.value(operands[i])
			if !e.compare(op, left, right) {
				return false
			}
			left = right
		}
		return true
	}
}

// precedence lists the binary operators, loosest first.
var precedence = [][]string{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}

func (p *parser) operators(level int) node {
	start := p.token.start
	switch {
	case p.python && level == len(precedence)-1:
		return p.pythonFactor()
	case level == len(precedence):
		return p.filtered(p.unary(), start)
	}
	x := p.operators(level + 1)
	for p.is(precedence[level]...) {
		if p.is("~") {
			p.jinjaOnly("the operator `~`")
		}
		if p.is("%") {
			checkPercentFormat(p.literalSince(start))
		}
		x = operation(p.take(), x, p.operators(level+1))
	}
	return x
}

func operation(op string, x, y node) node {
	return func(e *env) Value { return e.binary(op, e.value(x), e.value(y)) }
}

func (p *parser) unary() node {
	if p.is("-", "+") {
		return p.signed(p.unary)
	}
	return p.postfix()
}

func (p *parser) signed(operand func() node) node {
	defer p.nested()()
	sign, x := p.take(), operand()
	return func(e *env) Value {
		negated := e.negate(e.value(x))
		if sign == "+" {
			return e.negate(negated)
		}
		return negated
	}
}

// since quotes the source from an offset to the last token taken, for a message.
func (p *parser) since(start int) string {
	return fmt.Sprintf("`%.60s`", strings.TrimSpace(p.source[start:p.previous]))
}
