package grammar

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

type (
	letStmt struct {
		Name  nameRule `parser:"('let' | 'var') @@"`
		Type  typeRule `parser:"(':' @@)?"`
		Value exprRule `parser:"('=' @@)?"`
	}
	guardedBody struct {
		Cond exprRule `parser:"('if' | 'while') @@"`
		Body bodyRule `parser:"@@"`
	}
	forStmt struct {
		Var    nameRule   `parser:"'for' @@"`
		Domain domainRule `parser:"'in' @@"`
		Body   bodyRule   `parser:"@@"`
	}
	assertStmt struct {
		Cond    exprRule `parser:"'assert' @@"`
		Message textRule `parser:"(',' @@)?"`
	}
	chooseStmt struct {
		Var    nameRule   `parser:"'choose' @@"`
		Domain domainRule `parser:"'in' @@"`
		Filter exprRule   `parser:"('where' @@)?"`
	}
	branch struct {
		When exprRule `parser:"('either' | 'or') ('when' @@)?"`
		Body bodyRule `parser:"@@"`
	}
)

func (p *parser) body() *ast.Body { return p.bodyOf(p.statement) }

// bodyOf reads braces around what statement reads. A statement with an error is replaced by brokenStatement's.
func (p *parser) bodyOf(statement func() ast.Stmt) *ast.Body {
	start := p.peek().Start
	var stmts []ast.Stmt
	p.braced(false,
		func() { stmts = append(stmts, statement()) },
		func(first int) { stmts[len(stmts)-1] = p.brokenStatement(first) })
	return &ast.Body{Span: p.since(start), Stmts: stmts}
}

// brokenStatement returns the node for a statement with an error, whose tokens run from first to the cursor. If it was
// to declare a local, that stays declared, so that its uses raise no further errors.
func (p *parser) brokenStatement(first int) ast.Stmt {
	word := p.tokens[first]
	name := tokenAt(p.tokens, first+1)
	span := p.since(word.Start)
	// The local of a statement with a body ends with that body.
	declaresLocal := word.is(BindingWords...) && word.is(StatementWords...) && !word.is(bodyWords...)
	if !declaresLocal || name.Kind != Name {
		return &ast.BadStmt{Span: span}
	}
	return &ast.Let{
		Span: span, Mutable: word.Text == "var", Name: &ast.Ident{Span: p.spanOf(name), Name: name.Text},
		Value: &ast.BadExpr{Span: p.since(name.End())},
	}
}

// statement reads the statement that the next word opens, or else an assignment or a call. The word must also be in
// StatementWords, and in bodyWords if the statement has a body.
func (p *parser) statement() ast.Stmt {
	t := p.peek()
	span := func() diag.Span { return p.since(t.Start) }
	switch t.Text {
	case "let", "var":
		return p.let()
	case "if":
		return p.ifStmt()
	case "while":
		s := match[guardedBody](p)
		return &ast.While{Span: span(), Cond: s.Cond, Body: body(s.Body)}
	case "for":
		s := match[forStmt](p)
		return &ast.For{Span: span(), Var: ident(s.Var), Domain: s.Domain, Body: body(s.Body)}
	case "assert":
		s := match[assertStmt](p)
		return &ast.Assert{Span: span(), Cond: s.Cond, Message: text(s.Message)}
	case "choose":
		s := match[chooseStmt](p)
		return &ast.Choose{Span: span(), Var: ident(s.Var), Domain: s.Domain, Filter: s.Filter}
	case "break":
		p.next()
		return &ast.Break{Span: span()}
	case "continue":
		p.next()
		return &ast.Continue{Span: span()}
	case "mark":
		name := p.nameAfterWord()
		return &ast.Mark{Span: span(), Name: name}
	case "fail":
		name := p.nameAfterWord()
		return &ast.Fail{Span: span(), Name: name}
	case "return":
		return p.returnStmt()
	case "defer":
		return p.deferStmt()
	case "match":
		return p.matchStmt()
	case "either":
		return p.either()
	case "try":
		return p.try()
	}
	return p.simpleStatement()
}

// nameAfterWord passes a keyword, and reads the name after it.
func (p *parser) nameAfterWord() *ast.Ident {
	p.next()
	return p.name()
}

func (p *parser) let() ast.Stmt {
	word := p.peek()
	s := match[letStmt](p)
	mutable := word.Text == "var"
	if s.Value == nil && (!mutable || s.Type == nil) {
		p.expected("`=` and a value")
	}
	return &ast.Let{Span: p.since(word.Start), Mutable: mutable, Name: ident(s.Name), Type: s.Type, Value: s.Value}
}

func (p *parser) ifStmt() ast.Stmt {
	start := p.peek().Start
	s := match[guardedBody](p)
	stmt := &ast.If{Cond: s.Cond, Then: body(s.Body)}
	if t := p.peek(); t.is("elif", "elsif", "elseif") {
		p.fail(CodeSyntax, p.spanOf(t), "there is no %s", quote(t.Text)).replace("else if")
	}
	if p.accept("else") {
		p.descend()
		if p.at("if") {
			stmt.Else = p.ifStmt()
		} else {
			stmt.Else = p.body()
		}
		p.ascend()
	}
	stmt.Span = p.since(start)
	return stmt
}

func (p *parser) returnStmt() ast.Stmt {
	start := p.next().Start
	stmt := &ast.Return{}
	if !p.peek().endsStatement() {
		stmt.Value = p.expr()
	}
	stmt.Span = p.since(start)
	return stmt
}

func (p *parser) deferStmt() ast.Stmt {
	start := p.next().Start
	x := p.expr()
	call, isCall := x.(*ast.Call)
	if !isCall {
		p.fail(CodeNotACall, x.Where(), "`defer` takes one call, as in `defer Unlock(k)`")
	}
	return &ast.Defer{Span: p.since(start), Call: call}
}

// matchStmt reads a `match`. An arm with an error gets a BadExpr for its value, so that no value is said to be missing.
func (p *parser) matchStmt() ast.Stmt {
	start := p.next().Start
	stmt := &ast.Match{Subject: p.expr()}
	p.braced(true,
		func() { stmt.Arms = append(stmt.Arms, p.arm()) },
		func(first int) {
			span := p.since(p.tokens[first].Start)
			values := []ast.Expr{&ast.BadExpr{Span: span}}
			empty := &ast.Body{Span: p.since(span.End)}
			stmt.Arms[len(stmt.Arms)-1] = &ast.Arm{Span: span, Values: values, Body: empty}
		})
	stmt.Span = p.since(start)
	return stmt
}

func (p *parser) arm() *ast.Arm {
	first := p.peek()
	arm := &ast.Arm{}
	switch {
	case p.at("else"):
		p.next()
	case first.Text == "_" && !p.declares("_"):
		p.next()
		p.report(CodeSyntax, p.spanOf(first), "the arm for all other values is `else`").replace("else")
	default:
		arm.Values = commaSeparated(p, func() ast.Expr { return p.typeSuffixes(p.binary(sumLevel)) })
	}
	p.expect("=>")
	arm.Body = p.body()
	arm.Span = p.since(first.Start)
	return arm
}

// commaSeparated reads one or more items, with no comma after the last.
func commaSeparated[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) either() ast.Stmt {
	start := p.peek().Start
	stmt := &ast.Either{}
	for more := true; more; more = p.at("or") {
		word := p.peek()
		b := match[branch](p)
		stmt.Branches = append(stmt.Branches, &ast.Branch{Span: p.since(word.Start), When: b.When, Body: body(b.Body)})
	}
	stmt.Span = p.since(start)
	return stmt
}

func (p *parser) try() ast.Stmt {
	start := p.next().Start
	stmt := &ast.Try{Body: p.body()}
	if !p.at("catch") {
		p.expected("`catch`")
	}
	for p.at("catch") {
		word := p.next()
		catch := &ast.Catch{}
		if !p.at("{") {
			catch.Names = commaSeparated(p, p.name)
		}
		catch.Body = p.body()
		catch.Span = p.since(word.Start)
		stmt.Catches = append(stmt.Catches, catch)
	}
	stmt.Span = p.since(start)
	return stmt
}
