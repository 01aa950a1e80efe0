package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// position is how much of a statement a call is.
type position uint8

const (
	asOperand position = iota
	asRightSide
	asStatement
	asDeferred
)

// call is a call of a block or proc.
type call struct {
	callee *Behaviour
	at     *ast.Call
}

func isCallable(object Object) bool {
	switch object.(type) {
	case *Func, *Behaviour, *TypeName:
		return true
	}
	return isBuiltin(object, "len", "unique", "min", "max", "old", "saw")
}

// call checks a call of any kind. It returns nil for one that has no result.
func (u *unit) call(e *ast.Call, want target, at position) *machine.Type {
	switch fun := e.Fun.(type) {
	case *ast.Selector:
		return u.method(fun, e, at)
	case *ast.Ident:
		switch callee := u.callee(fun, e).(type) {
		case *Builtin:
			return u.builtinCall(callee.Name, e, want)
		case *Func:
			return u.funcCall(callee, e)
		case *Behaviour:
			return u.behaviourCall(callee, e, at)
		case *TypeName:
			switch t := u.typeExpr(fun); t.Kind {
			case machine.Record:
				return u.construct(t, e)
			case machine.ID:
				return u.identity(t, e)
			case machine.Invalid:
			default:
				u.errorf(BadCall, fun, "%s is not a record, so it cannot be called; values convert by themselves", describe(callee))
			}
		}
	case nil, *ast.BadExpr:
	default:
		u.errorf(BadCall, fun, "%s cannot be called", quote(fun))
	}
	return u.skipArguments(e)
}

func (u *unit) callee(name *ast.Ident, e *ast.Call) Object {
	if u.lookup(name.Name) == nil && u.builtins["."+name.Name] != nil && len(e.Args) > 0 && !u.unparsed[name.Name] {
		u.errorf(Undefined, name, "%s is a method", name.Name).Fix = advise("write `%s.%s(...)`", e.Args[0].Source(), name.Name)
		return nil
	}
	if u.lookup(name.Name) == nil && name.Name == "range" && len(e.Args) == 1 && !u.unparsed[name.Name] {
		u.errorf(Undefined, name, "there is no function `range`").Fix = diag.Replace(e.Span, "0..<"+e.Args[0].Source())
		return nil
	}
	return u.resolve(name, "block, proc or func", isCallable, u.locals, u.globals, u.builtins)
}

// skipArguments checks the arguments of a call that is wrong, for the errors and names in them.
func (u *unit) skipArguments(e *ast.Call) *machine.Type {
	for _, arg := range e.Args {
		u.infer(arg.Value, invalid)
	}
	return invalid
}

// arity says whether a call has n arguments. If not, it reports that and is done with them.
func (u *unit) arity(e *ast.Call, callee string, n int) bool {
	u.positional(e)
	if len(e.Args) != n {
		u.errorf(BadArguments, e, "%s takes %s, not %d", callee, plural(n, "argument"), len(e.Args))
		u.skipArguments(e)
	}
	return len(e.Args) == n
}

func (u *unit) positional(e *ast.Call) {
	var d *diag.Diagnostic
	for _, arg := range e.Args {
		if arg.Name != nil && d == nil {
			d = u.errorf(BadArguments, arg.Name, "only a record's fields are given by name")
			d.Fix = advise("give the arguments in order, without names")
		}
	}
}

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

func (u *unit) behaviourCall(callee *Behaviour, e *ast.Call, at position) *machine.Type {
	if u.needsConstant(e) {
		return invalid
	}
	if !u.mayCall(callee, e, at) {
		u.skipArguments(e)
		return invalid
	}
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

func (u *unit) mayCall(callee *Behaviour, e *ast.Call, at position) bool {
	started := isBehaviour(ast.Flow, ast.Action)(callee)
	switch {
	case u.place == inInput && at == asStatement:
		if started {
			return true
		}
		u.errorf(BadCall, e.Fun, "a scenario's input is a flow or an action, not %s", describe(callee))
	case started:
		d := u.errorf(BadCall, e.Fun, "%s starts by itself, and cannot be called", describe(callee))
		d.Fix = advise("to share its code, make it a block")
		if callee.Decl.Kind == ast.Flow {
			d.Fix = advise("to share its code, make it a proc")
		}
	case u.place != inFlowBody:
		u.errorf(BadCall, e.Fun, "%s can be called only in the body of a flow or a proc", describe(callee)).Fix =
			advise("to share an expression, declare a func")
	case u.noCalls != "":
		u.errorf(BadCall, e.Fun, "%s cannot be called in %s", describe(callee), u.noCalls).Fix =
			advise("call it first, and keep its result with `let`")
	default:
		return true
	}
	return false
}

func (u *unit) builtinCall(name string, e *ast.Call, want target) *machine.Type {
	if name == "min" || name == "max" {
		return u.extreme(name, e)
	}
	if !u.arity(e, name, 1) {
		return invalid
	}
	arg := e.Args[0].Value
	switch name {
	case "old":
		if u.place != inOutcome || u.inOld {
			u.errorf(Misplaced, e.Fun, "`old` stands only in `ensures` and in a law after a block, and not in another `old`")
		}
		inner := u.context
		inner.inOld = true
		defer u.enter(inner)()
		return u.expr(arg, want)
	case "saw":
		return u.saw(e, arg)
	}
	switch t := present(u.infer(arg, nil)); {
	case t == invalid:
	case name == "len" && isCollection(t):
		return u.rangeOf(0, capacityOf(t))
	case name == "len":
		u.errorf(TypeMismatch, arg, "len takes a set, list or bag, and %s is %s", quote(arg), spell(t))
	case t.Kind == machine.List || t.Kind == machine.Bag:
		u.comparable(t, e)
		return machine.BoolType
	default:
		u.errorf(TypeMismatch, arg, "unique takes a list or bag, and %s is %s", quote(arg), spell(t))
	}
	return invalid
}

func (u *unit) extreme(name string, e *ast.Call) *machine.Type {
	if len(e.Args) < 2 {
		u.errorf(BadArguments, e, "%s takes two or more integers", name)
		return u.skipArguments(e)
	}
	u.positional(e)
	result := u.integer(e.Args[0].Value)
	_, constant := u.Values[e.Args[0].Value]
	for i, arg := range e.Args[1:] {
		t := u.integer(arg.Value)
		_, known := u.Values[arg.Value]
		constant = constant && known
		result = u.arithmetic(e, name, result, t, constant && i == len(e.Args)-2)
	}
	return result
}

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

func (c *checker) markNamed(name *ast.Ident) (*Mark, bool) {
	return resolveAs[*Mark](c, name, "mark or failure", c.marks)
}
