package typecheck

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/ast"
)

// try checks a `try`. Its catches cover the failures of its body, but not those of each other.
func (u *unit) try(s *ast.Try) {
	u.onlyIn(s, "try", ast.Flow, ast.Proc)
	handled := u.handlersOf(s)
	u.handlers[s] = handled
	u.tries = append(u.tries, handled)
	u.body(s.Body)
	u.tries = u.tries[:len(u.tries)-1]
	for _, catch := range s.Catches {
		u.body(catch.Body)
	}
}

// handlersOf resolves the failures that a `try` catches, and reports a catch that can never be reached.
func (u *unit) handlersOf(s *ast.Try) handlers {
	handled := handlers{}
	for _, catch := range s.Catches {
		if handled[nil] != nil {
			u.errorf(Misplaced, keywordOf(catch, "catch"),
				"this is never reached: the `catch` before it takes every failure")
		} else if len(catch.Names) == 0 {
			handled[nil] = catch
		}
		for _, name := range catch.Names {
			mark, ok := u.markNamed(name)
			if !ok {
				continue
			}
			if handled[mark] != nil {
				u.errorf(Duplicate, name, "%s is already caught", name.Name)
				continue
			}
			handled[mark] = catch
		}
	}
	return handled
}

// handlers are the catches of one try, by failure. The one that takes every failure is under nil.
type handlers map[*Mark]*ast.Catch

// of returns the catch that takes a failure, or nil.
func (h handlers) of(failure *Mark) *ast.Catch { return cmp.Or(h[failure], h[nil]) }

// caught reports whether any `try` around the code being checked takes a failure.
func (u *unit) caught(failure *Mark) bool {
	return slices.ContainsFunc(u.tries, func(try handlers) bool { return try.of(failure) != nil })
}

// deferStmt checks a `defer`. It is barred from loops, so that a run has only a bounded number of deferred calls.
func (u *unit) deferStmt(s *ast.Defer) {
	if s.Call == nil || u.onlyIn(s, "defer", ast.Flow, ast.Proc) != nil {
		return
	}
	if u.inLoop {
		d := u.errorf(Misplaced, keywordOf(s, "defer"), "`defer` cannot stand in a loop")
		d.Fix = advise("move the loop's body into a proc")
	}
	t := u.call(s.Call, target{}, asDeferred)
	if t != nil {
		u.Types[s.Call] = t
	}
	if t != invalid && u.calleeOf(s.Call) == nil {
		u.errorf(BadCall, s.Call, "only a call of a block or a proc can be deferred")
	}
}
