package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// fieldDecl checks a state field: its type, its modifiers and its initial value.
func (u *unit) fieldDecl(field *Field) {
	decl := field.Decl
	field.Type = u.typeExpr(decl.Type)
	u.resolve(decl.Owner, "block or action", isBehaviour(ast.Block, ast.Action), u.globals)
	if decl.Append && !canGrow(field.Type) && field.Type.Kind != machine.Data {
		u.errorf(AppendOnly, decl, "`append` is for a set, list, bag or data, and %s is %s", field.Name, field.Type)
	}
	if decl.Init != nil {
		u.fieldInit(field)
		return
	}
	d := u.needZero(field.Type, decl, describe(field))
	if d.Fix != nil {
		d.Fix = insertAfter(decl.Type, " = any", "write `= any` to start with each value, or make the type optional")
	}
}

// fieldInit checks the initial value of a field that has one.
func (u *unit) fieldInit(field *Field) {
	value := field.Decl.Init
	if name, ok := ast.Unparen(value).(*ast.Ident); ok && name.Name == "any" && !is[*Const](u.globals["any"]) {
		field.Any = true
		u.Uses[name] = u.builtins["any"]
		u.Types[name] = field.Type
		u.Types[value] = field.Type
		return
	}
	// The initial value of a map is that of each innermost entry, except that `{}` stands for a whole map of zeros.
	filled := field.Type
	if literal, ok := ast.Unparen(value).(*ast.SetLit); !ok || len(literal.Elems) > 0 {
		for filled.Kind == machine.Map {
			filled = filled.Elem
			field.InitDepth++
		}
	}
	before := len(u.problems)
	u.assign(value, filled)
	if len(u.problems) == before && !u.holdsInvalid(value) {
		u.initialValue(value, filled)
	}
}

// canGrow reports whether some part of a value can be pushed or added to.
func canGrow(t *machine.Type) bool {
	return t.Mentions(func(part *machine.Type) bool { return part == invalid || isCollection(part) })
}

// initialValue makes sure that a well-typed initial value is constant and fits, since no trace could show its fault.
func (u *unit) initialValue(e ast.Expr, want *machine.Type) {
	want = present(want)
	switch e := ast.Unparen(e).(type) {
	case *ast.NoneLit:
		// It fits every optional type.
	case *ast.SetLit:
		u.initialElements(e, e.Elems, want)
	case *ast.ListLit:
		u.initialElements(e, e.Elems, want)
	case *ast.IfExpr:
		cond, ok := u.valueOf(e.Cond)
		if ok && cond != 0 {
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
	case *ast.Ident, *ast.IntLit, *ast.BoolLit, *ast.Unary, *ast.Binary, *ast.Selector, *ast.Index, *ast.Quantifier:
		u.initialScalar(e, want)
	case *ast.BadExpr, *ast.Paren, *ast.StringLit, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		panic("typecheck: an initial value that is no value was found well-typed")
	}
}

// initialElements is initialValue for the elements of a set, list or bag.
func (u *unit) initialElements(literal ast.Expr, elems []ast.Expr, want *machine.Type) {
	if want.Cap > 0 && len(elems) > want.Cap {
		u.errorf(OutOfRange, literal, "%s do not fit in %s", plural(len(elems), "element"), want)
	}
	for _, elem := range elems {
		u.initialValue(elem, want.Elem)
	}
}

// initialScalar is initialValue for an integer, a bool or an enum's member.
func (u *unit) initialScalar(e ast.Expr, want *machine.Type) {
	if value, ok := u.valueOf(e); ok && want.Kind == machine.Range && !valuesOf(want).Has(value) {
		u.errorf(OutOfRange, e, "the initial value %d is outside %s", value, want)
	}
}
