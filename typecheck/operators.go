package typecheck

import (
	"cmp"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

func isSetOperator(op string) bool { return op == "|" || op == "&" || op == "-" }

func (u *unit) unary(e *ast.Unary) *machine.Type {
	if e.Op == "!" {
		u.condition(e.X)
		if value, ok := u.Values[e.X]; ok {
			return u.boolValue(e, value == 0)
		}
		return machine.BoolType
	}
	x := u.integer(e.X)
	_, known := u.Values[e.X]
	return u.arithmetic(e, "-", u.rangeOf(0, 0), x, known)
}

func (u *unit) binary(e *ast.Binary, hint *machine.Type) *machine.Type {
	switch e.Op {
	case "&&", "||", "implies":
		return u.logical(e)
	case "in":
		return u.membership(e)
	case "==", "!=", "<", "<=", ">", ">=":
		return u.comparison(e)
	}
	hint = present(hint)
	if hint != nil && hint != invalid && hint.Kind != machine.Set {
		hint = nil
	}
	x, y := u.pair(e.X, e.Y, target{Type: hint})
	both := u.join(present(x), present(y))
	switch {
	case both == invalid:
		return invalid
	case both != nil && both.Kind == machine.Set && isSetOperator(e.Op):
		u.Operands[e] = both
		return both
	case both != nil && both.Kind == machine.Range && e.Op != "|" && e.Op != "&":
		_, _, known := u.operandValues(e)
		return u.arithmetic(e, e.Op, present(x), present(y), known)
	}
	d := u.misfitOperands(e, x, y)
	switch {
	case both == machine.BoolType && (e.Op == "|" || e.Op == "&"):
		d.Fix = diag.Replace(e.OpSpan, e.Op+e.Op)
	case both != nil && both.Kind == machine.Set && e.Op == "+":
		d.Fix = diag.Replace(e.OpSpan, "|")
	}
	return invalid
}

func (u *unit) misfitOperands(e *ast.Binary, x, y *machine.Type) *diag.Diagnostic {
	return u.errorf(TypeMismatch, e.OpSpan, "`%s` does not work on %s and %s", e.Op, spell(x), spell(y))
}

func (u *unit) operandValues(e *ast.Binary) (x, y int64, known bool) {
	x, known = u.Values[e.X]
	if known {
		y, known = u.Values[e.Y]
	}
	return x, y, known
}

// arithmetic is the type of e, which applies op to two integers. If both are constant, it is folded.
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

func (u *unit) logical(e *ast.Binary) *machine.Type {
	u.condition(e.X)
	u.condition(e.Y)
	x, known := u.Values[e.X]
	switch decided := (x != 0) == (e.Op == "||"); {
	case known && !decided:
		return u.sameAs(e, e.Y, machine.BoolType)
	case known && u.canSkip(e.Y):
		return u.boolValue(e, e.Op != "&&")
	}
	return machine.BoolType
}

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
		d := u.misfitOperands(e, x, y)
		if first, ok := e.X.(*ast.Binary); ok && x == machine.BoolType {
			d.Fix = advise("comparisons do not chain: write `%s && %s`", first.Source(), first.Y.Where().Through(e.Span).Source())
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
		if d := u.misfitOperands(e, x, y); both.Kind == machine.ID {
			d.Fix = advise("identities have no order; make %s a range if they need one", both)
		}
		return invalid
	}
	a, b, known := u.operandValues(e)
	if !known {
		return machine.BoolType
	}
	if e.Op == "!=" {
		return u.boolValue(e, a != b)
	}
	return u.boolValue(e, a < b && e.Op[0] == '<' || a > b && e.Op[0] == '>' || a == b && strings.HasSuffix(e.Op, "="))
}

// isBlank says that e is `none` or `[]`, to which a value can be compared without looking at its data.
func isBlank(e ast.Expr) bool {
	list, ok := ast.Unparen(e).(*ast.ListLit)
	return ok && len(list.Elems) == 0 || is[*ast.NoneLit](ast.Unparen(e))
}

// literalElems returns the elements of `{...}` or `[...]`, and its kind; else machine.Invalid.
func literalElems(e ast.Expr) ([]ast.Expr, machine.Kind) {
	switch e := e.(type) {
	case *ast.SetLit:
		return e.Elems, machine.Set
	case *ast.ListLit:
		return e.Elems, machine.List
	}
	return nil, machine.Invalid
}

func (u *unit) membership(e *ast.Binary) *machine.Type {
	var x, elem *machine.Type
	right := ast.Unparen(e.Y)
	if elems, kind := literalElems(right); kind != machine.Invalid && (len(elems) == 0 || u.needOf(e.X) < needsHint) {
		// The literal holds only what it lists, however wide x is. It is optional if x is, as `==` would make it.
		x = u.infer(e.X, nil)
		elem = cmp.Or(u.elements(elems, x), x)
		if x.Kind == machine.Optional {
			elem = optionalOf(elem)
		}
		u.recordThroughParens(e.Y, u.collectionOf(kind, elem, max(len(elems), 1), e.Y), false)
	} else {
		elem, _ = u.domain(e.Y)
		if t := u.Types[e.Y]; t != nil && present(t).Kind == machine.Map && !u.IsType[e.Y] {
			u.errorf(TypeMismatch, e.OpSpan, "a map has every key, so `in` would always be true").Fix =
				advise("compare the key's value, or keep the keys in a set")
			elem = invalid
		}
		x = u.infer(e.X, elem)
	}
	if both := u.join(x, elem); both == nil {
		u.errorf(TypeMismatch, e.X, "%s is %s, but %s holds %s", quote(e.X), spell(x), quote(e.Y), elem)
		return invalid
	} else if both == invalid {
		return machine.BoolType
	} else if !isBlank(e.X) {
		u.comparable(both, e)
	}
	return u.foldMembership(e, right)
}

func (u *unit) foldMembership(e *ast.Binary, right ast.Expr) *machine.Type {
	x, known := u.Values[e.X]
	if !known {
		return machine.BoolType
	}
	if t := u.Types[right]; u.IsType[right] {
		return u.boolValue(e, valuesOf(present(t)).Has(x))
	}
	elems, kind := literalElems(right)
	found := false
	for _, elem := range elems {
		value, ok := u.Values[elem]
		known, found = known && ok, found || value == x
	}
	if known && kind != machine.Invalid {
		return u.boolValue(e, found)
	}
	return machine.BoolType
}
