package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/codegen/internal/lower/source"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// exits says where the statements that jump go, within one block, proc, flow or action.
// Its functions are given the context of the statement that jumps.
type exits struct {
	breakTo, continueTo *ir.Label
	// returnWith is given the statement's value, which has no type if there is none.
	returnWith func(*context, pack.Value)
	// failWith is called once the mark has been made.
	failWith func(*context, *typecheck.Mark)
	// deferred collects the `defer` statements of a flow or proc.
	deferred *[]deferredCall
}

// returningTo is the exits of a body that has no result and cannot fail.
func returningTo(end *ir.Label) exits {
	return exits{returnWith: func(c *context, _ pack.Value) { c.b.Leave(end) }}
}

// following is the key of the coverage point before a statement, as opposed to any that the statement has itself.
type following struct{ ast.Node }

// body lowers statements, as far as they can be reached.
func (c *context) body(b *ast.Body) {
	for i, s := range b.Stmts {
		if c.b.Unreachable() {
			return
		}
		c.stmt(s)
		if i+1 < len(b.Stmts) && !c.b.Unreachable() && c.facts.MayJump(s) {
			// What follows a statement that may jump away is a branch too.
			point := c.branchPoint(following{b.Stmts[i+1]}, "every path leaves at `%s`", s)
			c = c.enter(point)
		}
	}
}

// stmt lowers a statement.
func (c *context) stmt(s ast.Stmt) {
	c = c.at(s)
	if _, braces := s.(*ast.Body); !braces {
		c.coverage.statements = append(c.coverage.statements, ir.Statement{Span: s.Where(), Under: c.enclosing})
	}
	if source.IsUnbounded(s) {
		c.flow.loops = true
	}
	switch s := s.(type) {
	case *ast.Body:
		c.body(s)
	case *ast.Let:
		c.let(s)
	case *ast.Assign:
		c.assign(s)
	case *ast.ExprStmt:
		c.expr(s.X)
	case *ast.If:
		c.ifStmt(s)
	case *ast.Match:
		c.match(s)
	case *ast.For:
		c.forStmt(s)
	case *ast.While:
		c.while(s)
	case *ast.Break:
		c.b.Leave(c.exits.breakTo)
	case *ast.Continue:
		c.b.Leave(c.exits.continueTo)
	case *ast.Assert:
		c.assert(s)
	case *ast.Either:
		c.either(s)
	case *ast.Choose:
		c.chooseStmt(s)
	case *ast.Mark:
		c.mark(s.Name)
	case *ast.Fail:
		mark := c.mark(s.Name)
		c.b.Event(machine.EventFail, mark.Index)
		c.exits.failWith(c, mark)
	case *ast.Return:
		var result pack.Value
		if s.Value != nil {
			result = c.expr(s.Value)
		}
		c.exits.returnWith(c, result)
	case *ast.Try:
		c.try(s)
	case *ast.Defer:
		c.deferCall(s.Call)
	case *ast.Given, *ast.Expect, *ast.BadStmt:
		panic(fmt.Sprintf("lower: %T in a body", s))
	default:
		panic(fmt.Sprintf("lower: unknown statement %T", s))
	}
}

// let declares a local. Without a value, it starts as its type's zero.
func (c *context) let(s *ast.Let) {
	if s.Value == nil {
		c.declare(s.Name, c.b.ZeroOf(c.model.Defs[s.Name].(*typecheck.Local).Type))
	} else {
		c.declare(s.Name, c.expr(s.Value))
	}
}

func (c *context) assert(s *ast.Assert) {
	message := isFalse(s.Cond)
	if s.Message != nil {
		message = s.Message.Value
	}
	c.demand(s.Cond, machine.KindAssert, message)
}

// mark makes a mark: it is recorded in the trace, covered, and remembered if `saw` asks about it.
func (c *context) mark(name *ast.Ident) *typecheck.Mark {
	mark := c.model.ObjectOf(name).(*typecheck.Mark)
	c.b.Event(machine.EventMark, mark.Index)
	c.cover(c.markPoint(mark, name), pack.One)
	if bit, seen := c.layout.saw[mark]; seen {
		c.b.Store(pack.FieldOf(c.view.now, bit), pack.Boolean(pack.One))
	}
	return mark
}

// ifStmt lowers an `if`. Its branches have no coverage points if constants decide between them.
func (c *context) ifStmt(s *ast.If) {
	then, otherwise := noPoint, noPoint
	if _, decided := c.facts.Decided(s.Cond); !decided {
		then = c.branchPoint(s.Then, "`%s` is never true", s.Cond)
		if body, ok := s.Else.(*ast.Body); ok {
			otherwise = c.branchPoint(body, "`%s` is never false", s.Cond)
		} else {
			otherwise = c.wayPoint(s.Cond, false)
		}
	}
	c.b.IfElse(c.condition(s.Cond), func() { c.enter(then).stmt(s.Then) }, func() {
		inner := c.enter(otherwise)
		if s.Else != nil {
			inner.stmt(s.Else)
		}
	})
}

// match lowers a `match` as a chain of tests, in the order of its arms.
func (c *context) match(s *ast.Match) {
	subject := c.b.Share(c.expr(s.Subject))
	_, decided := c.model.Values[s.Subject]
	var arms func(rest []*ast.Arm)
	arms = func(rest []*ast.Arm) {
		arm := rest[0]
		point := noPoint
		if !decided {
			point = c.branchPoint(arm, "`%s` never matches this arm", s.Subject)
		}
		taken := pack.One
		// The arms cover every value, so the last needs no test.
		if len(rest) > 1 && len(arm.Values) > 0 {
			taken = pack.Zero
			for _, pattern := range arm.Values {
				taken = pack.Or(taken, c.matches(subject, pattern))
			}
		}
		c.b.IfElse(taken, func() { c.enter(point).stmt(arm.Body) }, func() { arms(rest[1:]) })
	}
	if len(s.Arms) > 0 {
		arms(s.Arms)
	}
}

// matches tests a subject against one value of an arm: none, a range, the name of a range, or a constant.
func (c *context) matches(subject pack.Value, pattern ast.Expr) *ir.Expr {
	pattern = ast.Unparen(pattern)
	_, isNone := pattern.(*ast.NoneLit)
	if subject.Type.Kind == machine.Optional {
		if isNone {
			return ir.Not(c.b.IsSome(subject))
		}
		return pack.And(c.b.IsSome(subject), c.matches(c.b.Inside(subject), pattern))
	}
	if isNone {
		return pack.Zero
	}
	if t := c.model.Types[pattern]; c.model.IsType[pattern] {
		return pack.And(pack.Le(ir.Int(t.Lo), c.b.Num(subject)), pack.Le(c.b.Num(subject), ir.Int(t.Hi)))
	}
	if _, isRange := pattern.(*ast.Range); isRange {
		return c.isIn(subject, pattern)
	}
	return pack.Eq(c.b.Num(subject), c.integer(pattern))
}

// forStmt loops over a snapshot of the domain. A loop whose order could tell identities apart disables symmetry.
func (c *context) forStmt(s *ast.For) {
	d := c.domainOf(s.Domain, true)
	if c.group.Reorders(d) && c.facts.OrderMatters(s) {
		c.group.Disable(fmt.Sprintf("the order of the loop at line %d may matter", c.pos(s).Line))
	}
	c.b.Visit(d, func(member pack.Value, end *ir.Label) {
		c.declare(s.Var, member)
		point := noPoint
		if len(s.Body.Stmts) > 0 && !c.facts.OnlyConstants(s.Domain) {
			point = c.branchPoint(s.Body, "`%s` is always empty", s.Domain)
		}
		c.turn(point, s.Body, end)
	})
}

// while lowers a `while`, which only a flow or a proc can hold.
func (c *context) while(s *ast.While) {
	c.b.Forever("while", func(end *ir.Label) {
		exit := c.wayPoint(s.Cond, false)
		c.leaveUnless(c.condition(s.Cond), exit, end)
		point := noPoint
		if _, decided := c.facts.Decided(s.Cond); len(s.Body.Stmts) > 0 && !decided {
			point = c.branchPoint(s.Body, "`%s` is never true", s.Cond)
		}
		c.turn(point, s.Body, end)
	})
}

// turn lowers the body of a loop that ends at end.
func (c *context) turn(point int, body *ast.Body, end *ir.Label) {
	c.b.Block("turn", func(next *ir.Label) {
		jumps := c.exits
		jumps.breakTo = end
		jumps.continueTo = next
		c.withExits(jumps).enter(point).stmt(body)
	})
}
