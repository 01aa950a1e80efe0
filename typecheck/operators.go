package typecheck

import (
	"cmp"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

func isSetOperator(op string) bool { return op == "|" || op == "&" || op == "-" }

// unary checks `!x` or `-x`.
func (u *unit) unary(e *ast.Unary) *machine.Type {
	switch e.Op {
	case "!":
		u.condition(e.X)
		if value, ok := u.Values[e.X]; ok {
			return u.boolValue(e, value == 0)
		}
		return machine.BoolType
	case "-":
		x := u.integer(e.X)
		_, known := u.Values[e.X]
		zero := u.rangeOf(0, 0)
		return u.arithmetic(e, "-", zero, x, known)
	}
	panic("typecheck: unknown unary operator " + e.Op)
}

// binary checks an operation on two values. The hint may be nil.
func (u *unit) binary(e *ast.Binary, hint *machine.Type) *machine.Type {
	switch e.Op {
	case "&&", "||", "implies":
		return u.logical(e)
	case "in":
		return u.membership(e)
	case "==", "!=", "<", "<=", ">", ">=":
		return u.comparison(e)
	case "+", "-", "*", "/", "%", "|", "&":
		return u.integerOrSetOperation(e, hint)
	}
	panic("typecheck: unknown binary operator " + e.Op)
}

// integerOrSetOperation checks arithmetic and the operations on sets, which share the operator `-`.
func (u *unit) integerOrSetOperation(e *ast.Binary, hint *machine.Type) *machine.Type {
	// Only the operands of a set operation have the type of its result.
	hint = present(hint)
	if hint != nil && hint != invalid && hint.Kind != machine.Set {
		hint = nil
	}
	x, y := u.pair(e.X, e.Y, target{Type: hint})
	both := u.join(present(x), present(y))
	if both == invalid {
		return invalid
	}
	areSets := both != nil && both.Kind == machine.Set
	areIntegers := both != nil && both.Kind == machine.Range
	onlyForSets := e.Op == "|" || e.Op == "&"
	switch {
	case areSets && isSetOperator(e.Op):
		u.Operands[e] = both
		return both
	case areIntegers && !onlyForSets:
		_, _, known := u.operandValues(e)
		return u.arithmetic(e, e.Op, present(x), present(y), known)
	}
	d := u.mismatchedOperands(e, x, y)
	switch {
	case both == machine.BoolType && onlyForSets:
		d.Fix = diag.Replace(e.OpSpan, e.Op+e.Op)
	case areSets && e.Op == "+":
		d.Fix = diag.Replace(e.OpSpan, "|")
	}
	return invalid
}

func (u *unit) mismatchedOperands(e *ast.Binary, x, y *machine.Type) *diag.Diagnostic {
	return u.errorf(TypeMismatch, e.OpSpan, "`%s` does not work on %s and %s", e.Op, formatType(x), formatType(y))
}

// operandValues returns the values of both operands, if both are constant.
func (u *unit) operandValues(e *ast.Binary) (x, y int64, known bool) {
	x, known = u.Values[e.X]
	if known {
		y, known = u.Values[e.Y]
	}
	return x, y, known
}

// arithmetic returns the type of e, which applies op to integers of the types x and y. Interval arithmetic gives a
// range that holds every result. If both operands are constant, e is folded.
func (u *unit) arithmetic(e ast.Expr, op string, x, y *machine.Type, constant bool) *machine.Type {
	if x == invalid || y == invalid {
		return invalid
	}
	if constant {
		value, err := arith.Apply(op, x.Lo, y.Lo)
		if err == nil {
			return u.integerValue(e, value)
		}
		u.fault = cmp.Or(u.fault, &foldingFault{e, err})
	}
	result, _ := arith.Bound(op, valuesOf(x), valuesOf(y))
	return u.rangeOf(result.Lo, result.Hi)
}

// logical checks `&&`, `||` or `implies`, and folds it if its left side is constant.
func (u *unit) logical(e *ast.Binary) *machine.Type {
	u.condition(e.X)
	u.condition(e.Y)
	x, known := u.Values[e.X]
	if !known {
		return machine.BoolType
	}
	// A true left side decides `||`, and a false one decides `&&` and `implies`.
	decided := (x != 0) == (e.Op == "||")
	if !decided {
		return u.sameAs(e, e.Y, machine.BoolType)
	}
	if u.canSkip(e.Y) {
		return u.boolValue(e, e.Op != "&&")
	}
	return machine.BoolType
}

// comparison checks `==`, `!=` or an ordering. Integers and enums are ordered, and `<=` and `>=` also test for subsets.
func (u *unit) comparison(e *ast.Binary) *machine.Type {
	x, y := u.pair(e.X, e.Y, target{})
	equality := e.Op == "==" || e.Op == "!="
	both := u.join(x, y)
	if !equality {
		both = present(both)
	}
	switch {
	case both == invalid:
		return machine.BoolType
	case both == nil:
		d := u.mismatchedOperands(e, x, y)
		if first, ok := e.X.(*ast.Binary); ok && x == machine.BoolType {
			second := first.Y.Where().Through(e.Span)
			d.Fix = advise("comparisons do not chain: write `%s && %s`", first.Source(), second.Source())
		}
		return invalid
	case equality:
		u.Operands[e] = both
		if !isBlank(e.X) && !isBlank(e.Y) {
			u.comparable(both, e)
		}
	case both.Kind == machine.Set && (e.Op == "<=" || e.Op == ">="):
		u.Operands[e] = both
	case both.Kind != machine.Range && both.Kind != machine.Enum:
		d := u.mismatchedOperands(e, x, y)
		if both.Kind == machine.ID {
			d.Fix = advise("identities have no order; make %s a range if they need one", both)
		}
		return invalid
	}
	if a, b, known := u.operandValues(e); known {
		return u.boolValue(e, compare(e.Op, a, b))
	}
	return machine.BoolType
}

// compare applies a comparison to two constants.
func compare(op string, a, b int64) bool {
	switch op {
	case "==":
		return a == b
	case "!=":
		return a != b
	case "<":
		return a < b
	case "<=":
		return a <= b
	case ">":
		return a > b
	case ">=":
		return a >= b
	}
	panic("typecheck: unknown comparison " + op)
}

// isBlank reports whether e is `none` or `[]`, with which a value can be compared without looking at its data.
func isBlank(e ast.Expr) bool {
	list, ok := ast.Unparen(e).(*ast.ListLit)
	return ok && len(list.Elems) == 0 || is[*ast.NoneLit](ast.Unparen(e))
}

// literalElems returns the elements and the kind of `{...}` or `[...]`. For anything else the kind is machine.Invalid.
func literalElems(e ast.Expr) ([]ast.Expr, machine.Kind) {
	if set, ok := e.(*ast.SetLit); ok {
		return set.Elems, machine.Set
	}
	if list, ok := e.(*ast.ListLit); ok {
		return list.Elems, machine.List
	}
	return nil, machine.Invalid
}

// membership checks `x in y`.
func (u *unit) membership(e *ast.Binary) *machine.Type {
	x, elem := u.membershipOperands(e)
	both := u.join(x, elem)
	if both == nil {
		u.errorf(TypeMismatch, e.X, "%s is %s, but %s holds %s", quote(e.X), formatType(x), quote(e.Y), elem)
		return invalid
	}
	if both == invalid {
		return machine.BoolType
	}
	if !isBlank(e.X) {
		u.comparable(both, e)
	}
	return u.foldMembership(e, ast.Unparen(e.Y))
}

// membershipOperands checks both sides of `x in y`, and returns the types of x and of the members of y. The right side
// goes first and is a hint for the left, unless it is a literal that can take its own hint from x.
func (u *unit) membershipOperands(e *ast.Binary) (x, elem *machine.Type) {
	elems, kind := literalElems(ast.Unparen(e.Y))
	if kind != machine.Invalid && (len(elems) == 0 || u.needOf(e.X) < needsHint) {
		// The literal holds only what it lists, however wide x is. It is optional if x is, as `==` would make it.
		x = u.infer(e.X, nil)
		elem = cmp.Or(u.elements(elems, x), x)
		if x.Kind == machine.Optional {
			elem = optionalOf(elem)
		}
		literal := u.collectionOf(kind, elem, max(len(elems), 1), e.Y)
		u.recordThroughParens(e.Y, literal, false)
		return x, elem
	}
	elem, _ = u.domain(e.Y)
	if t := u.Types[e.Y]; t != nil && present(t).Kind == machine.Map && !u.IsType[e.Y] {
		d := u.errorf(TypeMismatch, e.OpSpan, "a map has every key, so `in` would always be true")
		d.Fix = advise("compare the key's value, or keep the keys in a set")
		elem = invalid
	}
	return u.infer(e.X, elem), elem
}

// foldMembership gives `x in right` a value if x is constant, and right is a type or a literal of constants.
func (u *unit) foldMembership(e *ast.Binary, right ast.Expr) *machine.Type {
	x, known := u.Values[e.X]
	if !known {
		return machine.BoolType
	}
	if u.IsType[right] {
		members := valuesOf(present(u.Types[right]))
		return u.boolValue(e, members.Has(x))
	}
	elems, kind := literalElems(right)
	if kind == machine.Invalid {
		return machine.BoolType
	}
	found := false
	for _, elem := range elems {
		value, known := u.Values[elem]
		if !known {
			return machine.BoolType
		}
		found = found || value == x
	}
	return u.boolValue(e, found)
}
