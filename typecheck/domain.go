package typecheck

import (
	"math"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// domain checks what a variable ranges over: a range, a type, a collection, or the keys of a map. It returns the type
// of the members, and the most that there can be.
func (u *unit) domain(e ast.Expr) (elem *machine.Type, size int64) {
	if span, ok := ast.Unparen(e).(*ast.Range); ok {
		t, isType := u.rangeDomain(span)
		u.recordThroughParens(e, t, isType)
		return t, sizeOf(t)
	}
	if u.namesType(e) {
		t := u.typeExpr(e)
		if u.traitsOf(t).hasData {
			d := u.errorf(OpaqueData, e, "the values of data cannot be listed")
			d.Fix = advise("write `any` for some data from outside")
			return invalid, 0
		}
		return t, sizeOf(t)
	}
	t := present(u.infer(e, nil))
	switch {
	case t.Kind == machine.Map:
		return t.Key, sizeOf(t.Key)
	case isCollection(t):
		return t.Elem, capacityOf(t)
	case t != invalid:
		d := u.errorf(TypeMismatch, e, "%s is %s, but a type, a range or a collection is needed here",
			quote(e), formatType(t))
		if t.Kind == machine.Range {
			d.Fix = diag.Replace(e.Where(), "0..<"+e.Where().Source())
		}
	}
	return invalid, 0
}

// rangeDomain checks a range whose bounds need not be constant, and returns a type that holds every member that it can
// have. The range is itself a type if its bounds are constant and it is not empty.
func (u *unit) rangeDomain(e *ast.Range) (members *machine.Type, isType bool) {
	lo := u.integer(e.Lo)
	hi := u.integer(e.Hi)
	if lo == invalid || hi == invalid {
		return invalid, false
	}
	widest, inhabited := interval(lo.Lo, hi.Hi, e.Exclusive)
	_, loKnown := u.Values[e.Lo]
	_, hiKnown := u.Values[e.Hi]
	return u.rangeOf(widest.Lo, widest.Hi), inhabited && loKnown && hiKnown
}

// recordThroughParens records a type for e, and for what is inside each pair of parentheses around it.
func (u *unit) recordThroughParens(e ast.Expr, t *machine.Type, isType bool) {
	u.Types[e] = t
	if isType {
		u.IsType[e] = true
	}
	if paren, ok := e.(*ast.Paren); ok {
		u.recordThroughParens(paren.X, t, isType)
	}
}

// sizeOf returns the number of a type's values, or the greatest int64 if there are too many to count.
func sizeOf(t *machine.Type) int64 {
	if t.Count >= machine.Huge {
		return math.MaxInt64
	}
	return int64(t.Count)
}

// capacityOf is the most elements that a collection can hold.
func capacityOf(t *machine.Type) int64 {
	if t.Kind == machine.Set {
		return sizeOf(t.Elem)
	}
	return int64(t.Cap)
}
