package typecheck

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// isBehaviour returns a test for the behaviours of the given kinds.
func isBehaviour(kinds ...ast.BehaviourKind) func(Object) bool {
	return func(object Object) bool {
		behaviour, ok := object.(*Behaviour)
		return ok && slices.Contains(kinds, behaviour.Decl.Kind)
	}
}

// isValue reports whether an object's name can stand as a value.
func isValue(object Object) bool {
	switch object.(type) {
	case *Local, *Const, *Field, *Member:
		return true
	}
	return isBuiltin(object, "idle", "any", "result")
}

// name checks a name that is used as a value.
func (u *unit) name(name *ast.Ident, hint *machine.Type) *machine.Type {
	object := u.valueNamed(name, present(hint))
	if object == nil || is[*unparsedName](object) {
		return invalid
	}
	u.Uses[name] = object
	if name.Name == "result" && u.place == inOutcome && !is[*Builtin](object) {
		d := u.errorf(Ambiguous, name, "`result` could be the block's output or %s", describe(object))
		note(d, object.Declared().Ident, "rename this")
		return invalid
	}
	switch object := object.(type) {
	case *Member:
		u.Values[name] = int64(object.Index)
		return object.Type
	case *Const:
		if !u.completeFor(object, name) || object.Type == invalid {
			return invalid
		}
		u.Values[name] = object.Value
		return object.Type
	case *Local:
		if u.needsConstant(name) {
			return invalid
		}
		return object.Type
	case *Field:
		if u.needsConstant(name) {
			return invalid
		}
		u.complete(object)
		u.access(access{field: object, at: name})
		return object.Type
	}
	if isValue(object) {
		return u.builtinValue(name)
	}
	d := u.errorf(WrongKind, name, "%s is not a value", describe(object))
	if is[*Func](object) || is[*Behaviour](object) {
		d.Fix = advise("to call it, write `%s(...)`", name.Name)
	}
	return invalid
}

// needsConstant is called for an expression that has no value before the search. It reports whether a constant is
// needed here, and if so reports the error.
func (u *unit) needsConstant(e ast.Expr) bool {
	if u.place == inConstant {
		u.errorf(NotConstant, e, "%s is not a constant, but one is needed here", quote(e))
	}
	return u.place == inConstant
}

// valueNamed resolves a name that is used as a value. Enum members are in no namespace, so the name may belong to a
// declared object and to members of several enums at once. A member of the hinted enum is preferred, then the declared
// object, then the only member of that name. After an error it returns nil.
func (u *unit) valueNamed(name *ast.Ident, hint *machine.Type) Object {
	object := u.lookupAs(name.Name, isValue)
	members := u.members[name.Name]
	if is[*Local](object) || members == nil && object != nil {
		return object
	}
	expected, _ := u.parts[hint][name.Name].(*Member)
	// A constant cannot mean itself, so `const Strict = Strict` names the member.
	declared := isValue(object) && object != u.self
	switch {
	case expected != nil && declared && u.hasType(object, hint):
		u.ambiguous(name, object, expected)
	case expected != nil:
		return expected
	case declared:
		return object
	case len(members) == 1:
		return members[0]
	case len(members) > 1 && hint == invalid:
		// The error that spoiled the hint has been reported.
	case len(members) > 1:
		u.ambiguous(name, members[0], members[1])
	default:
		u.undefinedValue(name, hint)
	}
	return nil
}

// hasType reports whether a constant or a field could be meant where a value of type t is expected.
func (u *unit) hasType(object Object, t *machine.Type) bool {
	switch object := object.(type) {
	case *Const:
		return u.complete(object) && object.Type == t
	case *Field:
		return u.place != inConstant && u.complete(object) && present(object.Type) == t
	}
	return false
}

// ambiguous reports a name that could mean either of two objects.
func (u *unit) ambiguous(name *ast.Ident, first Object, second *Member) {
	other := describe(first)
	if member, ok := first.(*Member); ok {
		other = member.Type.Name + "." + member.Name
	}
	d := u.errorf(Ambiguous, name, "%s could be %s or %s.%s", name.Name, other, second.Type, name.Name)
	d.Fix = advise("name the enum, as in `%s.%s`", second.Type, name.Name)
}

// undefinedValue reports a name that is not declared, and suggests what may have been meant.
func (u *unit) undefinedValue(name *ast.Ident, hint *machine.Type) {
	spaces := []namespace{u.locals, u.globals, u.builtins}
	if hint != nil && hint.Kind == machine.Enum {
		spaces = append(spaces, u.parts[hint])
	} else if len(u.problems) < maxSuggestions {
		for enum := range u.parts {
			spaces = append(spaces, u.parts[enum])
		}
	}
	d := u.undefined(name, name.Name+" is not declared", isValue, spaces...)
	switch lower := strings.ToLower(name.Name); {
	case lower == "true" || lower == "false":
		d.Fix = diag.Replace(name.Span, lower)
	case lower == "none" || lower == "nil" || lower == "null":
		d.Fix = diag.Replace(name.Span, "none")
	case u.marks[name.Name] != nil:
		d.Fix = diag.Replace(name.Span, "saw("+name.Name+")")
	}
}

// qualifiedMember checks `Enum.Member`.
func (u *unit) qualifiedMember(e *ast.Selector) *machine.Type {
	enum := u.typeExpr(e.X)
	if enum.Kind != machine.Enum {
		if enum != invalid {
			u.errorf(WrongKind, e.X, "%s is not an enum, so it has no members", quote(e.X))
		}
		return invalid
	}
	member, ok := resolveAs[*Member](u.checker, e.Name, "member of "+enum.Name, u.parts[enum])
	if !ok {
		return invalid
	}
	u.Values[e] = int64(member.Index)
	return enum
}
