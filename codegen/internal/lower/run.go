package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// parking is how one step of a flow leaves its run. The run is packed where it next waits, and is put into the
// next state at the end of the step.
type parking struct {
	c    *context
	flow *transition
	// run is the packed run, and goesOn says that there is one. Neither has a type if the flow never waits.
	run, goesOn pack.Value
}

func (c *context) newParking(tr *transition) parking {
	p := parking{c: c, flow: tr}
	if tr.runs.Type != nil {
		p.run = c.b.Variable("run", tr.runs.Type.Elem)
		p.goesOn = c.b.Variable("goesOn", machine.BoolType)
	}
	return p
}

// reset starts an outcome. Unless park follows, the run ends in it.
func (p parking) reset() {
	if c := p.c; p.run.Type != nil {
		c.b.Clear(p.run)
		c.b.Clear(p.goesOn)
	}
}

// park packs the run at a program counter, and leaves the step's body.
func (p parking) park(index int) {
	c := p.c
	pc := p.flow.pcs[index]
	locals := c.b.Record(pc.record, pc.live)
	c.b.Store(p.run, c.b.Variant(p.run.Type, index, locals))
	c.b.Store(p.goesOn, pack.Boolean(pack.One))
	c.b.EventVar(machine.EventPark, p.flow.firstPC+index, p.run.Var)
	c.b.Leave(c.steps.done)
}

// finish adds the run to the next state, if it goes on.
func (p parking) finish() {
	if c := p.c; p.run.Type != nil {
		c.b.IfThen(c.b.Code(p.goesOn), func() { c.b.AppendToRoom(pack.FieldOf(c.layout.next, p.flow.runs), p.run) })
	}
}

// advances has a function for each program counter of a flow. It takes the step of the run whose slot in the bag
// is in the registers.
func (c *context) advances(tr *transition) []*ir.Func {
	if len(tr.pcs) == 0 {
		return nil
	}
	c = c.at(tr.Ident)
	firstKey := c.steps.reserveKeys(tr.runs.Type.Elem)
	funcs := make([]*ir.Func, len(tr.pcs))
	for index, pc := range tr.pcs {
		funcs[index] = c.b.Function(tr.Name+" at "+pc.block.Name, func() { c.stepFrom(tr, index, firstKey) })
	}
	return funcs
}

// stepFrom writes the step of a run that waits at the program counter with the given index.
func (c *context) stepFrom(tr *transition, index, firstKey int) {
	pc := tr.pcs[index]
	runs := pack.FieldOf(c.layout.state, tr.runs)
	slot := c.b.Bind(c.register(machine.RegArgs).Within(pack.UpTo(runs.Type.Cap - 1)))
	run := c.b.CopyOf("run", c.b.Cell(runs, slot))
	parked := c.newParking(tr)
	c.step(step{
		transition: tr,
		isFair:     true,
		key:        c.key(firstKey, func() pack.Value { return run }),
		begin: func() {
			// The locals are unpacked each time, as an earlier way through the step's choices may have changed them.
			locals := pack.FieldOf(run, run.Type.Fields[index])
			for i, field := range pack.FieldsOf(locals) {
				c.b.Store(pc.live[i], field)
			}
			c.b.EventRecord(machine.EventBegin, tr.index, tr.params, tr.args)
			c.b.EventValue(machine.EventRun, tr.firstPC+index, run)
		},
		guard: func(c *context) { tr.code.Guard(&c.b, pc.pause) },
		body: func(c *context) {
			c.b.Splice(pc.callEvent)
			parked.reset()
			tr.code.Resume(&c.b, pc.pause, func(next int) {
				tr.severalCalls = true
				parked.park(next)
			})
		},
		finish: func() {
			c.b.RemoveAt(pack.FieldOf(c.layout.next, tr.runs), slot)
			parked.finish()
		},
	})
}

// advance takes the step of the run in a slot that is in use. The funcs are those from advances.
func (c *context) advance(tr *transition, funcs []*ir.Func, slot *ir.Expr) {
	c.setRegister(machine.RegArgs, slot)
	run := c.b.Cell(pack.FieldOf(c.layout.state, tr.runs), slot)
	c.b.Dispatch(c.b.TagOf(run), len(funcs), func(i int) { c.b.Call(funcs[i]) })
}

// advanceAll takes the step of each run of a flow. Of runs that are equal, it steps only one.
func (c *context) advanceAll(tr *transition, funcs []*ir.Func) {
	if len(funcs) > 0 {
		runs := c.b.Distinct(c.b.Members(pack.FieldOf(c.layout.state, tr.runs)))
		c.b.VisitFrom(runs, pack.Zero, func(slot *ir.Expr, _ *ir.Label) { c.advance(tr, funcs, slot) })
	}
}

// patient reports whether a run may stay at a program counter for ever. A scenario's inputs must all end.
func (l *lowering) patient(pc *programCounter) bool { return pc.block.Patient && !l.scripted() }

// mayStick reports whether a run of a flow can be stuck.
// Without a loop or a guard, every run gets to its end or to a patient block.
func (l *lowering) mayStick(tr *transition) bool {
	return slices.ContainsFunc(tr.pcs, func(pc *programCounter) bool {
		return !l.patient(pc) && (tr.loops || pc.mayWait)
	})
}

// eachStuck runs body for each flow that has a run at a block that is not patient. It passes the flow's check site.
func (c *context) eachStuck(body func(machine.CheckSite)) {
	for _, tr := range c.transitions {
		if !c.mayStick(tr) {
			continue
		}
		waiting := c.b.CountCells(pack.FieldOf(c.layout.state, tr.runs), func(run pack.Value) *ir.Expr {
			tag := c.b.Bind(c.b.TagOf(run))
			impatient := pack.One
			for i, p := range tr.pcs {
				if c.patient(p) {
					impatient = pack.And(impatient, pack.Ne(tag, ir.Int(i)))
				}
			}
			return impatient
		})
		c.b.IfThen(pack.Ne(waiting, pack.Zero), func() {
			body(machine.CheckSite{
				Kind: machine.KindStuck, Name: tr.Name, Pos: c.pos(tr.Ident), Property: -1,
				Message: "a run of " + tr.Name + " can never end",
			})
		})
	}
}
