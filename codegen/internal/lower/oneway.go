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

// A test that always comes out the same way was never put to use: the model would pass without it. Often a bound does
// the test's work. Where the missing way has code of its own, that is an unreached branch. The points here are for the
// ways that have none.

// way is the key of the coverage point for one value of a condition, or of a block's answer.
type way struct {
	of    any
	value bool
}

// wayPoint is the coverage point that says that a condition has had a value, or noPoint if that is not asked.
func (c *context) wayPoint(cond ast.Expr, value bool) int {
	if !c.facts.MustGoBothWays(cond) {
		return noPoint
	}
	return c.pointFor(way{cond, value}, c.enclosing, func() machine.Gap {
		const format = "in %s, `%s` is never %t, so the pass does not show that this test works"
		message := fmt.Sprintf(format, c.owner, excerpt(cond), value)
		return machine.Gap{Kind: gapCondition, Name: c.owner, Message: message, Pos: c.pos(cond)}
	})
}

// selector evaluates the condition of an `if` expression, and covers the way that it goes.
func (c *context) selector(cond ast.Expr) *ir.Expr {
	holds := c.truth(cond)
	if !c.facts.MustGoBothWays(cond) {
		return holds
	}
	holds = c.b.Bind(holds)
	c.cover(c.wayPoint(cond, true), holds)
	c.cover(c.wayPoint(cond, false), ir.Not(holds))
	return holds
}

// coverAnswer covers the answer that a block has given.
func (c *context) coverAnswer(b *typecheck.Behaviour, result pack.Value) {
	if !c.facts.MustAnswerBothWays(b) {
		return
	}
	point := func(value bool) int {
		return c.pointFor(way{b, value}, c.behaviourPoint(b), func() machine.Gap {
			message := fmt.Sprintf("block %s never answers %t, so the pass does not show what follows if it does", b.Name, value)
			return machine.Gap{Kind: gapAnswer, Name: b.Name, Message: message, Pos: c.pos(b.Ident)}
		})
	}
	answer := c.b.Code(result)
	c.cover(point(true), answer)
	c.cover(point(false), ir.Not(answer))
}

// await leaves the step unless a block's guard holds, and covers the point that says that a run has had to wait.
func (c *context) await(b *typecheck.Behaviour) {
	point := noPoint
	if c.facts.MustHoldBack(b) {
		point = c.pointFor(way{b.Decl, false}, c.behaviourPoint(b), func() machine.Gap {
			const format = "the guard `%s` of block %s is never false, so the pass does not show that it holds a run back"
			message := fmt.Sprintf(format, guardText(b), b.Name)
			return machine.Gap{Kind: gapGuard, Name: b.Name, Message: message, Pos: c.pos(b.Ident)}
		})
	}
	c.requireCovering(point, b.When...)
}

// leaveUnless jumps to a label where a condition is false, and covers a point on the way.
func (c *context) leaveUnless(holds *ir.Expr, point int, to *ir.Label) {
	if point == noPoint {
		c.b.LeaveIf(ir.Not(holds), to)
		return
	}
	c.b.IfThen(ir.Not(holds), func() {
		c.b.Only(mode.Searching, func() { c.cover(point, pack.One) })
		c.b.Leave(to)
	})
}
