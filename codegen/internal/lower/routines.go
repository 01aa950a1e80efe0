package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/codegen/internal/lower/symmetry"
	"github.com/fgc/fgc/runtime/machine"
)

// decideGraph works out whether resting states are asked about, and whether the search must keep its edges.
// Without a cycle of fair steps, a state rests exactly where no fair step is possible, which needs no graph.
func (l *lowering) decideGraph() {
	l.judgesRest = l.hasProperty(isSettled) || slices.ContainsFunc(l.transitions, l.mayStick)
	fairCycles := slices.ContainsFunc(l.transitions, func(tr *transition) bool { return tr.loops || tr.fair && !tr.off })
	l.schema.Graph = l.hasProperty(isProgress) || l.judgesRest && fairCycles
}

// stepFuncs is the code of all steps.
type stepFuncs struct {
	// starts has a function for each transition, which takes its arguments from the registers.
	starts []*ir.Func
	// advances has a function for each transition and program counter.
	advances [][]*ir.Func
	// all is the functions that together take every possible step.
	all []*ir.Func
}

// lowerSteps writes the steps of all transitions.
func (c *context) lowerSteps() stepFuncs {
	funcs := stepFuncs{
		starts:   make([]*ir.Func, len(c.transitions)),
		advances: make([][]*ir.Func, len(c.transitions)),
	}
	for i, tr := range c.transitions {
		if tr.unused {
			continue
		}
		c := c.at(tr.Ident)
		code := c.b.Capture(func() { c.start(tr) })
		funcs.starts[i] = c.b.Function(tr.Name, func() {
			c.loadArgs(tr.args, tr.params)
			c.b.Splice(code)
		})
		funcs.advances[i] = c.advances(tr)
		if c.execution != nil && !slices.Contains(c.execution.Unobserved, tr.Behaviour) {
			continue
		}
		if !c.scripted() {
			funcs.all = append(funcs.all, c.b.Function(tr.Name, func() { c.startAll(tr, code, funcs.starts[i]) }))
		}
		funcs.all = append(funcs.all, c.b.Function("runs of "+tr.Name, func() { c.advanceAll(tr, funcs.advances[i]) }))
	}
	if c.scripted() {
		funcs.all = append(funcs.all, c.b.Function("input", func() { c.takeInput(funcs.starts) }))
	}
	return funcs
}

// startAll starts a transition with each combination of arguments. It is given the step both as code and as a function.
// A search has the code inside its loops, which optimises better. Labelled code calls the function, which is shorter.
func (c *context) startAll(tr *transition, code pack.Fragment, start *ir.Func) {
	c.eachStart(tr, func(c *context) {
		c.b.Only(mode.Searching, func() { c.b.Splice(code) })
		c.b.Only(mode.Labelling, func() {
			c.b.Store(c.layout.registerArgs(tr.params), c.b.Record(tr.params, tr.args))
			c.b.Call(start)
		})
	})
}

func (c *context) callAll(funcs []*ir.Func) {
	for _, f := range funcs {
		c.b.Call(f)
	}
}

// stateChecks is the code of what is asked of a single state.
type stateChecks struct {
	// invariants are asked first, since nothing else is asked of a state that violates one.
	invariants []*ir.Func
	// settled are asked only of a state at rest.
	settled []*ir.Func
	others  []*ir.Func
}

// inspect asks the invariants. If they hold, it makes the other checks and runs body.
func (c *context) inspect(checks stateChecks, body func()) {
	c.setRegister(machine.RegFlags, pack.Zero)
	c.callAll(checks.invariants)
	c.b.IfThen(ir.Not(c.hasFlag(machine.TagCut)), func() {
		c.callAll(checks.others)
		body()
	})
}

// checkRest reports what is wrong with a state, given that it is at rest.
func (c *context) checkRest(checks stateChecks) {
	c.callAll(checks.settled)
	c.eachStuck(c.report)
}

// routines writes the machine's entry points, which machine.RoutineID describes. Those that it does not need are nil.
func (c *context) routines() (routines [machine.RoutineCount]*ir.Func) {
	c.steps.checkStable = c.stableCheck()
	steps := c.lowerSteps()
	var checks stateChecks
	checks.invariants = c.checks(isInvariant)
	checks.settled = c.checks(isSettled)
	checks.others = c.checks(func(kind string) bool { return !isInvariant(kind) && !isSettled(kind) })
	checks.others = append(checks.others, c.expectations())

	routines[machine.Init] = c.b.Function("init", c.initial)
	routines[machine.Expand] = c.b.Function("expand", func() { c.expand(steps, checks) })
	if c.schema.Graph && c.judgesRest {
		routines[machine.Rest] = c.b.Function("rest", func() {
			c.callAll(checks.settled)
			c.eachStuck(func(site machine.CheckSite) { c.tag(ir.Int(c.checkSites.id(site))) })
			c.tag(ir.Int(machine.TagEnd))
		})
	}
	routines[machine.Judge] = c.judge()
	routines[machine.Steps] = c.b.Function("steps", func() { c.callAll(steps.all) })
	routines[machine.Start] = c.b.Function("start", func() {
		c.b.Dispatch(c.register(machine.RegAsk), len(c.transitions), func(i int) { c.b.Call(steps.starts[i]) })
	})
	routines[machine.Advance] = c.b.Function("advance", func() { c.advanceAsked(steps) })
	routines[machine.Inspect] = c.b.Function("inspect", func() {
		c.inspect(checks, func() { c.checkRest(checks) })
	})
	routines[machine.Refusal] = c.refusal()
	variables := symmetry.Variables{State: c.layout.state, Next: c.layout.next, Registers: c.layout.shared}
	routines[machine.Sign], routines[machine.Permute] = c.group.Routines(&c.b, c.schema, variables)
	if c.execution != nil {
		// An executor does not search.
		routines[machine.Expand] = nil
		routines[machine.Rest] = nil
	}
	mode.Specialise(&routines)
	return routines
}

// expand is the routine Expand. It checks a state and emits its successors.
func (c *context) expand(steps stepFuncs, checks stateChecks) {
	c.addToRegister(machine.RegIdle, c.idle())
	c.inspect(checks, func() {
		c.callAll(steps.all)
		if c.judgesRest && !c.schema.Graph {
			atRest := ir.Not(c.hasFlag(flagFair | machine.TagLeak))
			c.b.IfThen(atRest, func() { c.checkRest(checks) })
		}
	})
	if c.schema.Graph {
		c.tag(pack.Or(c.register(machine.RegFlags), ir.Int(machine.TagEnd)))
	}
}

// advanceAsked is the routine Advance. It steps the run that the registers name, if there is one.
func (c *context) advanceAsked(steps stepFuncs) {
	c.b.Dispatch(c.register(machine.RegAsk), len(c.transitions), func(i int) {
		tr := c.transitions[i]
		if tr.runs.Type == nil {
			return
		}
		slot := c.b.Bind(c.register(machine.RegArgs))
		inUse := ir.Binary(ir.Below, slot, c.b.Length(pack.FieldOf(c.layout.state, tr.runs)))
		c.b.IfThen(inUse, func() { c.advance(tr, steps.advances[i], slot) })
	})
}
