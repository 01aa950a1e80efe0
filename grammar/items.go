package grammar

import "github.com/fgc/fgc/ast"

type (
	fieldTail struct {
		Type   typeRule   `parser:"@@"`
		Init   exprRule   `parser:"('=' @@)?"`
		Owners []nameRule `parser:"( 'owner' @@"`
		Append bool       `parser:"| @'append'"`
		Sealed bool       `parser:"| @'sealed'"`
		World  bool       `parser:"| @'world' )*"`
	}
	setting struct {
		Name  nameRule `parser:"@@"`
		Value exprRule `parser:"':' @@"`
	}
	textEntry struct {
		Text textRule `parser:"('boundary' | 'harm' | 'adversary' | 'blindspot') @@"`
	}
	namesEntry struct {
		Names []nameRule `parser:"('risk' | 'visible') @@ (',' @@)*"`
	}
	failureEntry struct {
		Text  textRule   `parser:"'failure' @@"`
		Names []nameRule `parser:"('caught' 'by' @@ (',' @@)*)?"`
	}
	assumeEntry struct {
		Text    textRule `parser:"'assume' @@"`
		Because textRule `parser:"('because' @@)?"`
		Unless  textRule `parser:"('unless' @@)?"`
	}
	skipEntry struct {
		Names   []nameRule `parser:"'skip' @@ (',' @@)*"`
		Because textRule   `parser:"('because' @@)?"`
	}
)

// wholeItems reads items in braces, and leaves out those with an error.
func wholeItems[T any](p *parser, commas bool, item func() T) (items []T) {
	p.braced(commas, func() { items = append(items, item()) }, func(int) { items = items[:len(items)-1] })
	return items
}

// members reads an enum's members. Those with an error after them stay declared.
func (p *parser) members() (names []*ast.Ident) {
	p.braced(true, func() {
		name := p.name()
		if !p.stopped() {
			names = append(names, name)
		}
	}, func(int) {})
	return names
}

// fields reads the fields of a record or of the state. One with an error after its name stays declared.
func (p *parser) fields() (fields []*ast.Field) {
	p.braced(true, func() { fields = append(fields, p.field()) }, func(first int) {
		last := len(fields) - 1
		if name := fields[last].Name; p.tokens[first].Kind == Name {
			fields[last] = &ast.Field{Span: p.from(name), Name: name, Type: &ast.BadExpr{Span: p.since(name.End)}}
		} else {
			fields = fields[:last]
		}
	})
	return fields
}

// field reads one field of a record or of the state.
func (p *parser) field() *ast.Field {
	doc := p.doc()
	name := p.name()
	if !p.accept(":") {
		p.missingColon()
	}
	f := match[fieldTail](p)
	var owner *ast.Ident
	for _, o := range idents(f.Owners) {
		if owner != nil {
			p.report(CodeSyntax, o.Span, "a field has only one owner")
		}
		owner = o
	}
	return &ast.Field{
		Span: p.from(name), Doc: doc, Name: name, Type: f.Type, Init: f.Init,
		Owner: owner, Append: f.Append, Sealed: f.Sealed, World: f.World,
	}
}

// setting reads one `name: value` of a connection.
func (p *parser) setting() *ast.Arg {
	start := p.peek().Start
	s := match[setting](p)
	return &ast.Arg{Span: p.since(start), Name: ident(s.Name), Value: s.Value}
}

// intentEntry reads the entry that the next word opens. That word must also be in IntentWords.
func (p *parser) intentEntry() *ast.IntentEntry {
	word := p.peek()
	entry := &ast.IntentEntry{Keyword: word.Text}
	switch word.Text {
	case "boundary", "harm", "adversary", "blindspot":
		entry.Text = text(match[textEntry](p).Text)
	case "risk", "visible":
		entry.Names = idents(match[namesEntry](p).Names)
	case "failure":
		e := match[failureEntry](p)
		entry.Text, entry.Names = text(e.Text), idents(e.Names)
	case "assume":
		e := match[assumeEntry](p)
		entry.Text, entry.Because, entry.Unless = text(e.Text), text(e.Because), text(e.Unless)
	case "skip":
		e := match[skipEntry](p)
		entry.Names, entry.Because = idents(e.Names), text(e.Because)
	default:
		p.expectedOneOf("an entry such as `boundary`, `failure` or `assume`", IntentWords)
	}
	entry.Span = p.since(word.Start)
	return entry
}
