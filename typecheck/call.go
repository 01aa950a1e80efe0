package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// callUse says how a statement uses a call.
type callUse uint8

const (
	asOperand   callUse = iota // as part of a larger expression
	asRightSide                // as the whole value that is stored or returned
	asStatement                // as a statement, whose result is dropped
	asDeferred                 // after `defer`
)

// call is a call of a block or proc.
type call struct {
	callee *Behaviour
	at     *ast.Call
}

// isCallable reports whether an object's name may be followed by arguments.
func isCallable(object Object) bool {
	switch object.(type) {
	case *Func, *Behaviour, *TypeName:
		return true
	}
	return isBuiltin(object, "len", "unique", "min", "max", "old", "saw")
}

// call checks a call of any kind. It returns the type of the result, or nil if there is none.
func (u *unit) call(e *ast.Call, want target, at callUse) *machine.Type {
	if method, ok := e.Fun.(*ast.Selector); ok {
		return u.method(method, e, at)
	}
	name, ok := e.Fun.(*ast.Ident)
	if !ok {
		if e.Fun != nil && !is[*ast.BadExpr](e.Fun) {
			u.errorf(BadCall, e.Fun, "%s cannot be called", quote(e.Fun))
		}
		return u.skipArguments(e)
	}
	switch callee := u.callee(name, e).(type) {
	case nil:
		return u.skipArguments(e)
	case *Builtin:
		return u.builtinCall(callee.Name, e, want)
	case *Func:
		return u.funcCall(callee, e)
	case *Behaviour:
		return u.behaviourCall(callee, e, at)
	case *TypeName:
		return u.typeCall(callee, e)
	default:
		panic("typecheck: no rule for a call of " + describe(callee))
	}
}

// typeCall checks a call of a type's name, which builds a record or names an identity.
func (u *unit) typeCall(callee *TypeName, e *ast.Call) *machine.Type {
	t := u.typeExpr(e.Fun)
	switch {
	case t.Kind == machine.Record:
		return u.construct(t, e)
	case t.Kind == machine.ID:
		return u.identity(t, e)
	case t != invalid:
		u.errorf(BadCall, e.Fun, "%s is not a record, so it cannot be called; values convert by themselves",
			describe(callee))
	}
	return u.skipArguments(e)
}

// callee resolves the name that a call starts with. It returns nil after an error.
func (u *unit) callee(name *ast.Ident, e *ast.Call) Object {
	undeclared := u.lookup(name.Name) == nil && !u.unparsed[name.Name]
	switch {
	case undeclared && u.builtins["."+name.Name] != nil && len(e.Args) > 0:
		d := u.errorf(Undefined, name, "%s is a method", name.Name)
		d.Fix = advise("write `%s.%s(...)`", e.Args[0].Source(), name.Name)
		return nil
	case undeclared && name.Name == "range" && len(e.Args) == 1:
		d := u.errorf(Undefined, name, "there is no function `range`")
		d.Fix = diag.Replace(e.Span, "0..<"+e.Args[0].Source())
		return nil
	}
	return u.resolve(name, "block, proc or func", isCallable, u.locals, u.globals, u.builtins)
}

// skipArguments checks the arguments of a call that is wrong, so that their own errors are reported and their names
// are resolved for the editor. It returns invalid.
func (u *unit) skipArguments(e *ast.Call) *machine.Type {
	for _, arg := range e.Args {
		u.infer(arg.Value, invalid)
	}
	return invalid
}

// arity reports whether a call has n arguments. If it has not, the error is reported and the arguments are checked.
func (u *unit) arity(e *ast.Call, callee string, n int) bool {
	u.positional(e)
	if len(e.Args) != n {
		u.errorf(BadArguments, e, "%s takes %s, not %d", callee, plural(n, "argument"), len(e.Args))
		u.skipArguments(e)
	}
	return len(e.Args) == n
}

// positional reports the first argument that has a name.
func (u *unit) positional(e *ast.Call) {
	for _, arg := range e.Args {
		if arg.Name != nil {
			d := u.errorf(BadArguments, arg.Name, "only a record's fields are given by name")
			d.Fix = advise("give the arguments in order, without names")
			return
		}
	}
}

// arguments checks a call's arguments against the callee's parameters.
func (u *unit) arguments(e *ast.Call, callee Object, params []*Local) {
	if len(e.Args) != len(params) {
		u.arity(e, describe(callee), len(params))
		return
	}
	u.positional(e)
	for i, arg := range e.Args {
		u.assign(arg.Value, params[i].Type)
	}
}

// funcCall checks a call of a func. Whatever the func reads counts as read by the caller, at the call.
func (u *unit) funcCall(callee *Func, e *ast.Call) *machine.Type {
	if u.needsConstant(e) {
		return invalid
	}
	if u.completeFor(callee, e.Fun) {
		u.inherit(callee, &callee.Effects, e)
		for _, field := range callee.Reads {
			if !u.spend(1, e) || !u.access(access{field: field, at: e.Fun, through: callee}) {
				break
			}
		}
		if u.facts[callee].readsHistory {
			u.readHistory(e)
		}
	}
	u.arguments(e, callee, callee.Params)
	return callee.Result
}

// behaviourCall checks a call of a block or proc, or a scenario's input, and adds its effects to the caller's.
func (u *unit) behaviourCall(callee *Behaviour, e *ast.Call, at callUse) *machine.Type {
	if u.needsConstant(e) {
		return invalid
	}
	if !u.mayCall(callee, e, at) {
		u.skipArguments(e)
		return invalid
	}
	// The callee is completed first, since that gives it its parameters.
	ready := u.completeFor(callee, e.Fun)
	u.arguments(e, callee, callee.Params)
	if !ready || !u.spend(len(callee.Fails), e) {
		return callee.Result
	}
	u.inherit(callee, &callee.Effects, e)
	u.touched.add(callee, called)
	for _, failure := range callee.Fails {
		// A deferred call runs after every `try` has ended.
		if at == asDeferred || !u.caught(failure) {
			u.touched.add(failure, escapes)
		}
	}
	if at != asDeferred {
		u.calls = append(u.calls, call{callee, e})
	}
	return callee.Result
}

// mayCall reports whether a behaviour may be called here. If it may not, the error is reported.
func (u *unit) mayCall(callee *Behaviour, e *ast.Call, at callUse) bool {
	startsItself := isBehaviour(ast.Flow, ast.Action)(callee)
	switch {
	case u.place == inInput && at == asStatement:
		if startsItself {
			return true
		}
		u.errorf(BadCall, e.Fun, "a scenario's input is a flow or an action, not %s", describe(callee))
	case startsItself:
		d := u.errorf(BadCall, e.Fun, "%s starts by itself, and cannot be called", describe(callee))
		d.Fix = advise("to share its code, make it a block")
		if callee.Decl.Kind == ast.Flow {
			d.Fix = advise("to share its code, make it a proc")
		}
	case u.place != inFlowBody:
		d := u.errorf(BadCall, e.Fun, "%s can be called only in the body of a flow or a proc", describe(callee))
		d.Fix = advise("to share an expression, declare a func")
	case u.noCalls != "":
		d := u.errorf(BadCall, e.Fun, "%s cannot be called in %s", describe(callee), u.noCalls)
		d.Fix = advise("call it first, and keep its result with `let`")
	default:
		return true
	}
	return false
}
