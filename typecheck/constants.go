package typecheck

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// foldingFault records why an operation on constants has no value, as in `1 / 0`. That is an error only where a
// constant is needed. Elsewhere it is a fault for the search to find, if the code is ever reached.
type foldingFault struct {
	at  ast.Expr
	err error
}

// constant checks an expression that must be constant, and returns its value if it has one. want may be nil.
func (u *unit) constant(e ast.Expr, want *machine.Type) (int64, bool) {
	defer u.enter(context{place: inConstant})()
	u.fault = nil
	before := len(u.problems)
	var t *machine.Type
	if want == nil {
		t = u.infer(e, nil)
	} else {
		t = u.assign(e, want)
	}
	if t.Kind == machine.Invalid || len(u.problems) > before {
		return 0, false
	}
	return u.valueOf(e)
}

// valueOf returns the value of an expression that has been checked and must be constant. If there is none, it reports
// why.
func (u *unit) valueOf(e ast.Expr) (int64, bool) {
	if value, ok := u.Values[e]; ok {
		return value, true
	}
	switch {
	case u.holdsInvalid(e):
		// The cause has been reported.
	case u.fault != nil:
		u.valueError(OutOfRange, u.fault.at, "%s has no value: %v", quote(u.fault.at), u.fault.err)
	default:
		u.errorf(NotConstant, e, "%s is not a constant integer, bool or enum member", quote(e))
	}
	return 0, false
}

// holdsInvalid reports whether an error has been reported in e, or in a declaration that it names.
func (u *unit) holdsInvalid(e ast.Expr) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		if part, ok := node.(ast.Expr); ok && u.Types[part] == invalid {
			found = true
		}
		return !found
	})
	return found
}

// atLeast checks a constant count that has a lower limit. The text in what names it for the message. After an
// error the result is the limit, so that checking can go on.
func (u *unit) atLeast(least int64, e ast.Expr, what string) (int64, bool) {
	n, ok := u.constant(e, anyInteger)
	if ok && n < least {
		u.valueError(OutOfRange, e, "%s is %d, but must be at least %d", what, n, least)
		return least, false
	}
	return max(n, least), ok
}

// bound checks a constant that the search counts up to, which must fit in 31 bits.
func (u *unit) bound(e ast.Expr, what string) int {
	n, _ := u.atLeast(0, e, what)
	if n > math.MaxInt32 {
		u.valueError(OutOfRange, e, "%s is %d, but must be at most %d", what, n, math.MaxInt32)
		return 0
	}
	return int(n)
}

// constDecl checks a constant, and gives it the value from Options.Defines if there is one.
func (u *unit) constDecl(constant *Const) {
	value, ok := u.constant(constant.Decl.Value, nil)
	if !ok {
		return
	}
	t := u.Types[constant.Decl.Value]
	if text, overridden := u.opts.Defines[constant.Name]; overridden {
		if override, ok := parseValue(text, t); ok {
			value = override
		} else {
			u.errorf(BadOption, diag.Span{}, "cannot set %s to %q: it takes %s", constant.Name, text, choices(t))
		}
	}
	if t.Kind == machine.Range {
		t = u.rangeOf(value, value)
	}
	constant.Type = t
	constant.Value = value
}

// valueNames returns the names of a bool's or an enum's values, in order.
func valueNames(t *machine.Type) []string {
	if t.Kind == machine.Bool {
		return []string{"false", "true"}
	}
	return t.Members
}

// parseValue reads the text of a -D option as a value of a constant's type.
func parseValue(text string, t *machine.Type) (int64, bool) {
	text = strings.TrimSpace(text)
	if t.Kind == machine.Range {
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil
	}
	index := slices.Index(valueNames(t), strings.TrimPrefix(text, t.Name+"."))
	return int64(index), index >= 0
}

// formatValue writes a constant value as the source would.
func formatValue(value int64, t *machine.Type) string {
	if t.Kind == machine.Bool || t.Kind == machine.Enum {
		return valueNames(t)[value]
	}
	if t.Kind == machine.ID {
		return fmt.Sprintf("%s(%d)", t.Name, value+1)
	}
	return strconv.FormatInt(value, 10)
}

// choices describes the texts that parseValue accepts for a type.
func choices(t *machine.Type) string {
	if t.Kind == machine.Range {
		return "a decimal integer"
	}
	return "one of " + strings.Join(valueNames(t), ", ")
}
