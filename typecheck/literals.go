package typecheck

import (
	"cmp"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// need says how much an expression depends on its context for its type. Where two expressions must be alike, the one
// that needs less is checked first and gives the other its hint, so `none == x` works as `x == none` does.
type need uint8

const (
	needsNothing need = iota // it has a type of its own
	prefersHint              // it has a default: `{a}` is a set unless a bag is expected
	needsHint                // it has no type without one: `none`, `{}`, or a member of several enums
)

// needOf finds the need of an expression that has not been checked yet.
func (u *unit) needOf(e ast.Expr) need {
	switch e := e.(type) {
	case *ast.NoneLit:
		return needsHint
	case *ast.Ident:
		members := len(u.members[e.Name])
		object := u.lookupAs(e.Name, isValue)
		ambiguous := members > 1 || members == 1 && isValue(object)
		// For a name that is not declared, a hint makes the suggestion in the error better.
		undeclared := members == 0 && object == nil
		if ambiguous || undeclared {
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
	case *ast.IntLit, *ast.BoolLit, *ast.Unary, *ast.Selector, *ast.Index, *ast.Call, *ast.Quantifier:
		// These have a type of their own.
	case *ast.BadExpr, *ast.StringLit, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		// These are not values.
	}
	return needsNothing
}

// leastNeed returns the least need among the parts of whole, since one part with a type gives the others theirs. The
// answer is cached: it is asked for again at each level of nesting, which would otherwise take quadratic time.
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

// pair checks two values that should be alike. The one that needs less goes first, and is a hint for the other.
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

// none checks `none`, which takes its type from the context.
func (u *unit) none(e *ast.NoneLit, want target) *machine.Type {
	switch {
	case want.Type == nil:
		u.errorf(NeedsType, e, "nothing here says which type this `none` has")
		return invalid
	case want.exact && want.Kind != machine.Optional && want.Type != invalid:
		u.errorf(TypeMismatch, e, "%s is needed here, and only an optional type has none", formatType(want.Type))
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
			u.mismatchedLiteral(e, expected)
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

// mismatchedLiteral reports a literal where another type is expected, and offers the other brackets if they would do.
func (u *unit) mismatchedLiteral(e ast.Expr, expected *machine.Type) {
	d := u.errorf(TypeMismatch, e, "%s is a %s, but %s is needed here", quote(e), literalKind(e), formatType(expected))
	text := e.Where().Source()
	if len(text) < 2 {
		return
	}
	inside := text[1 : len(text)-1]
	if expected.Kind == machine.Set {
		d.Fix = diag.Replace(e.Where(), "{"+inside+"}")
	}
	if expected.Kind == machine.List {
		d.Fix = diag.Replace(e.Where(), "["+inside+"]")
	}
}

func literalKind(e ast.Expr) string {
	if is[*ast.SetLit](e) {
		return "set"
	}
	return "list"
}

// looseLiteral gives a literal the least type that holds its elements. The hint is for the elements, and may be nil.
func (u *unit) looseLiteral(e ast.Expr, elems []ast.Expr, kind machine.Kind, hint *machine.Type) *machine.Type {
	elem := cmp.Or(u.elements(elems, hint), hint)
	if elem == nil {
		u.errorf(NeedsType, e, "nothing here says what %s would hold", quote(e))
		return invalid
	}
	capacity := max(len(elems), 1)
	t := u.collectionOf(kind, elem, capacity, e)
	return u.limitDepth(t, e)
}

// elements checks the elements of a literal, and returns the join of their types, or nil if there are none. Without a
// hint, the elements that need one are checked last, and take it from the others.
func (u *unit) elements(elems []ast.Expr, hint *machine.Type) (all *machine.Type) {
	var postponed []ast.Expr
	include := func(elem ast.Expr) {
		t := u.infer(elem, cmp.Or(hint, all))
		if all != nil {
			t = u.join(all, u.convertible(elem, t, all))
		}
		all = t
	}
	for _, elem := range elems {
		if hint == nil && u.needOf(elem) == needsHint {
			postponed = append(postponed, elem)
		} else {
			include(elem)
		}
	}
	for _, elem := range postponed {
		include(elem)
	}
	return all
}

// construct checks `T(a: x)`, which builds a record. A field that is left out gets its zero.
func (u *unit) construct(record *machine.Type, e *ast.Call) *machine.Type {
	given := map[int]bool{}
	allResolved := true
	for i, arg := range e.Args {
		want := invalid
		field, ok := resolveAs[*RecordField](u.checker, arg.Name, "field of "+record.Name, u.parts[record])
		switch {
		case arg.Name == nil && allResolved:
			d := u.errorf(BadArguments, arg, "a record is built from named fields")
			if !e.Piped && len(e.Args) <= len(record.Fields) && i == 0 {
				d.Fix = nameArguments(record, e.Args)
			}
		case !ok:
			// This error, or an earlier one in the same call, has been reported.
		case given[field.Index]:
			u.errorf(Duplicate, arg.Name, "field %s is given twice", field.Name)
		default:
			given[field.Index] = true
			want = record.Fields[field.Index].Type
		}
		allResolved = allResolved && ok
		u.assign(arg.Value, want)
	}
	if allResolved && u.traitsOf(record).zeroless != nil {
		for i, field := range record.Fields {
			if !given[i] {
				u.needZero(field.Type, e, "field "+field.Name+" of "+record.Name)
			}
		}
	}
	return record
}

// nameArguments returns the fix that names each argument after the record's field in the same position.
func nameArguments(record *machine.Type, args []*ast.Arg) *diag.Fix {
	fix := advise("name each field, as in `%s(%s: ...)`", record.Name, record.Fields[0].Name)
	for i, arg := range args {
		if arg.Name == nil {
			fix.Edits = append(fix.Edits, diag.Edit{Span: arg.Span, Text: record.Fields[i].Name + ": " + arg.Source()})
		}
	}
	return fix
}

// identity checks `T(1)`. Only a scenario may name an identity, because the search relies on the model treating them
// all alike. The source counts them from 1, and their values from 0.
func (u *unit) identity(id *machine.Type, e *ast.Call) *machine.Type {
	if !is[*Scenario](u.self) {
		d := u.errorf(Misplaced, e, "the identities of %s are interchangeable, so only a scenario names one", id)
		d.Fix = advise("take it as a parameter, or make %s a range or an enum", id)
		return invalid
	}
	if !u.arity(e, id.Name, 1) {
		return invalid
	}
	n, ok := u.constant(e.Args[0].Value, anyInteger)
	if !ok {
		return invalid
	}
	if n < 1 || n-1 > id.Hi {
		u.valueError(OutOfRange, e.Args[0], "the identities of %s are numbered from 1 to %d", id, id.Hi+1)
		return invalid
	}
	u.Values[e] = n - 1
	return id
}
