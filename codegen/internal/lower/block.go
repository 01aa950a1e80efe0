package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// stepCost is about how many statements the step at a program counter takes.
// Counting them early refuses a huge flow sooner.
const stepCost = 50

// callBlock is a whole call: the run waits, the block runs with its contracts and laws, and the run may crash.
func (c *context) callBlock(call *ast.Call, b *typecheck.Behaviour, args []pack.Value) pack.Value {
	var result pack.Value
	if b.Result != nil {
		result = c.b.Variable(b.Name, b.Result)
	}
	c.spendBudget()
	if c.b.Unreachable() {
		return result
	}
	failure := c.newFailure()
	succeeded := pack.Eq(c.b.Code(failure.code), pack.Zero)
	inner := c.withinBlock(b)
	c.b.Forever("call", func(over *ir.Label) {
		c.b.Block("attempt", func(repeat *ir.Label) {
			c.define(b.Params, args)
			point := c.behaviourPoint(b)
			inner.pause(call, b, args)
			inner.enter(point).runChecked(b, result, failure, succeeded)
			c.b.Event(machine.EventReturned, 0)
			c.mayCrash(c.flow.policies, func() {
				// Any other block commits together with the run's progress, so it is not repeated.
				if b.Decl.Extern {
					c.b.Leave(repeat)
				}
			})
			if b.Decl.Extern {
				// The effect has happened by now, so a crash can come before these laws are asked.
				c.b.IfThen(succeeded, func() { inner.withResult(result).applyLaws(b, lawsAfter) })
			}
			c.b.Leave(over)
		})
	})
	c.rethrow(failure)
	return result
}

// pause adds a program counter, at which the run waits until the block's guard holds.
func (c *context) pause(call *ast.Call, b *typecheck.Behaviour, args []pack.Value) {
	tr := c.flow
	index := len(tr.pcs)
	pc := &programCounter{block: b, call: call}
	c.b.Spend(stepCost)
	pc.callEvent = c.b.Capture(func() {
		c.b.Only(mode.Labelling, func() {
			record := c.b.Variable("args", c.schema.Blocks[c.blocks[b]].Params)
			c.b.Store(record, c.b.Record(record.Type, args))
			c.b.EventVar(machine.EventCall, tr.firstPC+index, record.Var)
		})
	})
	guard := c.b.Capture(func() {
		c.b.Splice(pc.callEvent)
		// The guard is asked before the step has copied the state.
		inner := c.seeing(c.layout.state, c.layout.state)
		inner.trap.exit = c.steps.guardViolated
		inner.await(b)
	})
	ir.Walk(guard.Stmts, func(s *ir.Stmt) {
		if s.Kind == ir.Break && s.Label == c.steps.refused {
			pc.mayWait = true
		}
	})
	pc.pause = c.b.Pause(index, guard)
	tr.pcs = append(tr.pcs, pc)
}

// runChecked runs a block whose guard holds, between its laws and contracts.
// It leaves the `after` laws of an extern block to the caller.
func (c *context) runChecked(b *typecheck.Behaviour, result pack.Value, failure *pendingFailure, succeeded *ir.Expr) {
	c.applyLaws(b, lawsBefore)
	c.contract(machine.KindRequires, b.Requires)
	c.runBlock(b, result, failure)
	c.b.IfThen(succeeded, func() {
		if result.Type != nil {
			c.b.EventValue(machine.EventResult, 0, result)
			c.coverAnswer(b, result)
		}
		inner := c.withResult(result)
		if !b.Decl.Extern {
			inner.applyLaws(b, lawsAfter)
		}
		inner.contract(machine.KindEnsures, b.Ensures)
		if b.Idempotent && c.execution == nil {
			c.callAgain(b)
		}
	})
}

// contract reports a violation of the given kind for the first condition that is false.
func (c *context) contract(kind string, conds []ast.Expr) {
	for _, cond := range conds {
		c.at(cond).demand(cond, kind, isFalse(cond))
	}
}

// runBlock runs a block's body, which leaves its outcome in result and failure.
func (c *context) runBlock(b *typecheck.Behaviour, result pack.Value, failure *pendingFailure) {
	c.b.Clear(failure.code)
	if result.Type != nil {
		// Otherwise a failure would seem to carry the result of an earlier call.
		c.b.Clear(result)
	}
	c.b.Block("body", func(end *ir.Label) {
		jumps := exits{failWith: failure.recordAndLeave(end)}
		jumps.returnWith = func(c *context, x pack.Value) {
			if x.Type != nil {
				c.b.Store(result, c.b.Convert(x, result.Type))
			}
			c.b.Leave(end)
		}
		c.withExits(jumps).body(b.Decl.Body)
	})
}

// lawTime says which of a block's laws are meant.
type lawTime bool

const (
	lawsBefore lawTime = true
	lawsAfter  lawTime = false
)

// applyLaws aborts the run if one of the block's laws is false. That undoes the block's writes, unless it is extern.
func (c *context) applyLaws(b *typecheck.Behaviour, when lawTime) {
	for _, law := range b.Laws {
		if lawTime(law.Decl.Before) != when {
			continue
		}
		holds := c.b.Bind(c.truth(law.Decl.Cond))
		c.b.EventValue(machine.EventLaw, c.laws[law], pack.Boolean(holds))
		c.b.IfThen(ir.Not(holds), func() {
			if !b.Decl.Extern {
				c.copyState(c.layout.next, c.layout.state)
			}
			c.abort()
		})
	}
}

// callAgain tests `idempotent`: it runs the block a second time on a copy of the state, and compares the fields.
// The second call records no events and covers nothing.
func (c *context) callAgain(b *typecheck.Behaviour) {
	inner := c.at(b.Ident).seeing(c.layout.again, c.layout.next)
	inner.trap.repeated = true
	abandon := &ir.Label{Name: "second"}
	code := c.b.Capture(func() {
		inner.explore(repeatLevel, abandon, func(c *context) {
			c.copyState(c.layout.again, c.layout.next)
			for _, cond := range slices.Concat(b.When, b.Requires) {
				c.b.LeaveIf(ir.Not(c.truth(cond)), abandon)
			}
			var result pack.Value
			if b.Result != nil {
				result = c.b.Variable("second", b.Result)
			}
			c.runBlock(b, result, c.newFailure())
			same := c.b.Equal(stateBits(c.layout.again, c.layout.fieldBits), stateBits(c.layout.next, c.layout.fieldBits))
			c.violateUnless(same, machine.KindIdempotent, "a second call with the same arguments changes the state")
		})
	})
	code.Stmts = mode.Unlabelled(code.Stmts)
	c.b.Splice(code)
}
