package typecheck

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// maxTypeDepth keeps every walk over a type short, however many names it is built from.
const maxTypeDepth = 100

// typeDecl checks a declaration that names a type.
func (u *unit) typeDecl(name *TypeName) {
	switch decl := name.Decl.(type) { //nolint:gochecksumtype // Only these four declare a TypeName.
	case *ast.TypeDecl:
		name.Type = u.typeExpr(decl.Type)
	case *ast.IDDecl:
		u.idDecl(name, decl)
	case *ast.RecordDecl:
		name.Type = u.recordDecl(name.Name, decl)
	case *ast.EnumDecl:
		// declareEnum has built the type.
	default:
		panic(fmt.Sprintf("typecheck: a %T declares no type", decl))
	}
}

// idDecl builds an id type, with the size from Options.Defines if there is one.
func (u *unit) idDecl(name *TypeName, decl *ast.IDDecl) {
	declared, ok := u.atLeast(1, decl.Count, "the number of identities")
	if !ok {
		return
	}
	size := declared
	if text, overridden := u.opts.Defines[name.Name]; overridden {
		override, ok := parseValue(text, anyInteger)
		if ok && override >= 1 {
			size = override
		} else {
			u.errorf(BadOption, diag.Span{}, "cannot set %s to %q: it takes a number of identities, from 1", name.Name, text)
		}
	}
	name.Type = machine.IDOf(name.Name, size)
	name.Resized = size != declared
}

// recordDecl builds the type of a record, and declares its fields.
func (u *unit) recordDecl(name string, decl *ast.RecordDecl) *machine.Type {
	var fields []machine.Field
	own := namespace{}
	for _, field := range decl.Fields {
		if field.Init != nil || field.Owner != nil || field.Append || field.Sealed || field.World {
			u.errorf(Misplaced, field, "only a state field takes an initial value or a modifier")
		}
		t := u.typeExpr(field.Type)
		object := &RecordField{Named: named(field.Name, field.Doc), Index: len(fields)}
		if u.define(own, object) {
			fields = append(fields, machine.Field{Name: object.Name, Type: t})
		}
	}
	record := machine.RecordOf(name, fields...)
	for _, object := range own {
		object.(*RecordField).Record = record
	}
	u.parts[record] = own
	return u.limitDepth(record, decl)
}

// limitDepth returns t, or reports it and returns invalid if it is nested too deeply.
func (u *unit) limitDepth(t *machine.Type, at ast.Node) *machine.Type {
	if u.traitsOf(t).depth > maxTypeDepth {
		u.errorf(TooLarge, at, "this type is nested more than %d deep", maxTypeDepth)
		return invalid
	}
	return t
}

func isTypeObject(object Object) bool {
	return is[*TypeName](object) || isBuiltin(object, "bool", "data")
}

// namesType reports whether e is a type, in a place where it could also be a value.
func (u *unit) namesType(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return isTypeObject(u.lookupAs(e.Name, isAnything))
	case *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		return true
	case *ast.Range:
		// Whether a range is a type depends on its bounds, which rangeDomain checks.
	case *ast.BadExpr, *ast.IntLit, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.SetLit, *ast.ListLit, *ast.Paren,
		*ast.Unary, *ast.Binary, *ast.Selector, *ast.Index, *ast.Call, *ast.IfExpr, *ast.Quantifier:
		// These are never types.
	}
	return false
}

func isAnything(Object) bool { return true }

// typeExpr checks an expression that must name a type.
func (u *unit) typeExpr(e ast.Expr) *machine.Type {
	if e == nil {
		return invalid
	}
	t := u.limitDepth(u.buildType(e), e)
	u.Types[e] = t
	u.IsType[e] = true
	return t
}

// buildType applies the rule for each kind of type expression.
func (u *unit) buildType(e ast.Expr) *machine.Type {
	switch e := e.(type) {
	case *ast.BadExpr:
		// The parser has reported it.
	case *ast.Ident:
		return u.namedType(e)
	case *ast.Paren:
		return u.typeExpr(e.X)
	case *ast.Range:
		return u.rangeType(e)
	case *ast.OptionalType:
		return optionalOf(u.typeExpr(e.Elem))
	case *ast.MapType:
		key := u.typeExpr(e.Key)
		elem := u.typeExpr(e.Elem)
		if u.keyable(key, e.Key, "a map's key") && elem != invalid {
			return machine.MapOf(key, elem)
		}
	case *ast.CollectionType:
		return u.collectionType(e)
	case *ast.IntLit, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.SetLit, *ast.ListLit, *ast.Unary, *ast.Binary,
		*ast.Selector, *ast.Index, *ast.Call, *ast.IfExpr, *ast.Quantifier:
		u.errorf(BadType, e, "%s is not a type", quote(e))
	}
	return invalid
}

// foreignType says what to write for the types of other languages.
func foreignType(name string) *diag.Fix {
	switch strings.ToLower(strings.TrimRight(name, "0123456789")) {
	case "int", "uint", "integer", "nat", "byte", "number", "float":
		return advise("every type is finite: write a range, such as `0..3`")
	case "string", "str":
		return advise("every type is finite: declare an `enum` or an `id`, or carry the text as `data`")
	}
	return nil
}

// namedType resolves a name that must be a type's.
func (u *unit) namedType(name *ast.Ident) *machine.Type {
	before := len(u.problems)
	switch object := u.resolve(name, "type", isTypeObject, u.locals, u.globals, u.builtins).(type) {
	case *TypeName:
		if u.completeFor(object, name) {
			return object.Type
		}
	case *Builtin:
		if object.Name == "bool" {
			return machine.BoolType
		}
		return machine.DataOf(u.opts.DataWidth)
	default:
		if fix := foreignType(name.Name); fix != nil && len(u.problems) > before {
			u.problems[before].Fix = fix
		}
	}
	return invalid
}

// rangeType checks a range that must be a type, so its bounds are constant and it is not empty.
func (u *unit) rangeType(e *ast.Range) *machine.Type {
	lo, loKnown := u.constant(e.Lo, anyInteger)
	hi, hiKnown := u.constant(e.Hi, anyInteger)
	if !loKnown || !hiKnown {
		return invalid
	}
	members, ok := interval(lo, hi, e.Exclusive)
	if !ok {
		u.valueError(OutOfRange, e, "the type %s has no values: its bounds are %d and %d", quote(e), lo, hi)
		return invalid
	}
	return u.rangeOf(members.Lo, members.Hi)
}

// interval returns the members of a range with these bounds. If there are none, it returns lo alone, and ok is false.
func interval(lo, hi int64, exclusive bool) (members arith.Interval, ok bool) {
	if lo > hi || exclusive && lo == hi {
		return arith.Interval{Lo: lo, Hi: lo}, false
	}
	if exclusive {
		hi--
	}
	return arith.Interval{Lo: lo, Hi: hi}, true
}

// collectionType checks `set[T]`, `list[T, n]` or `bag[T, n]`.
func (u *unit) collectionType(e *ast.CollectionType) *machine.Type {
	elem := u.typeExpr(e.Elem)
	var kind machine.Kind
	switch e.Keyword {
	case "set":
		if e.Cap != nil {
			u.errorf(BadType, e.Cap, "a set has no capacity: it can hold every value of its type")
		}
		return u.collectionOf(machine.Set, elem, 0, e.Elem)
	case "list":
		kind = machine.List
	case "bag":
		kind = machine.Bag
	default:
		panic("typecheck: unknown kind of collection " + e.Keyword)
	}
	if e.Cap == nil {
		u.errorf(BadType, e, "a %s needs a capacity, as in `%s[T, 3]`", e.Keyword, e.Keyword)
		return invalid
	}
	capacity, ok := u.atLeast(1, e.Cap, "the capacity")
	if !ok {
		return invalid
	}
	return u.collectionOf(kind, elem, int(min(capacity, machine.Huge)), e.Elem)
}

// collectionOf builds a set, list or bag, if it may hold elem.
func (u *unit) collectionOf(kind machine.Kind, elem *machine.Type, capacity int, at ast.Node) *machine.Type {
	switch {
	case elem == invalid, kind == machine.Set && !u.keyable(elem, at, "a set's member"):
		return invalid
	case kind == machine.Bag && u.traitsOf(elem).hasData:
		d := u.errorf(OpaqueData, at, "a bag compares its members, so it cannot hold data")
		d.Fix = advise("use a list")
		return invalid
	}
	return collection(kind, elem, capacity)
}

// keyable reports whether t may be a map's key or a set's member. If not, it reports an error that names the role.
func (u *unit) keyable(t *machine.Type, at ast.Node, role string) bool {
	if !t.Keyable && !u.traitsOf(t).broken {
		u.errorf(BadType, at, "%s cannot be %s: only a bool, range, enum or id, optional or not, or a record of those",
			role, t)
	}
	return t.Keyable
}
