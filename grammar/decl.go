package grammar

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

type (
	importDecl struct {
		Path textRule `parser:"'import' @@"`
	}
	valueDecl struct {
		Name  nameRule `parser:"('const' | 'id') @@"`
		Value exprRule `parser:"'=' @@"`
	}
	typeDecl struct {
		Name nameRule `parser:"'type' @@"`
		Type typeRule `parser:"'=' @@"`
	}
	funcDecl struct {
		Name   nameRule   `parser:"'func' @@"`
		Params paramsRule `parser:"@@"`
		Result typeRule   `parser:"'->' @@"`
		Value  exprRule   `parser:"'=' @@"`
	}
	propertyDecl struct {
		Name   nameRule   `parser:"('invariant' | 'settled' | 'stable' | 'reachable' | 'goal' | 'eventually') @@"`
		Params paramsRule `parser:"((?= '(') @@)?"`
		First  exprRule   `parser:"':' @@"`
		Second exprRule   `parser:"('leadsto' @@)?"`
		Within exprRule   `parser:"('within' @@)?"`
	}
	lawDecl struct {
		Name  nameRule `parser:"'law' @@"`
		When  string   `parser:"@('after' | 'before')"`
		Block nameRule `parser:"@@"`
		Cond  exprRule `parser:"':' @@"`
	}
	fairMarkDecl struct {
		Names []nameRule `parser:"'fair' 'mark' @@ (',' @@)*"`
	}
	override struct {
		Name  nameRule `parser:"@@"`
		Value exprRule `parser:"'=' @@"`
	}
)

// declarations reads the whole file. A declaration with an error outside its braces becomes a BadDecl.
func (p *parser) declarations() (decls []ast.Decl) {
	previousBroken := false
	for {
		for p.peek().Kind == terminator {
			p.next()
		}
		t := p.peek()
		first := p.cursor()
		errors := len(p.errors)
		if t.Kind == endOfFile {
			return decls
		}
		p.bracesInDoubt = false
		p.misaligned = nil
		// After an error, a stray `}` or an indented statement is most likely the rest of that declaration.
		p.failed = previousBroken && !t.is(DeclarationWords...) && (t.Text == "}" || !atMargin(p.file, t))
		decl := p.declaration()
		if next := p.peek(); next.Kind != terminator && next.Kind != endOfFile && !next.StartsLine {
			p.expected("the end of the line")
		}
		if p.failed {
			p.skipDeclaration(first)
			decl = p.brokenDeclaration(first)
		}
		decls = append(decls, decl)
		previousBroken = len(p.errors) > errors
	}
}

// brokenDeclaration returns the BadDecl for the tokens from first to the cursor, with the name that they seem to declare.
func (p *parser) brokenDeclaration(first int) ast.Decl {
	bad := &ast.BadDecl{Span: p.since(p.tokens[first].Start)}
	for p.tokens[first].is("fair", "extern") {
		first++
	}
	declaresName := !p.tokens[first].is("model", "mark", "concurrency", "crashes")
	name := tokenAt(p.tokens, first+1)
	if declaresName && name.Kind == Name && name.End() <= bad.End {
		bad.Name = &ast.Ident{Span: p.spanOf(name), Name: name.Text}
	}
	return bad
}

// declaration reads the declaration that the next word opens. That word must also be in DeclarationWords.
func (p *parser) declaration() ast.Decl {
	t := p.peek()
	doc := p.doc()
	span := func() diag.Span { return p.since(t.Start) }
	switch t.Text {
	case "model":
		name := p.nameAfterWord()
		return &ast.ModelDecl{Span: span(), Doc: doc, Name: name}
	case "import":
		d := match[importDecl](p)
		return &ast.Import{Span: span(), Path: text(d.Path)}
	case "const":
		d := match[valueDecl](p)
		return &ast.ConstDecl{Span: span(), Doc: doc, Name: ident(d.Name), Value: d.Value}
	case "id":
		d := match[valueDecl](p)
		return &ast.IDDecl{Span: span(), Doc: doc, Name: ident(d.Name), Count: d.Value}
	case "type":
		d := match[typeDecl](p)
		return &ast.TypeDecl{Span: span(), Doc: doc, Name: ident(d.Name), Type: d.Type}
	case "enum":
		name := p.nameAfterWord()
		members := p.members()
		return &ast.EnumDecl{Span: span(), Doc: doc, Name: name, Members: members}
	case "record":
		name := p.nameAfterWord()
		fields := p.fields()
		return &ast.RecordDecl{Span: span(), Doc: doc, Name: name, Fields: fields}
	case "state":
		p.next()
		fields := p.fields()
		return &ast.StateDecl{Span: span(), Doc: doc, Fields: fields}
	case "func":
		d := match[funcDecl](p)
		return &ast.FuncDecl{
			Span: span(), Doc: doc, Name: ident(d.Name), Params: params(d.Params), Result: d.Result, Value: d.Value,
		}
	case "fair", "extern", "block", "flow", "proc", "action":
		if t.Text == "fair" && p.peekAt(1).Text == "mark" {
			d := match[fairMarkDecl](p)
			return &ast.FairMark{Span: span(), Names: idents(d.Names)}
		}
		return p.behaviour(doc)
	case "invariant", "settled", "stable", "reachable", "goal", "eventually":
		return p.property(doc)
	case "law":
		d := match[lawDecl](p)
		return &ast.Law{
			Span: span(), Doc: doc, Name: ident(d.Name), Block: ident(d.Block), Before: d.When == "before", Cond: d.Cond,
		}
	case "concurrency", "crashes":
		p.next()
		value := p.expr()
		return &ast.Bound{Span: span(), Keyword: t.Text, Value: value}
	case "serial":
		p.next()
		return &ast.Bound{Span: span(), Keyword: t.Text}
	case "scenario":
		return p.scenario(doc)
	case "intent":
		p.next()
		entries := wholeItems(p, false, p.intentEntry)
		return &ast.Intent{Span: span(), Entries: entries}
	case "connection":
		name := p.nameAfterWord()
		settings := wholeItems(p, true, p.setting)
		return &ast.Connection{Span: span(), Doc: doc, Name: name, Settings: settings}
	}
	if t.Text == "always" || t.Text == "assert" {
		p.expected("a declaration").replace("invariant")
		return nil
	}
	p.expectedOneOf("a declaration such as `state`, `block`, `flow` or `invariant`", DeclarationWords)
	return nil
}

// expectedOneOf is expected for a place that takes one of some words. It offers the one nearest to what is written.
func (p *parser) expectedOneOf(what string, words []string) {
	found := p.peek()
	reported := p.expected(what)
	if near := diag.Nearest(found.Text, words); found.Kind == Name && near != "" {
		reported.replace(near)
	}
}

// property reads an invariant or any other kind of property.
func (p *parser) property(doc string) ast.Decl {
	word := p.peek()
	d := match[propertyDecl](p)
	property := &ast.Property{
		Span: p.since(word.Start), Doc: doc, Keyword: word.Text, Name: ident(d.Name), Params: params(d.Params),
		Cond: d.First, Within: d.Within,
	}
	if d.Second != nil {
		property.Premise, property.Cond = d.First, d.Second
	}
	return property
}

func (p *parser) scenario(doc string) ast.Decl {
	start := p.peek().Start
	scenario := &ast.Scenario{Doc: doc, Name: p.nameAfterWord()}
	if p.accept("with") {
		scenario.With = commaSeparated(p, func() *ast.Arg {
			start := p.peek().Start
			o := match[override](p)
			return &ast.Arg{Span: p.since(start), Name: ident(o.Name), Value: o.Value}
		})
	}
	scenario.Body = p.bodyOf(p.scenarioStatement)
	scenario.Span = p.since(start)
	return scenario
}
