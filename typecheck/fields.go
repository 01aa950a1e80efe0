package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

func (u *unit) fieldDecl(field *Field) {
	decl := field.Decl
	field.Type = u.typeExpr(decl.Type)
	u.resolve(decl.Owner, "block or action", isBehaviour(ast.Block, ast.Action), u.globals)
	if decl.Append && !canGrow(field.Type) && field.Type.Kind != machine.Data {
		u.errorf(AppendOnly, decl, "`append` is for a set, list, bag or data, and %s is %s", field.Name, field.Type)
	}
	if decl.Init == nil {
		if d := u.needZero(field.Type, decl, describe(field)); d.Fix != nil {
			d.Fix = insertAfter(decl.Type, " = any", "write `= any` to start with each value, or make the type optional")
		}
		return
	}
	if name, ok := ast.Unparen(decl.Init).(*ast.Ident); ok && name.Name == "any" && !is[*Const](u.globals["any"]) {
		field.Any, u.Uses[name] = true, u.builtins["any"]
		u.Types[name] = field.Type
		u.Types[decl.Init] = field.Type
		return
	}
	filled := field.Type
	if literal, ok := ast.Unparen(decl.Init).(*ast.SetLit); !ok || len(literal.Elems) > 0 {
		for filled.Kind == machine.Map {
			filled = filled.Elem
			field.InitDepth++
		}
	}
	before := len(u.problems)
	u.assign(decl.Init, filled)
	if len(u.problems) == before && !u.holdsInvalid(decl.Init) {
		u.initialValue(decl.Init, filled)
	}
}

// canGrow says that some part of a value can be pushed or added to.
func canGrow(t *machine.Type) bool {
	return t.Mentions(func(part *machine.Type) bool { return part == invalid || isCollection(part) })
}

// initialValue makes sure that a well-typed initial value is constant and fits, since no trace could show its fault.
func (u *unit) initialValue(e ast.Expr, want *machine.Type) {
	want = present(want)
	switch e := ast.Unparen(e).(type) {
	case *ast.NoneLit:
	case *ast.SetLit:
		u.initialElements(e, e.Elems, want)
	case *ast.ListLit:
		u.initialElements(e, e.Elems, want)
	case *ast.IfExpr:
		if cond, ok := u.valueOf(e.Cond); ok && cond != 0 {
			u.initialValue(e.Then, want)
		} else if ok {
			u.initialValue(e.Else, want)
		}
	case *ast.Call:
		if want.Kind != machine.Record {
			u.initialScalar(e, want)
			return
		}
		for _, arg := range e.Args {
			if field, ok := u.Uses[arg.Name].(*RecordField); ok {
				u.initialValue(arg.Value, field.Record.Fields[field.Index].Type)
			}
		}
	default:
		u.initialScalar(e, want)
	}
}

func (u *unit) initialElements(literal ast.Expr, elems []ast.Expr, want *machine.Type) {
	if want.Cap > 0 && len(elems) > want.Cap {
		u.errorf(OutOfRange, literal, "%s do not fit in %s", plural(len(elems), "element"), want)
	}
	for _, elem := range elems {
		u.initialValue(elem, want.Elem)
	}
}

func (u *unit) initialScalar(e ast.Expr, want *machine.Type) {
	if value, ok := u.valueOf(e); ok && want.Kind == machine.Range && !valuesOf(want).Has(value) {
		u.errorf(OutOfRange, e, "the initial value %d is outside %s", value, want)
	}
}
