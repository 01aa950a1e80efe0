package typecheck

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// methodsOf lists the methods of a type. The one that adds an element comes first.
func methodsOf(t *machine.Type) []string {
	switch t.Kind {
	case machine.Set, machine.Bag:
		return []string{"add", "remove", "clear"}
	case machine.List:
		return []string{"push", "pop", "remove", "clear"}
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Data, machine.Optional,
		machine.Record, machine.Map, machine.Union:
		// Only collections have methods.
	}
	return nil
}

// method checks the call e of a method. Every method changes its receiver, which must therefore be a path. The result
// is nil for a method that returns nothing.
func (u *unit) method(fun *ast.Selector, e *ast.Call, at callUse) *machine.Type {
	if fun.Name == nil || u.needsConstant(e) {
		return u.skipArguments(e)
	}
	name := fun.Name.Name
	var t *machine.Type
	var root *ast.Ident
	if u.builtins["."+name] != nil {
		t, root = u.path(fun.X)
	} else {
		t = u.infer(fun.X, nil)
	}
	if field, ok := u.Uses[root].(*Field); ok && name == "push" && isDataLog(field) {
		t = machine.ListOf(field.Type, 1)
	}
	t = present(t)
	if !slices.Contains(methodsOf(t), name) {
		if t != invalid {
			d := u.errorf(Undefined, fun.Name, "%s is %s, which has no method %s", quote(fun.X), formatType(t), name)
			d.Fix = collectionIdiom(t, e, fun, e.Args)
		}
		return u.skipArguments(e)
	}
	u.Uses[fun.Name] = u.builtins["."+name]
	switch {
	case at == asOperand && name == "pop":
		d := u.errorf(Misplaced, e, "pop() changes the list, so it is a statement or a whole right side")
		d.Fix = advise("take the element first, with `let`, or look at it with `[0]`")
		root = nil
	case at == asOperand:
		root = nil // The caller reports that there is no value.
	}
	return u.methodArguments(name, t, root, e)
}

// isDataLog reports whether a field is `data` with `append`, which is a JSON array of any length.
func isDataLog(field *Field) bool { return field.Decl.Append && field.Type.Kind == machine.Data }

// methodArguments checks the arguments of a method of the type t, and records the write to root, which may be nil.
func (u *unit) methodArguments(name string, t *machine.Type, root *ast.Ident, e *ast.Call) *machine.Type {
	switch name {
	case "add", "push":
		u.write(root, appends)
		if u.arity(e, name, 1) {
			u.assign(e.Args[0].Value, t.Elem)
		}
	case "remove":
		u.write(root, updates)
		if u.arity(e, name, 1) {
			u.like(e.Args[0].Value, t.Elem)
			u.comparable(t, e)
		}
	case "clear":
		u.write(root, overwrites)
		u.arity(e, name, 0)
	case "pop":
		u.write(root, updates)
		u.arity(e, name, 0)
		return t.Elem
	default:
		panic("typecheck: no rule for the method " + name)
	}
	return nil
}

// collectionIdiom returns the fix for a method that other languages have on a collection of type t, or nil. whole is
// the method with its arguments, if it has any.
func collectionIdiom(t *machine.Type, whole ast.Expr, method *ast.Selector, args []*ast.Arg) *diag.Fix {
	if t.Kind == machine.Map {
		return advise("a map always has every key: read it with `[key]`, or go over it with `count`, `forall` or `for`")
	}
	if !isCollection(t) {
		return nil
	}
	receiver := method.X.Where().Source()
	switch name := strings.ToLower(method.Name.Name); {
	case slices.Contains([]string{"len", "length", "size", "count"}, name) && len(args) == 0:
		return diag.Replace(whole.Where(), "len("+receiver+")")
	case slices.Contains([]string{"empty", "isempty", "is_empty"}, name) && len(args) == 0:
		return diag.Replace(whole.Where(), "(len("+receiver+") == 0)")
	case slices.Contains([]string{"contains", "has", "includes"}, name) && len(args) == 1:
		return diag.Replace(whole.Where(), "("+args[0].Source()+" in "+receiver+")")
	case slices.Contains([]string{"add", "push", "append", "insert"}, name) && len(args) == 1:
		return diag.Replace(method.Name.Span, methodsOf(t)[0])
	case slices.Contains([]string{"delete", "discard"}, name) && len(args) == 1:
		return diag.Replace(method.Name.Span, "remove")
	}
	return advise("its methods are %s", strings.Join(methodsOf(t), ", "))
}
