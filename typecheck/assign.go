package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

func (u *unit) let(s *ast.Let) {
	var t *machine.Type
	switch {
	case s.Type == nil:
		t = u.rightSide(s.Value, target{})
		if s.Mutable && t != invalid && s.Name != nil && u.hasMadeUpType(s.Value) {
			// With no `var` before it this is `x := e`, which the parser has refused.
			if s.Start < s.Name.Start {
				u.errorf(NeedsType, s.Name, "var %s needs a type that holds every value it will take", s.Name.Name).Fix =
					advise("write `var %s: T = ...`, with a type such as `%s`", s.Name.Name, u.roomier(t))
			}
			t = invalid
		}
	case s.Value == nil:
		t = u.typeExpr(s.Type)
		u.needZero(t, s, "this variable")
	default:
		t = u.typeExpr(s.Type)
		u.store(s.Value, t)
	}
	u.declareLocal(s.Name, t).Mutable = s.Mutable
}

// hasMadeUpType says that e's type is just wide enough for e, and comes from no declaration.
func (u *unit) hasMadeUpType(e ast.Expr) bool {
	e = ast.Unparen(e)
	if _, constant := u.Values[e]; constant {
		return u.Types[e].Kind == machine.Range
	}
	switch e := e.(type) {
	case *ast.SetLit, *ast.ListLit, *ast.NoneLit:
		return true
	case *ast.Unary, *ast.Quantifier:
		return u.Types[e].Kind == machine.Range
	case *ast.Binary:
		return u.Types[e].Kind == machine.Range || u.Types[e].Kind == machine.Set && u.hasMadeUpType(e.X) && u.hasMadeUpType(e.Y)
	case *ast.IfExpr:
		return u.hasMadeUpType(e.Then) && u.hasMadeUpType(e.Else)
	case *ast.Call:
		name, _ := e.Fun.(*ast.Ident)
		return isBuiltin(u.Uses[name], "min", "max")
	}
	return false
}

// roomier is an example of a type for a variable that starts with a value of type t.
func (u *unit) roomier(t *machine.Type) *machine.Type {
	if t.Kind == machine.Range {
		return u.rangeOf(min(t.Lo, 0), max(t.Hi, 3))
	}
	return t
}

// rightSide checks all that a statement stores or returns, which unlike an operand may be `pop()`.
func (u *unit) rightSide(e ast.Expr, want target) *machine.Type {
	if call, ok := e.(*ast.Call); ok && is[*ast.Selector](call.Fun) {
		return u.valued(call, u.call(call, want, asRightSide))
	}
	return u.expr(e, want)
}

func (u *unit) store(e ast.Expr, want *machine.Type) {
	u.convertible(e, u.rightSide(e, target{want, true}), want)
}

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
	got := u.rightSide(s.Value, target{t, how == appends})
	if t.Kind == machine.Set && u.join(got, t) == nil && u.join(got, t.Elem) != nil {
		u.errorf(TypeMismatch, s.Value, "`%s` on a set takes another set", s.Op).Fix =
			diag.Replace(s.Value.Where(), "{"+s.Value.Where().Source()+"}")
		return
	}
	u.convertible(s.Value, got, t)
}

// path checks a place that is written. It returns its type, and the name that it starts from or nil.
func (u *unit) path(e ast.Expr) (t *machine.Type, root *ast.Ident) {
	switch e := e.(type) {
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
