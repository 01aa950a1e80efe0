package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

const (
	// fixedTurns is the most turns to unroll of a loop with constant bounds.
	fixedTurns = 32
	// testedTurns is the most for a loop whose bounds vary, since each copy of its body then needs a test.
	testedTurns = 4
	// tinyLoop is the size of an unrolled loop, in nodes, that is allowed even when the budget has been spent.
	tinyLoop = 60
	// heaviestInvariant is the weight above which a value is computed before a loop, and not again in each turn.
	heaviestInvariant = 3
)

// turnsOf returns the most turns of a For with the given bounds, and whether they are few enough to unroll.
func turnsOf(from, to *ir.Expr) (turns int, unrollable bool) {
	if to.Hi <= from.Lo {
		return 0, true
	}
	most := uint64(testedTurns)
	if from.Op == ir.Const && to.Op == ir.Const {
		most = fixedTurns
	}
	count := uint64(to.Hi) - uint64(from.Lo)
	return int(count), count <= most
}

// loop evaluates a Loop, a For or an Explore. Unless it is unrolled, its body is evaluated once, with nothing known
// of the words that any turn may change. That needs no iteration to a fixed point.
func (e *evaluator) loop(s *ir.Stmt) {
	loop := &ir.Stmt{Kind: s.Kind, ID: s.ID, X: e.expr(s.X), Y: e.expr(s.Y)}
	if s.Kind == ir.For {
		turns, ok := turnsOf(loop.X, loop.Y)
		if ok && e.worthUnrolling(s, turns) {
			e.unroll(s, loop.X.Lo, turns)
			return
		}
	}
	e.forgetChangedBy(s)
	e.hoistInvariants(s)
	end, inner := e.labelled(s.Label, func() {
		if s.Kind == ir.For {
			loop.Var = &ir.Var{Name: s.Var.Name, Words: 1}
			index := e.narrow(e.wordAt(loop.Var, 0), loop.X.Hull(loop.Y.Interval))
			e.set(e.variable(s.Var).word(0), index)
		}
		e.body(s.Body)
	})
	loop.Body = inner.body
	if end.breaks > 0 {
		loop.Label = end.Label
	}
	e.write(loop)

	// A Loop never ends by itself, and an Explore runs its body at least once.
	neverFinishes := s.Kind == ir.Loop || s.Kind == ir.Explore && inner.unreachable
	e.unreachable = neverFinishes && end.breaks == 0
}

// forgetChangedBy forgets the value of each word that a loop may change.
func (e *evaluator) forgetChangedBy(loop *ir.Stmt) {
	ir.Walk([]*ir.Stmt{loop}, func(s *ir.Stmt) {
		if s.Kind == ir.Call {
			e.forgetShared()
		}
		if !s.Writes() {
			return
		}
		for _, w := range e.variable(s.Var).all {
			if w.value != nil && !missesWord(s, w.index) {
				e.forget(w)
			}
		}
	})
}

// missesWord reports whether a statement that writes a variable is sure to leave one of its words alone.
func missesWord(s *ir.Stmt, index int) bool {
	if s.Kind != ir.Store || s.X.Op != ir.Const {
		return false
	}
	start := 64 * int64(index)
	return s.X.Lo >= start+64 || s.X.Lo+int64(s.Width) <= start
}

// hoistInvariants computes before a loop the costly values that it reads and does not change.
func (e *evaluator) hoistInvariants(loop *ir.Stmt) {
	hoist := func(v *ir.Var) {
		if v.Class != ir.Local || v.Words != 1 {
			return
		}
		w := e.variable(v).word(0)
		if e.weight(w.value) > heaviestInvariant {
			e.know(w, e.pin(v.Name, w.value))
		}
	}
	ir.Walk(loop.Body, func(s *ir.Stmt) { s.Reads(hoist) })
}

// worthUnrolling reports whether the budget allows so many copies of a For's body.
func (e *evaluator) worthUnrolling(s *ir.Stmt, turns int) bool {
	if turns <= 1 {
		return true
	}
	limit := min(e.unrollBudget, e.loopGrowth)
	if e.unrollBudget != 0 {
		limit = max(limit, tinyLoop)
	}
	if turns*max(1, size(s.Body, limit, true)) > limit {
		return false
	}
	// Making choices costs far more than unrolling would save.
	return !ir.Contains(s.Body, func(inner *ir.Stmt) bool { return inner.Kind == ir.Explore })
}

// unroll evaluates a For's body for each value that its counter may take, from first on.
func (e *evaluator) unroll(s *ir.Stmt, first int64, turns int) {
	if turns > 1 {
		// Inner loops are charged when they are unrolled. The budget stops short of 0, which forbids even tiny loops.
		growth := (turns - 1) * size(s.Body, e.loopGrowth, false)
		e.unrollBudget = max(1, e.unrollBudget-growth)
	}
	e.block(s.Label, func() {
		for turn := 0; turn < turns && !e.unreachable; turn++ {
			i := ir.Int(first + int64(turn))
			e.set(e.variable(s.Var).word(0), e.intern(i))
			// Both tests fold away if the bounds are constant.
			e.body([]*ir.Stmt{
				{Kind: ir.If, X: ir.Binary(ir.Le, s.Y, i), Body: []*ir.Stmt{{Kind: ir.Break, Label: s.Label}}},
				{Kind: ir.If, X: ir.Binary(ir.Le, s.X, i), Body: s.Body},
			})
		}
	})
}
