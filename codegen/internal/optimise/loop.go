package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// The most turns to unroll, of a loop with constant bounds and of one that needs a test at each.
const (
	fixedTurns  = 32
	testedTurns = 4
)

func turnsOf(from, to *ir.Expr) (turns int, unrollable bool) {
	most := uint64(testedTurns)
	if from.Op == ir.Const && to.Op == ir.Const {
		most = fixedTurns
	}
	if to.Hi <= from.Lo {
		return 0, true
	}
	count := uint64(to.Hi) - uint64(from.Lo)
	return int(count), count <= most
}

func (e *evaluator) loop(s *ir.Stmt) {
	loop := &ir.Stmt{Kind: s.Kind, ID: s.ID, X: e.expr(s.X), Y: e.expr(s.Y)}
	if s.Kind == ir.For && e.unroll(s, loop.X, loop.Y) {
		return
	}
	e.enter(s)
	end, inner := e.labelled(s.Label, func() {
		if s.Kind == ir.For {
			loop.Var = &ir.Var{Name: s.Var.Name, Words: 1}
			index := e.wordAt(loop.Var, 0).Within(loop.X.Hull(loop.Y.Interval))
			e.set(e.variable(s.Var).word(0), e.intern(index))
		}
		e.body(s.Body)
	})
	loop.Body = inner.body
	if end.breaks > 0 {
		loop.Label = end.Label
	}
	e.write(loop)
	e.closed = end.breaks == 0 && (s.Kind == ir.Loop || s.Kind == ir.Explore && inner.closed)
}

// enter forgets what a loop may change, and computes once what it only reads.
func (e *evaluator) enter(loop *ir.Stmt) {
	ir.Walk([]*ir.Stmt{loop}, func(s *ir.Stmt) {
		switch s.Kind {
		case ir.Call:
			e.forgetShared()
		case ir.Store, ir.Clear, ir.Copy, ir.Resume, ir.For:
			for _, w := range e.variable(s.Var).all {
				start := 64 * int64(w.index)
				missed := s.Kind == ir.Store && s.X.Op == ir.Const && (s.X.Lo >= start+64 || s.X.Lo+int64(s.Width) <= start)
				if w.value != nil && !missed {
					e.forget(w)
				}
			}
		}
	})
	ir.Walk(loop.Body, func(s *ir.Stmt) {
		s.Reads(func(v *ir.Var) {
			if v.Class == ir.Local && v.Words == 1 {
				if w := e.variable(v).word(0); e.weight(w.value) > 3 {
					e.know(w, e.pin(v.Name, w.value))
				}
			}
		})
	})
}

func (e *evaluator) unroll(s *ir.Stmt, from, to *ir.Expr) bool {
	turns, ok := turnsOf(from, to)
	if ok && turns > 1 {
		limit := min(e.unrollBudget, e.loopGrowth)
		if e.unrollBudget != 0 {
			limit = max(limit, tinyLoop)
		}
		ok = turns*max(1, size(s.Body, limit, true)) <= limit
		// Making choices costs far more than unrolling would save.
		ir.Walk(s.Body, func(inner *ir.Stmt) { ok = ok && inner.Kind != ir.Explore })
	}
	if !ok {
		return false
	}
	if turns > 1 {
		// Inner loops pay for themselves. The budget stops short of 0, which means no unrolling at all.
		e.unrollBudget = max(1, e.unrollBudget-(turns-1)*size(s.Body, e.loopGrowth, false))
	}
	e.block(s.Label, func() {
		for turn := 0; turn < turns && !e.closed; turn++ {
			i := ir.Int(from.Lo + int64(turn))
			e.set(e.variable(s.Var).word(0), e.intern(i))
			e.body([]*ir.Stmt{
				{Kind: ir.If, X: ir.Binary(ir.Le, s.Y, i), Body: []*ir.Stmt{{Kind: ir.Break, Label: s.Label}}},
				{Kind: ir.If, X: ir.Binary(ir.Le, s.X, i), Body: s.Body},
			})
		}
	})
	return true
}
