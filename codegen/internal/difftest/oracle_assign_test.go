package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// location is a variable, and the way down to one of its parts.
type location struct {
	root typecheck.Object
	path []int
}

func (x *interpreter) locate(e ast.Expr) location {
	var whole location
	var step func(container value) int
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return location{root: x.Uses[e]}
	case *ast.Selector:
		whole = x.locate(e.X)
		step = func(value) int { return x.Uses[e.Name].(*typecheck.RecordField).Index }
	case *ast.Index:
		whole = x.locate(e.X)
		step = func(container value) int { return x.index(e, container) }
	case *ast.BadExpr, *ast.Binary, *ast.BoolLit, *ast.Call, *ast.CollectionType, *ast.IfExpr, *ast.IntLit,
		*ast.ListLit, *ast.MapType, *ast.NoneLit, *ast.OptionalType, *ast.Paren, *ast.Quantifier, *ast.Range,
		*ast.SetLit, *ast.StringLit, *ast.Unary:
		panic(fmt.Sprintf("the oracle cannot assign to %T", e))
	}
	check(!x.load(whole).none)
	return location{whole.root, append(whole.path, step(x.load(whole)))}
}

func (x *interpreter) load(l location) value {
	v := *x.variable(l.root)
	for _, i := range l.path {
		check(i < len(v.items))
		v = v.items[i]
	}
	return v
}

func replaced(whole value, path []int, part value) value {
	if len(path) == 0 {
		return part
	}
	check(path[0] < len(whole.items))
	items := slices.Clone(whole.items)
	items[path[0]] = replaced(items[path[0]], path[1:], part)
	return value{items: items}
}

func (x *interpreter) store(l location, v value, t *machine.Type) {
	check(belongs(v, t))
	root := x.variable(l.root)
	*root = replaced(*root, l.path, v)
}

func (x *interpreter) assign(s *ast.Assign) {
	target := x.locate(s.Target)
	v := x.eval(s.Value)
	if s.Op != "=" {
		old := x.load(target)
		check(!old.none && !v.none)
		if x.typeOf(s.Target).Kind == machine.Set {
			v = setOperation(map[string]string{"+=": "|", "-=": "-"}[s.Op], old, v)
		} else {
			v = arithmetic(s.Op[:1], old.n, v.n)
		}
	}
	x.store(target, v, x.Types[s.Target])
}

func (x *interpreter) method(e *ast.Call) (popped value) {
	selector := e.Fun.(*ast.Selector)
	target, t := x.locate(selector.X), x.typeOf(selector.X)
	check(!x.load(target).none)
	items := slices.Clone(x.load(target).items)
	switch selector.Name.Name {
	case "clear":
		items = nil
	case "pop":
		check(len(items) > 0)
		popped, items = items[0], items[1:]
	case "remove":
		if i := slices.IndexFunc(items, x.sought(e.Args[0].Value, t.Elem).equal); i >= 0 {
			items = slices.Delete(items, i, i+1)
		}
	default:
		items = append(items, x.eval(e.Args[0].Value))
	}
	x.store(target, collect(t.Kind, items), t)
	return popped
}
