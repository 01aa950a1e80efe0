package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// Flattening is if-conversion. Which steps a state allows is close to random, so the branch on a guard is often
// mispredicted. It is cheaper to run a short step every time, with its guard as the condition of its Emit and Cover.

// flattenCost is the most operations that are worth doing needlessly.
const flattenCost = 24

// worthFlattening reports whether an If can be flattened, and is likely to be faster for it.
func worthFlattening(s *ir.Stmt) bool {
	isViolation := func(s *ir.Stmt) bool { return s.Kind == ir.Violate }
	if slices.ContainsFunc(s.Body, isViolation) || slices.ContainsFunc(s.Else, isViolation) {
		return false // Such a branch is hardly ever taken, so it is easy to predict.
	}
	budget := flattenCost
	return affordable(s.Body, &budget) && affordable(s.Else, &budget)
}

// affordable takes the cost of body from the budget, and reports whether it fits and can run under a predicate.
func affordable(body []*ir.Stmt, budget *int) bool {
	for _, s := range body {
		cost, ok := predicatedCost(s)
		if !ok {
			return false
		}
		*budget -= cost + operations(s.X) + operations(s.Y)
		if *budget < 0 || !affordable(s.Body, budget) || !affordable(s.Else, budget) {
			return false
		}
	}
	return true
}

// predicatedCost lists the statements that can run under a predicate, with the cost of each apart from its operands.
func predicatedCost(s *ir.Stmt) (cost int, ok bool) {
	switch s.Kind {
	case ir.Store:
		// The evaluator can hold back a store only if it knows which word changes.
		return 0, s.X.Op == ir.Const
	case ir.Emit:
		// A wide state has many parts, of which few can move at once, so its guards are easier to predict.
		words := s.Var.Words
		return words * words * words, words <= registerWords
	case ir.If, ir.Cover, ir.Violate:
		return 1, true
	case ir.Clear, ir.Copy, ir.Block, ir.Loop, ir.For, ir.Break, ir.Call, ir.Explore, ir.Resume, ir.Keep,
		ir.Tag, ir.Event, ir.Poll, ir.Pause:
		// These have no form that takes a condition.
	}
	return 0, false
}

// operations estimates the machine instructions of e, which may be nil. A slow one is priced out of the budget.
func operations(e *ir.Expr) int {
	switch {
	case e == nil, e.Op == ir.Const, e.IsWord():
		return 0
	case e.Op == ir.Div, e.Op == ir.Rem, e.Op == ir.Load && e.X.Op != ir.Const:
		return flattenCost + 1
	}
	return 1 + operations(e.X) + operations(e.Y) + operations(e.Z)
}

// predicated is true where cond is and the branch being flattened is taken.
func (e *evaluator) predicated(cond *ir.Expr) *ir.Expr {
	if e.predicate == nil {
		return cond
	}
	return e.choose(e.predicate, cond, e.constant(0))
}

// flatten writes out both arms of an If one after the other, and then gives each word that they change the value from
// the arm that cond chooses.
func (e *evaluator) flatten(cond *ir.Expr, s *ir.Stmt) {
	outer := e.predicate
	ifSo := e.predicated(cond)
	ifNot := e.predicated(e.not(cond))
	e.predicate = ifSo
	yes := e.arm(cond, true, s.Body)
	e.predicate = ifNot
	no := e.arm(cond, false, s.Else)
	if yes.unreachable || no.unreachable {
		panic("optimise: a flattened branch does not reach its end")
	}
	e.out = append(e.out, yes.body...)
	e.out = append(e.out, no.body...)

	// Every old value is read before any new one is stored.
	var words []*word
	var merged []*ir.Expr
	e.join(yes, no, func(w *word, ifYes, ifNo *ir.Expr) {
		if ifYes == nil {
			ifYes = e.get(w)
		}
		if ifNo == nil {
			ifNo = e.get(w)
		}
		words = append(words, w)
		merged = append(merged, e.choose(cond, ifYes, ifNo))
	})
	e.predicate = outer
	for i, w := range words {
		e.set(w, merged[i])
	}
	if outer == nil {
		clear(e.atEntry)
	}
}

// mergeCovers folds each Cover into the next one of the same coverage point, if nothing between them can leave the
// body. Flattening an unrolled loop leaves one for each turn. It changes body in place.
func (v *values) mergeCovers(body []*ir.Stmt) []*ir.Stmt {
	isBreak := func(s *ir.Stmt) bool { return s.Kind == ir.Break }
	latest := map[int]int{} // the index in body of the last Cover of each coverage point
	for i, s := range body {
		if s.Kind != ir.Cover || s.Y != nil && !s.Y.Is(0) {
			if len(latest) > 0 && ir.Contains(body[i:i+1], isBreak) {
				clear(latest)
			}
			continue
		}
		if earlier, ok := latest[s.ID]; ok && v.weight(body[earlier].X) < heaviest {
			either := v.binary(ir.Or, body[earlier].X, s.X)
			body[i] = &ir.Stmt{Kind: ir.Cover, ID: s.ID, X: either}
			body[earlier] = nil
		}
		latest[s.ID] = i
	}
	return slices.DeleteFunc(body, func(s *ir.Stmt) bool { return s == nil })
}
