package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// Which steps a state allows is close to random, so the branch on a guard is often mispredicted. A short step is
// cheaper run every time, with its guard as the condition of its Emit and Cover.

// flattenCost is the most operations that are worth doing needlessly.
const flattenCost = 24

func worthFlattening(s *ir.Stmt) bool {
	raises := func(s *ir.Stmt) bool { return s.Kind == ir.Violate }
	if slices.ContainsFunc(s.Body, raises) || slices.ContainsFunc(s.Else, raises) {
		return false // such a branch is easy to predict
	}
	left := flattenCost
	return affordable(s.Body, &left) && affordable(s.Else, &left)
}

// affordable takes the cost of body from what is left, and reports whether it can run with its stores held back.
func affordable(body []*ir.Stmt, left *int) bool {
	for _, s := range body {
		switch s.Kind {
		case ir.Store:
			if s.X.Op != ir.Const {
				return false
			}
		case ir.Emit:
			// A wide state has many parts, of which few can move at once, so its guards are easier to predict.
			*left -= s.Var.Words * s.Var.Words * s.Var.Words
			if s.Var.Words > registerWords {
				return false
			}
		case ir.If, ir.Cover, ir.Violate:
			*left--
		default:
			return false
		}
		*left -= operations(s.X) + operations(s.Y)
		if *left < 0 || !affordable(s.Body, left) || !affordable(s.Else, left) {
			return false
		}
	}
	return true
}

func operations(e *ir.Expr) int {
	switch {
	case e == nil, e.Op == ir.Const, e.Op == ir.Load && e.Width == 64 && e.X.Op == ir.Const:
		return 0
	case e.Op == ir.Div, e.Op == ir.Rem, e.Op == ir.Load && e.X.Op != ir.Const:
		return flattenCost + 1
	}
	return 1 + operations(e.X) + operations(e.Y) + operations(e.Z)
}

// mergeCovers folds each Cover into the next of the same point, where nothing between them can leave the body.
func (v *values) mergeCovers(body []*ir.Stmt) []*ir.Stmt {
	pending := map[int]int{}
	for i, s := range body {
		if s.Kind == ir.Cover && (s.Y == nil || s.Y.Is(0)) {
			if earlier, ok := pending[s.ID]; ok && v.weight(body[earlier].X) < heaviest {
				body[i], body[earlier] = &ir.Stmt{Kind: ir.Cover, ID: s.ID, X: v.binary(ir.Or, body[earlier].X, s.X)}, nil
			}
			pending[s.ID] = i
		} else if len(pending) > 0 {
			ir.Walk(body[i:i+1], func(inner *ir.Stmt) {
				if inner.Kind == ir.Break {
					clear(pending)
				}
			})
		}
	}
	return slices.DeleteFunc(body, func(s *ir.Stmt) bool { return s == nil })
}

// predicated is cond, where the branch being flattened is taken.
func (e *evaluator) predicated(cond *ir.Expr) *ir.Expr {
	if e.predicate == nil {
		return cond
	}
	return e.choose(e.predicate, cond, e.constant(0))
}

func (e *evaluator) flatten(cond *ir.Expr, s *ir.Stmt) {
	outer := e.predicate
	ifSo := e.predicated(cond)
	ifNot := e.predicated(e.not(cond))
	e.predicate = ifSo
	yes := e.arm(cond, true, s.Body)
	e.predicate = ifNot
	no := e.arm(cond, false, s.Else)
	e.out = append(append(e.out, yes.body...), no.body...)

	// All are read before any is stored, since the stores take effect.
	var words []*word
	var merged []*ir.Expr
	e.join(yes, no, func(w *word, a, b *ir.Expr) {
		if a == nil {
			a = e.get(w)
		}
		if b == nil {
			b = e.get(w)
		}
		words, merged = append(words, w), append(merged, e.choose(cond, a, b))
	})
	e.predicate = outer
	for i, w := range words {
		e.set(w, merged[i])
	}
	if outer == nil {
		clear(e.atEntry)
	}
}
