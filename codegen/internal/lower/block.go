package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// position is a call at which a run can wait.
type position struct {
	block *typecheck.Behaviour
	call  *ast.Call
	// pause holds the block's guard as its Body.
	pause    *ir.Stmt
	noteCall func()
	mayWait  bool
	// live is what a run keeps here, the flow's arguments first, and record is its type.
	live   []value
	record *machine.Type
}

// stepCost is about how many statements a position's step takes. Counting them early refuses a huge flow sooner.
const stepCost = 50

// callBlock is a whole call: the run waits, the block runs with its contracts and laws, and the run may crash.
func (l *lowering) callBlock(call *ast.Call, b *typecheck.Behaviour, args []value) (result value) {
	if b.Result != nil {
		result = l.variable(b.Name, b.Result)
	}
	l.spendBudget()
	if l.closed {
		return result
	}
	failure := l.variable("failure", machine.RangeOf(0, int64(len(l.model.Marks))))
	var fails []*typecheck.Mark
	succeeded := eq(l.code(failure), zero)
	l.forever("call", func(over *ir.Label) {
		l.block("attempt", func(repeat *ir.Label) {
			l.define(b.Params, args)
			point := l.behaviourPoint(b)
			l.withinBlock(b, func() { l.pause(call, b, args) })
			l.withinBlock(b, func() {
				l.under(point, func() {
					l.applyLaws(b, true)
					l.contract(machine.KindRequires, b.Requires)
					fails = l.runBlock(b, result, failure)
					l.ifThen(succeeded, func() { l.afterSuccess(b, result) })
				})
			})
			l.note(machine.EventReturned, 0)
			l.mayCrash(l.run.policies, func() {
				if b.Decl.Extern {
					l.leave(repeat)
				}
			})
			if b.Decl.Extern {
				l.withinBlock(b, func() { l.ifThen(succeeded, func() { with(&l.result, result, func() { l.applyLaws(b, false) }) }) })
			}
			l.leave(over)
		})
	})
	l.rethrow(failure, fails)
	return result
}

// withinBlock lowers a part of a block, which gets the blame for what goes wrong there.
func (l *lowering) withinBlock(b *typecheck.Behaviour, body func()) {
	name, owner := l.trap.site.Name, l.owner
	l.trap.site.Name, l.owner, l.inBlock = b.Name, b.Name, true
	body()
	l.trap.site.Name = name
	l.owner = owner
	l.inBlock = false
}

func (l *lowering) pause(call *ast.Call, b *typecheck.Behaviour, args []value) {
	m, index := l.run, len(l.run.positions)
	p := &position{block: b, call: call}
	l.spend(stepCost)
	noted := &ir.Stmt{Kind: ir.Event, Event: machine.EventCall}
	packed := l.capture(func() {
		l.only(labelling, func() {
			record := l.variable("args", l.schema.Blocks[l.blocks[b]].Params)
			l.store(record, l.record(record.t, args))
			noted.Var, noted.ID = record.v, l.positionsBefore+index
			l.emit(noted)
		})
	})
	p.noteCall = func() { l.splice(packed) }
	guard := l.capture(func() {
		p.noteCall()
		guardTrap := l.trap
		guardTrap.exit = l.labels.guardRaised
		with(&l.trap, guardTrap, func() { with(&l.view, view{l.state, l.state}, func() { l.require(b.When...) }) })
	})
	ir.Walk(guard.stmts, func(s *ir.Stmt) { p.mayWait = p.mayWait || s.Kind == ir.Break && s.Label == l.labels.refused })
	p.pause = &ir.Stmt{Kind: ir.Pause, ID: index, Body: guard.stmts}
	l.emit(p.pause)
	l.pauses++
	l.closed = guard.closed
	m.positions = append(m.positions, p)
}

// require leaves the step unless all the conditions hold.
func (l *lowering) require(conds ...ast.Expr) {
	for _, cond := range conds {
		if both, ok := ast.Unparen(cond).(*ast.Binary); ok && both.Op == "&&" {
			l.require(both.X, both.Y)
		} else if !l.closed {
			l.leaveIf(ir.Not(l.truth(cond)), l.labels.refused)
		}
	}
}

func (l *lowering) contract(kind string, conds []ast.Expr) {
	for _, cond := range conds {
		restore := l.point(cond)
		l.ifThen(ir.Not(l.truth(cond)), func() { l.raise(kind, fmt.Sprintf("`%s` is false", excerpt(cond)), nil) })
		restore()
	}
}

// runBlock runs a block's body. If that fails, failure is its mark's index plus 1; the marks it may fail with are returned.
func (l *lowering) runBlock(b *typecheck.Behaviour, result, failure value) (fails []*typecheck.Mark) {
	l.clear(failure)
	if result.t != nil {
		// Otherwise a failure would seem to carry the result of an earlier call.
		l.clear(result)
	}
	l.block("body", func(end *ir.Label) {
		with(&l.exits, exits{
			returnWith: func(x value) {
				if x.t != nil {
					l.store(result, l.convert(x, result.t))
				}
				l.leave(end)
			},
			failWith: func(mark *typecheck.Mark) { fails = l.recordFailure(failure, mark, fails, end) },
		}, func() { l.body(b.Decl.Body) })
	})
	return fails
}

func (l *lowering) recordFailure(failure value, mark *typecheck.Mark, fails []*typecheck.Mark, end *ir.Label) []*typecheck.Mark {
	if !l.closed && !slices.Contains(fails, mark) {
		fails = append(fails, mark)
	}
	l.store(failure, coded(failure.t, ir.Int(mark.Index+1)))
	l.leave(end)
	return fails
}

// rethrow passes on a failure that was recorded.
func (l *lowering) rethrow(failure value, fails []*typecheck.Mark) {
	for _, mark := range fails {
		l.ifThen(eq(l.code(failure), ir.Int(mark.Index+1)), func() { l.exits.failWith(mark) })
	}
}

func (l *lowering) afterSuccess(b *typecheck.Behaviour, result value) {
	if result.t != nil {
		l.noteValue(machine.EventResult, 0, result)
	}
	with(&l.result, result, func() {
		if !b.Decl.Extern {
			l.applyLaws(b, false)
		}
		l.contract(machine.KindEnsures, b.Ensures)
	})
	if b.Idempotent && l.execution == nil {
		l.callAgain(b)
	}
}

func (l *lowering) applyLaws(b *typecheck.Behaviour, before bool) {
	for _, law := range b.Laws {
		if law.Decl.Before != before {
			continue
		}
		holds := l.bind(l.truth(law.Decl.Cond))
		l.noteValue(machine.EventLaw, l.laws[law], boolean(holds))
		l.ifThen(ir.Not(holds), func() {
			if !b.Decl.Extern {
				l.copyState(l.next, l.state)
			}
			l.abort()
		})
	}
}

// callAgain tests `idempotent` on a copy of the state. It labels and covers nothing.
func (l *lowering) callAgain(b *typecheck.Behaviour) {
	defer l.point(b.Ident)()
	repeated := l.trap
	repeated.repeated = true
	second := l.capture(func() {
		with(&l.trap, repeated, func() {
			with(&l.view, view{l.again, l.next}, func() {
				abandon := &ir.Label{Name: "second"}
				l.explore(1, abandon, func() {
					l.copyState(l.again, l.next)
					for _, cond := range slices.Concat(b.When, b.Requires) {
						l.leaveIf(ir.Not(l.truth(cond)), abandon)
					}
					var result value
					if b.Result != nil {
						result = l.variable("second", b.Result)
					}
					l.runBlock(b, result, l.variable("failure", machine.RangeOf(0, int64(len(l.model.Marks)))))
					same := l.equal(stateBits(l.again, l.fieldBits), stateBits(l.next, l.fieldBits))
					l.ifThen(ir.Not(same), func() {
						l.raise(machine.KindIdempotent, "a second call with the same arguments changes the state", nil)
					})
				})
			})
		})
	})
	l.splice(fragment{stmts: unlabelled(second.stmts), closed: second.closed})
}

func unlabelled(body []*ir.Stmt) (out []*ir.Stmt) {
	for _, s := range body {
		if s.Kind != ir.Cover && (s.Kind != ir.Event || s.Event == machine.EventDetail) {
			copied := *s
			copied.Body, copied.Else = unlabelled(s.Body), unlabelled(s.Else)
			out = append(out, &copied)
		}
	}
	return out
}
