package source

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// tests says which conditions and answers are a gap if they go only one way.
type tests struct {
	// conditions has those of each `if` and `while` in a behaviour, unless going one way is harmless or is reported as
	// an unreached branch.
	conditions map[ast.Expr]bool
	// direct has the expressions that are a whole condition, give or take a `!`, or whose value is dropped.
	direct map[ast.Expr]bool
	// indirect has the behaviours whose answer is used in some other way, which no condition reports on.
	indirect map[typecheck.Object]bool
}

func (f *Facts) findTests() {
	f.tests = tests{conditions: map[ast.Expr]bool{}, direct: map[ast.Expr]bool{}, indirect: map[typecheck.Object]bool{}}
	for _, b := range f.model.Behaviours {
		ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
			f.noteTest(n)
			return true
		})
	}
}

// noteTest records what one node tests. A node is visited before its children, so it can excuse them.
func (f *Facts) noteTest(n ast.Node) {
	switch n := n.(type) {
	case *ast.Body:
		// What follows an `if` that ends in a jump is its other branch.
		for i, s := range n.Stmts {
			if test, ok := s.(*ast.If); ok && i+1 < len(n.Stmts) && test.Else == nil && endsInJump(test.Then) {
				f.tests.add(test.Cond, false)
			}
		}
	case *ast.If:
		// The last test of a chain often only spells out the case that is left.
		if last, ok := n.Else.(*ast.If); ok && last.Else == nil {
			f.tests.add(last.Cond, false)
		}
		f.tests.add(n.Cond, true)
	case *ast.While:
		f.tests.add(n.Cond, true)
	case *ast.IfExpr:
		f.tests.add(n.Cond, true)
	case *ast.ExprStmt:
		f.tests.direct[ast.Unparen(n.X)] = true
	case *ast.Defer:
		f.tests.direct[n.Call] = true
	case *ast.Assert:
		// An assertion is meant to go one way.
		f.tests.direct[withoutNot(n.Cond)] = true
	case *ast.Call:
		if !f.tests.direct[n] {
			f.tests.indirect[f.Callee(n)] = true
		}
	}
}

// add records a condition, unless it is known already.
func (t tests) add(cond ast.Expr, mustGoBothWays bool) {
	if _, known := t.conditions[cond]; !known {
		t.conditions[cond] = mustGoBothWays
		t.direct[withoutNot(cond)] = true
	}
}

func withoutNot(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if not, ok := e.(*ast.Unary); ok {
		return withoutNot(not.X)
	}
	return e
}

func endsInJump(body *ast.Body) bool {
	if len(body.Stmts) == 0 {
		return false
	}
	switch body.Stmts[len(body.Stmts)-1].(type) { //nolint:gochecksumtype // Only these four jump.
	case *ast.Break, *ast.Continue, *ast.Return, *ast.Fail:
		return true
	}
	return false
}

func (f *Facts) isDecided(cond ast.Expr) bool {
	_, decided := f.Decided(cond)
	return decided
}

// MustGoBothWays reports whether it is a gap if the condition of an `if` or `while` has only one value.
func (f *Facts) MustGoBothWays(cond ast.Expr) bool {
	if !f.tests.conditions[cond] || f.isDecided(cond) {
		return false
	}
	call, isCall := withoutNot(cond).(*ast.Call)
	if !isCall {
		return true
	}
	callee, isBehaviour := f.Callee(call).(*typecheck.Behaviour)
	return !isBehaviour || !f.answerIsSwitched(callee)
}

// MustHoldBack reports whether it is a gap if a block's guard is never false.
func (f *Facts) MustHoldBack(block *typecheck.Behaviour) bool {
	isOpen := func(cond ast.Expr) bool { return !f.isDecided(cond) }
	return slices.ContainsFunc(block.When, isOpen) && !f.SwitchedOff(block.When...)
}

// MustAnswerBothWays reports whether it is a gap if a block gives only one of the answers true and false.
func (f *Facts) MustAnswerBothWays(block *typecheck.Behaviour) bool {
	return block.Result == machine.BoolType && f.tests.indirect[block] && !f.answerIsSwitched(block)
}

// answerIsSwitched reports whether constants decide one of a behaviour's answers, or which of them it gives.
func (f *Facts) answerIsSwitched(b *typecheck.Behaviour) (switched bool) {
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Return:
			_, isLiteral := ast.Unparen(n.Value).(*ast.BoolLit)
			switched = switched || n.Value != nil && !isLiteral && f.isDecided(n.Value)
		case *ast.If:
			switched = switched || f.isDecided(n.Cond) && holdsReturn(n)
		case *ast.Branch:
			switched = switched || n.When != nil && f.SwitchedOff(n.When)
		case *ast.Match:
			_, isConstant := f.model.Values[n.Subject]
			switched = switched || isConstant && holdsReturn(n)
		}
		return !switched
	})
	return switched
}

func holdsReturn(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		_, isReturn := n.(*ast.Return)
		found = found || isReturn
		return !found
	})
	return found
}
