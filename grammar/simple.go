package grammar

import "github.com/fgc/fgc/ast"

// simpleStatement reads an assignment or a call.
func (p *parser) simpleStatement() ast.Stmt {
	t := p.peek()
	switch {
	case opensDeclaration(p.tokens[p.cursor():]):
		p.fail(CodeWrongPlace, p.spanOf(t),
			"%s declares something for the whole model and cannot stand in braces", quote(t.Text)).
			advise("move it to the top level; a local is declared with `let`")
	case t.Text == "expect" && p.peekAt(1).Kind == Name || t.Text == "given" && p.peekAt(1).Text == "{":
		p.fail(CodeWrongPlace, p.spanOf(t), "%s belongs directly in a scenario", quote(t.Text))
	case t.Text == "{" || !t.startsOperand():
		p.expected("a statement")
	}
	p.deepest = p.depth
	target := p.unary()
	switch op := p.peek(); {
	case op.is("=", "+=", "-="):
		p.next()
		value := p.expr()
		return &ast.Assign{Span: p.from(target), Op: op.Text, Target: target, Value: value}
	case op.is(":=", "++", "*=", "/=") || op.Text == "-" && p.peekAt(1).Text == "-":
		return p.foreignAssignment(target)
	}
	x := p.operators(target, pipeLevel)
	if _, isCall := x.(*ast.Call); !isCall {
		p.notAStatement(x)
	}
	return &ast.ExprStmt{Span: x.Where(), X: x}
}

// foreignAssignment reads and reports an assignment that Go has and this language lacks: `:=`, `++`, `--`, `*=` or `/=`.
func (p *parser) foreignAssignment(target ast.Expr) ast.Stmt {
	op := p.next()
	if op.Text == "-" {
		p.next() // The scanner reads `--` as two tokens.
	}
	operator := p.since(op.Start)
	var value ast.Expr
	if op.is(":=", "*=", "/=") {
		value = p.expr()
	}
	span := p.from(target)
	var stmt ast.Stmt = &ast.BadStmt{Span: span}

	left := target.Where().Source()
	arithmetic := op.Text[:1]
	var meant string
	switch name, isName := target.(*ast.Ident); {
	case value == nil:
		meant = left + " " + arithmetic + "= 1"
	case op.Text != ":=":
		meant = left + " = " + left + " " + arithmetic + " (" + value.Where().Source() + ")"
	case isName:
		meant = "let " + left + " = " + value.Where().Source()
		// The local is declared all the same, so that its uses raise no further errors.
		stmt = &ast.Let{Span: span, Mutable: true, Name: name, Value: value}
	default:
		meant = left + " = " + value.Where().Source()
	}
	if !p.stopped() {
		p.report(CodeWrongOperator, operator, "there is no %s", quote(operator.Source())).
			edit("write "+quote(meant), span, meant)
	}
	return stmt
}

// notAStatement reports an expression that stands as a statement and is no call.
func (p *parser) notAStatement(x ast.Expr) {
	if !p.peek().endsStatement() {
		p.expected("`=` or a call")
		return
	}
	reported := p.fail(CodeNotACall, x.Where(), "this value is not used: a statement is a call or an assignment")
	switch x := x.(type) { //nolint:gochecksumtype // It only picks advice for an error that is already reported.
	case *ast.Binary:
		if x.Op == "==" {
			reported.edit("write `=` to assign", x.OpSpan, "=")
		}
	case *ast.Ident, *ast.Selector:
		reported.advise("add `()` to call it, or `return` to give it back")
	}
}

// scenarioStatement reads a `given`, an `expect` or an input.
func (p *parser) scenarioStatement() ast.Stmt {
	t := p.peek()
	switch {
	case t.Text == "given" && p.peekAt(1).Text == "{":
		p.next()
		given := p.body()
		return &ast.Given{Span: p.since(t.Start), Body: given}
	case t.Text == "expect" && (p.peekAt(1).Text != "(" || !p.declares("expect")):
		return p.expectation()
	}
	stmt := p.statement()
	if _, isInput := stmt.(*ast.ExprStmt); !isInput {
		p.fail(CodeWrongPlace, p.spanOf(t), "a scenario holds only `given`, inputs and `expect`").
			advise("change the state inside `given { }`")
	}
	return stmt
}

// expectation reads an `expect`. The word after it is a keyword only if what follows that fits.
func (p *parser) expectation() ast.Stmt {
	start := p.next().Start
	stmt := &ast.Expect{Kind: ast.ExpectAll}
	word := p.peek()
	after := p.peekAt(1)
	switch {
	case word.Text == "violation" && after.Kind == Name:
		p.next()
		stmt.Kind = ast.ExpectViolation
		stmt.Names = commaSeparated(p, p.name)
	case word.is("review", "limitation") && after.Kind == String:
		p.next()
		stmt.Kind = ast.ExpectKind(word.Text)
		stmt.Reason = p.text()
	case word.Text == "some" && after.startsOperand() && (!after.is("(", "[", "-") || !p.declares("some")):
		p.next()
		stmt.Kind = ast.ExpectSome
		stmt.Cond = p.expr()
	default:
		stmt.Cond = p.expr()
	}
	stmt.Span = p.since(start)
	return stmt
}
