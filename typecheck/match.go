package typecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// coverage is the set of values that a match's arms have named so far.
type coverage struct {
	values  []arith.Interval
	none    bool
	unknown bool            // an arm had an error, so what is missing cannot be told
	texts   map[string]bool // the values as they are written
}

// match checks a `match`, which must cover every value of its subject.
func (u *unit) match(s *ast.Match) {
	subject := u.infer(s.Subject, nil)
	if !canMatch(subject) {
		u.errorf(TypeMismatch, s.Subject, "match takes a bool, integer, enum or optional, and %s is %s",
			quote(s.Subject), subject)
		subject = invalid
	}
	covered := coverage{texts: map[string]bool{}}
	hasElse := false
	for _, arm := range s.Arms {
		if hasElse {
			u.errorf(Misplaced, arm, "this arm is never reached: `else` comes before it")
		}
		hasElse = hasElse || len(arm.Values) == 0
		for _, value := range arm.Values {
			u.armValue(value, subject, &covered)
		}
		u.body(arm.Body)
	}
	if hasElse || covered.unknown || subject == invalid {
		return
	}
	if missing := covered.missing(subject); len(missing) > 0 {
		d := u.valueError(IncompleteMatch, keywordOf(s, "match"), "this match does not cover %s",
			strings.Join(missing, ", "))
		d.Fix = advise("add the missing arms, or `else => {}`")
	}
}

// canMatch reports whether a value of type t may be the subject of a match.
func canMatch(t *machine.Type) bool {
	switch t.Kind {
	case machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Optional, machine.Invalid:
		return true
	case machine.Data, machine.Record, machine.Map, machine.Set, machine.List, machine.Bag, machine.Union:
		// No constant has one of these types, so no arm could be written.
	}
	return false
}

// armValue checks one value of an arm, which is `none`, a range or a constant, and adds it to what is covered.
func (u *unit) armValue(e ast.Expr, subject *machine.Type, covered *coverage) {
	defer u.enter(context{place: inConstant})()
	// Two constants may be equal for some -D, and then the first arm wins. Only a repeated text is a mistake.
	text := e.Where().Source()
	if covered.texts[text] && !is[*ast.BadExpr](e) {
		u.errorf(Duplicate, e, "%s is already covered", quote(e))
	}
	covered.texts[text] = true

	u.fault = nil
	var known bool
	inner := ast.Unparen(e)
	if span, ok := inner.(*ast.Range); ok {
		known = u.armRange(e, span, subject, covered)
	} else if is[*ast.NoneLit](inner) {
		known = u.assign(e, subject) != invalid
		covered.none = true
	} else {
		var value int64
		value, known = u.constant(e, subject)
		covered.values = append(covered.values, arith.Interval{Lo: value, Hi: value})
	}
	covered.unknown = covered.unknown || !known
}

// armRange is armValue for e, which is span in any parentheses. It reports whether both bounds are known.
func (u *unit) armRange(e ast.Expr, span *ast.Range, subject *machine.Type, covered *coverage) bool {
	members, _ := u.domain(e)
	if u.IsType[e] { // An empty range is not a type, and covers nothing.
		covered.values = append(covered.values, valuesOf(members))
	}
	if u.convertible(e, members, subject) == invalid {
		return false
	}
	_, loKnown := u.valueOf(span.Lo)
	_, hiKnown := u.valueOf(span.Hi)
	return loKnown && hiKnown
}

// missing names the first few values of t that are not covered. It sorts the covered intervals and looks at the gaps
// between them, so its cost does not depend on the size of t.
func (c *coverage) missing(t *machine.Type) (names []string) {
	const enough = 8
	if t.Kind == machine.Optional && !c.none {
		names = append(names, "none")
	}
	t = present(t)
	if t.Kind != machine.Bool && t.Kind != machine.Range && t.Kind != machine.Enum && len(c.values) == 0 {
		return append(names, "the values of "+t.String())
	}
	gap := func(lo, hi int64) {
		if t.Kind == machine.Range && lo < hi {
			names = append(names, fmt.Sprintf("%d..%d", lo, hi))
			return
		}
		for i := int64(0); i <= min(hi-lo, enough); i++ {
			names = append(names, formatValue(lo+i, t))
		}
	}
	slices.SortFunc(c.values, func(a, b arith.Interval) int { return cmp.Compare(a.Lo, b.Lo) })
	next := t.Lo  // the least value that is neither covered nor named yet
	done := false // whether all of t has been passed, in which case next may have overflowed
	for _, covered := range c.values {
		if done || covered.Lo > t.Hi || covered.Hi < next {
			continue
		}
		if covered.Lo > next {
			gap(next, covered.Lo-1)
		}
		next = covered.Hi + 1
		done = covered.Hi >= t.Hi
	}
	if !done {
		gap(next, t.Hi)
	}
	if len(names) > enough {
		return append(names[:enough], "...")
	}
	return names
}
