package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// interpreter evaluates code for one outcome of one step, or for one property in one state.
type interpreter struct {
	*oracle
	choices *choices
	before  *state  // where the step began
	fields  []value // as they are now
	idle    bool
	locals  []binding
	// held has the operands that are evaluated and not yet used. They are part of a run that waits at a call.
	held      []value
	result    value
	marks     []string
	process   *process // of a flow's code
	repeating bool     // in the second call that tests `idempotent`
}

type binding struct {
	local *typecheck.Local
	value value
}

// violated is the panic of a finding. Whoever catches it knows what to name it after.
type violated string

func check(ok bool) {
	if !ok {
		panic(violated(machine.KindFault))
	}
}

// catching returns the panic of type T that ends work, if one does.
func catching[T any](work func()) (caught T, ok bool) {
	defer func() {
		if r := recover(); r != nil {
			if caught, ok = r.(T); !ok {
				panic(r)
			}
		}
	}()
	work()
	return caught, false
}

func (x *interpreter) bind(name *ast.Ident, v value) {
	x.locals = append(x.locals, binding{x.Defs[name].(*typecheck.Local), v})
}

func (x *interpreter) bindAll(params []*typecheck.Local, args []value) {
	for i, param := range params {
		x.locals = append(x.locals, binding{param, args[i]})
	}
}

// unwinder returns a function that forgets the locals and operands from now on.
func (x *interpreter) unwinder() func() {
	locals, held := len(x.locals), len(x.held)
	return func() { x.locals, x.held = x.locals[:locals], x.held[:held] }
}

func (x *interpreter) variable(object typecheck.Object) *value {
	if field, ok := object.(*typecheck.Field); ok {
		return &x.fields[slices.Index(x.Fields, field)]
	}
	for i := len(x.locals) - 1; ; i-- {
		if typecheck.Object(x.locals[i].local) == object {
			return &x.locals[i].value
		}
	}
}

func (x *interpreter) eval(e ast.Expr) value {
	x.burn(1)
	unwind := x.unwinder()
	v := x.evalNode(e)
	unwind()
	x.held = append(x.held, v)
	return v
}

// some evaluates what must not be none.
func (x *interpreter) some(e ast.Expr) value {
	v := x.eval(e)
	check(!v.none)
	return v
}

func (x *interpreter) holds(e ast.Expr) bool { return x.some(e).n != 0 }

func (x *interpreter) all(conditions []ast.Expr) bool {
	return !slices.ContainsFunc(conditions, func(e ast.Expr) bool { return !x.holds(e) })
}

func (x *interpreter) as(e ast.Expr, t *machine.Type) value {
	v := x.eval(e)
	check(belongs(v, t))
	return v
}

// sought evaluates what is looked for in a collection: it may lie out of range, but is none only if a member can be.
func (x *interpreter) sought(e ast.Expr, member *machine.Type) value {
	v := x.eval(e)
	check(!v.none || member.Kind == machine.Optional)
	return v
}

func (x *interpreter) typeOf(e ast.Expr) *machine.Type { return required(x.Types[e]) }

func (x *interpreter) evalNode(e ast.Expr) value {
	switch e := e.(type) {
	case *ast.IntLit:
		return integer(e.Value)
	case *ast.BoolLit:
		return boolean(e.Value)
	case *ast.NoneLit:
		return none
	case *ast.Paren:
		return x.eval(e.X)
	case *ast.Ident:
		return x.name(e)
	case *ast.SetLit:
		return x.collection(e, e.Elems)
	case *ast.ListLit:
		return x.collection(e, e.Elems)
	case *ast.Unary:
		if e.Op == "!" {
			return boolean(!x.holds(e.X))
		}
		return arithmetic("-", 0, x.some(e.X).n)
	case *ast.Binary:
		return x.binary(e)
	case *ast.Selector:
		if field, ok := x.Uses[e.Name].(*typecheck.RecordField); ok {
			return x.some(e.X).items[field.Index]
		}
		return x.name(e.Name)
	case *ast.Index:
		container := x.some(e.X)
		return container.items[x.index(e, container)]
	case *ast.IfExpr:
		if x.test(e.Cond) {
			return x.eval(e.Then)
		}
		return x.eval(e.Else)
	case *ast.Quantifier:
		return x.quantify(e)
	case *ast.Call:
		return x.call(e)
	case *ast.BadExpr, *ast.StringLit, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		// These are no values.
	}
	panic(fmt.Sprintf("the oracle cannot evaluate %T", e))
}

func (x *interpreter) name(e *ast.Ident) value {
	switch object := x.Uses[e].(type) {
	case *typecheck.Const:
		return integer(object.Value)
	case *typecheck.Member:
		return integer(int64(object.Index))
	case *typecheck.Builtin:
		if e.Name == "idle" {
			return boolean(x.idle)
		}
		return x.result
	default:
		return *x.variable(object)
	}
}

func (x *interpreter) collection(e ast.Expr, elements []ast.Expr) value {
	if x.typeOf(e).Kind == machine.Map {
		return zero(x.typeOf(e))
	}
	var items []value
	for _, element := range elements {
		items = append(items, x.as(element, x.typeOf(e).Elem))
	}
	return collect(x.typeOf(e).Kind, items)
}

func (x *interpreter) index(e *ast.Index, container value) int {
	if t := x.typeOf(e.X); t.Kind == machine.Map {
		return value{items: valuesOf(t.Key)}.find(x.as(e.Index, t.Key))
	}
	at := x.some(e.Index).n
	check(0 <= at && at < int64(len(container.items)))
	return int(at)
}

func (x *interpreter) arguments(e *ast.Call, params []*typecheck.Local) (args []value) {
	for i, arg := range e.Args {
		args = append(args, x.as(arg.Value, params[i].Type))
	}
	return args
}

func (x *interpreter) call(e *ast.Call) value {
	name, ok := e.Fun.(*ast.Ident)
	if !ok {
		return x.method(e)
	}
	switch callee := x.Uses[name].(type) {
	case *typecheck.Func:
		x.bindAll(callee.Params, x.arguments(e, callee.Params))
		return x.as(callee.Decl.Value, callee.Result)
	case *typecheck.Behaviour:
		return x.invoke(e, callee, x.arguments(e, callee.Params))
	case *typecheck.TypeName:
		if callee.Type.Kind == machine.ID {
			return integer(x.some(e.Args[0].Value).n - 1)
		}
		record := zero(callee.Type)
		for _, arg := range e.Args {
			i := machine.FieldIndex(callee.Type.Fields, arg.Name.Name)
			record.items[i] = x.as(arg.Value, callee.Type.Fields[i].Type)
		}
		return record
	}
	return x.builtin(name.Name, e.Args)
}

func (x *interpreter) builtin(name string, args []*ast.Arg) value {
	switch name {
	case "saw":
		return boolean(slices.Contains(x.before.saw, args[0].Value.(*ast.Ident).Name))
	case "old":
		now := x.fields
		x.fields = x.before.fields
		defer func() { x.fields = now }()
		return x.eval(args[0].Value)
	}
	first := x.some(args[0].Value)
	switch name {
	case "len":
		return integer(int64(len(first.items)))
	case "unique":
		return boolean(len(collect(machine.Set, first.items).items) == len(first.items))
	}
	for _, arg := range args[1:] {
		if other := x.some(arg.Value); (other.n < first.n) == (name == "min") {
			first = other
		}
	}
	return first
}
