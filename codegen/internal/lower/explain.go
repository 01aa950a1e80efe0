package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/live"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Once a condition is known to be false, labelled code goes through it again and notes its causes: the smallest parts
// that decide it. This file only chooses the parts. Their values come from the code that evaluates any expression.

// inquiry is a search for the parts of a condition that give it the wrong value.
type inquiry struct {
	// wrong is the truth value that is to be explained.
	wrong bool
	// found is where control goes after a cause. If it is nil, the search goes on to the other causes.
	found *ir.Label
	// elements has the variables of the quantifiers that the search is in.
	elements []*typecheck.Local
	// within is the name of the func that the search is in, if any.
	within string
}

func (q inquiry) negated() inquiry {
	q.wrong = !q.wrong
	return q
}

// demand reports a violation, with its causes, where cond is false.
func (c *context) demand(cond ast.Expr, kind, message string) {
	c.b.IfThen(ir.Not(c.truth(cond)), func() {
		c.explain(cond)
		c.violate(kind, message, nil)
	})
}

// explain notes the first cause of a condition that is false.
func (c *context) explain(cond ast.Expr) {
	// A call of a block cannot be made again, and the second call of an idempotent block records nothing.
	if c.facts.CallsBehaviour(cond) || c.trap.repeated {
		return
	}
	notes := c.aside(func(c *context) { c.findCauses(cond, inquiry{found: c.trap.exit}) })
	if c.MayPause() && !c.readsOnlyLocalsOf(cond, notes) {
		return
	}
	c.b.Splice(notes)
}

// readsOnlyLocalsOf reports whether code reads no local that cond does not. Part of a condition may fold away, and
// a run must not keep a local just for its explanation.
func (c *context) readsOnlyLocalsOf(cond ast.Expr, code pack.Fragment) bool {
	own := c.aside(func(c *context) { c.b.EventValue(machine.EventDetail, 0, pack.Boolean(c.truth(cond))) })
	kept := live.Analyse(own.Stmts).AtEntry()
	read := live.Analyse(code.Stmts).AtEntry()
	return !slices.ContainsFunc(read, func(v *ir.Var) bool { return !slices.Contains(kept, v) })
}

// refusal is the routine Refusal. It is nil if no block has a guard, and for an executor.
func (c *context) refusal() *ir.Func {
	blocks := make([]*typecheck.Behaviour, len(c.schema.Blocks))
	for b, index := range c.blocks {
		blocks[index] = b
	}
	if c.execution != nil || !slices.ContainsFunc(blocks, func(b *typecheck.Behaviour) bool { return len(b.When) > 0 }) {
		return nil
	}
	return c.b.Function("refusal", func() {
		c.b.Dispatch(c.register(machine.RegAsk), len(blocks), func(index int) {
			c.withinBlock(blocks[index]).explainGuard(blocks[index], c.schema.Blocks[index].Params)
		})
	})
}

// explainGuard notes every cause of a block's guard being false, for the arguments in the registers.
func (c *context) explainGuard(b *typecheck.Behaviour, params *machine.Type) {
	if len(b.When) == 0 {
		return
	}
	c.b.Splice(c.aside(func(c *context) {
		args := c.paramVariables(b.Params)
		c.define(b.Params, args)
		c.loadArgs(args, params)
		for _, cond := range b.When {
			c.findCauses(cond, inquiry{})
		}
	}))
}

// aside returns labelled code that has no bearing on the model: it reports no fault, covers nothing, and leaves
// symmetry alone. The code is empty if it would be too large, and for an executor.
func (c *context) aside(write func(c *context)) (code pack.Fragment) {
	if c.execution != nil || c.b.Unreachable() {
		return code
	}
	group := *c.group
	violations := c.checkSites.written
	notes := len(c.schema.Notes)
	defer func() {
		*c.group = group
		c.checkSites.written = violations
		switch problem := recover().(type) {
		case nil:
		case diag.Diagnostic:
			c.schema.Notes = c.schema.Notes[:notes]
		default:
			panic(problem)
		}
	}()
	inner := c.derive()
	inner.explaining = true
	return c.b.Aside(func() {
		c.b.Only(mode.Labelling, func() { inner.quietly(write) })
	})
}

// quietly runs body, and goes on after it even if it faults.
func (c *context) quietly(body func(c *context)) {
	c.b.Block("quiet", func(end *ir.Label) { body(c.withTrap(trap{exit: end, silent: true})) })
}

// findCauses notes the causes of e where it has the wrong value, and does nothing elsewhere.
func (c *context) findCauses(e ast.Expr, q inquiry) {
	e = ast.Unparen(e)
	if c.b.Unreachable() {
		return
	}
	if !c.hasParts(e, q.wrong) {
		c.whereWrong(e, q, func() { c.noteCause(e, q) })
		return
	}
	if not, ok := e.(*ast.Unary); ok {
		c.findCauses(not.X, q.negated())
	} else if connective, ok := e.(*ast.Binary); ok {
		c.findInConnective(connective, q)
	} else if quantifier, ok := e.(*ast.Quantifier); ok {
		c.findInQuantifier(quantifier, q)
	} else if choice, ok := e.(*ast.IfExpr); ok {
		then := func() { c.findCauses(choice.Then, q) }
		otherwise := func() { c.findCauses(choice.Else, q) }
		c.b.IfElse(c.truth(choice.Cond), then, otherwise)
	} else {
		call := e.(*ast.Call)
		callee := c.facts.Callee(call).(*typecheck.Func)
		c.passArguments(call, callee)
		q.within = callee.Name
		c.findCauses(callee.Decl.Value, q)
	}
}

// hasParts reports whether a part of e explains its wrong value better than the whole does.
func (c *context) hasParts(e ast.Expr, wrong bool) bool {
	e = ast.Unparen(e)
	if _, constant := c.model.Values[e]; constant {
		return false
	}
	if not, ok := e.(*ast.Unary); ok {
		return c.hasParts(not.X, !wrong)
	}
	if quantifier, ok := e.(*ast.Quantifier); ok {
		return (quantifier.Op == "exists") == wrong
	}
	if call, ok := e.(*ast.Call); ok {
		_, isFunc := c.facts.Callee(call).(*typecheck.Func)
		return isFunc
	}
	if binary, ok := e.(*ast.Binary); ok && isConnective(binary) {
		return oneSideDecides(binary, wrong) || c.hasParts(binary.Y, wrong) || c.hasParts(binary.X, leftValue(binary, wrong))
	}
	_, isChoice := e.(*ast.IfExpr)
	return isChoice
}

func isConnective(e *ast.Binary) bool { return e.Op == "&&" || e.Op == "||" || e.Op == "implies" }

// oneSideDecides reports whether either side of a connective is enough to give it a value.
func oneSideDecides(e *ast.Binary, value bool) bool { return (e.Op == "&&") != value }

// leftValue is the value of a connective's left side that works towards a value of the whole.
func leftValue(e *ast.Binary, value bool) bool { return value != (e.Op == "implies") }

// findInConnective looks for the side that decides a connective, or for a cause on each side if it takes both.
func (c *context) findInConnective(e *ast.Binary, q inquiry) {
	left := q
	left.wrong = leftValue(e, q.wrong)
	if oneSideDecides(e, q.wrong) {
		c.findCauses(e.X, left)
		c.findCauses(e.Y, q)
		return
	}
	findOne := func(side ast.Expr, q inquiry) {
		c.b.Block("side", func(end *ir.Label) {
			q.found = end
			c.findCauses(side, q)
		})
	}
	c.whereWrong(e, q, func() {
		findOne(e.X, left)
		findOne(e.Y, q)
	})
}

// findInQuantifier looks for the member that decides a quantifier.
func (c *context) findInQuantifier(e *ast.Quantifier, q inquiry) {
	q.elements = append(slices.Clip(q.elements), c.model.Defs[e.Var].(*typecheck.Local))
	c.b.Visit(c.domainOf(e.Domain, false), func(member pack.Value, _ *ir.Label) {
		c.bindLocal(e.Var, c.b.Share(member))
		c.findCauses(e.Body, q)
	})
}

// whereWrong runs note where e has the wrong value, and then ends the search if it wants only one cause.
func (c *context) whereWrong(e ast.Expr, q inquiry, note func()) {
	isWrong := c.truth(e)
	if !q.wrong {
		isWrong = ir.Not(isWrong)
	}
	c.b.IfThen(isWrong, func() {
		note()
		if q.found != nil {
			c.b.Leave(q.found)
		}
	})
}
