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

// exits are the ways in which a piece of code can end. The zero value says that it cannot end at all.
type exits struct {
	ends ending
	// fails lists the failures that can leave the code. It matters only in a walk without calls, where every failure
	// comes from a `fail` in a proc.
	fails []*Mark
}

// ending is a set of the ways to end other than by a failure.
type ending uint8

const (
	fallsOff ending = 1 << iota
	breaks
	continues
	returns
)

// carriesOn is the exits of code that always goes on to what follows it.
var carriesOn = exits{ends: fallsOff}

// or returns the exits of a choice between two pieces of code. It may reuse the storage of x.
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

// pathWalk finds the exits of code that has been checked.
type pathWalk struct {
	*unit
	withoutCalls  bool    // follow only the paths that call no block
	deferredFails []*Mark // the failures that deferred calls can raise without calling a block
}

// checkPaths applies both rules to the body of a behaviour.
func (u *unit) checkPaths(self *Behaviour) {
	body := self.Decl.Body
	if body == nil {
		return
	}
	if self.Result != nil && self.Result != invalid {
		walk := &pathWalk{unit: u}
		if walk.body(body).ends&fallsOff != 0 {
			closingBrace := body.Span
			closingBrace.Start = max(body.Start, body.End-1)
			u.errorf(MissingReturn, closingBrace, "%s can end without returning %s", describe(self), self.Result)
		}
	}
	if u.place == inFlowBody {
		u.facts[self].exitsWithoutCall = u.exitsWithoutCall(body)
	}
}

// exitsWithoutCall returns the ways in which a flow's or proc's body can end without calling a block, as its caller
// sees them. On the way it reports each loop that can turn without a call.
func (u *unit) exitsWithoutCall(body *ast.Body) exits {
	walk := &pathWalk{unit: u, withoutCalls: true}
	all := walk.body(body)
	// Duplicates are dropped, or the list could double with each proc in a chain of calls.
	all.fails = append(all.fails, walk.deferredFails...)
	slices.SortFunc(all.fails, func(a, b *Mark) int { return cmp.Compare(a.Index, b.Index) })
	all.fails = slices.Clone(slices.Compact(all.fails))
	if all.ends != 0 {
		all.ends = fallsOff // When the proc returns, its caller carries on.
	}
	return all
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

// stmt returns the exits of a statement, which is nil for an `else` that is absent.
func (w *pathWalk) stmt(s ast.Stmt) (all exits) {
	switch s := s.(type) {
	case *ast.BadStmt:
		return exits{} // It may have been the `return` or the call.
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
		cond := w.expr(s.Cond)
		branches := w.body(s.Then).or(w.stmt(s.Else))
		return cond.then(branches)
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
			all.ends |= fallsOff // Only a type is sure to have a member.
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
	case *ast.Mark, *ast.Given, *ast.Expect:
		// A mark calls nothing, and the other two have been refused outside a scenario.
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

// while returns the exits of a `while`, and reports it if a turn can end without a call.
func (w *pathWalk) while(s *ast.While) exits {
	cond := w.expr(s.Cond)
	body := w.body(s.Body)
	canTurn := cond.ends&fallsOff != 0 && body.ends&(fallsOff|continues) != 0
	if w.withoutCalls && canTurn {
		d := w.errorf(LoopWithoutCall, keywordOf(s, "while"),
			"a turn of this loop can end without calling a block, so its step might never end")
		d.Fix = advise("call a block on every path through it, or loop over a range with `for`")
	}
	loop := afterLoop(body, breaks)
	if alwaysTrue := w.Values[s.Cond] != 0; !alwaysTrue {
		loop.ends |= fallsOff
	}
	return cond.then(loop)
}

// try returns the exits of a `try`. In a walk without calls, a catch counts only if a failure that is raised without a
// call can enter it. Otherwise every catch counts.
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
		handled := w.body(catch.Body)
		if entered[catch] || !w.withoutCalls {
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
	args := w.arguments(call)
	callee := w.callee(call)
	if len(callee.fails) > 0 {
		w.deferredFails = append(w.deferredFails, callee.fails...)
		return args
	}
	// Until the proc ends no block has been called, which matters to no loop: `defer` stands outside them.
	return args.then(callee)
}

// expr returns the exits of an expression, which may be nil. Only the calls in it can keep it from carrying on.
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
		cond := w.expr(e.Cond)
		branches := w.expr(e.Then).or(w.expr(e.Else))
		return cond.then(branches)
	case *ast.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op == "implies" {
			left := w.expr(e.X)
			perhapsRight := carriesOn.or(w.expr(e.Y))
			return left.then(perhapsRight)
		}
		return w.unordered(e.X, e.Y)
	case *ast.Call:
		return w.arguments(e).then(w.callee(e))
	case *ast.Ident, *ast.IntLit, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.Quantifier, *ast.OptionalType,
		*ast.MapType, *ast.CollectionType:
		// These cannot call a block or a proc.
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

// arguments returns the exits of all that a call evaluates before it enters its callee.
func (w *pathWalk) arguments(e *ast.Call) exits {
	operands := []ast.Expr{e.Fun}
	for _, arg := range e.Args {
		operands = append(operands, arg.Value)
	}
	return w.unordered(operands...)
}

// callee returns the exits of what a call enters. A block has none, since the path ends where one is called.
func (w *pathWalk) callee(e *ast.Call) exits {
	callee := w.calleeOf(e)
	switch {
	case w.Types[e] == invalid:
		return exits{}
	case callee == nil:
		return carriesOn
	}
	callFree := w.facts[callee].exitsWithoutCall
	if !w.spend(len(callFree.fails), e) {
		return exits{}
	}
	return exits{callFree.ends, slices.Clone(callFree.fails)}
}
