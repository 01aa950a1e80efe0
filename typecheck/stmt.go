package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// body checks statements in a scope of their own. body may be nil.
func (u *unit) body(body *ast.Body) {
	if body == nil {
		return
	}
	defer u.closeScope(u.openScope())
	for _, s := range body.Stmts {
		u.stmt(s)
	}
}

// stmt applies the rule for each kind of statement. s is nil for an `else` that is absent.
func (u *unit) stmt(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.Body:
		u.body(s)
	case *ast.Let:
		u.let(s)
	case *ast.Assign:
		u.assignment(s)
	case *ast.ExprStmt:
		u.exprStmt(s)
	case *ast.If:
		u.condition(s.Cond)
		u.body(s.Then)
		u.stmt(s.Else)
	case *ast.For:
		defer u.closeScope(u.openScope())
		elem, _ := u.domain(s.Domain)
		u.declareLocal(s.Var, elem)
		u.loopBody(s.Body)
	case *ast.While:
		d := u.onlyIn(s, "while", ast.Flow, ast.Proc)
		if d != nil {
			d.Fix = advise("loop over a range with `for`, and leave it with `break`")
		}
		u.condition(s.Cond)
		u.loopBody(s.Body)
	case *ast.Break, *ast.Continue:
		if !u.inLoop {
			u.errorf(Misplaced, s, "%s stands only in a loop", quote(s))
		}
	case *ast.Assert:
		u.condition(s.Cond)
	case *ast.Match:
		u.match(s)
	case *ast.Either:
		u.either(s)
	case *ast.Choose:
		elem, _ := u.domain(s.Domain)
		u.declareLocal(s.Var, elem)
		u.filter(s.Filter, "`where`")
	case *ast.Mark:
		u.onlyIn(s, "mark", ast.Block, ast.Action, ast.Flow, ast.Proc)
		u.makeMark(s.Name)
	case *ast.Fail:
		u.onlyIn(s, "fail", ast.Block, ast.Proc)
		mark := u.makeMark(s.Name)
		if mark != nil && !u.caught(mark) {
			u.touched.add(mark, escapes)
		}
	case *ast.Return:
		u.returnStmt(s)
	case *ast.Try:
		u.try(s)
	case *ast.Defer:
		u.deferStmt(s)
	case *ast.Given, *ast.Expect:
		u.errorf(Misplaced, s, "%s stands only in a scenario, outside any other braces", quote(s))
	case *ast.BadStmt:
		// The parser has reported it.
	}
}

// onlyIn reports a statement that stands outside the kinds of behaviour that it is for. Otherwise it returns nil.
func (u *unit) onlyIn(s ast.Stmt, keyword string, kinds ...ast.BehaviourKind) *diag.Diagnostic {
	if u.within(kinds...) {
		return nil
	}
	return u.errorf(Misplaced, keywordOf(s, keyword), "%s cannot use `%s`, which is for %s",
		describe(u.self), keyword, listKinds(kinds))
}

// loopBody checks a body in which `break` and `continue` may stand.
func (u *unit) loopBody(body *ast.Body) {
	inner := u.context
	inner.inLoop = true
	defer u.enter(inner)()
	u.body(body)
}

// filter checks a `when` or `where` in a body, which may not call blocks. e may be nil.
func (u *unit) filter(e ast.Expr, keyword string) {
	defer u.withoutCalls(keyword)()
	u.condition(e)
}

// exprStmt checks a call that stands as a statement, which must be one that has an effect.
func (u *unit) exprStmt(s *ast.ExprStmt) {
	call, ok := ast.Unparen(s.X).(*ast.Call)
	if !ok {
		u.unwanted(s.X) // The parser has reported it.
		return
	}
	t := u.call(call, target{}, asStatement)
	if t != nil {
		u.recordThroughParens(s.X, t, false)
	}
	if t == nil || t == invalid || is[*ast.Selector](call.Fun) || u.calleeOf(call) != nil {
		return
	}
	d := u.errorf(UnusedValue, s.X, "%s does nothing: its value is not used", quote(s.X))
	if u.place == inInput && t == machine.BoolType {
		d.Fix = diag.Replace(s.X.Where(), "expect "+s.X.Where().Source())
	}
}

// calleeOf is the behaviour that a checked call names, or nil.
func (c *checker) calleeOf(e *ast.Call) *Behaviour {
	name, _ := e.Fun.(*ast.Ident)
	callee, _ := c.Uses[name].(*Behaviour)
	return callee
}

// either checks an `either`. It warns of a branch that begins by waiting, since the branch is chosen before the wait,
// and so does not work as Go's select does.
func (u *unit) either(s *ast.Either) {
	for _, branch := range s.Branches {
		u.filter(branch.When, "`when`")
		before := len(u.calls)
		u.body(branch.Body)
		if len(s.Branches) == 1 || len(u.calls) == before {
			continue
		}
		if first := u.calls[before]; u.facts[first.callee].opensWithWait {
			d := u.errorf(EitherWaits, first.at.Fun,
				"this branch is chosen first, and then waits at %s: `either` is no select", describe(first.callee))
			d.Severity = diag.Warning
			d.Fix = advise("to take whichever is ready, put the `either when` in one block")
		}
	}
}

// returnStmt checks a `return` against the result of its behaviour.
func (u *unit) returnStmt(s *ast.Return) {
	if u.onlyIn(s, "return", ast.Block, ast.Action, ast.Flow, ast.Proc) != nil {
		u.unwanted(s.Value)
		return
	}
	switch self := u.behaviour(); {
	case self.Result != nil && s.Value != nil:
		u.store(s.Value, self.Result)
	case self.Result != nil && self.Result != invalid:
		u.errorf(BadReturn, s, "%s must return %s", describe(self), self.Result)
	case s.Value != nil && u.unwanted(s.Value):
		d := u.errorf(BadReturn, s.Value, "%s returns no value", describe(self))
		if u.within(ast.Block, ast.Proc) {
			d.Fix = advise("declare its result, with `-> type` after the parameters")
		}
	}
}
