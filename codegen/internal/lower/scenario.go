package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A scenario with inputs is a machine that counts them. Its only moves are those of the run in flight and, once that
// has ended, the next input; so the ordinary search plays it on every branch.

func (l *lowering) scenarioSteps() []ast.Stmt {
	if l.model.Scenario == nil {
		return nil
	}
	return l.model.Scenario.Decl.Body.Stmts
}

func (l *lowering) readScenario() {
	scenario := l.model.Scenario
	if scenario == nil {
		return
	}
	described := &machine.Scenario{Name: scenario.Name, Pos: l.pos(scenario.Ident)}
	for _, s := range l.scenarioSteps() {
		expect, _ := s.(*ast.Expect)
		switch {
		case expect == nil || expect.Cond != nil:
			l.noSymmetry("the scenario may name identities")
			if input, ok := s.(*ast.ExprStmt); ok {
				l.inputs = append(l.inputs, ast.Unparen(input.X).(*ast.Call))
			}
		case expect.Kind == ast.ExpectReview:
			described.Review = append(described.Review, expect.Reason.Value)
		case expect.Kind == ast.ExpectLimitation:
			described.Limitation = append(described.Limitation, expect.Reason.Value)
		default:
			for _, name := range expect.Names {
				described.Violations = append(described.Violations, name.Name)
			}
		}
	}
	l.schema.Scenario = described
}

func (l *lowering) scenarioTrap() trap {
	l.owner = l.model.Scenario.Name
	return trap{site: machine.CheckSite{Name: l.owner, Property: -1}}
}

func (l *lowering) applyGiven() {
	for _, s := range l.scenarioSteps() {
		if given, ok := s.(*ast.Given); ok {
			l.trap.site.Name, l.owner = l.model.Scenario.Name, l.model.Scenario.Name
			l.block("given", func(end *ir.Label) {
				with(&l.exits, exits{returnWith: func(value) { l.leave(end) }}, func() { l.body(given.Body) })
			})
		}
	}
}

// afterInputs reports whether exactly so many inputs have run to their end. With no inputs, that is every state.
func (l *lowering) afterInputs(count int) *ir.Expr {
	if len(l.inputs) == 0 {
		return one
	}
	return and(l.idle(), eq(l.code(fieldOf(l.state, l.inputsIn)), ir.Int(count)))
}

func (l *lowering) inputTransition(call *ast.Call) *transition {
	callee := l.callee(call).(*typecheck.Behaviour)
	for _, m := range l.transitions {
		if m.Behaviour == callee {
			return m
		}
	}
	panic("lower: the input " + callee.Name + " is no flow or action")
}

// expectations checks the `expect` statements, and that the next input can be taken.
func (l *lowering) expectations() *ir.Func {
	return l.function("expectations", func() {
		taken := 0
		for _, s := range l.scenarioSteps() {
			l.at = s
			switch s := s.(type) {
			case *ast.Expect:
				if s.Cond != nil {
					l.ifThen(l.afterInputs(taken), func() { l.trapped(l.scenarioTrap(), func() { l.expect(s) }, nil) })
				}
			case *ast.ExprStmt:
				l.ifThen(l.afterInputs(taken), func() { l.trapped(l.scenarioTrap(), func() { l.expectPossible(l.inputs[taken]) }, nil) })
				taken++
			}
		}
	})
}

func (l *lowering) expect(s *ast.Expect) {
	if s.Kind == ast.ExpectAll {
		l.ifThen(ir.Not(l.truth(s.Cond)), func() { l.raise(machine.KindExpect, fmt.Sprintf("`%s` is false", excerpt(s.Cond)), nil) })
		return
	}
	index := l.addProperty(machine.Property{
		Kind: machine.KindExpect, Name: l.owner, Text: oneLine(s.Cond.Where().Source()), Pos: l.pos(s), Params: machine.RecordOf(""), Within: -1,
	})
	holds := l.truth(s.Cond)
	l.only(searching, func() { l.cover(l.schema.Properties[index].Point, holds) })
}

func (l *lowering) expectPossible(call *ast.Call) {
	m := l.inputTransition(call)
	for i, arg := range l.arguments(call, m.Params) {
		l.store(m.args[i], arg)
	}
	l.define(m.Params, m.args)
	l.block("possible", func(possible *ir.Label) {
		l.broken[l.labels.refused] = false
		l.blockAt(l.labels.refused, func() {
			// A guard that faults is the step's finding.
			with(&l.trap, trap{exit: possible, silent: true}, func() {
				l.requireDomains(m.Params, m.args, l.labels.refused)
				l.admit(m)
			})
			l.leave(possible)
		})
		message := fmt.Sprintf("the input `%s` cannot be taken", excerpt(call))
		if len(m.When) > 0 {
			message += fmt.Sprintf(": its guard is `%s`", guardText(m.Behaviour))
		}
		l.raise(machine.KindExpect, message, nil)
	})
}

// takeInput calls the start of the next input's transition.
func (l *lowering) takeInput(starts []*ir.Func) {
	l.ifThen(l.idle(), func() {
		l.dispatch(l.code(fieldOf(l.state, l.inputsIn)), len(l.inputs)+1, func(i int) {
			if i == len(l.inputs) {
				return
			}
			m := l.inputTransition(l.inputs[i])
			l.trapped(trap{silent: true}, func() {
				l.store(l.registerArgs(m.params), l.record(m.params, l.arguments(l.inputs[i], m.Params)))
				l.call(starts[m.index])
			}, nil)
		})
	})
}
