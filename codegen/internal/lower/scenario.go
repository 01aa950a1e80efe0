package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A scenario with inputs is a machine that counts them. Its only steps are those of the run in flight and, once that
// has ended, the next input. So the ordinary search plays it on every branch.

// scripted reports whether the machine follows a scenario's inputs.
func (l *lowering) scripted() bool { return len(l.inputs) > 0 }

// scenarioSteps is the statements of the scenario, if there is one.
func (l *lowering) scenarioSteps() []ast.Stmt {
	if l.model.Scenario == nil {
		return nil
	}
	return l.model.Scenario.Decl.Body.Stmts
}

// readScenario collects the scenario's inputs, and describes it in the schema.
func (l *lowering) readScenario() {
	scenario := l.model.Scenario
	if scenario == nil {
		return
	}
	l.schema.Scenario = &machine.Scenario{Name: scenario.Name, Pos: l.pos(scenario.Ident)}
	for _, s := range l.scenarioSteps() {
		// Only an expectation without a condition is known to name no identity.
		keepsSymmetry := false
		switch s := s.(type) {
		case *ast.Expect:
			keepsSymmetry = s.Cond == nil
			describeExpectation(l.schema.Scenario, s)
		case *ast.ExprStmt:
			l.inputs = append(l.inputs, ast.Unparen(s.X).(*ast.Call))
		case *ast.Given:
			// It is lowered with the initial states.
		case *ast.Body, *ast.Let, *ast.Assign, *ast.If, *ast.Match, *ast.For, *ast.While, *ast.Break, *ast.Continue,
			*ast.Assert, *ast.Either, *ast.Choose, *ast.Mark, *ast.Fail, *ast.Return, *ast.Try, *ast.Defer, *ast.BadStmt:
			panic(fmt.Sprintf("lower: %T in a scenario", s))
		}
		if !keepsSymmetry {
			l.group.Disable("the scenario may name identities")
		}
	}
}

// describeExpectation records an expectation that is about the result of the search.
func describeExpectation(described *machine.Scenario, s *ast.Expect) {
	switch s.Kind {
	case ast.ExpectReview:
		described.Review = append(described.Review, s.Reason.Value)
	case ast.ExpectLimitation:
		described.Limitation = append(described.Limitation, s.Reason.Value)
	case ast.ExpectViolation:
		for _, name := range s.Names {
			described.Violations = append(described.Violations, name.Name)
		}
	case ast.ExpectAll, ast.ExpectSome:
		// These are about states, and become code.
	}
}

// applyGiven runs the scenario's `given` blocks on an initial state.
func (c *context) applyGiven() {
	for _, s := range c.scenarioSteps() {
		if given, ok := s.(*ast.Given); ok {
			name := c.model.Scenario.Name
			inner := c.ownedBy(name).reportedAs(name)
			c.b.Block("given", func(end *ir.Label) { inner.withExits(returningTo(end)).body(given.Body) })
		}
	}
}

// afterInputs runs check, for the statement s, in the states where exactly so many inputs have run to their end.
// With no inputs, that is every state.
func (c *context) afterInputs(count int, s ast.Stmt, check func(c *context)) {
	applies := pack.One
	if c.scripted() {
		taken := c.b.Code(pack.FieldOf(c.layout.state, c.layout.inputsIn))
		applies = pack.And(c.idle(), pack.Eq(taken, ir.Int(count)))
	}
	name := c.model.Scenario.Name
	blame := trap{site: machine.CheckSite{Name: name, Property: -1}}
	c.b.IfThen(applies, func() { c.at(s).ownedBy(name).trapped(blame, check, nil) })
}

// inputTransition is the flow or action that an input starts.
func (l *lowering) inputTransition(call *ast.Call) *transition {
	callee := l.facts.Callee(call).(*typecheck.Behaviour)
	for _, tr := range l.transitions {
		if tr.Behaviour == callee {
			return tr
		}
	}
	panic("lower: the input " + callee.Name + " is no flow or action")
}

// expectations checks the `expect` statements, and that the next input can be taken.
func (c *context) expectations() *ir.Func {
	return c.b.Function("expectations", func() {
		taken := 0
		for _, s := range c.scenarioSteps() {
			if expect, ok := s.(*ast.Expect); ok && expect.Cond != nil {
				c.afterInputs(taken, s, func(c *context) { c.expect(expect) })
			}
			if _, isInput := s.(*ast.ExprStmt); isInput {
				c.afterInputs(taken, s, func(c *context) { c.expectPossible(c.inputs[taken]) })
				taken++
			}
		}
	})
}

// expect checks a condition. That of `expect some` becomes a property, which some state must meet.
func (c *context) expect(s *ast.Expect) {
	if s.Kind == ast.ExpectAll {
		c.violateUnless(c.truth(s.Cond), machine.KindExpect, isFalse(s.Cond))
		return
	}
	index := c.addProperty(machine.Property{
		Kind: machine.KindExpect, Name: c.owner, Pos: c.pos(s),
		Text: oneLine(s.Cond.Where().Source()), Params: machine.RecordOf(""), Within: -1,
	})
	holds := c.truth(s.Cond)
	c.b.Only(mode.Searching, func() { c.cover(c.schema.Properties[index].Point, holds) })
}

// expectPossible reports a violation if an input cannot be taken.
func (c *context) expectPossible(call *ast.Call) {
	tr := c.inputTransition(call)
	for i, arg := range c.arguments(call, tr.Params) {
		c.b.Store(tr.args[i], arg)
	}
	c.define(tr.Params, tr.args)
	c.b.Block("possible", func(possible *ir.Label) {
		c.b.Reuse(c.steps.refused)
		c.b.BlockAt(c.steps.refused, func() {
			// If the guard faults, the step itself reports that.
			inner := c.withTrap(trap{exit: possible, silent: true})
			inner.requireDomains(tr)
			inner.admit(tr)
			c.b.Leave(possible)
		})
		message := fmt.Sprintf("the input `%s` cannot be taken", excerpt(call))
		if len(tr.When) > 0 {
			message += fmt.Sprintf(": its guard is `%s`", guardText(tr.Behaviour))
		}
		c.violate(machine.KindExpect, message, nil)
	})
}

// takeInput calls the start of the next input's transition.
func (c *context) takeInput(starts []*ir.Func) {
	c.b.IfThen(c.idle(), func() {
		c.b.Dispatch(c.b.Code(pack.FieldOf(c.layout.state, c.layout.inputsIn)), len(c.inputs)+1, func(i int) {
			if i == len(c.inputs) {
				return
			}
			tr := c.inputTransition(c.inputs[i])
			// If an argument faults, expectPossible reports that.
			c.trapped(trap{silent: true}, func(c *context) {
				args := c.arguments(c.inputs[i], tr.Params)
				c.b.Store(c.layout.registerArgs(tr.params), c.b.Record(tr.params, args))
				c.b.Call(starts[tr.index])
			}, nil)
		})
	})
}
