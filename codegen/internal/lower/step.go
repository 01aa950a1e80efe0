package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// Every step has the same frame, in which each label ends a Block:
//
//	refused: {
//		guardViolated: { the guard }
//		for each way through the choices, outcome: {
//			next = state
//			violated: {
//				done: { the body }
//				finish, and emit next
//			}
//		}
//	}

// stepParts is what all steps share. A flow's code is lowered before the steps that it is copied into,
// so it names these labels before any Block has them.
type stepParts struct {
	refused       *ir.Label // the guard is false
	guardViolated *ir.Label // the guard faulted
	outcome       *ir.Label // this way through the choices is over
	violated      *ir.Label // the body violated something
	done          *ir.Label // the next state is ready, but for the run itself
	// crashed is 1 if the run crashed in this outcome.
	crashed *ir.Var
	// checkStable compares the state with its successor. It is nil if no property is `stable`.
	checkStable *ir.Func
	// keysUsed counts the fairness keys that have been reserved.
	keysUsed int
}

func newStepParts() stepParts {
	return stepParts{
		refused:       &ir.Label{Name: "step"},
		guardViolated: &ir.Label{Name: "guard"},
		outcome:       &ir.Label{Name: "outcome"},
		violated:      &ir.Label{Name: "violated"},
		done:          &ir.Label{Name: "done"},
		crashed:       pack.NewWord("crashed"),
	}
}

// step is what fills the frame for one kind of step.
type step struct {
	*transition
	// isFair says that fairness obliges the step to be taken.
	isFair bool
	// key names the fairness constraint that a fair step satisfies.
	key func() *ir.Expr
	// begin records the events that open an outcome. It runs before the guard, and again before each outcome.
	begin       func()
	guard, body func(c *context)
	// finish completes the next state. It may be nil.
	finish func()
}

// step writes a step.
func (c *context) step(s step) {
	parts := c.steps
	// The labels are shared by all steps, but which of them this one uses is not.
	for _, label := range []*ir.Label{parts.refused, parts.guardViolated, parts.outcome, parts.violated, parts.done} {
		c.b.Reuse(label)
	}
	c.b.BlockAt(parts.refused, func() {
		s.begin()
		c.trapped(s.trap(parts.guardViolated), s.guard, func() {
			c.endViolated(s.isFair, pack.Zero, c.layout.state)
			c.b.Leave(parts.refused)
		})
		if s.isFair && c.judgesRest && !c.schema.Graph {
			c.b.Only(mode.Searching, func() { c.setFlag(flagFair, pack.One) })
		}
		c.explore(stepLevel, parts.outcome, func(c *context) { c.outcome(s) })
	})
}

// outcome writes one way through the choices of a step whose guard holds.
func (c *context) outcome(s step) {
	crashed := pack.Zero
	if c.model.Crashes > 0 && s.isFlow {
		crashed = pack.Word(c.steps.crashed).Within(pack.UpTo(1))
	}
	s.begin()
	c.copyState(c.layout.next, c.layout.state)
	c.b.SetWord(c.steps.crashed, pack.Zero)
	body := func(c *context) {
		c.b.BlockAt(c.steps.done, func() { s.body(c) })
		if c.b.Unreachable() {
			return
		}
		if s.finish != nil {
			s.finish()
		}
		c.yield(s, crashed)
	}
	c.trapped(s.trap(c.steps.violated), body, func() { c.endViolated(s.isFair, crashed, c.layout.next) })
}

// require leaves the step unless all the conditions hold.
func (c *context) require(conds ...ast.Expr) { c.requireCovering(noPoint, conds...) }

// requireCovering is require, and covers a point where it leaves.
func (c *context) requireCovering(point int, conds ...ast.Expr) {
	for _, cond := range conds {
		if both, ok := ast.Unparen(cond).(*ast.Binary); ok && both.Op == "&&" {
			c.requireCovering(point, both.X, both.Y)
		} else if !c.b.Unreachable() {
			c.leaveUnless(c.truth(cond), point, c.steps.refused)
		}
	}
}

// endViolated closes an outcome that ends in a violation, and so has no successor.
// If the step was fair, the state must not be taken for one at rest.
func (c *context) endViolated(fair bool, crashed *ir.Expr, reached pack.Value) {
	if fair && c.judgesRest {
		c.b.Only(mode.Searching, func() { c.setFlag(machine.TagLeak, ir.Not(crashed)) })
	}
	c.b.EventVar(machine.EventEnd, 0, reached.Var)
}

// yield closes an outcome that has a successor, and hands that to the search.
func (c *context) yield(s step, crashed *ir.Expr) {
	if c.steps.checkStable != nil {
		c.b.Store(stateBits(c.layout.successor, c.schema.Bits), stateBits(c.layout.next, c.schema.Bits))
		c.b.Call(c.steps.checkStable)
	}
	c.b.EventVar(machine.EventEnd, 0, c.layout.next.Var)
	c.b.Only(mode.Searching, func() {
		c.addToRegister(machine.RegTransitions, pack.One)
		// A successor that equals the state is of no use, unless the search keeps the edges.
		wanted := pack.One
		if !c.schema.Graph && !s.isFlow && !c.facts.SeemsToChange(s.Decl.Body) {
			whole := 64 * c.schema.Words
			wanted = ir.Not(c.b.Equal(stateBits(c.layout.next, whole), stateBits(c.layout.state, whole)))
		}
		c.b.Emit(&ir.Stmt{Kind: ir.Emit, Var: c.layout.next.Var, X: wanted})
		if c.schema.Graph {
			tag := pack.Times(crashed, machine.TagCrash)
			if s.isFair {
				tag = pack.Or(tag, pack.Or(ir.Int(machine.TagFair), s.key()))
			}
			c.tag(tag)
		}
	})
}

// reserveKeys reserves a fairness key for each code of a type, and returns the first, or 0 if there is no room.
func (p *stepParts) reserveKeys(t *machine.Type) int {
	if !pack.Narrow(t) || t.Max >= uint64(machine.TagKey-p.keysUsed) {
		return 0
	}
	first := p.keysUsed + 1
	p.keysUsed += int(t.Max) + 1
	return first
}

// key returns the key function of a step, given the result of reserveKeys and the value that the step belongs to.
func (c *context) key(first int, x func() pack.Value) func() *ir.Expr {
	return func() *ir.Expr {
		if first == 0 {
			return pack.Zero
		}
		return pack.Add(c.b.Code(x()), ir.Int(first))
	}
}
