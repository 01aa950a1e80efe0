package typecheck

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// unparsedName stands for a declaration that had a syntax error.
type unparsedName struct{ Named }

// declareAll makes an object for every top-level name and every mark, without looking at what any of them means.
func (c *checker) declareAll() {
	for i, file := range c.Files {
		var name *ast.Ident
		for _, decl := range file.Decls {
			if model, ok := decl.(*ast.ModelDecl); ok && model.Name != nil {
				if name != nil {
					d := c.errorf(Duplicate, model.Name, "the model already has a name")
					note(d, name, "it is named here")
					continue
				}
				name = model.Name
			}
			c.declare(decl)
			ast.Inspect(decl, c.scan)
		}
		if i == 0 {
			c.Name = modelName(file, name)
		}
	}
}

// modelName returns the declared name or, if that is nil, one made from the file's: lock_order.flow holds LockOrder.
func modelName(file *ast.File, declared *ast.Ident) string {
	if declared != nil {
		return declared.Name
	}
	name := ""
	if file.Source != nil {
		base := filepath.Base(file.Source.Name)
		stem := strings.TrimSuffix(base, filepath.Ext(base))
		for _, word := range strings.FieldsFunc(stem, notLetterOrDigit) {
			name += capitalised(word)
		}
	}
	if name == "" || unicode.IsDigit([]rune(name)[0]) {
		return "Model" + name
	}
	return name
}

func notLetterOrDigit(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func capitalised(word string) string {
	letters := []rune(word)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

// named returns the Named for a declared name, which is nil after some syntax errors.
func named(name *ast.Ident, doc string) Named {
	if name == nil {
		return Named{Doc: doc}
	}
	return Named{Name: name.Name, Ident: name, Doc: doc}
}

// declare makes the objects of one declaration, or sets it aside to be checked after them.
func (c *checker) declare(decl ast.Decl) {
	typeName := func(name *ast.Ident, doc string) *TypeName {
		return add(c, c.globals, &c.TypeNames, &TypeName{Named: named(name, doc), Decl: decl, Type: invalid})
	}
	switch d := decl.(type) {
	case *ast.BadDecl:
		if d.Name != nil && c.globals[d.Name.Name] == nil {
			c.globals[d.Name.Name] = &unparsedName{named(d.Name, "")}
		}
	case *ast.ConstDecl:
		add(c, c.globals, &c.Consts, &Const{Named: named(d.Name, d.Doc), Decl: d, Type: invalid})
	case *ast.TypeDecl:
		typeName(d.Name, d.Doc)
	case *ast.IDDecl:
		typeName(d.Name, d.Doc)
	case *ast.RecordDecl:
		typeName(d.Name, d.Doc)
	case *ast.EnumDecl:
		c.declareEnum(typeName(d.Name, d.Doc), d)
	case *ast.StateDecl:
		for _, field := range d.Fields {
			add(c, c.globals, &c.Fields, &Field{Named: named(field.Name, field.Doc), Decl: field, Type: invalid})
		}
	case *ast.FuncDecl:
		add(c, c.globals, &c.Funcs, &Func{Named: named(d.Name, d.Doc), Decl: d, Result: invalid})
	case *ast.Behaviour:
		add(c, c.globals, &c.Behaviours, &Behaviour{Named: named(d.Name, d.Doc), Decl: d})
	case *ast.Property:
		add(c, c.claims, &c.Properties, &Property{Named: named(d.Name, d.Doc), Decl: d, Within: -1})
	case *ast.Law:
		// The model has no list of laws: each is reached through its block.
		law := add(c, c.claims, new([]*Law), &Law{Named: named(d.Name, d.Doc), Decl: d})
		if d.Block != nil {
			c.laws[d.Block.Name] = append(c.laws[d.Block.Name], law)
		}
	case *ast.Scenario:
		add(c, c.scenarios, &c.Scenarios, &Scenario{Named: named(d.Name, d.Doc), Decl: d})
	case *ast.Connection:
		add(c, c.connections, &c.Connections, &Connection{Named: named(d.Name, d.Doc), Decl: d})
	case *ast.Intent:
		c.Intents = append(c.Intents, d)
	case *ast.Bound:
		c.boundDecls = append(c.boundDecls, d)
	case *ast.FairMark:
		c.fairDecls = append(c.fairDecls, d)
	case *ast.ModelDecl, *ast.Import:
		// declareAll takes the model's name, and the loader has followed the imports.
	}
}

// add declares a top-level object in a namespace, and appends it to one of the model's lists. An object whose name is
// taken is still checked, but is left out of the list.
func add[T Object](c *checker, names namespace, list *[]T, object T) T {
	c.facts[object] = &facts{order: len(c.objects)}
	c.objects = append(c.objects, object)
	if c.define(names, object) {
		*list = append(*list, object)
	}
	return object
}

// define enters an object in a namespace, and reports whether its name was free.
func (c *checker) define(names namespace, object Object) bool {
	name := object.Declared().Ident
	if name == nil {
		return false
	}
	c.Defs[name] = object
	if first := names[name.Name]; first != nil && !is[*unparsedName](first) {
		c.redeclared(name, first)
		return false
	}
	names[name.Name] = object
	return true
}

// redeclared reports a name that another object already has.
func (c *checker) redeclared(name *ast.Ident, first Object) {
	d := c.errorf(Duplicate, name, "the name %s is taken by %s", name.Name, describe(first))
	note(d, first.Declared().Ident, "it is declared here")
}

// declareEnum builds an enum's type at once, rather than on demand, since a member can be named without its enum.
func (c *checker) declareEnum(enum *TypeName, decl *ast.EnumDecl) {
	var members []*Member
	var names []string
	own := namespace{}
	for _, name := range decl.Members {
		member := &Member{Named: named(name, ""), Index: len(members)}
		if c.define(own, member) {
			members = append(members, member)
			names = append(names, member.Name)
		}
	}
	if len(members) == 0 {
		c.errorf(BadType, decl, "enum %s needs at least one member", enum.Name)
		return
	}
	enum.Type = machine.EnumOf(enum.Name, names...)
	c.parts[enum.Type] = own
	for _, member := range members {
		member.Type = enum.Type
		c.members[member.Name] = append(c.members[member.Name], member)
	}
}

// scan is called on each node of a declaration. It declares the marks, which have no declaration of their own and may
// be used before they are made, and it records the words of what could not be parsed.
func (c *checker) scan(node ast.Node) bool {
	if is[*ast.BadDecl](node) {
		c.recordUnparsed(node)
	}
	stmt, ok := node.(ast.Stmt)
	if !ok {
		return !is[ast.Expr](node) // An expression holds no statements.
	}
	switch s := stmt.(type) {
	case *ast.Mark:
		c.declareMark(s.Name)
	case *ast.Fail:
		c.declareMark(s.Name)
	case *ast.BadStmt:
		c.recordUnparsed(s)
	case *ast.Body, *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.If, *ast.For, *ast.While, *ast.Break, *ast.Continue,
		*ast.Assert, *ast.Match, *ast.Either, *ast.Choose, *ast.Return, *ast.Try, *ast.Defer, *ast.Given, *ast.Expect:
		// These make no mark of their own.
	}
	return true
}

func (c *checker) recordUnparsed(bad ast.Node) {
	separates := func(r rune) bool { return r != '_' && notLetterOrDigit(r) }
	for word := range strings.FieldsFuncSeq(bad.Where().Source(), separates) {
		c.unparsed[word] = true
	}
}

// is reports whether a value has the type T.
func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
