package typecheck

import (
	"cmp"
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// need is how much an expression depends on its context for its type.
type need uint8

const (
	needsNothing need = iota
	prefersHint       // `{a}` is a set unless a bag is expected
	needsHint         // `none`, `{}`, a member of several enums
)

func (u *unit) needOf(e ast.Expr) need {
	switch e := e.(type) {
	case *ast.NoneLit:
		return needsHint
	case *ast.Ident:
		members := len(u.members[e.Name])
		object := u.lookupAs(e.Name, isValue)
		if members > 1 || members == 1 && isValue(object) || members == 0 && object == nil {
			return needsHint
		}
	case *ast.Paren:
		return u.needOf(e.X)
	case *ast.SetLit:
		return max(prefersHint, u.leastNeed(e, e.Elems...))
	case *ast.ListLit:
		return max(prefersHint, u.leastNeed(e, e.Elems...))
	case *ast.IfExpr:
		return u.leastNeed(e, e.Then, e.Else)
	case *ast.Binary:
		if isSetOperator(e.Op) {
			return u.leastNeed(e, e.Y, e.X)
		}
	}
	return needsNothing
}

// leastNeed remembers its answer for whole, which is asked again at each level of nesting.
func (u *unit) leastNeed(whole ast.Expr, parts ...ast.Expr) need {
	least, known := u.needs[whole]
	if !known {
		least = needsHint
		for i := 0; i < len(parts) && least > needsNothing; i++ {
			least = min(least, u.needOf(parts[i]))
		}
		u.needs[whole] = least
	}
	return least
}

// pair checks two values that should be alike. The one that needs less help goes first, and is a hint for the other.
func (u *unit) pair(x, y ast.Expr, want target) (xType, yType *machine.Type) {
	if u.needOf(y) < u.needOf(x) {
		yType, xType = u.pair(y, x, want)
		return xType, yType
	}
	xType = u.expr(x, want)
	if !want.exact {
		want.Type = xType
	}
	return xType, u.expr(y, want)
}

func (u *unit) none(e *ast.NoneLit, want target) *machine.Type {
	switch {
	case want.Type == nil:
		u.errorf(NeedsType, e, "nothing here says which type this `none` has")
		return invalid
	case want.exact && want.Kind != machine.Optional && want.Type != invalid:
		u.errorf(TypeMismatch, e, "%s is needed here, and only an optional type has none", spell(want.Type))
		return invalid
	}
	return optionalOf(want.Type)
}

// literal checks `{...}` or `[...]`, which is of the given kind unless a bag is expected.
func (u *unit) literal(e ast.Expr, elems []ast.Expr, kind machine.Kind, want target) *machine.Type {
	expected := present(want.Type)
	switch {
	case expected == nil:
		return u.looseLiteral(e, elems, kind, nil)
	case expected.Kind == machine.Map && kind == machine.Set && len(elems) == 0:
		u.needZero(expected, e, "each key of this map")
		return expected
	case expected.Kind != kind && expected.Kind != machine.Bag:
		if expected != invalid {
			u.misfitLiteral(e, expected)
		}
		u.elements(elems, invalid)
		return invalid
	case want.exact || len(elems) == 0:
		for _, elem := range elems {
			u.assign(elem, expected.Elem)
		}
		return expected
	}
	own := u.looseLiteral(e, elems, expected.Kind, expected.Elem)
	return cmp.Or(u.join(expected, own), own)
}

func (u *unit) misfitLiteral(e ast.Expr, expected *machine.Type) {
	d := u.errorf(TypeMismatch, e, "%s is a %s, but %s is needed here", quote(e), literalKind(e), spell(expected))
	text := e.Where().Source()
	if brackets := map[machine.Kind]string{machine.Set: "{%s}", machine.List: "[%s]"}[expected.Kind]; brackets != "" && len(text) > 1 {
		d.Fix = diag.Replace(e.Where(), fmt.Sprintf(brackets, text[1:len(text)-1]))
	}
}

func literalKind(e ast.Expr) string {
	if is[*ast.SetLit](e) {
		return "set"
	}
	return "list"
}

// looseLiteral gives a literal the least type that holds its elements. hint is for them, and may be nil.
func (u *unit) looseLiteral(e ast.Expr, elems []ast.Expr, kind machine.Kind, hint *machine.Type) *machine.Type {
	elem := cmp.Or(u.elements(elems, hint), hint)
	if elem == nil {
		u.errorf(NeedsType, e, "nothing here says what %s would hold", quote(e))
		return invalid
	}
	return u.shallow(u.collectionOf(kind, elem, max(len(elems), 1), e), e)
}

// elements returns the join of the elements' types, or nil if there are none.
func (u *unit) elements(elems []ast.Expr, hint *machine.Type) (all *machine.Type) {
	var helped []ast.Expr
	include := func(elem ast.Expr) {
		t := u.infer(elem, cmp.Or(hint, all))
		if all != nil {
			t = u.join(all, u.convertible(elem, t, all))
		}
		all = t
	}
	for _, elem := range elems {
		if hint == nil && u.needOf(elem) == needsHint {
			helped = append(helped, elem)
		} else {
			include(elem)
		}
	}
	for _, elem := range helped {
		include(elem)
	}
	return all
}

// construct checks `T(a: x)`.
func (u *unit) construct(record *machine.Type, e *ast.Call) *machine.Type {
	given, complete := map[int]bool{}, true
	for i, arg := range e.Args {
		want := invalid
		field, ok := resolveAs[*RecordField](u.checker, arg.Name, "field of "+record.Name, u.parts[record])
		switch {
		case arg.Name == nil && complete:
			d := u.errorf(BadArguments, arg, "a record is built from named fields")
			if !e.Piped && len(e.Args) <= len(record.Fields) && i == 0 {
				d.Fix = nameArguments(record, e.Args)
			}
		case !ok:
		case given[field.Index]:
			u.errorf(Duplicate, arg.Name, "field %s is given twice", field.Name)
		default:
			given[field.Index], want = true, record.Fields[field.Index].Type
		}
		complete = complete && ok
		u.assign(arg.Value, want)
	}
	if complete && u.traitsOf(record).zeroless != nil {
		for i, field := range record.Fields {
			if !given[i] {
				u.needZero(field.Type, e, "field "+field.Name+" of "+record.Name)
			}
		}
	}
	return record
}

func nameArguments(record *machine.Type, args []*ast.Arg) *diag.Fix {
	fix := advise("name each field, as in `%s(%s: ...)`", record.Name, record.Fields[0].Name)
	for i, arg := range args {
		if arg.Name == nil {
			fix.Edits = append(fix.Edits, diag.Edit{Span: arg.Span, Text: record.Fields[i].Name + ": " + arg.Source()})
		}
	}
	return fix
}

// identity checks `T(1)`.
func (u *unit) identity(id *machine.Type, e *ast.Call) *machine.Type {
	if !is[*Scenario](u.self) {
		u.errorf(Misplaced, e, "the identities of %s are interchangeable, so only a scenario names one", id).Fix =
			advise("take it as a parameter, or make %s a range or an enum", id)
		return invalid
	}
	if !u.arity(e, id.Name, 1) {
		return invalid
	}
	n, ok := u.constant(e.Args[0].Value, anyInteger)
	if ok && (n < 1 || n-1 > id.Hi) {
		u.valueError(OutOfRange, e.Args[0], "the identities of %s are numbered from 1 to %d", id, id.Hi+1)
	} else if ok {
		u.Values[e] = n - 1
		return id
	}
	return invalid
}
