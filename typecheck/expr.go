package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// target is what the context expects of an expression. Only `none`, literals and enum members depend on it.
type target struct {
	*machine.Type // nil if nothing is expected
	// exact says that the value will be stored as this type, so a literal takes just that type. Otherwise the type is a
	// hint, which a literal widens to hold its elements. So `s == {9}` is false, and no fault, if s cannot hold 9.
	exact bool
}

// infer checks a value and returns its type. The hint may be nil.
func (u *unit) infer(e ast.Expr, hint *machine.Type) *machine.Type {
	return u.expr(e, target{Type: hint})
}

// assign checks a value that is converted to want. It returns the value's own type.
func (u *unit) assign(e ast.Expr, want *machine.Type) *machine.Type {
	got := u.expr(e, target{Type: want, exact: true})
	return u.convertible(e, got, want)
}

// like checks a value that is compared with values of type want, and so need not fit in it.
func (u *unit) like(e ast.Expr, want *machine.Type) *machine.Type {
	return u.convertible(e, u.infer(e, want), want)
}

// convertible returns got, the type of e, if it converts to want. Otherwise it reports that and returns invalid.
// Whether an integer fits its range is not asked here: the search finds that out.
func (u *unit) convertible(e ast.Expr, got, want *machine.Type) *machine.Type {
	if u.join(got, want) != nil {
		return got
	}
	d := u.errorf(TypeMismatch, e, "%s is %s, but %s is needed here", quote(e), formatType(got), formatType(want))
	if want.Kind == machine.Bool && got.Kind == machine.Optional {
		d.Fix = advise("compare it with none")
	}
	return invalid
}

// unwanted checks a value that stands where none belongs. It reports whether nothing else is wrong with the value, in
// which case the caller should report that it is there.
func (u *unit) unwanted(e ast.Expr) bool {
	before := len(u.problems)
	u.rightSide(e, target{Type: invalid})
	if name, ok := e.(*ast.Ident); ok && u.unparsed[name.Name] {
		return false
	}
	return len(u.problems) == before && !is[*ast.BadExpr](e)
}

// condition checks a bool. e may be nil.
func (u *unit) condition(e ast.Expr) *machine.Type { return u.assign(e, machine.BoolType) }

// integer checks an operand of arithmetic, and returns a Range or invalid.
func (u *unit) integer(e ast.Expr) *machine.Type {
	got := u.infer(e, nil)
	return present(u.convertible(e, got, anyInteger))
}

// expr checks an expression that must have a value, and records its type.
func (u *unit) expr(e ast.Expr, want target) *machine.Type {
	if e == nil {
		return invalid
	}
	return u.recordValue(e, u.typeOf(e, want))
}

// recordValue records the type of an expression whose value is used, and returns it. t is nil for a call that returns
// nothing, which is an error here.
func (u *unit) recordValue(e ast.Expr, t *machine.Type) *machine.Type {
	if t == nil {
		u.errorf(TypeMismatch, e, "%s returns no value", quote(e))
		t = invalid
	}
	if t.Kind == machine.Data && !is[*ast.Paren](e) && !u.place.allowsData() {
		u.errorf(OpaqueData, e, "%s is data, which is barred from guards, contracts and properties", quote(e))
		t = invalid
	}
	u.Types[e] = t
	return t
}

// typeOf applies the rule for each kind of expression. It records the value of a constant, but leaves the type for the
// caller to record.
func (u *unit) typeOf(e ast.Expr, want target) *machine.Type {
	switch e := e.(type) {
	case *ast.Ident:
		return u.name(e, want.Type)
	case *ast.IntLit:
		return u.integerValue(e, e.Value)
	case *ast.BoolLit:
		return u.boolValue(e, e.Value)
	case *ast.NoneLit:
		return u.none(e, want)
	case *ast.SetLit:
		return u.literal(e, e.Elems, machine.Set, want)
	case *ast.ListLit:
		return u.literal(e, e.Elems, machine.List, want)
	case *ast.Paren:
		t := u.expr(e.X, want)
		return u.sameAs(e, e.X, t)
	case *ast.Unary:
		return u.unary(e)
	case *ast.Binary:
		return u.binary(e, want.Type)
	case *ast.Selector:
		if u.namesType(e.X) {
			return u.qualifiedMember(e)
		}
		return u.selectFrom(u.infer(e.X, nil), e)
	case *ast.Index:
		return u.index(u.infer(e.X, nil), e)
	case *ast.Call:
		return u.call(e, want, asOperand)
	case *ast.IfExpr:
		return u.ifExpr(e, want)
	case *ast.Quantifier:
		return u.quantifier(e)
	case *ast.StringLit:
		d := u.errorf(TypeMismatch, e, "text is not a value")
		d.Fix = advise("declare an enum, and write its member without quotes")
	case *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		u.errorf(WrongKind, e, "%s is a type, not a value", quote(e))
	case *ast.BadExpr:
		// The parser has reported it.
	}
	return invalid
}

// integerValue records that e is a constant integer, and returns the range that holds only that value.
func (u *unit) integerValue(e ast.Expr, value int64) *machine.Type {
	u.Values[e] = value
	return u.rangeOf(value, value)
}

// boolValue records that e is a constant bool, and returns its type.
func (u *unit) boolValue(e ast.Expr, value bool) *machine.Type {
	u.Values[e] = 0
	if value {
		u.Values[e] = 1
	}
	return machine.BoolType
}

// sameAs gives e the value of another expression, if that is constant. It returns t, the type of e, narrowed to that
// one value if it is an integer.
func (u *unit) sameAs(e, other ast.Expr, t *machine.Type) *machine.Type {
	if value, ok := u.Values[other]; ok && t.Kind != machine.Optional && t != invalid {
		u.Values[e] = value
		if t.Kind == machine.Range {
			return u.rangeOf(value, value)
		}
	}
	return t
}

// selectFrom checks `x.name`, where x has already been found to have the type from.
func (u *unit) selectFrom(from *machine.Type, e *ast.Selector) *machine.Type {
	record := present(from)
	if record == invalid || e.Name == nil {
		return invalid
	}
	if record.Kind != machine.Record {
		d := u.errorf(TypeMismatch, e.Name, "%s is %s, which has no fields", quote(e.X), formatType(from))
		d.Fix = collectionIdiom(record, e, e, nil)
		return invalid
	}
	if field, ok := resolveAs[*RecordField](u.checker, e.Name, "field of "+record.Name, u.parts[record]); ok {
		return record.Fields[field.Index].Type
	}
	return invalid
}

// index checks `x[i]`, where x has already been found to have the type from.
func (u *unit) index(from *machine.Type, e *ast.Index) *machine.Type {
	container := present(from)
	switch {
	case container.Kind == machine.Map:
		u.assign(e.Index, container.Key)
		return container.Elem
	case container.Kind == machine.List:
		u.integer(e.Index)
		return container.Elem
	case container != invalid:
		d := u.errorf(TypeMismatch, e.X, "%s is %s, and only a map or a list has an index", quote(e.X), formatType(from))
		if isCollection(container) && e.Index != nil {
			d.Fix = advise("to test for a member, write `%s in %s`", e.Index.Where().Source(), e.X.Where().Source())
		}
	}
	u.infer(e.Index, invalid)
	return invalid
}

// ifExpr checks an `if` that gives a value. Its type holds the values of both branches.
func (u *unit) ifExpr(e *ast.IfExpr, want target) *machine.Type {
	u.condition(e.Cond)
	then, otherwise := u.pair(e.Then, e.Else, want)
	t := u.join(then, otherwise)
	if t == nil {
		u.errorf(TypeMismatch, e.Else, "the branches differ: one is %s and the other is %s",
			formatType(then), formatType(otherwise))
		return invalid
	}
	cond, known := u.Values[e.Cond]
	taken, skipped := e.Then, e.Else
	if cond == 0 {
		taken, skipped = skipped, taken
	}
	if known && u.canSkip(skipped) {
		return u.sameAs(e, taken, t)
	}
	return t
}

// canSkip reports whether an expression can be folded to a constant although its operand e is not evaluated. Where a
// constant is needed it always can, so that `N > 0 && 10 / N > 1` has a value when N is 0.
func (u *unit) canSkip(e ast.Expr) bool {
	_, known := u.Values[e]
	return known || u.place == inConstant
}

// quantifier checks `forall`, `exists`, `count` or `sum`.
func (u *unit) quantifier(e *ast.Quantifier) *machine.Type {
	defer u.withoutCalls("a quantifier")()
	defer u.closeScope(u.openScope())
	elem, size := u.domain(e.Domain)
	u.declareLocal(e.Var, elem)
	switch e.Op {
	case "forall", "exists":
		u.condition(e.Body)
		return machine.BoolType
	case "count":
		u.condition(e.Body)
		return u.rangeOf(0, size)
	case "sum":
		term := u.integer(e.Body)
		if term == invalid {
			return invalid
		}
		// The sum has anything from no terms to size of them.
		total, _ := arith.Bound("*", arith.Interval{Hi: size}, valuesOf(term))
		return u.rangeOf(total.Lo, total.Hi)
	}
	panic("typecheck: unknown quantifier " + e.Op)
}
