package grammar

import "github.com/fgc/fgc/ast"

type (
	behaviourHead struct {
		Kind   string     `parser:"@('block' | 'flow' | 'proc' | 'action')"`
		Name   nameRule   `parser:"@@"`
		Params paramsRule `parser:"@@"`
		Result typeRule   `parser:"('->' @@)?"`
	}
	param struct {
		Name   nameRule   `parser:"@@"`
		Type   typeRule   `parser:"( ':' @@"`
		Domain domainRule `parser:"| 'in' @@ )?"`
	}
	accessClause struct {
		Names []nameRule `parser:"('reads' | 'writes') ('none' | @@ (',' @@)*)"`
	}
	namesClause struct {
		Names []nameRule `parser:"('key' | 'using') @@ (',' @@)*"`
	}
	valueClause struct {
		Value exprRule `parser:"('when' | 'requires' | 'ensures' | 'via') @@"`
	}
	countClause struct {
		Value exprRule `parser:"('limit' | 'concurrency') @@"`
		Each  bool     `parser:"@'each'?"`
	}
	budgetClause struct {
		Value  exprRule `parser:"'budget' @@"`
		Aborts bool     `parser:"@'aborts'?"`
	}
	crashClause struct {
		Policy nameRule `parser:"'on' 'crash' @@"`
	}
)

// behaviour reads a block, flow, proc or action.
func (p *parser) behaviour(doc string) ast.Decl {
	start := p.peek().Start
	b := &ast.Behaviour{Doc: doc}
	b.Fair = p.accept("fair")
	b.Extern = p.accept("extern")
	if !p.peek().is(behaviourWords...) {
		p.expectedOneOf("`block`, `flow` or `action`", behaviourWords)
	}
	head := match[behaviourHead](p)
	b.Kind = ast.BehaviourKind(head.Kind)
	b.Name = ident(head.Name)
	b.Params = params(head.Params)
	b.Result = head.Result
	for !p.at("{") && !p.stopped() {
		// The header goes on past the end of a line if a clause follows, or an indented word that may be a misspelt one.
		if next := p.peekAt(1); next.is(ClauseWords...) || next.Kind == Name && !atMargin(p.file, next) {
			p.skipLineEnds()
		}
		b.Clauses = append(b.Clauses, p.clause())
	}
	b.Body = p.body()
	b.Span = p.since(start)
	return b
}

// params reads a list of parameters in parentheses.
func (p *parser) params() []*ast.Param {
	if t := p.peek(); t.is("{", "->") || t.is(ClauseWords...) {
		end := p.since(p.lastEnd())
		p.report(CodeSyntax, end, "expected parameters after the name, even if there are none").edit("add `()`", end, "()")
		return nil
	}
	if !p.at("(") {
		p.expected("`(`")
	}
	return list(p, ")", func() *ast.Param {
		start := p.peek().Start
		parsed := match[param](p)
		if parsed.Type == nil && parsed.Domain == nil {
			p.missingColon()
			parsed.Type = p.typ()
		}
		return &ast.Param{Span: p.since(start), Name: ident(parsed.Name), Type: parsed.Type, Domain: parsed.Domain}
	})
}

// missingColon reports `name Type`, as Go would have it, and lets the type be read.
func (p *parser) missingColon() {
	if t := p.peek(); t.Kind != Name && t.Kind != Number {
		p.expected("`:` and a type")
		return
	}
	end := p.since(p.lastEnd())
	p.report(CodeSyntax, p.spanOf(p.peek()), "expected `:` between the name and its type").edit("add `:`", end, ":")
}

// clause reads one clause of a behaviour's header.
func (p *parser) clause() *ast.Clause {
	word := p.peek()
	c := &ast.Clause{Keyword: ast.ClauseKeyword(word.Text)}
	if word.Text == "on" {
		c.Keyword = ast.ClauseOnCrash
	}
	switch c.Keyword {
	case ast.ClauseReads, ast.ClauseWrites:
		c.Names = idents(match[accessClause](p).Names)
	case ast.ClauseKey, ast.ClauseUsing:
		c.Names = idents(match[namesClause](p).Names)
	case ast.ClauseWhen, ast.ClauseRequires, ast.ClauseEnsures:
		c.Value = match[valueClause](p).Value
	case ast.ClauseVia:
		c.Value = match[valueClause](p).Value
		if _, isCall := c.Value.(*ast.Call); !isCall {
			p.fail(CodeNotACall, p.since(word.Start), "`via` takes a call of a handler, as in `via http(url: \"...\")`")
		}
	case ast.ClauseLimit, ast.ClauseConcurrency:
		parsed := match[countClause](p)
		c.Value, c.Each = parsed.Value, parsed.Each
	case ast.ClauseBudget:
		parsed := match[budgetClause](p)
		c.Value, c.Aborts = parsed.Value, parsed.Aborts
	case ast.ClauseOnCrash:
		parsed := match[crashClause](p)
		c.Names = []*ast.Ident{ident(parsed.Policy)}
	case ast.ClausePatient, ast.ClauseIdempotent:
		p.next()
	default:
		p.expectedOneOf("`{` or a clause such as `reads`, `writes` or `when`", ClauseWords)
	}
	c.Span = p.since(word.Start)
	return c
}
