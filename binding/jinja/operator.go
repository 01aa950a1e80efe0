package jinja

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

func (e *env) binary(op string, x, y Value) Value {
	_, xIsText := x.(string)
	_, xIsSequence := sequence(x)
	_, xIsInt := integer(x)
	times, yIsInt := small(y)
	switch {
	case op == "~":
		return e.join([]Value{x, y}, "")
	case isNumber(x) && isNumber(y):
		return e.arithmetic(op, x, y)
	case op == "%" && xIsText:
		return e.percent(x.(string), y)
	case op == "+" && xIsText && sameType(x, y):
		return e.join([]Value{x, y}, "")
	case op == "+" && xIsSequence && sameType(x, y):
		return like(x, slices.Concat(e.iterate(x), e.iterate(y)))
	case op == "*" && xIsText && yIsInt:
		return e.repeat(x.(string), times)
	case op == "*" && xIsSequence && yIsInt:
		e.spendEach(times, stepCost*size(x))
		return like(x, slices.Repeat(e.iterate(x), max(times, 0)))
	case op == "*" && xIsInt:
		return e.binary(op, y, x)
	}
	failf("cannot apply `%s` to %s and %s", op, TypeName(x), TypeName(y))
	return nil
}

func sameType(x, y Value) bool { return reflect.TypeOf(x) == reflect.TypeOf(y) }

func (e *env) join(values []Value, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = e.text(v)
		e.spend(len(texts[i]) + len(separator))
	}
	return strings.Join(texts, separator)
}

// compare applies one of: == != < <= > >= in, not in, is, is not.
func (e *env) compare(op string, x, y Value) bool {
	switch op {
	case "==", "!=":
		if mismatched(x, y) {
			e.refuseComparison(x, y)
		}
		return e.equal(x, y, 0) == (op == "==")
	case "is", "is not": // only Python's, whose right side is None, True or False
		return (sameType(x, y) && x == y) == (op == "is")
	case "in", "not in":
		return e.contains(y, x) == (op == "in")
	}
	order := e.order(x, y)
	return order == 0 && len(op) == 2 || order < 0 && op[0] == '<' || order > 0 && op[0] == '>'
}

// mismatched reports a string against a number, which is nearly always a value that nobody converted.
func mismatched(x, y Value) bool {
	return sameType(x, "") && isNumber(y) || isNumber(x) && sameType(y, "")
}

func (e *env) refuseComparison(x, y Value) {
	failf("cannot compare %s with %s (%.40s and %.40s)", TypeName(x), TypeName(y), e.repr(x), e.repr(y))
}

func (e *env) equal(x, y Value, depth int) bool {
	checkDepth(depth)
	e.spend(stepCost)
	if isNumber(x) && isNumber(y) {
		return e.order(x, y) == 0
	}
	if !sameType(x, y) || size(x) != size(y) {
		return false
	}
	e.touch(x)
	if a, ok := x.(*Dict); ok {
		for key, value := range a.All() {
			e.touch(key)
			if other, found := y.(*Dict).Get(key); !found || !e.equal(value, other, depth+1) {
				return false
			}
		}
		return true
	}
	if a, ok := sequence(x); ok {
		b, _ := sequence(y)
		return slices.EqualFunc(a, b, func(x, y Value) bool { return e.equal(x, y, depth+1) })
	}
	return x == y
}

func (e *env) order(x, y Value) int {
	e.spend(stepCost)
	if isNumber(x) && isNumber(y) {
		a, _ := exact(x)
		b, _ := exact(y)
		return a.Cmp(b)
	}
	if a, ok := x.(string); ok && sameType(x, y) {
		e.spend(min(len(a), size(y)))
		return strings.Compare(a, y.(string))
	}
	a, ok := sequence(x)
	if !ok || !sameType(x, y) {
		e.refuseComparison(x, y)
	}
	b, _ := sequence(y)
	for i := range min(len(a), len(b)) {
		if !e.equal(a[i], b[i], 0) {
			return e.order(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (e *env) contains(whole, part Value) bool {
	e.touch(part)
	switch whole := whole.(type) {
	case *Dict:
		_, found := whole.Get(part)
		return found
	case string:
		if !sameType(whole, part) {
			e.refuseComparison(part, whole)
		}
		e.touch(whole)
		return strings.Contains(whole, part.(string))
	}
	elements := e.iterate(whole)
	if len(elements) > 0 && !slices.ContainsFunc(elements, func(x Value) bool { return !mismatched(x, part) }) {
		e.refuseComparison(part, elements[0])
	}
	return slices.ContainsFunc(elements, func(x Value) bool { return e.equal(x, part, 0) })
}
