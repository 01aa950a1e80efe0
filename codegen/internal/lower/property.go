package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

func isInvariant(kind string) bool { return kind == machine.KindInvariant }
func isSettled(kind string) bool   { return kind == machine.KindSettled }
func isStable(kind string) bool    { return kind == machine.KindStable }
func isProgress(kind string) bool  { return kind == machine.KindGoal || kind == machine.KindEventually }

// properties lists those that this machine judges, in the schema's order.
// A scenario with inputs, and an executor, judge only invariants.
func (l *lowering) properties() (judged []*typecheck.Property) {
	judgesAll := !l.scripted() && l.execution == nil
	for _, p := range l.model.Properties {
		if judgesAll || isInvariant(p.Decl.Keyword) {
			judged = append(judged, p)
		}
	}
	return judged
}

// hasProperty reports whether the machine judges a property of a wanted kind.
func (l *lowering) hasProperty(wanted func(kind string) bool) bool {
	return slices.ContainsFunc(l.schema.Properties, func(p machine.Property) bool { return wanted(p.Kind) })
}

// instances runs body for every instance of a property. With silent, its faults are not reported.
// A violation in one instance does not stop the others, so what a state violates does not depend on the order
// of identities.
func (c *context) instances(index int, p *typecheck.Property, silent bool, body func(c *context, args []pack.Value)) {
	site := machine.CheckSite{Name: p.Name, Property: index, Cuts: isInvariant(p.Decl.Keyword)}
	inner := c.at(p.Ident).ownedBy(p.Name)
	inner.judging = !silent
	args := inner.paramVariables(p.Params)
	guarded := func(c *context, k int, rest func(*context)) {
		c.b.EventRecord(machine.EventInstance, index, c.schema.Properties[index].Params, args[:k])
		c.trapped(trap{site: site, silent: silent}, rest, func() {
			if site.Cuts {
				c.setFlag(machine.TagCut, pack.One)
			}
		})
	}
	inner.enumerate(p.Params, args, guarded, func(c *context) {
		guarded(c, len(args), func(c *context) { body(c, args) })
	})
}

// checks has a function for each property of a wanted kind, which does what is asked of a single state.
func (c *context) checks(wanted func(kind string) bool) (funcs []*ir.Func) {
	for index, p := range c.properties() {
		if wanted(p.Decl.Keyword) {
			funcs = append(funcs, c.b.Function(p.Name, func() {
				c.instances(index, p, false, func(c *context, args []pack.Value) { c.check(index, p, args) })
			}))
		}
	}
	return funcs
}

// check evaluates one instance of a property in a state.
func (c *context) check(index int, p *typecheck.Property, args []pack.Value) {
	described := c.schema.Properties[index]
	if p.Decl.Premise != nil {
		c.checkLeadsTo(p)
		return
	}
	switch described.Kind {
	case machine.KindInvariant, machine.KindSettled:
		c.demand(p.Decl.Cond, described.Kind, isFalse(p.Decl.Cond))
	case machine.KindReachable:
		holds := c.truth(p.Decl.Cond)
		c.b.Only(mode.Searching, func() {
			instance := c.b.IndexOf(c.b.Record(described.Params, args))
			c.b.Emit(&ir.Stmt{Kind: ir.Cover, ID: described.Point, X: holds, Y: instance})
		})
	case machine.KindStable, machine.KindGoal, machine.KindEventually:
		// These are judged elsewhere, and are evaluated here for their faults.
		c.truth(p.Decl.Cond)
	default:
		panic("lower: unknown kind of property " + described.Kind)
	}
}

// checkLeadsTo evaluates both sides of a `leadsto`, for their coverage and their faults. A fault on the right counts
// here only if the left is true. Judge finds those in the states that follow.
func (c *context) checkLeadsTo(p *typecheck.Property) {
	premise := c.b.Bind(c.premise(p.Decl.Premise, "leadsto"))
	evaluate := func(c *context) { c.truth(p.Decl.Cond) }
	c.trapped(trap{silent: true}, evaluate, func() {
		c.b.IfThen(premise, func() { evaluate(c) })
	})
}

// coverNonValues covers the instances of each `reachable` whose index belongs to no value, as no state could.
func (c *context) coverNonValues() {
	for _, p := range c.schema.Properties {
		if p.Kind == machine.KindReachable && !p.Params.Keyable {
			c.b.Each(ir.Int(p.Params.Count), func(i *ir.Expr) {
				c.b.Emit(&ir.Stmt{Kind: ir.Cover, ID: p.Point, X: ir.Not(c.b.IsValue(p.Params, i)), Y: i})
			})
		}
	}
}

// stableCheck compares the state with the successor in the registers. It is nil if that could find nothing.
func (c *context) stableCheck() *ir.Func {
	f := c.b.Function("stable", func() {
		for index, p := range c.properties() {
			if isStable(p.Decl.Keyword) {
				c.instances(index, p, true, func(c *context, _ []pack.Value) { c.checkStable(index, p) })
			}
		}
	})
	if len(f.Body) == 0 {
		return nil
	}
	return f
}

// checkStable reports an instance of a `stable` property that holds in the state and not in the successor.
func (c *context) checkStable(index int, p *typecheck.Property) {
	c.b.IfThen(c.truth(p.Decl.Cond), func() {
		after := c.seeing(c.layout.successor, c.layout.successor)
		c.b.IfThen(ir.Not(after.truth(p.Decl.Cond)), func() {
			after.explain(p.Decl.Cond)
			c.report(machine.CheckSite{
				Kind: machine.KindStable, Name: p.Name, Pos: c.pos(p.Ident), Property: index, Step: true,
				Message: fmt.Sprintf("`%s` was true, and this step makes it false", excerpt(p.Decl.Cond)),
			})
		})
	})
}

// judge is the routine Judge. It tags a state with the sides that hold of the `goal` or `eventually` that the
// registers name. It is nil if the model has neither.
func (c *context) judge() *ir.Func {
	if !c.hasProperty(isProgress) {
		return nil
	}
	properties := c.properties()
	return c.b.Function("judge", func() {
		tag := pack.NewWord("tag")
		c.b.SetWord(tag, pack.Zero)
		c.b.Dispatch(c.register(machine.RegAsk), len(properties), func(index int) {
			if p := properties[index]; isProgress(p.Decl.Keyword) {
				c.at(p.Ident).judgeInstance(index, p, tag)
			}
		})
		c.tag(pack.Word(tag).Within(pack.UpTo(machine.TagPremise | machine.TagTarget | machine.TagFault)))
	})
}

// judgeInstance sets tag for the instance whose arguments are in the registers. Before each part that may leave
// early, tag is set to what that should give: an instance that does not exist is met, and one that faults is not.
func (c *context) judgeInstance(index int, p *typecheck.Property, tag *ir.Var) {
	params := c.schema.Properties[index].Params
	args := c.paramVariables(p.Params)
	c.define(p.Params, args)
	c.loadArgs(args, params)
	c.trapped(trap{silent: true}, func(c *context) {
		c.b.SetWord(tag, ir.Int(machine.TagTarget))
		if !params.Keyable {
			exists := c.b.IsValue(params, c.b.Code(c.layout.registerArgs(params)))
			c.b.LeaveIf(ir.Not(exists), c.trap.exit)
		}
		c.b.SetWord(tag, ir.Bool(p.Decl.Premise == nil))
		premise := pack.One
		if p.Decl.Premise != nil {
			premise = c.b.Bind(c.truth(p.Decl.Premise))
			c.b.SetWord(tag, pack.Or(pack.Times(premise, machine.TagPremise), ir.Int(machine.TagFault)))
			site := machine.CheckSite{Name: p.Name, Property: index}
			c = c.withTrap(trap{site: site, exit: c.trap.exit, unlabelled: true})
		}
		target := c.truth(p.Decl.Cond)
		c.b.SetWord(tag, pack.Or(pack.Times(premise, machine.TagPremise), pack.Times(target, machine.TagTarget)))
	}, nil)
}
