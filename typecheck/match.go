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

// coverage is the values that a match's arms have named so far.
type coverage struct {
	values        []arith.Interval
	none, unknown bool // unknown: an arm had an error
	spelled       map[string]bool
}

func (u *unit) match(s *ast.Match) {
	subject := u.infer(s.Subject, nil)
	switch subject.Kind {
	case machine.Bool, machine.Range, machine.Enum, machine.ID, machine.Optional, machine.Invalid:
	default:
		u.errorf(TypeMismatch, s.Subject, "match takes a bool, integer, enum or optional, and %s is %s", quote(s.Subject), subject)
		subject = invalid
	}
	covered := coverage{spelled: map[string]bool{}}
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
		u.valueError(IncompleteMatch, keywordOf(s, "match"), "this match does not cover %s", strings.Join(missing, ", ")).Fix =
			advise("add the missing arms, or `else => {}`")
	}
}

func (u *unit) armValue(e ast.Expr, subject *machine.Type, covered *coverage) {
	defer u.enter(context{place: inConstant})()
	// Two constants may be equal for some -D, and then the first arm wins. Only a repeated text is a mistake.
	if text := e.Where().Source(); covered.spelled[text] && !is[*ast.BadExpr](e) {
		u.errorf(Duplicate, e, "%s is already covered", quote(e))
	} else {
		covered.spelled[text] = true
	}
	u.fault = nil
	known := false
	switch inner := ast.Unparen(e).(type) {
	case *ast.NoneLit:
		known, covered.none = u.assign(e, subject) != invalid, true
	case *ast.Range:
		members, _ := u.domain(e)
		known = u.convertible(e, members, subject) != invalid
		if known {
			_, loKnown := u.valueOf(inner.Lo)
			_, hiKnown := u.valueOf(inner.Hi)
			known = loKnown && hiKnown
		}
		if u.IsType[e] {
			covered.values = append(covered.values, valuesOf(members))
		}
	default:
		var value int64
		value, known = u.constant(e, subject)
		covered.values = append(covered.values, arith.Interval{Lo: value, Hi: value})
	}
	covered.unknown = covered.unknown || !known
}

// missing names the first few values of t that are not covered.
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
	next, done := t.Lo, false
	for _, covered := range c.values {
		if done || covered.Lo > t.Hi || covered.Hi < next {
			continue
		}
		if covered.Lo > next {
			gap(next, covered.Lo-1)
		}
		next, done = covered.Hi+1, covered.Hi >= t.Hi
	}
	if !done {
		gap(next, t.Hi)
	}
	if len(names) > enough {
		return append(names[:enough], "...")
	}
	return names
}
