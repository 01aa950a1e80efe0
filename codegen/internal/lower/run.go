package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// parking is how one step of a flow leaves its run: it packs it where it next waits, and stores it at the step's end.
type parking struct {
	*lowering
	flow   *transition
	run    value
	goesOn value
}

func (l *lowering) newParking(m *transition) parking {
	p := parking{lowering: l, flow: m}
	if m.runs.Type != nil {
		p.run, p.goesOn = l.variable("run", m.runs.Type.Elem), l.variable("goesOn", machine.BoolType)
	}
	return p
}

func (p parking) reset() {
	if p.run.t != nil {
		p.clear(p.run)
		p.clear(p.goesOn)
	}
}

func (p parking) park(index int) {
	position := p.flow.positions[index]
	p.store(p.run, p.variant(p.run.t, index, p.record(position.record, position.live)))
	p.store(p.goesOn, boolean(one))
	p.noteVar(machine.EventPark, p.schema.Transitions[p.flow.index].FirstPC+index, p.run.v)
	p.leave(p.labels.done)
}

func (p parking) finish() {
	if p.run.t != nil {
		p.ifThen(p.code(p.goesOn), func() { p.appendToRoom(fieldOf(p.next, p.flow.runs), p.run) })
	}
}

// advances has, for each position of a flow, the step of the run whose index is in the registers.
func (l *lowering) advances(m *transition) []*ir.Func {
	if len(m.positions) == 0 {
		return nil
	}
	l.at = m.Ident
	runs := fieldOf(l.state, m.runs)
	paths := pausePaths(m.code)
	firstKey := l.keys(runs.t.Elem)
	funcs := make([]*ir.Func, len(m.positions))
	for index, p := range m.positions {
		funcs[index] = l.function(m.Name+" at "+p.block.Name, func() {
			slot := l.bind(l.register(machine.RegArgs).Within(upTo(runs.t.Cap - 1)))
			run := l.copyOf("run", l.cell(runs, slot))
			next := l.newParking(m)
			unpack := func() {
				for i, field := range fieldsOf(fieldOf(run, runs.t.Elem.Fields[index])) {
					l.store(p.live[i], field)
				}
			}
			flow := copier{l, func(position int) {
				m.several = true
				next.park(position)
			}}
			l.step(step{
				transition: m, isOwed: true, key: l.key(firstKey, func() value { return run }),
				begin: func() {
					// An earlier way through the step's choices may have changed the locals.
					unpack()
					l.noteRecord(machine.EventBegin, m.index, m.params, m.args)
					l.noteValue(machine.EventRun, l.schema.Transitions[m.index].FirstPC+index, run)
				},
				guard: func() { flow.copy(p.pause.Body) },
				body: func() {
					p.noteCall()
					next.reset()
					flow.after(paths[p.pause])
				},
				finish: func() {
					l.removeAt(fieldOf(l.next, m.runs), slot)
					next.finish()
				},
			})
		})
	}
	return funcs
}

// advance takes the step of the run at an index that is in use.
func (l *lowering) advance(m *transition, funcs []*ir.Func, slot *ir.Expr) {
	l.setRegister(machine.RegArgs, slot)
	l.dispatch(l.tagOf(l.cell(fieldOf(l.state, m.runs), slot)), len(funcs), func(i int) { l.call(funcs[i]) })
}

// advanceAll takes the step of each run of a flow, but only one of those that are equal.
func (l *lowering) advanceAll(m *transition, funcs []*ir.Func) {
	if len(funcs) > 0 {
		runs := l.distinct(l.members(fieldOf(l.state, m.runs)))
		l.visitFrom(runs, zero, func(slot *ir.Expr, _ *ir.Label) { l.advance(m, funcs, slot) })
	}
}

// patient reports whether a run may stay at a position for ever. A scenario's inputs must all end.
func (l *lowering) patient(p *position) bool { return p.block.Patient && len(l.inputs) == 0 }

// mayStick reports whether a flow can be stuck. Without a loop or a guard, every run gets to its end or to a patient block.
func (l *lowering) mayStick(m *transition) bool {
	return slices.ContainsFunc(m.positions, func(p *position) bool { return !l.patient(p) && (m.loops || p.mayWait) })
}

// eachStuck runs body, with its `stuck` site, for each flow that has a run at a block that is not patient.
func (l *lowering) eachStuck(body func(machine.CheckSite)) {
	for _, m := range l.transitions {
		if !l.mayStick(m) {
			continue
		}
		waiting := l.countCells(fieldOf(l.state, m.runs), func(run value) *ir.Expr {
			tag, impatient := l.bind(l.tagOf(run)), one
			for i, p := range m.positions {
				if l.patient(p) {
					impatient = and(impatient, ne(tag, ir.Int(i)))
				}
			}
			return impatient
		})
		l.ifThen(ne(waiting, zero), func() {
			body(machine.CheckSite{Kind: machine.KindStuck, Name: m.Name, Message: "a run of " + m.Name + " can never end", Pos: l.pos(m.Ident), Property: -1})
		})
	}
}
