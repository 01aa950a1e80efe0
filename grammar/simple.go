package grammar

import "github.com/fgc/fgc/ast"

// simpleStatement reads an assignment or a call.
func (p *parser) simpleStatement() ast.Stmt {
	t := p.peek()
	switch {
	case opensDeclaration(p.tokens[p.cursor():]):
		p.fail(CodeWrongPlace, p.spanOf(t), "%s declares something for the whole model and cannot stand in braces", quote(t.Text)).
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

// foreignAssignment reads the assignments that Go has and this language lacks.
func (p *parser) foreignAssignment(target ast.Expr) ast.Stmt {
	op, written := p.next(), target.Where().Source()
	if op.Text == "-" {
		p.next()
	}
	operator := p.since(op.Start)
	meant := written + " " + op.Text[:1] + "= 1"
	var stmt ast.Stmt = &ast.BadStmt{Span: p.from(target)}
	if op.is(":=", "*=", "/=") {
		value := p.expr()
		meant = written + " = " + written + " " + op.Text[:1] + " (" + value.Where().Source() + ")"
		stmt = &ast.BadStmt{Span: p.from(target)}
		if op.Text == ":=" {
			meant = written + " = " + value.Where().Source()
			if name, isName := target.(*ast.Ident); isName {
				meant, stmt = "let "+meant, &ast.Let{Span: p.from(target), Mutable: true, Name: name, Value: value}
			}
		}
	}
	if !p.stopped() {
		p.report(CodeWrongOperator, operator, "there is no %s", quote(operator.Source())).
			edit("write "+quote(meant), p.from(target), meant)
	}
	return stmt
}

func (p *parser) notAStatement(x ast.Expr) {
	if t := p.peek(); t.Kind != terminator && t.Kind != endOfFile && t.Text != "}" {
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

func (p *parser) expectation() ast.Stmt {
	start, stmt := p.next().Start, &ast.Expect{}
	word, after := p.peek(), p.peekAt(1)
	switch {
	case word.Text == "violation" && after.Kind == Name:
		stmt.Kind = ast.ExpectKind(p.next().Text)
		stmt.Names = commaSeparated(p, p.name)
	case word.is("review", "limitation") && after.Kind == String:
		stmt.Kind = ast.ExpectKind(p.next().Text)
		stmt.Reason = p.text()
	case word.Text == "some" && after.startsOperand() && (!after.is("(", "[", "-") || !p.declares("some")):
		stmt.Kind = ast.ExpectKind(p.next().Text)
		stmt.Cond = p.expr()
	default:
		stmt.Cond = p.expr()
	}
	stmt.Span = p.since(start)
	return stmt
}
