package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// start is an action, or the start of a run, with the arguments in m.args.
func (l *lowering) start(m *transition) {
	l.at = m.Ident
	l.define(m.Params, m.args)
	s := step{
		transition: m, isOwed: m.owed, finish: func() {},
		begin: func() { l.noteRecord(machine.EventBegin, m.index, m.params, m.args) },
		guard: func() {
			// A search tries only the members of each domain.
			if len(l.inputs) > 0 {
				l.requireDomains(m.Params, m.args, l.labels.refused)
			} else {
				l.only(labelling, func() { l.requireDomains(m.Params, m.args, l.labels.refused) })
			}
			l.admit(m)
		},
	}
	if m.owed {
		s.key = l.key(l.keys(m.params), func() value { return l.record(m.params, m.args) })
	}
	body := func() {
		l.stepping(m, func() {
			with(&l.exits, exits{returnWith: func(value) { l.leave(l.labels.done) }}, func() { l.body(m.Decl.Body) })
		})
	}
	if m.isFlow {
		run := l.newParking(m)
		s.finish = run.finish
		body = func() {
			run.reset()
			if slices.Contains(m.policies, machine.Drop) {
				l.mayCrash([]machine.CrashPolicy{machine.Drop}, nil)
			}
			copier{l, run.park}.copy(m.code)
		}
	}
	s.body = func() {
		if l.closed {
			return
		}
		if m.Limit != nil {
			l.increment(l.startsOf(m, l.next))
		}
		if len(l.inputs) > 0 {
			l.increment(fieldOf(l.next, l.inputsIn))
		}
		body()
	}
	l.step(s)
}

func (l *lowering) requireDomains(params []*typecheck.Local, args []value, otherwise *ir.Label) {
	for i, param := range params {
		if param.Domain != nil {
			l.leaveIf(ir.Not(l.isIn(args[i], param.Domain)), otherwise)
		}
	}
}

func (l *lowering) startsOf(m *transition, state value) value {
	starts := fieldOf(state, m.starts)
	if m.Limit.Each {
		return l.pin(entry(starts, l.indexOf(l.countedArgs(m, m.args))))
	}
	return starts
}

// admit leaves the step unless the transition's clauses let it start.
func (l *lowering) admit(m *transition) {
	refused := l.labels.refused
	if m.off && !l.switchedOff(m.When...) {
		l.leave(refused)
	}
	if m.Limit != nil && !m.off {
		l.leaveIf(eq(l.code(l.startsOf(m, l.state)), ir.Int(m.Limit.N)), refused)
	}
	if m.isFlow && l.model.Serial {
		l.leaveIf(ir.Not(l.idle()), refused)
	}
	if m.runs.Type != nil {
		runs := fieldOf(l.state, m.runs)
		l.leaveIf(l.longerThan(runs, ir.Int(runs.t.Cap-1)), refused)
		if quota := l.concurrency(m.Behaviour); quota.Each {
			args := l.share(l.countedArgs(m, m.args))
			same := l.countCells(runs, func(run value) *ir.Expr {
				theirs := l.argumentsOfRun(m, run)
				if m.counted != m.params {
					theirs = l.countedArgs(m, fieldsOf(l.share(theirs)))
				}
				return l.equal(theirs, args)
			})
			l.leaveIf(le(ir.Int(quota.N), same), refused)
		}
	}
	if m.off {
		// The guard cannot hold, but it is still asked, as it may fault first.
		l.require(m.When...)
		l.leave(refused)
		return
	}
	l.behaviourPoint(m.Behaviour)
	l.require(m.When...)
}

// argumentsOfRun finds a run's arguments, which are the top of its position's record.
func (l *lowering) argumentsOfRun(m *transition, run value) value {
	run = l.share(run)
	tag, offset := l.bind(l.tagOf(run)), zero
	for i, p := range m.positions {
		if i == 0 || p.record.Width != m.positions[i-1].record.Width {
			offset = ir.Choose(le(ir.Int(i), tag), ir.Int(p.record.Width-m.params.Width), offset)
		}
	}
	return part(run, offset, m.params)
}

// enumerate runs body for each combination of parameters. The domain of parameter k is evaluated inside around(k).
func (l *lowering) enumerate(params []*typecheck.Local, args []value, around func(k int, rest func()), body func()) {
	l.define(params, args)
	at := l.at
	var from func(k, combinations int)
	from = func(k, combinations int) {
		if k == len(params) {
			body()
			return
		}
		loop := func(d domain) {
			l.at = at
			combinations = combinations * int(min(d.size.Hi, MaxCombinations+1))
			l.checkCombinations(combinations, "the parameters have too many combinations")
			l.visit(d, func(member value, _ *ir.Label) {
				l.store(args[k], l.convert(member, args[k].t))
				from(k+1, combinations)
			})
		}
		if params[k].Domain == nil {
			loop(l.valuesOf(params[k].Type))
		} else {
			around(k, func() { loop(l.distinct(l.domainOf(params[k].Domain, false))) })
		}
	}
	from(0, 1)
}

// eachStart runs body for each combination of a transition's arguments.
func (l *lowering) eachStart(m *transition, body func()) {
	l.at = m.Ident
	l.enumerate(m.Params, m.args, func(k int, rest func()) {
		l.noteRecord(machine.EventBegin, m.index, m.params, m.args[:k])
		l.trapped(m.trap(nil), rest, func() { l.endRaised(m.owed, zero, l.state) })
	}, body)
}

func (l *lowering) loadArgs(args []value, t *machine.Type) {
	for i, arg := range fieldsOf(l.registerArgs(t)) {
		l.store(args[i], arg)
	}
}
