package grammar

import (
	"math"
	"strconv"

	"github.com/fgc/fgc/ast"
)

// operand reads a name, a literal, or an expression that a bracket or a keyword opens.
func (p *parser) operand() ast.Expr {
	t := p.peek()
	switch {
	case t.Kind == Number:
		return p.integer()
	case t.Kind == String:
		return p.text()
	case t.Kind == Name && !p.atCountOrSum():
		return p.name()
	}
	switch t.Text {
	case "true", "false":
		p.next()
		return &ast.BoolLit{Span: p.spanOf(t), Value: t.Text == "true"}
	case "none":
		p.next()
		return &ast.NoneLit{Span: p.spanOf(t)}
	case "(":
		return p.paren(func() ast.Expr { return p.typeSuffixes(p.expr()) })
	case "{":
		elems := list(p, "}", p.expr)
		return &ast.SetLit{Span: p.since(t.Start), Elems: elems}
	case "[":
		elems := list(p, "]", p.expr)
		return &ast.ListLit{Span: p.since(t.Start), Elems: elems}
	case "if":
		return p.ifExpr()
	case "forall", "exists", "count", "sum":
		q := match[quantifier](p)
		return &ast.Quantifier{Span: p.since(t.Start), Op: t.Text, Var: ident(q.Var), Domain: q.Domain, Body: q.Body}
	}
	p.expected("a value")
	return &ast.BadExpr{Span: p.since(t.Start)}
}

// atCountOrSum reports whether a `count` or `sum` comes next. Those words are not reserved, so they open a quantifier
// only before `x in`.
func (p *parser) atCountOrSum() bool {
	return p.peek().is("count", "sum") && p.peekAt(1).Kind == Name && p.peekAt(2).Text == "in"
}

type quantifier struct {
	Var    nameRule   `parser:"('forall' | 'exists' | 'count' | 'sum') @@"`
	Domain domainRule `parser:"'in' @@"`
	Body   exprRule   `parser:"':' @@"`
}

// paren reads parentheses around what inside reads.
func (p *parser) paren(inside func() ast.Expr) ast.Expr {
	open := p.next()
	x := inside()
	p.closeBracket(open, ")", "`)`")
	return &ast.Paren{Span: p.since(open.Start), X: x}
}

func (p *parser) ifExpr() ast.Expr {
	p.descend()
	defer p.ascend()
	start := p.next().Start
	x := &ast.IfExpr{}
	x.Cond = p.expr()
	x.Then = p.bracedValue()
	if !p.accept("else") {
		p.expected("`else`").advise("an `if` that gives a value needs both branches")
	}
	if p.at("if") {
		x.Else = p.ifExpr()
	} else {
		x.Else = p.bracedValue()
	}
	x.Span = p.since(start)
	return x
}

// bracedValue reads one branch of an `if` that gives a value.
func (p *parser) bracedValue() ast.Expr {
	p.expect("{")
	p.skipLineEnds()
	x := p.expr()
	p.skipLineEnds()
	p.expect("}")
	return x
}

// name reads a name. A reserved word is reported, but read as a name if what follows shows that it is meant as one.
func (p *parser) name() *ast.Ident {
	t := p.peek()
	after := p.peekAt(1)
	switch {
	case t.Kind == Name:
		p.next()
	case t.Kind == Reserved && (after.Kind == terminator || after.is(":", "=", "(", ")", ",", "{", "}", "in")):
		p.next()
		p.report(CodeReservedWord, p.spanOf(t), "%s is a reserved word and cannot be a name", quote(t.Text)).
			advise("choose another name")
	default:
		p.expected("a name")
	}
	return &ast.Ident{Span: p.spanOf(t), Name: t.Text}
}

// text reads a string literal.
func (p *parser) text() *ast.StringLit {
	if p.peek().Kind != String {
		p.expected("a string in double quotes")
		return &ast.StringLit{Span: p.spanOf(p.peek())}
	}
	t := p.next()
	value, err := strconv.Unquote(t.Text)
	if err != nil {
		p.report(CodeBadString, p.spanOf(t), "this string has an unknown escape").advise("write a backslash as `\\\\`")
	}
	return &ast.StringLit{Span: p.spanOf(t), Value: value}
}

func (p *parser) integer() ast.Expr {
	t := p.next()
	value, err := strconv.ParseInt(t.Text, 10, 64)
	if err != nil {
		p.report(CodeBadNumber, p.spanOf(t), "%s is too large: the greatest number is %d",
			quote(t.Text), int64(math.MaxInt64))
		return &ast.BadExpr{Span: p.spanOf(t)}
	}
	return &ast.IntLit{Span: p.spanOf(t), Value: value}
}

// leastMagnitude is the digits of the least int64. They are too large for a number unless a minus sign precedes them.
const leastMagnitude = "9223372036854775808"

// leastInteger reads a minus sign and leastMagnitude as one literal.
func (p *parser) leastInteger() ast.Expr {
	sign := p.next()
	digits := p.next()
	return &ast.IntLit{Span: p.spanOf(sign).Through(p.spanOf(digits)), Value: math.MinInt64}
}
