package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// start writes the step that takes an action or starts a run, with the arguments in its variables.
func (c *context) start(tr *transition) {
	c = c.at(tr.Ident)
	c.define(tr.Params, tr.args)
	s := step{transition: tr, isFair: tr.fair}
	s.begin = func() { c.b.EventRecord(machine.EventBegin, tr.index, tr.params, tr.args) }
	s.guard = func(c *context) {
		if c.scripted() {
			c.requireDomains(tr)
		} else {
			// A search tries only the members of each domain, so it need not ask.
			c.b.Only(mode.Labelling, func() { c.requireDomains(tr) })
		}
		c.admit(tr)
	}
	if tr.fair {
		s.key = c.key(c.steps.reserveKeys(tr.params), func() pack.Value { return c.b.Record(tr.params, tr.args) })
	}
	var run parking
	if tr.isFlow {
		run = c.newParking(tr)
		s.finish = run.finish
	}
	s.body = func(c *context) {
		if c.b.Unreachable() {
			return
		}
		if tr.Limit != nil {
			c.b.Increment(c.startsOf(tr, c.layout.next))
		}
		if c.scripted() {
			c.b.Increment(pack.FieldOf(c.layout.next, c.layout.inputsIn))
		}
		if !tr.isFlow {
			c.enterTransition(tr).withExits(returningTo(c.steps.done)).body(tr.Decl.Body)
			return
		}
		run.reset()
		// Before its first call, a run that restarts or resumes is where it would be without the crash.
		if slices.Contains(tr.policies, machine.Drop) {
			c.mayCrash([]machine.CrashPolicy{machine.Drop}, nil)
		}
		tr.code.Start(&c.b, run.park)
	}
	c.step(s)
}

// requireDomains leaves the step unless each argument is in the domain of its parameter.
func (c *context) requireDomains(tr *transition) {
	for i, param := range tr.Params {
		if param.Domain != nil {
			c.b.LeaveIf(ir.Not(c.isIn(tr.args[i], param.Domain)), c.steps.refused)
		}
	}
}

// startsOf is the place in a state that counts a transition's starts against its limit.
func (c *context) startsOf(tr *transition, state pack.Value) pack.Value {
	starts := pack.FieldOf(state, tr.starts)
	if tr.Limit.Each {
		index := c.b.IndexOf(c.countedArgs(tr, tr.args))
		return c.b.Pin(pack.Entry(starts, index))
	}
	return starts
}

// admit leaves the step unless the transition's clauses let it start.
func (c *context) admit(tr *transition) {
	refused := c.steps.refused
	if tr.off && !c.facts.SwitchedOff(tr.When...) {
		c.b.Leave(refused)
	}
	if tr.Limit != nil && !tr.off {
		starts := c.b.Code(c.startsOf(tr, c.layout.state))
		c.b.LeaveIf(pack.Eq(starts, ir.Int(tr.Limit.N)), refused)
	}
	if tr.isFlow && c.model.Serial {
		c.b.LeaveIf(ir.Not(c.idle()), refused)
	}
	if tr.runs.Type != nil {
		c.requireRoom(tr)
	}
	if tr.off {
		// The guard cannot hold, but it is still asked, as it may fault first.
		c.require(tr.When...)
		c.b.Leave(refused)
		return
	}
	// The point is made here, so that it is a gap even if the guard folds to false.
	c.behaviourPoint(tr.Behaviour)
	c.require(tr.When...)
}

// requireRoom leaves the step unless the flow's concurrency allows another run.
func (c *context) requireRoom(tr *transition) {
	runs := pack.FieldOf(c.layout.state, tr.runs)
	c.b.LeaveIf(c.b.LongerThan(runs, ir.Int(runs.Type.Cap-1)), c.steps.refused)
	quota := c.concurrency(tr.Behaviour)
	if !quota.Each {
		return
	}
	args := c.b.Share(c.countedArgs(tr, tr.args))
	same := c.b.CountCells(runs, func(run pack.Value) *ir.Expr {
		theirs := c.argumentsOfRun(tr, run)
		if tr.counted != tr.params {
			theirs = c.countedArgs(tr, pack.FieldsOf(c.b.Share(theirs)))
		}
		return c.b.Equal(theirs, args)
	})
	c.b.LeaveIf(pack.Le(ir.Int(quota.N), same), c.steps.refused)
}

// argumentsOfRun finds a run's arguments, which are the top of its program counter's record.
func (c *context) argumentsOfRun(tr *transition, run pack.Value) pack.Value {
	run = c.b.Share(run)
	tag := c.b.Bind(c.b.TagOf(run))
	offset := pack.Zero
	for i, p := range tr.pcs {
		if i == 0 || p.record.Width != tr.pcs[i-1].record.Width {
			offset = ir.Choose(pack.Le(ir.Int(i), tag), ir.Int(p.record.Width-tr.params.Width), offset)
		}
	}
	return pack.Part(run, offset, tr.params)
}

// domainWrapper surrounds rest, which evaluates the domain of parameter k and loops over it.
type domainWrapper func(c *context, k int, rest func(c *context))

// enumerate runs body for each combination of parameters, with their values in args.
func (c *context) enumerate(params []*typecheck.Local, args []pack.Value, around domainWrapper, body func(c *context)) {
	c.define(params, args)
	var from func(c *context, k, combinations int)
	from = func(c *context, k, combinations int) {
		if k == len(params) {
			body(c)
			return
		}
		loop := func(c *context, d pack.Domain) {
			total := combinations * int(min(d.Size.Hi, MaxCombinations+1))
			c.b.CheckCombinations(total, "the parameters have too many combinations")
			c.b.Visit(d, func(member pack.Value, _ *ir.Label) {
				c.b.Store(args[k], c.b.Convert(member, args[k].Type))
				from(c, k+1, total)
			})
		}
		if params[k].Domain == nil {
			loop(c, c.b.ValuesOf(params[k].Type))
			return
		}
		around(c, k, func(c *context) {
			d := c.domainOf(params[k].Domain, false)
			loop(c, c.b.Distinct(d))
		})
	}
	from(c, 0, 1)
}

// eachStart runs body for each combination of a transition's arguments. A domain that faults is a step of its own.
func (c *context) eachStart(tr *transition, body func(c *context)) {
	around := func(c *context, k int, rest func(*context)) {
		c.b.EventRecord(machine.EventBegin, tr.index, tr.params, tr.args[:k])
		c.trapped(tr.trap(nil), rest, func() { c.endViolated(tr.fair, pack.Zero, c.layout.state) })
	}
	c.at(tr.Ident).enumerate(tr.Params, tr.args, around, body)
}
