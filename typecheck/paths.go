package typecheck

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/ast"
)

// Two rules ask how a body can end: one with a result must not run off its end, and no turn of a `while` may end
// without having called a block, or a step would never finish. One walk answers both. For the second it is told to
// drop a path at each call of a block, so that what it returns is the ways to end without one. A proc's answer is
// kept for its callers. Every condition but a loop's constant one counts as going both ways, so the walk can see a
// path that no run takes, but never misses one.

// exits are the ways in which a piece of code can end.
type exits struct {
	ends  ending
	fails []*Mark // followed only without calls, where just a `fail` in a proc can raise one
}

type ending uint8

const (
	fallsOff ending = 1 << iota
	breaks
	continues
	returns
)

var carriesOn = exits{ends: fallsOff}

// or adds other's exits. It may reuse x's storage.
func (x exits) or(other exits) exits {
	return exits{x.ends | other.ends, append(x.fails, other.fails...)}
}

// then follows the paths that fall off x into next.
func (x exits) then(next exits) exits {
	if x.ends&fallsOff == 0 {
		return x
	}
	x.ends &^= fallsOff
	return x.or(next)
}

type pathWalk struct {
	*unit
	withoutCalls  bool
	deferredFails []*Mark
}

func (u *unit) checkPaths(self *Behaviour) {
	body := self.Decl.Body
	if body == nil {
		return
	}
	if self.Result != nil && self.Result != invalid && (&pathWalk{unit: u}).stmt(body).ends&fallsOff != 0 {
		end := body.Span
		end.Start = max(end.Start, end.End-1)
		u.errorf(MissingReturn, end, "%s can end without returning %s", describe(self), self.Result)
	}
	if u.within(ast.Flow, ast.Proc) {
		walk := &pathWalk{unit: u, withoutCalls: true}
		quiet := walk.stmt(body)
		quiet.fails = append(quiet.fails, walk.deferredFails...)
		slices.SortFunc(quiet.fails, func(a, b *Mark) int { return cmp.Compare(a.Index, b.Index) })
		quiet.fails = slices.Clone(slices.Compact(quiet.fails))
		if quiet.ends != 0 {
			quiet.ends = fallsOff // for a caller, to return is to carry on
		}
		u.facts[self].exitsWithoutCall = quiet
	}
}

func (w *pathWalk) body(body *ast.Body) exits {
	all := carriesOn
	if body != nil {
		for _, s := range body.Stmts {
			all = all.then(w.stmt(s))
		}
	}
	return all
}

func (w *pathWalk) stmt(s ast.Stmt) (all exits) {
	switch s := s.(type) {
	case *ast.BadStmt:
		return exits{} // it may have been the `return` or the call
	case *ast.Body:
		return w.body(s)
	case *ast.Let:
		return w.expr(s.Value)
	case *ast.Assign:
		return w.unordered(s.Target, s.Value)
	case *ast.ExprStmt:
		return w.expr(s.X)
	case *ast.Choose:
		return w.expr(s.Domain)
	case *ast.Assert:
		if literal, ok := s.Cond.(*ast.BoolLit); ok && !literal.Value {
			return exits{}
		}
		return w.expr(s.Cond)
	case *ast.If:
		return w.expr(s.Cond).then(w.body(s.Then).or(w.stmt(s.Else)))
	case *ast.Match:
		for _, arm := range s.Arms {
			all = all.or(w.body(arm.Body))
		}
		return w.expr(s.Subject).then(all)
	case *ast.Either:
		for _, branch := range s.Branches {
			all = all.or(w.body(branch.Body))
		}
		return all
	case *ast.For:
		all = afterLoop(w.body(s.Body), fallsOff|continues|breaks)
		if !w.IsType[s.Domain] {
			all.ends |= fallsOff
		}
		return w.expr(s.Domain).then(all)
	case *ast.While:
		return w.while(s)
	case *ast.Break:
		return exits{ends: breaks}
	case *ast.Continue:
		return exits{ends: continues}
	case *ast.Return:
		return w.expr(s.Value).then(exits{ends: returns})
	case *ast.Fail:
		if mark, ok := w.ObjectOf(s.Name).(*Mark); ok {
			all.fails = []*Mark{mark}
		}
		return all
	case *ast.Try:
		return w.try(s)
	case *ast.Defer:
		return w.deferred(s.Call)
	}
	return carriesOn
}

// afterLoop turns the exits of a loop's body into the loop's. The endings in leaving lead to the code after it.
func afterLoop(body exits, leaving ending) exits {
	loop := exits{body.ends & returns, body.fails}
	if body.ends&leaving != 0 {
		loop.ends |= fallsOff
	}
	return loop
}

func (w *pathWalk) while(s *ast.While) exits {
	cond, body := w.expr(s.Cond), w.body(s.Body)
	if w.withoutCalls && cond.ends&fallsOff != 0 && body.ends&(fallsOff|continues) != 0 {
		w.errorf(LoopWithoutCall, keywordOf(s, "while"), "a turn of this loop can end without calling a block, so its step might never end").Fix =
			advise("call a block on every path through it, or loop over a range with `for`")
	}
	loop := afterLoop(body, breaks)
	if w.Values[s.Cond] == 0 {
		loop.ends |= fallsOff
	}
	return cond.then(loop)
}

func (w *pathWalk) try(s *ast.Try) exits {
	tried := w.body(s.Body)
	all := exits{ends: tried.ends}
	entered := map[*ast.Catch]bool{}
	for _, failure := range tried.fails {
		if catch := w.handlers[s].of(failure); catch != nil {
			entered[catch] = true
		} else {
			all.fails = append(all.fails, failure)
		}
	}
	for _, catch := range s.Catches {
		if handled := w.body(catch.Body); entered[catch] || !w.withoutCalls {
			all = all.or(handled)
		}
	}
	return all
}

// deferred counts the call as made now, since the proc cannot end without it. If it can fail without a call, it
// does so where no `try` in this proc sees it, and after code that may itself end in any way.
func (w *pathWalk) deferred(call *ast.Call) exits {
	if call == nil || !w.withoutCalls {
		return carriesOn
	}
	args, callee := w.arguments(call), w.callee(call)
	if len(callee.fails) > 0 {
		w.deferredFails = append(w.deferredFails, callee.fails...)
		return args
	}
	// Until the proc ends no block has been called, which matters to no loop: `defer` stands outside them.
	return args.then(callee)
}

func (w *pathWalk) expr(e ast.Expr) exits {
	if !w.withoutCalls {
		return carriesOn
	}
	switch e := e.(type) {
	case *ast.BadExpr:
		return exits{}
	case *ast.Paren:
		return w.expr(e.X)
	case *ast.Unary:
		return w.expr(e.X)
	case *ast.Selector:
		return w.expr(e.X)
	case *ast.Index:
		return w.unordered(e.X, e.Index)
	case *ast.Range:
		return w.unordered(e.Lo, e.Hi)
	case *ast.SetLit:
		return w.unordered(e.Elems...)
	case *ast.ListLit:
		return w.unordered(e.Elems...)
	case *ast.IfExpr:
		return w.expr(e.Cond).then(w.expr(e.Then).or(w.expr(e.Else)))
	case *ast.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op == "implies" {
			return w.expr(e.X).then(carriesOn.or(w.expr(e.Y)))
		}
		return w.unordered(e.X, e.Y)
	case *ast.Call:
		return w.arguments(e).then(w.callee(e))
	}
	return carriesOn
}

// unordered walks operands that are all evaluated, without relying on their order.
func (w *pathWalk) unordered(operands ...ast.Expr) exits {
	all := carriesOn
	for _, operand := range operands {
		next := w.expr(operand)
		all = exits{all.ends & next.ends, append(all.fails, next.fails...)}
	}
	return all
}

func (w *pathWalk) arguments(e *ast.Call) exits {
	operands := []ast.Expr{e.Fun}
	for _, arg := range e.Args {
		operands = append(operands, arg.Value)
	}
	return w.unordered(operands...)
}

func (w *pathWalk) callee(e *ast.Call) exits {
	callee := w.calleeOf(e)
	switch {
	case w.Types[e] == invalid:
		return exits{}
	case callee == nil:
		return carriesOn
	}
	quiet := w.facts[callee].exitsWithoutCall // none for a block
	if !w.spend(len(quiet.fails), e) {
		return exits{}
	}
	return exits{quiet.ends, slices.Clone(quiet.fails)}
}
