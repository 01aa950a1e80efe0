package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/live"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// flowCode is what lowering a flow finds out about it.
type flowCode struct {
	// policies is what a crash may do to a run.
	policies []machine.CrashPolicy
	// code is the whole flow, with a Pause at each program counter.
	code pack.Resumable
	pcs  []*programCounter
	// firstPC is the number of program counters that the flows before this one have.
	firstPC int
	// restart is the label through which a run goes back to its beginning.
	restart *ir.Label
	// calls counts a run's calls against its budget.
	calls pack.Value
	// runs is the bag of runs in the state. It has no Type if a run never waits.
	runs machine.Field

	// loops says that the code holds a loop that may never end.
	loops bool
	// severalCalls says that one call can follow another.
	severalCalls bool
	// mayAbort says that a law or the budget can end a run early.
	mayAbort bool
}

// programCounter is a call of a block, at which a run waits between two steps.
type programCounter struct {
	block *typecheck.Behaviour
	call  *ast.Call
	// pause has the block's guard as its Body.
	pause *ir.Stmt
	// callEvent records the call and its arguments in a trace.
	callEvent pack.Fragment
	// mayWait says that the guard can be false.
	mayWait bool
	// live is what a run keeps here, with the flow's arguments first. A run stores it as a value of type record.
	live   []pack.Value
	record *machine.Type
}

// lowerFlow writes the code of a flow, and works out what a run holds at each program counter.
func (c *context) lowerFlow(tr *transition) {
	for _, earlier := range c.transitions[:tr.index] {
		tr.firstPC += len(earlier.pcs)
	}
	c = c.at(tr.Ident)
	code := c.b.Capture(func() {
		inner := c.enterTransition(tr).withExits(exits{failWith: (*context).unhandled})
		inner.flow = tr
		inner.attempts()
	}).Stmts

	liveness := live.Analyse(code)
	for _, pc := range tr.pcs {
		pc.live = slices.Concat(tr.args, c.runLocals(tr, liveness.At(pc.pause)))
		fields := make([]machine.Field, len(pc.live))
		for i, local := range pc.live {
			fields[i] = machine.Field{Name: local.Var.Name, Type: local.Type}
		}
		pc.record = machine.RecordOf("", fields...)
	}
	// The analysis cannot tell that some paths are impossible, so a local may seem to be read before it is written.
	// It is cleared, or else a run would pick up what the variable last held.
	prologue := c.b.Capture(func() {
		for _, local := range c.runLocals(tr, liveness.AtEntry()) {
			c.b.Clear(local)
		}
	})
	tr.code = pack.NewResumable(append(prologue.Stmts, code...))
}

// attempts runs the flow's body, and does so again each time that a crash restarts it.
func (c *context) attempts() {
	tr := c.flow
	c.b.Forever("run", func(*ir.Label) {
		c.b.Block("attempt", func(restart *ir.Label) {
			tr.restart = restart
			if tr.Budget != nil {
				tr.calls = c.b.Fresh("calls", machine.RangeOf(0, tr.Budget.N))
			}
			c.runCode(tr.Behaviour)
			c.finishFlow()
		})
	})
}

// runLocals picks, from the live variables, those that a run must store besides its arguments.
func (c *context) runLocals(tr *transition, vars []*ir.Var) []pack.Value {
	var locals []pack.Value
	for _, v := range vars {
		isArg := slices.ContainsFunc(tr.args, func(arg pack.Value) bool { return arg.Var == v })
		if isArg || v == c.layout.next.Var {
			continue
		}
		local, known := c.b.Typed(v)
		if !known {
			c.group.Disable("a run of " + tr.Name + " holds a value of no known type")
		}
		locals = append(locals, local)
	}
	return locals
}

// unhandled reports a failure that leaves a flow.
func (c *context) unhandled(mark *typecheck.Mark) {
	c.violate(machine.KindUnhandled, "nothing catches the failure "+mark.Name, nil)
}

// finishFlow ends a run that has come to the end of its code.
func (c *context) finishFlow() {
	tr := c.flow
	if tr.mayAbort {
		// The point is made even if this code cannot be reached, since then every run is aborted.
		point := c.coverage.point(tr, c.enclosing, func() machine.Gap {
			message := fmt.Sprintf("no run of %s ever finishes without being aborted", tr.Name)
			return machine.Gap{Kind: gapFinish, Name: tr.Name, Message: message, Pos: c.pos(tr.Ident)}
		})
		c.cover(point, pack.One)
	}
	c.b.Leave(c.steps.done)
}

// abort ends the run at once, without its deferred calls.
func (c *context) abort() {
	c.flow.mayAbort = true
	c.b.Leave(c.steps.done)
}

// spendBudget counts a call as the run arrives at it.
func (c *context) spendBudget() {
	tr := c.flow
	if tr.Budget == nil {
		return
	}
	c.b.IfThen(pack.Eq(c.b.Code(tr.calls), ir.Int(tr.Budget.N)), func() {
		if tr.Budget.Aborts {
			c.b.Event(machine.EventAbort, 0)
			c.abort()
		} else {
			message := fmt.Sprintf("the run has used its budget of %d calls and wants another", tr.Budget.N)
			c.violate(machine.KindBudget, message, nil)
		}
	})
	c.b.Increment(tr.calls)
}

// mayCrash is a choice. The run goes on unharmed or, while crashes are left, crashes under one of the policies.
// For machine.Resume it calls resume.
func (c *context) mayCrash(policies []machine.CrashPolicy, resume func()) {
	if c.model.Crashes == 0 {
		return
	}
	used := pack.FieldOf(c.layout.next, c.layout.crashes)
	c.b.IfThen(pack.Lt(c.b.Code(used), ir.Int(c.model.Crashes)), func() {
		outcomes := 1 + len(policies)
		c.b.Dispatch(c.anyOf(outcomes), outcomes, func(i int) {
			if i == 0 {
				return
			}
			c.b.Increment(used)
			c.b.SetWord(c.steps.crashed, pack.One)
			c.b.Event(machine.EventCrash, int(policies[i-1]))
			switch policies[i-1] {
			case machine.Drop:
				c.b.Leave(c.steps.done)
			case machine.Restart:
				c.b.Leave(c.flow.restart)
			case machine.Resume:
				resume()
			case machine.NoCrash:
				panic("lower: NoCrash is not a policy")
			}
		})
	})
}
