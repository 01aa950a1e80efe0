package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// let checks a `let` or `var`, and declares its local.
func (u *unit) let(s *ast.Let) {
	var t *machine.Type
	switch {
	case s.Type == nil:
		t = u.inferLocal(s)
	case s.Value == nil:
		t = u.typeExpr(s.Type)
		u.needZero(t, s, "this variable")
	default:
		t = u.typeExpr(s.Type)
		u.store(s.Value, t)
	}
	local := u.declareLocal(s.Name, t)
	local.Mutable = s.Mutable
}

// inferLocal returns the type of a local that is declared without one. It refuses `var n = 0`, since the type of that
// value is 0..0, and the variable could never hold another.
func (u *unit) inferLocal(s *ast.Let) *machine.Type {
	t := u.rightSide(s.Value, target{})
	if !s.Mutable || t == invalid || s.Name == nil || !u.hasTightType(s.Value) {
		return t
	}
	// With no `var` before the name this is `x := e`, which the parser has already reported.
	if s.Start < s.Name.Start {
		d := u.errorf(NeedsType, s.Name, "var %s needs a type that holds every value it will take", s.Name.Name)
		d.Fix = advise("write `var %s: T = ...`, with a type such as `%s`", s.Name.Name, u.suggestedType(t))
	}
	return invalid
}

// hasTightType reports whether the type of e was computed to be just wide enough for e, rather than declared.
func (u *unit) hasTightType(e ast.Expr) bool {
	isInteger := func() bool { return u.Types[e].Kind == machine.Range }
	e = ast.Unparen(e)
	if _, constant := u.Values[e]; constant {
		return isInteger()
	}
	switch e := e.(type) {
	case *ast.SetLit, *ast.ListLit, *ast.NoneLit:
		return true
	case *ast.Unary, *ast.Quantifier:
		return isInteger()
	case *ast.Binary:
		if u.Types[e].Kind == machine.Set {
			return u.hasTightType(e.X) && u.hasTightType(e.Y)
		}
		return isInteger()
	case *ast.IfExpr:
		return u.hasTightType(e.Then) && u.hasTightType(e.Else)
	case *ast.Call:
		name, _ := e.Fun.(*ast.Ident)
		return isBuiltin(u.Uses[name], "min", "max")
	case *ast.Ident, *ast.Selector, *ast.Index:
		// These have the type that something was declared with.
	case *ast.Paren, *ast.IntLit, *ast.BoolLit:
		// These were dealt with above.
	case *ast.BadExpr, *ast.StringLit, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		// These are not values.
	}
	return false
}

// rightSide checks the whole value that a statement stores or returns. Unlike an operand, that may be a `pop()`.
func (u *unit) rightSide(e ast.Expr, want target) *machine.Type {
	if call, ok := e.(*ast.Call); ok && is[*ast.Selector](call.Fun) {
		t := u.call(call, want, asRightSide)
		return u.recordValue(call, t)
	}
	return u.expr(e, want)
}

// store checks a right side that is stored as a value of type want.
func (u *unit) store(e ast.Expr, want *machine.Type) {
	got := u.rightSide(e, target{Type: want, exact: true})
	u.convertible(e, got, want)
}

// assignment checks `=`, and `+=` and `-=` on integers and sets.
func (u *unit) assignment(s *ast.Assign) {
	t, root := u.path(s.Target)
	if s.Op == "=" {
		u.write(root, overwrites)
		u.store(s.Value, t)
		return
	}
	t = present(t)
	how := updates
	switch {
	case t.Kind == machine.Set && s.Op == "+=":
		how = appends
	case t.Kind != machine.Set && t.Kind != machine.Range && t != invalid:
		u.errorf(TypeMismatch, s.Target, "`%s` works on integers and sets, and %s is %s", s.Op, quote(s.Target), t)
		t = invalid
	}
	u.write(root, how)
	got := u.rightSide(s.Value, target{Type: t, exact: how == appends})
	if t.Kind == machine.Set && u.join(got, t) == nil && u.join(got, t.Elem) != nil {
		d := u.errorf(TypeMismatch, s.Value, "`%s` on a set takes another set", s.Op)
		d.Fix = diag.Replace(s.Value.Where(), "{"+s.Value.Where().Source()+"}")
		return
	}
	u.convertible(s.Value, got, t)
}

// path checks an expression that is written to: a field or a local, followed by any indexes and selectors. It returns
// the type of what is written, and the name that the path starts from, which is nil after an error.
func (u *unit) path(e ast.Expr) (t *machine.Type, root *ast.Ident) {
	switch e := e.(type) { //nolint:gochecksumtype // Any other expression is refused below.
	case nil:
		return invalid, nil
	case *ast.Paren:
		t, root = u.path(e.X)
	case *ast.Index:
		t, root = u.path(e.X)
		t = u.index(t, e)
	case *ast.Selector:
		t, root = u.path(e.X)
		t = u.selectFrom(t, e)
	case *ast.Ident:
		switch object := u.lookup(e.Name).(type) {
		case *Local:
			t = object.Type
			root = e
			u.Uses[e] = object
		case *Field:
			u.complete(object)
			t = object.Type
			root = e
			u.Uses[e] = object
		}
	}
	if t == nil {
		t = invalid
		if u.unwanted(e) {
			u.errorf(Immutable, e, "%s cannot be changed: it is neither a field nor a var", quote(e))
		}
	}
	u.Types[e] = t
	return t, root
}

// write checks that the field or local at the root of a path may be changed in this way. root may be nil.
func (u *unit) write(root *ast.Ident, how change) {
	switch object := u.Uses[root].(type) {
	case *Field:
		u.access(access{field: object, at: root, change: how})
	case *Local:
		if !object.Mutable {
			d := u.errorf(Immutable, root, "%s cannot be changed: it is not a var", root.Name)
			note(d, object.Ident, "it is declared here")
			d.Fix = advise("declare it with `var`, or copy it into one")
		}
	}
}

// suggestedType is an example, for a message, of a type for a variable that starts with a value of type t.
func (u *unit) suggestedType(t *machine.Type) *machine.Type {
	if t.Kind == machine.Range {
		return u.rangeOf(min(t.Lo, 0), max(t.Hi, 3))
	}
	return t
}
