package grammar

import "github.com/fgc/fgc/ast"

// typ reads a type. Any expression is accepted in its place, for the typechecker to judge.
func (p *parser) typ() ast.Expr {
	p.descend()
	defer p.ascend()
	t := p.peek()
	switch {
	case p.atConstructor(0):
		return p.optional(p.constructor())
	case t.Text == "(" && p.atConstructor(1):
		return p.optional(p.paren(p.typ))
	case t.Text == "[" || t.Text == "{" || !t.startsOperand():
		p.expected("a type").advise("write a type such as `bool`, `0..3`, `set[T]`, `list[T, 2]` or `map[K]V`")
	}
	return p.typeSuffixes(p.binary(sumLevel))
}

// domain reads what follows `in`: a type, a range or a collection.
func (p *parser) domain() ast.Expr {
	if p.atConstructor(0) && p.constructsType() {
		return p.typ()
	}
	return p.typeSuffixes(p.binary(sumLevel))
}

// atConstructor reports whether `map[`, `set[`, `list[` or `bag[` comes n tokens ahead.
func (p *parser) atConstructor(n int) bool {
	return p.peekAt(n+1).Text == "[" && p.peekAt(n).is("map", "set", "list", "bag")
}

// constructsType tells a type such as `list[T, 2]` from an element of a field that is named `list`, since those words
// are not reserved. A list or bag type has a comma in its brackets, and a map type has its element type after them.
func (p *parser) constructsType() bool {
	if p.at("set") {
		return !p.declares("set")
	}
	const longestType = 256 // in tokens; looking further would be quadratic in the nesting
	for n, depth := 1, 0; n < longestType; n++ {
		switch t := p.peekAt(n); {
		case t.is("(", "[", "{"):
			depth++
		case t.is(")", "]", "}"):
			depth--
			if depth == 0 {
				after := p.peekAt(n + 1)
				return p.at("map") && (after.Kind == Name || after.Kind == Number) && !p.declares("map")
			}
		case t.Text == "," && depth == 1:
			return true
		case t.Kind == terminator || t.Kind == endOfFile:
			return false
		}
	}
	return false
}

// constructor reads a map, set, list or bag type.
func (p *parser) constructor() ast.Expr {
	word := p.next()
	open := p.next()
	inner := p.typ()
	var capacity ast.Expr
	if word.is("list", "bag") {
		if !p.accept(",") {
			p.expected("`,` and a capacity").advise("every type is finite: write `" + word.Text + "[T, 4]`")
		}
		capacity = p.expr()
	}
	p.closeBracket(open, "]", "`]`")
	if word.Text == "map" {
		elem := p.typ()
		return &ast.MapType{Span: p.since(word.Start), Key: inner, Elem: elem}
	}
	return &ast.CollectionType{Span: p.since(word.Start), Keyword: word.Text, Elem: inner, Cap: capacity}
}

// typeSuffixes reads the `..hi` and the `?` that may follow x, and make a type of it.
func (p *parser) typeSuffixes(x ast.Expr) ast.Expr {
	if t := p.peek(); t.is("..", "..<") {
		p.next()
		hi := p.binary(sumLevel)
		x = &ast.Range{Span: p.from(x), Lo: x, Hi: hi, Exclusive: t.Text == "..<"}
	}
	return p.optional(x)
}

// optional reads the `?` that may follow x.
func (p *parser) optional(x ast.Expr) ast.Expr {
	if p.accept("?") {
		return &ast.OptionalType{Span: p.from(x), Elem: x}
	}
	return x
}
