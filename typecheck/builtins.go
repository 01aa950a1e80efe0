package typecheck

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// builtinCall checks a call of one of the predeclared functions.
func (u *unit) builtinCall(name string, e *ast.Call, want target) *machine.Type {
	if name == "min" || name == "max" {
		return u.minOrMax(name, e)
	}
	if !u.arity(e, name, 1) {
		return invalid
	}
	arg := e.Args[0].Value
	switch name {
	case "old":
		return u.old(e, arg, want)
	case "saw":
		return u.saw(e, arg)
	case "len":
		return u.length(arg)
	case "unique":
		return u.unique(e, arg)
	}
	panic("typecheck: no rule for the builtin " + name)
}

// old checks `old(arg)`, which has the type of its argument.
func (u *unit) old(e *ast.Call, arg ast.Expr, want target) *machine.Type {
	if u.place != inOutcome || u.inOld {
		u.errorf(Misplaced, e.Fun, "`old` stands only in `ensures` and in a law after a block, and not in another `old`")
	}
	inner := u.context
	inner.inOld = true
	defer u.enter(inner)()
	return u.expr(arg, want)
}

// length checks `len(arg)`.
func (u *unit) length(arg ast.Expr) *machine.Type {
	t := present(u.infer(arg, nil))
	if isCollection(t) {
		return u.rangeOf(0, capacityOf(t))
	}
	if t != invalid {
		u.errorf(TypeMismatch, arg, "len takes a set, list or bag, and %s is %s", quote(arg), formatType(t))
	}
	return invalid
}

// unique checks `unique(arg)`.
func (u *unit) unique(e *ast.Call, arg ast.Expr) *machine.Type {
	t := present(u.infer(arg, nil))
	if t.Kind == machine.List || t.Kind == machine.Bag {
		u.comparable(t, e)
		return machine.BoolType
	}
	if t != invalid {
		u.errorf(TypeMismatch, arg, "unique takes a list or bag, and %s is %s", quote(arg), formatType(t))
	}
	return invalid
}

// minOrMax checks `min(a, b, ...)` or `max(a, b, ...)`, as a chain of operations on two integers.
func (u *unit) minOrMax(name string, e *ast.Call) *machine.Type {
	if len(e.Args) < 2 {
		u.errorf(BadArguments, e, "%s takes two or more integers", name)
		return u.skipArguments(e)
	}
	u.positional(e)
	first, rest := e.Args[0], e.Args[1:]
	result := u.integer(first.Value)
	_, constant := u.Values[first.Value]
	for i, arg := range rest {
		t := u.integer(arg.Value)
		_, known := u.Values[arg.Value]
		constant = constant && known
		// Folding gives e its value, so it waits until every argument has been seen.
		isLast := i == len(rest)-1
		result = u.arithmetic(e, name, result, t, constant && isLast)
	}
	return result
}

// saw checks `saw(arg)`, whose argument is the name of a mark and not a value.
func (u *unit) saw(e *ast.Call, arg ast.Expr) *machine.Type {
	name, ok := arg.(*ast.Ident)
	if !ok && !is[*ast.BadExpr](arg) {
		u.errorf(BadArguments, e, "saw takes the name of a mark")
	}
	if !ok || u.needsConstant(e) {
		return invalid
	}
	if mark, ok := u.markNamed(name); ok {
		u.touched.add(mark, seen)
	}
	u.readHistory(e)
	return machine.BoolType
}

// newBuiltins returns the predeclared names, with the documentation that the editor shows.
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

// isBuiltin reports whether an object is one of the named builtins.
func isBuiltin(object Object, names ...string) bool {
	builtin, ok := object.(*Builtin)
	return ok && slices.Contains(names, builtin.Name)
}

// builtinValue checks `any`, `idle` or `result`, each of which may stand only in some places.
func (u *unit) builtinValue(name *ast.Ident) *machine.Type {
	if name.Name == "any" {
		if u.place == inAtomicBody && u.standsForWorld() {
			return machine.DataOf(u.opts.DataWidth)
		}
		d := u.errorf(Misplaced, name, "`any` is a field's whole initial value, or data in an extern block or an action")
		d.Fix = advise("to try each value of a type, write `choose x in T`")
		return invalid
	}
	if u.needsConstant(name) {
		return invalid
	}
	if name.Name == "idle" {
		u.readHistory(name)
		return machine.BoolType
	}
	assert(name.Name == "result", "a builtin value has no rule")
	block := u.behaviour()
	switch {
	case u.place != inOutcome || u.inOld:
		u.errorf(Misplaced, name, "`result` stands only in `ensures` and in a law after a block, outside `old`")
	case block == nil:
		// This is a law whose block is not declared, which has been reported.
	case block.Result == nil:
		u.errorf(Misplaced, name, "%s returns nothing, so it has no `result`", describe(block))
	default:
		return block.Result
	}
	return invalid
}
