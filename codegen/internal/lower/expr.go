package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// expr evaluates e. An integer may come back with any Range type that holds it.
func (l *lowering) expr(e ast.Expr) value {
	l.spend(1)
	t := l.model.Types[e]
	if n, constant := l.model.Values[e]; constant {
		t = plainType(t)
		if t.Kind == machine.Range {
			return number(ir.Int(n))
		}
		return value{t: t, code: ir.Int(n)}
	}
	if x, done := l.evaluated[e]; done {
		return x
	}
	defer l.point(e)()
	switch e := e.(type) {
	case *ast.Paren:
		return l.expr(e.X)
	case *ast.Ident:
		return l.name(e)
	case *ast.NoneLit:
		return l.zeroOf(t)
	case *ast.SetLit:
		return l.literal(plainType(t), e.Elems)
	case *ast.ListLit:
		return l.literal(plainType(t), e.Elems)
	case *ast.Unary:
		if e.Op == "!" {
			return boolean(ir.Not(l.truth(e.X)))
		}
		return number(l.arithmetic("-", zero, l.integer(e.X)))
	case *ast.Binary:
		return l.binary(e)
	case *ast.Selector:
		record := l.plain(l.expr(e.X))
		return fieldOf(record, record.t.Fields[l.model.Uses[e.Name].(*typecheck.RecordField).Index])
	case *ast.Index:
		both := l.operands(e.X, e.Index)
		return l.element(l.plain(both[0]), both[1])
	case *ast.IfExpr:
		return l.choose(t, l.truth(e.Cond), func() value { return l.exprAs(e.Then, t) }, func() value { return l.exprAs(e.Else, t) })
	case *ast.Quantifier:
		return l.quantifier(e)
	default:
		return l.callExpr(e.(*ast.Call))
	}
}

func (l *lowering) exprAs(e ast.Expr, t *machine.Type) value { return l.convertAt(e, l.expr(e), t) }

// convertAt converts the value of e, and blames e if it does not fit.
func (l *lowering) convertAt(e ast.Node, x value, t *machine.Type) value {
	defer l.point(e)()
	return l.convert(x, t)
}

func (l *lowering) truth(e ast.Expr) *ir.Expr { return l.code(l.exprAs(e, machine.BoolType)) }

func (l *lowering) integer(e ast.Expr) *ir.Expr {
	defer l.point(e)()
	return l.num(l.plain(l.expr(e)))
}

// operands evaluates expressions from left to right, keeping each value across the calls of blocks that follow it.
func (l *lowering) operands(exprs ...ast.Expr) []value {
	lastCall := 0
	for i, e := range exprs {
		if i > 0 && l.callsBlock(e) {
			lastCall = i
		}
	}
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = l.expr(e)
		if i < lastCall {
			values[i] = l.keep(values[i])
		}
	}
	return values
}

// callsBlock reports whether a run may wait inside e.
func (l *lowering) callsBlock(e ast.Expr) bool {
	if l.run == nil || l.inBlock {
		return false
	}
	found, known := l.calling[e]
	if known {
		return found
	}
	if call, ok := e.(*ast.Call); ok {
		_, found = l.callee(call).(*typecheck.Behaviour)
	}
	ast.Inspect(e, func(n ast.Node) bool {
		child, ok := n.(ast.Expr)
		if ok && child != e {
			found = found || l.callsBlock(child)
		}
		return !ok || child == e
	})
	l.calling[e] = found
	return found
}

func (l *lowering) name(e *ast.Ident) value {
	switch object := l.model.Uses[e].(type) {
	case *typecheck.Local:
		return l.locals[object]
	case *typecheck.Field:
		return fieldOf(l.view.now, l.fields[object])
	}
	switch e.Name {
	case "idle":
		if l.inBlock {
			return boolean(zero)
		}
		return boolean(l.idle())
	case "result":
		return l.result
	default:
		return l.anyData(l.model.Types[e])
	}
}

func (l *lowering) element(container, key value) value {
	if container.t.Kind == machine.Map {
		return entry(container, l.indexOf(l.convert(key, container.t.Key)))
	}
	container = l.share(container)
	return l.cell(container, l.checkedIndex(container, l.num(l.plain(key))))
}

func (l *lowering) literal(t *machine.Type, exprs []ast.Expr) value {
	if len(exprs) == 0 {
		return l.zeroOf(t)
	}
	elems := l.operands(exprs...)
	if t.Kind == machine.Set && narrow(t) {
		bits := zero
		for i, x := range elems {
			bits = or(bits, shl(one, l.indexOf(l.convertAt(exprs[i], x, t.Elem))))
		}
		return coded(t, bits)
	}
	built := l.fresh("literal", t)
	for _, x := range elems {
		l.insert(built, x)
	}
	return built
}

func (l *lowering) callee(call *ast.Call) typecheck.Object {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return l.model.Uses[fun]
	case *ast.Selector:
		return l.model.Uses[fun.Name]
	}
	return nil
}

func argumentsOf(call *ast.Call) []ast.Expr {
	exprs := make([]ast.Expr, len(call.Args))
	for i, arg := range call.Args {
		exprs[i] = arg.Value
	}
	return exprs
}

// arguments evaluates a call's arguments as the types of its parameters.
func (l *lowering) arguments(call *ast.Call, params []*typecheck.Local) []value {
	args := l.operands(argumentsOf(call)...)
	for i, param := range params {
		args[i] = l.convertAt(call.Args[i], args[i], param.Type)
	}
	return args
}

func (l *lowering) define(params []*typecheck.Local, args []value) {
	for i, param := range params {
		l.locals[param] = args[i]
	}
}

func (l *lowering) callExpr(call *ast.Call) (result value) {
	switch callee := l.callee(call).(type) {
	case *typecheck.Func:
		args := l.arguments(call, callee.Params)
		for i, arg := range args {
			args[i] = l.share(arg)
		}
		l.define(callee.Params, args)
		return l.share(l.exprAs(callee.Decl.Value, callee.Result))
	case *typecheck.Behaviour:
		return l.invoke(call, callee, l.arguments(call, callee.Params))
	case *typecheck.TypeName:
		return l.construct(call, callee.Type)
	default:
		return l.builtin(callee.Declared().Name, call)
	}
}

func (l *lowering) construct(call *ast.Call, t *machine.Type) value {
	fields := make([]value, len(t.Fields))
	for i, x := range l.operands(argumentsOf(call)...) {
		index := l.model.Uses[call.Args[i].Name].(*typecheck.RecordField).Index
		fields[index] = l.convertAt(call.Args[i], x, t.Fields[index].Type)
	}
	return l.record(t, fields)
}

func (l *lowering) builtin(name string, call *ast.Call) (result value) {
	args := argumentsOf(call)
	switch name {
	case "len":
		return number(l.size(l.plain(l.expr(args[0]))))
	case "unique":
		return boolean(l.unique(l.plain(l.expr(args[0]))))
	case "min", "max":
		var best *ir.Expr
		for i, x := range l.operands(args...) {
			if n := l.num(l.plain(x)); i == 0 {
				best = n
			} else {
				best = l.extreme(name, best, n)
			}
		}
		return number(best)
	case "old":
		with(&l.view, view{now: l.view.before, before: l.view.before}, func() { result = l.expr(args[0]) })
		return result
	case "saw":
		mark := l.model.Uses[ast.Unparen(args[0]).(*ast.Ident)].(*typecheck.Mark)
		return fieldOf(l.view.before, l.saw[mark])
	default:
		return l.method(name, call)
	}
}
