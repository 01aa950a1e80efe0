package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// target is what the context expects of an expression. Only `none`, literals and enum members depend on it.
type target struct {
	*machine.Type // nil if nothing is expected
	// exact says that the value is stored there, so a literal takes just that type. Otherwise the type is a hint,
	// which a literal widens to hold its elements: `s == {9}` is false where 9 is no member's value, not a fault.
	exact bool
}

// infer checks a value, with a hint that may be nil.
func (u *unit) infer(e ast.Expr, hint *machine.Type) *machine.Type {
	return u.expr(e, target{Type: hint})
}

// assign checks a value that is converted to want. It returns the value's own type.
func (u *unit) assign(e ast.Expr, want *machine.Type) *machine.Type {
	return u.convertible(e, u.expr(e, target{want, true}), want)
}

// like checks a value that is compared with those of type want.
func (u *unit) like(e ast.Expr, want *machine.Type) *machine.Type {
	return u.convertible(e, u.infer(e, want), want)
}

func (u *unit) convertible(e ast.Expr, got, want *machine.Type) *machine.Type {
	if u.join(got, want) != nil {
		return got
	}
	d := u.errorf(TypeMismatch, e, "%s is %s, but %s is needed here", quote(e), spell(got), spell(want))
	if want.Kind == machine.Bool && got.Kind == machine.Optional {
		d.Fix = advise("compare it with none")
	}
	return invalid
}

// unwanted checks a value that stands where none belongs. It says whether that is the only thing wrong with it.
func (u *unit) unwanted(e ast.Expr) bool {
	before := len(u.problems)
	u.rightSide(e, target{Type: invalid})
	name, _ := e.(*ast.Ident)
	return len(u.problems) == before && !is[*ast.BadExpr](e) && (name == nil || !u.unparsed[name.Name])
}

func (u *unit) condition(e ast.Expr) *machine.Type { return u.assign(e, machine.BoolType) }

// integer checks an operand of arithmetic, and returns a Range or invalid.
func (u *unit) integer(e ast.Expr) *machine.Type {
	return present(u.convertible(e, u.infer(e, nil), anyInteger))
}

// expr checks an expression that must have a value, and records its type.
func (u *unit) expr(e ast.Expr, want target) *machine.Type {
	if e == nil {
		return invalid
	}
	return u.valued(e, u.typeOf(e, want))
}

// valued records the type of an expression whose value is used. t is nil for a call that returns nothing.
func (u *unit) valued(e ast.Expr, t *machine.Type) *machine.Type {
	if t == nil {
		u.errorf(TypeMismatch, e, "%s returns no value", quote(e))
		t = invalid
	}
	if t.Kind == machine.Data && !is[*ast.Paren](e) {
		switch u.place {
		case inGuard, inPrecondition, inOutcome, inProperty:
			u.errorf(OpaqueData, e, "%s is data, which is barred from guards, contracts and properties", quote(e))
			t = invalid
		}
	}
	u.Types[e] = t
	return t
}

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
		return u.sameAs(e, e.X, u.expr(e.X, want))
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
		u.errorf(TypeMismatch, e, "text is not a value").Fix = advise("declare an enum, and write its member without quotes")
	case *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		u.errorf(WrongKind, e, "%s is a type, not a value", quote(e))
	}
	return invalid
}

func (u *unit) integerValue(e ast.Expr, value int64) *machine.Type {
	u.Values[e] = value
	return u.rangeOf(value, value)
}

func (u *unit) boolValue(e ast.Expr, value bool) *machine.Type {
	u.Values[e] = 0
	if value {
		u.Values[e] = 1
	}
	return machine.BoolType
}

// sameAs gives e, of type t, the value of another expression if that has one. A constant's range is its value alone.
func (u *unit) sameAs(e, other ast.Expr, t *machine.Type) *machine.Type {
	if value, ok := u.Values[other]; ok && t.Kind != machine.Optional && t != invalid {
		u.Values[e] = value
		if t.Kind == machine.Range {
			return u.rangeOf(value, value)
		}
	}
	return t
}

func (u *unit) selectFrom(from *machine.Type, e *ast.Selector) *machine.Type {
	record := present(from)
	if record == invalid || e.Name == nil {
		return invalid
	}
	if record.Kind != machine.Record {
		d := u.errorf(TypeMismatch, e.Name, "%s is %s, which has no fields", quote(e.X), spell(from))
		d.Fix = collectionIdiom(record, e, e, nil)
		return invalid
	}
	if field, ok := resolveAs[*RecordField](u.checker, e.Name, "field of "+record.Name, u.parts[record]); ok {
		return record.Fields[field.Index].Type
	}
	return invalid
}

func (u *unit) index(from *machine.Type, e *ast.Index) *machine.Type {
	switch container := present(from); container.Kind {
	case machine.Map:
		u.assign(e.Index, container.Key)
		return container.Elem
	case machine.List:
		u.integer(e.Index)
		return container.Elem
	case machine.Invalid:
	default:
		d := u.errorf(TypeMismatch, e.X, "%s is %s, and only a map or a list has an index", quote(e.X), spell(from))
		if isCollection(container) && e.Index != nil {
			d.Fix = advise("to test for a member, write `%s in %s`", e.Index.Where().Source(), e.X.Where().Source())
		}
	}
	u.infer(e.Index, invalid)
	return invalid
}

func (u *unit) ifExpr(e *ast.IfExpr, want target) *machine.Type {
	u.condition(e.Cond)
	then, otherwise := u.pair(e.Then, e.Else, want)
	t := u.join(then, otherwise)
	if t == nil {
		u.errorf(TypeMismatch, e.Else, "the branches differ: one is %s and the other is %s", spell(then), spell(otherwise))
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

// canSkip says that an operand that is not evaluated leaves the whole a constant.
func (u *unit) canSkip(e ast.Expr) bool {
	_, known := u.Values[e]
	return known || u.place == inConstant
}

func (u *unit) quantifier(e *ast.Quantifier) *machine.Type {
	defer u.withoutCalls("a quantifier")()
	defer u.closeScope(len(u.declared))
	elem, size := u.domain(e.Domain)
	u.declareLocal(e.Var, elem)
	if e.Op != "sum" {
		u.condition(e.Body)
		if e.Op == "count" {
			return u.rangeOf(0, size)
		}
		return machine.BoolType
	}
	term := u.integer(e.Body)
	if term == invalid {
		return invalid
	}
	total, _ := arith.Bound("*", arith.Interval{Hi: size}, valuesOf(term))
	return u.rangeOf(total.Lo, total.Hi)
}
