package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// transition is an action or a flow.
type transition struct {
	*typecheck.Behaviour
	index  int
	isFlow bool
	owed   bool // fairness obliges it to start
	off    bool // it can never start
	unused bool // the scenario has inputs, and this is none of them
	params *machine.Type
	args   []value
	starts machine.Field // counted for its limit
	// counted is the record of the parameters that `each` tells apart.
	counted *machine.Type

	// The rest is a flow's.
	policies  []machine.CrashPolicy
	code      []*ir.Stmt // all of it, with a Pause at each position
	positions []*position
	loops     bool
	several   bool // one call can follow another
	mayAbort  bool
	calls     value // counted for its budget
	restart   *ir.Label
	runs      machine.Field
}

func (l *lowering) paramVariables(params []*typecheck.Local) []value {
	args := make([]value, len(params))
	for i, param := range params {
		args[i] = l.variable(param.Name, param.Type)
		l.fixed[args[i].v] = true
	}
	return args
}

// stepping lowers code that belongs to a transition's step, after its guard.
func (l *lowering) stepping(m *transition, body func()) {
	l.at = m.Ident
	l.owner = m.Name
	l.enclosing = noPoint
	l.define(m.Params, m.args)
	l.trap, l.choices = m.trap(l.labels.raised), choices{0, l.labels.outcome}
	with(&l.view, view{l.next, l.state}, func() { l.under(l.behaviourPoint(m.Behaviour), body) })
}

func (m *transition) trap(exit *ir.Label) trap {
	return trap{site: machine.CheckSite{Name: m.Name, Property: -1, Step: true, Cuts: true}, exit: exit}
}

func (l *lowering) lowerFlow(m *transition) {
	if !m.isFlow || m.off {
		return
	}
	l.run = m
	m.code = l.capture(func() {
		l.stepping(m, func() {
			l.forever("run", func(*ir.Label) {
				l.block("attempt", func(restart *ir.Label) {
					m.restart = restart
					if m.Budget != nil {
						m.calls = l.fresh("calls", machine.RangeOf(0, m.Budget.N))
					}
					l.exits = exits{failWith: func(mark *typecheck.Mark) {
						l.raise(machine.KindUnhandled, "nothing catches the failure "+mark.Name, nil)
					}}
					l.runCode(m.Behaviour)
					l.finishFlow(m)
				})
			})
		})
	}).stmts
	l.run = nil
	l.positionsBefore += len(m.positions)
	l.findLive(m)
}

func (l *lowering) finishFlow(m *transition) {
	if m.mayAbort {
		closed := l.closed
		l.closed = false
		point := l.pointFor(m, l.enclosing, func() machine.Gap {
			message := fmt.Sprintf("no run of %s ever finishes without being aborted", m.Name)
			return machine.Gap{Kind: gapFinish, Name: m.Name, Message: message, Pos: l.pos(m.Ident)}
		})
		l.closed = closed
		l.cover(point, one)
	}
	l.leave(l.labels.done)
}

func (l *lowering) abort() {
	l.run.mayAbort = true
	l.leave(l.labels.done)
}

// invoke calls a block or a proc.
func (l *lowering) invoke(call *ast.Call, b *typecheck.Behaviour, args []value) (result value) {
	for i, arg := range args {
		args[i] = l.keep(arg)
	}
	if b.Decl.Kind == ast.Block {
		return l.callBlock(call, b, args)
	}
	l.define(b.Params, args)
	with(&l.owner, b.Name, func() { result = l.runCode(b) })
	return result
}

// deferredCall is a `defer`. Its arguments are none until the statement is reached, so a run holds no stale identity.
type deferredCall struct {
	call *ast.Call
	args value
}

func (l *lowering) deferCall(call *ast.Call) {
	callee := l.callee(call).(*typecheck.Behaviour)
	record := l.record(recordOfParams(callee.Params), l.arguments(call, callee.Params))
	args := l.variable("deferred "+callee.Name, machine.OptionalOf(record.t))
	l.store(args, l.some(args.t, record))
	*l.exits.deferred = append(*l.exits.deferred, deferredCall{call, args})
}

func hasDefer(body *ast.Body) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		_, isDefer := n.(*ast.Defer)
		found = found || isDefer
		return !found
	})
	return found
}

// runCode runs the body of a flow or proc, and then what it deferred.
func (l *lowering) runCode(b *typecheck.Behaviour) (result value) {
	defers := hasDefer(b.Decl.Body)
	if b.Result != nil && defers {
		// While deferred calls run after a failure there is no result.
		result = l.fresh(b.Name, machine.OptionalOf(b.Result))
	} else if b.Result != nil {
		result = l.variable(b.Name, b.Result)
	}
	var deferred []deferredCall
	var fails []*typecheck.Mark
	failure := l.variable("failure", machine.RangeOf(0, int64(len(l.model.Marks))))
	until := func(end *ir.Label) exits {
		inner := exits{failWith: l.exits.failWith, deferred: &deferred, returnWith: func(x value) {
			if x.t != nil {
				l.store(result, l.convert(l.convert(x, b.Result), result.t))
			}
			l.leave(end)
		}}
		if defers {
			inner.failWith = func(mark *typecheck.Mark) { fails = l.recordFailure(failure, mark, fails, end) }
		}
		return inner
	}
	body := l.capture(func() {
		l.block("body", func(end *ir.Label) { with(&l.exits, until(end), func() { l.body(b.Decl.Body) }) })
	})
	if defers {
		l.clear(failure)
	}
	for _, d := range deferred {
		l.clear(d.args)
	}
	l.splice(body)
	for _, d := range slices.Backward(deferred) {
		restore := l.point(d.call)
		l.block("deferred", func(end *ir.Label) {
			l.leaveIf(ir.Not(l.isSome(d.args)), end)
			with(&l.exits, until(end), func() {
				l.invoke(d.call, l.callee(d.call).(*typecheck.Behaviour), fieldsOf(l.inside(d.args)))
			})
		})
		restore()
	}
	l.rethrow(failure, fails)
	if b.Result != nil && result.t != b.Result {
		return l.inside(result)
	}
	return result
}

func (l *lowering) try(s *ast.Try) {
	labels := make([]*ir.Label, len(s.Catches))
	for i := range labels {
		labels[i] = &ir.Label{Name: "catch"}
	}
	outer, inner := l.exits, l.exits
	inner.failWith = func(mark *typecheck.Mark) {
		i := slices.IndexFunc(s.Catches, func(c *ast.Catch) bool {
			return len(c.Names) == 0 || slices.ContainsFunc(c.Names, func(name *ast.Ident) bool { return name.Name == mark.Name })
		})
		if i < 0 {
			outer.failWith(mark)
			return
		}
		l.note(machine.EventCaught, mark.Index)
		l.leave(labels[i])
	}
	l.block("try", func(end *ir.Label) {
		var upToCatch func(i int)
		upToCatch = func(i int) {
			if i < 0 {
				with(&l.exits, inner, func() { l.body(s.Body) })
			} else {
				l.blockAt(labels[i], func() { upToCatch(i - 1) })
				l.covered(l.branchPoint(s.Catches[i], "nothing fails into `%s`", s.Catches[i]), s.Catches[i].Body)
			}
			l.leave(end)
		}
		upToCatch(len(s.Catches) - 1)
	})
}

// spendBudget counts a call as the run arrives at it.
func (l *lowering) spendBudget() {
	m := l.run
	if m.Budget == nil {
		return
	}
	l.ifThen(eq(l.code(m.calls), ir.Int(m.Budget.N)), func() {
		if m.Budget.Aborts {
			l.note(machine.EventAbort, 0)
			l.abort()
		} else {
			l.raise(machine.KindBudget, fmt.Sprintf("the run has used its budget of %d calls and wants another", m.Budget.N), nil)
		}
	})
	l.increment(m.calls)
}

// mayCrash goes on as it is and, while crashes are left, also after a crash under each policy.
func (l *lowering) mayCrash(policies []machine.CrashPolicy, resume func()) {
	if l.model.Crashes == 0 {
		return
	}
	used := fieldOf(l.next, l.crashes)
	l.ifThen(lt(l.code(used), ir.Int(l.model.Crashes)), func() {
		l.dispatch(l.anyOf(1+len(policies)), 1+len(policies), func(i int) {
			if i == 0 {
				return
			}
			l.increment(used)
			l.setWord(l.labels.crashed, one)
			l.note(machine.EventCrash, int(policies[i-1]))
			switch policies[i-1] {
			case machine.Drop:
				l.leave(l.labels.done)
			case machine.Restart:
				l.leave(l.run.restart)
			default:
				resume()
			}
		})
	})
}
