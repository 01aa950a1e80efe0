package grammar

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// The levels of precedence of the binary operators, from the loosest to the tightest.
const (
	pipeLevel = iota + 1
	impliesLevel
	orLevel
	andLevel
	compareLevel
	sumLevel
	productLevel
)

// Precedence is how tightly a binary operator binds, from 1 for `|>`. It is 0 for any other text.
func Precedence(operator string) int {
	switch operator {
	case "|>":
		return pipeLevel
	case "implies":
		return impliesLevel
	case "||":
		return orLevel
	case "&&":
		return andLevel
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return compareLevel
	case "+", "-", "|":
		return sumLevel
	case "*", "/", "%", "&":
		return productLevel
	}
	return 0
}

func (p *parser) expr() ast.Expr { return p.binary(pipeLevel) }

// binary reads operands joined by operators of at least the given level, by precedence climbing.
func (p *parser) binary(level int) ast.Expr {
	outer := p.deepest
	p.deepest = 0
	p.descend()
	first := p.unary()
	x := p.operators(first, level)
	p.ascend()
	p.deepest = max(p.deepest, outer)
	return x
}

// operators reads the operators of at least the given level that follow x, with their right operands. All of them group
// to the left but `implies`.
func (p *parser) operators(x ast.Expr, least int) ast.Expr {
	for {
		op := p.meantOperator()
		level := Precedence(op)
		if level < least {
			return x
		}
		// A chain grows at the root, which pushes all that has been read one level down.
		p.reach(p.deepest + 1)
		if p.at("not") {
			x = p.notIn(x)
			continue
		}
		written := p.next()
		if written.Text != op {
			p.wrongOperator(written, op)
		}
		var y ast.Expr
		switch op {
		case "|>":
			x = p.pipe(x)
			continue
		case "implies":
			y = p.binary(level)
		case "in":
			y = p.domain()
		default:
			y = p.binary(level + 1)
		}
		x = &ast.Binary{Span: p.from(x), Op: op, OpSpan: p.spanOf(written), X: x, Y: y}
	}
}

// from returns the span from the start of a node to the last token read.
func (p *parser) from(first ast.Node) diag.Span { return p.since(first.Where().Start) }

// meantOperator returns the next token's text or, if that is another language's operator, the one that it stands for.
func (p *parser) meantOperator() string {
	switch t := p.peek(); {
	case t.Text == "and":
		return "&&"
	case t.Text == "or" && !p.peekAt(1).is("{", "when"):
		return "||"
	case t.Text == "=":
		return "=="
	case t.Text == "not" && p.peekAt(1).Text == "in":
		return "in"
	default:
		return t.Text
	}
}

func (p *parser) wrongOperator(written Token, meant string) {
	p.report(CodeWrongOperator, p.spanOf(written), "the operator here is %s, not %s", quote(meant), quote(written.Text)).
		replace(meant)
}

// notIn reads Python's `not in` after x, and reports it.
func (p *parser) notIn(x ast.Expr) ast.Expr {
	not := p.next()
	in := p.next()
	operator := p.spanOf(not).Through(p.spanOf(in))
	y := p.domain()
	span := p.from(x)
	if !p.stopped() {
		reported := p.report(CodeWrongOperator, operator, "there is no `not in`")
		reported.Fix = &diag.Fix{Title: "write `!(x in s)`", Edits: []diag.Edit{
			{Span: p.span(span.Start, span.Start), Text: "!("},
			{Span: operator, Text: "in"},
			{Span: p.since(span.End), Text: ")"},
		}}
	}
	membership := &ast.Binary{Span: span, Op: "in", OpSpan: operator, X: x, Y: y}
	return &ast.Unary{Span: span, Op: "!", X: membership}
}

// pipe reads the call after `x |>`, and makes x its first argument.
func (p *parser) pipe(x ast.Expr) ast.Expr {
	call := &ast.Call{Fun: p.name(), Args: []*ast.Arg{{Span: x.Where(), Value: x}}, Piped: true}
	if p.at("(") {
		call.Args = append(call.Args, p.args()...)
	}
	call.Span = p.from(x)
	return call
}

// unary reads an operand with its prefix operators and its suffixes.
func (p *parser) unary() ast.Expr {
	t := p.peek()
	switch {
	case t.Text == "not" && p.peekAt(1).startsOperand() && !p.peekAt(1).is("{", "[", "-") && !p.declares("not"):
		return p.not()
	case t.Text == "-" && p.peekAt(1).Text == leastMagnitude:
		return p.leastInteger()
	case t.Text == "!" || t.Text == "-":
		p.next()
		x := p.binary(productLevel + 1)
		return &ast.Unary{Span: p.since(t.Start), Op: t.Text, X: x}
	}
	return p.suffixes(p.operand())
}

// not reads Python's `not`, which takes in a whole comparison.
func (p *parser) not() ast.Expr {
	word := p.next()
	x := p.binary(compareLevel)
	span := p.since(word.Start)
	if !p.stopped() {
		fix := diag.Replace(p.span(word.Start, x.Where().Start), "!")
		if _, needsParens := x.(*ast.Binary); needsParens {
			fix.Edits[0].Text = "!("
			fix.Edits = append(fix.Edits, diag.Edit{Span: p.since(span.End), Text: ")"})
		}
		reported := p.report(CodeWrongOperator, p.spanOf(word), "the operator here is `!`, not `not`")
		reported.Fix = fix
	}
	return &ast.Unary{Span: span, Op: "!", X: x}
}

// suffixes reads the selectors, indexes and arguments that follow x.
func (p *parser) suffixes(x ast.Expr) ast.Expr {
	for {
		switch t := p.peek(); t.Text {
		case ".":
			p.next()
			name := p.name()
			x = &ast.Selector{Span: p.from(x), X: x, Name: name}
		case "[":
			p.next()
			index := p.expr()
			p.closeBracket(t, "]", "`]`")
			x = &ast.Index{Span: p.from(x), X: x, Index: index}
		case "(":
			args := p.args()
			x = &ast.Call{Span: p.from(x), Fun: x, Args: args}
		default:
			return x
		}
		p.reach(p.deepest + 1)
	}
}

// list reads items between the bracket that comes next and its partner. A comma may follow the last.
func list[T any](p *parser, closing string, item func() T) (items []T) {
	open := p.next()
	for {
		if closing == "}" {
			p.skipLineEnds()
		}
		if t := p.peek(); t.Text == closing || t.Kind == terminator || t.Kind == endOfFile {
			break
		}
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	if closing == "}" && p.peekAt(1).Text == "}" {
		p.skipLineEnds()
	}
	p.closeBracket(open, closing, "`,` or "+quote(closing))
	return items
}

func (p *parser) args() []*ast.Arg { return list(p, ")", p.arg) }

// arg reads one argument, which may have a name.
func (p *parser) arg() *ast.Arg {
	arg := &ast.Arg{}
	start := p.peek().Start
	if p.peekAt(1).is(":", "=") {
		arg.Name = p.name()
		t := p.next()
		if t.Text == "=" {
			p.report(CodeWrongOperator, p.spanOf(t), "a named argument takes `:`, and a comparison `==`").
				edit("write `:`", p.span(arg.Name.End, t.End()), ":")
		}
	}
	arg.Value = p.expr()
	arg.Span = p.since(start)
	return arg
}
