package typecheck

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

func newBuiltins() namespace {
	builtins := namespace{}
	for name, doc := range map[string]string{
		"bool":    "The type of true and false.",
		"data":    "An opaque payload, which takes no bits in a search.",
		"any":     "Each value of a field's type as an initial state; or some data from outside.",
		"idle":    "True when no run is in flight.",
		"result":  "The block's output.",
		"old":     "old(e) is the value of e before the block ran.",
		"saw":     "saw(m) is true once an earlier step has made mark m.",
		"len":     "len(c) is the number of elements in a set, list or bag.",
		"unique":  "unique(c) is true when no element of a list or bag occurs twice.",
		"min":     "min(a, b, ...) is the least of its integers.",
		"max":     "max(a, b, ...) is the greatest of its integers.",
		".add":    "c.add(x) puts x in a set or bag.",
		".remove": "c.remove(x) takes out one occurrence of x, if there is one.",
		".clear":  "c.clear() takes out every element.",
		".push":   "l.push(x) puts x at the back of a list.",
		".pop":    "l.pop() takes the front off a list, and returns it.",
	} {
		builtins[name] = &Builtin{Named{Name: strings.TrimPrefix(name, "."), Doc: doc}}
	}
	return builtins
}

func isBuiltin(object Object, names ...string) bool {
	builtin, ok := object.(*Builtin)
	return ok && slices.Contains(names, builtin.Name)
}

func isBehaviour(kinds ...ast.BehaviourKind) func(Object) bool {
	return func(object Object) bool {
		behaviour, ok := object.(*Behaviour)
		return ok && slices.Contains(kinds, behaviour.Decl.Kind)
	}
}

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
		note(u.errorf(Ambiguous, name, "`result` could be the block's output or %s", describe(object)),
			object.Declared().Ident, "rename this")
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

// needsConstant reports something that has no value before the search, where a constant is needed.
func (u *unit) needsConstant(e ast.Expr) bool {
	if u.place == inConstant {
		u.errorf(NotConstant, e, "%s is not a constant, but one is needed here", quote(e))
	}
	return u.place == inConstant
}

// valueNamed picks among a declared name and the enum members that share it. It reports a failure and returns nil.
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
	case len(members) > 1:
		u.ambiguous(name, members[0], members[1])
	default:
		u.undefinedValue(name, hint)
	}
	return nil
}

func (u *unit) hasType(object Object, t *machine.Type) bool {
	switch object := object.(type) {
	case *Const:
		return u.complete(object) && object.Type == t
	case *Field:
		return u.place != inConstant && u.complete(object) && present(object.Type) == t
	}
	return false
}

func (u *unit) ambiguous(name *ast.Ident, first Object, second *Member) {
	other := describe(first)
	if member, ok := first.(*Member); ok {
		other = member.Type.Name + "." + member.Name
	}
	u.errorf(Ambiguous, name, "%s could be %s or %s.%s", name.Name, other, second.Type, name.Name).Fix =
		advise("name the enum, as in `%s.%s`", second.Type, name.Name)
}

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

func (u *unit) builtinValue(name *ast.Ident) *machine.Type {
	switch block := u.behaviour(); {
	case name.Name == "any" && u.place == inAtomicBody && u.atTheEdge():
		return machine.DataOf(u.opts.DataWidth)
	case name.Name == "any":
		u.errorf(Misplaced, name, "`any` is a field's whole initial value, or data in an extern block or an action").Fix =
			advise("to try each value of a type, write `choose x in T`")
	case u.needsConstant(name):
	case name.Name == "idle":
		u.readHistory(name)
		return machine.BoolType
	case u.place != inOutcome || u.inOld:
		u.errorf(Misplaced, name, "`result` stands only in `ensures` and in a law after a block, outside `old`")
	case block == nil:
	case block.Result == nil:
		u.errorf(Misplaced, name, "%s returns nothing, so it has no `result`", describe(block))
	default:
		return block.Result
	}
	return invalid
}
