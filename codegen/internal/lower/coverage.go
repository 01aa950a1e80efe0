package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// noPoint stands where code has no coverage point, or lies under none.
const noPoint = -1

// coverage numbers the coverage points, and lists them in the schema. A point that a search never covers is a gap,
// unless the point that it lies under is one too.
type coverage struct {
	schema *machine.Schema
	// ids has the point for each key. A key identifies source, so all inlined copies of it share a point.
	ids map[any]int
	// written counts the Cover statements that have been written.
	written int
	// statements has the point that each statement of the source lies under.
	statements []ir.Statement
}

func newCoverage(schema *machine.Schema) *coverage {
	return &coverage{schema: schema, ids: map[any]int{}}
}

// point is the coverage point for key. It calls gap only if the point is new.
func (cov *coverage) point(key any, under int, gap func() machine.Gap) int {
	id, known := cov.ids[key]
	if !known {
		id = len(cov.schema.CoveragePoints)
		cov.ids[key] = id
		cov.schema.CoveragePoints = append(cov.schema.CoveragePoints, machine.CoveragePoint{Gap: gap(), Under: under})
	}
	return id
}

// reserve adds count points that belong to a property and are no gaps, and returns the first.
func (cov *coverage) reserve(count int) int {
	first := len(cov.schema.CoveragePoints)
	points := slices.Repeat([]machine.CoveragePoint{{Under: noPoint}}, count)
	cov.schema.CoveragePoints = append(cov.schema.CoveragePoints, points...)
	return first
}

// pointFor is the coverage point for key, or noPoint in code that cannot be reached or that only explains.
func (c *context) pointFor(key any, under int, gap func() machine.Gap) int {
	if c.b.Unreachable() || c.explaining {
		return noPoint
	}
	return c.coverage.point(key, under, gap)
}

// branchPoint is the coverage point of a branch. The format says why it might not be taken, with %s for subject.
func (c *context) branchPoint(branch ast.Node, format string, subject ast.Node) int {
	return c.pointFor(branch, c.enclosing, func() machine.Gap {
		message := fmt.Sprintf("a branch of %s is never taken: "+format, c.owner, excerpt(subject))
		return machine.Gap{Kind: gapBranch, Name: c.owner, Message: message, Pos: c.pos(branch)}
	})
}

// markPoint is the coverage point that says that a mark has been made.
func (c *context) markPoint(mark *typecheck.Mark, at ast.Node) int {
	return c.pointFor(mark, noPoint, func() machine.Gap {
		message := "mark " + mark.Name + " is never made"
		return machine.Gap{Kind: gapMark, Name: mark.Name, Message: message, Pos: c.pos(at)}
	})
}

// behaviourPoint is the coverage point that says that b has been reached with its guard true.
func (c *context) behaviourPoint(b *typecheck.Behaviour) int {
	if c.facts.SwitchedOff(b.When...) {
		return noPoint
	}
	return c.pointFor(b, noPoint, func() machine.Gap {
		message := fmt.Sprintf("%s %s is never reached", b.Decl.Kind, b.Name)
		if len(b.When) > 0 {
			message += fmt.Sprintf(" with its guard `%s` true", guardText(b))
		}
		return machine.Gap{Kind: "unreached_" + string(b.Decl.Kind), Name: b.Name, Message: message, Pos: c.pos(b.Ident)}
	})
}

// premiseUse is the key of a premise's coverage point. A premise in a func has one for each property that calls it.
type premiseUse struct {
	property string
	premise  ast.Expr
}

// premise evaluates the left side of an `implies` or `leadsto`. In a property, it is a gap if that is never true.
func (c *context) premise(e ast.Expr, operator string) *ir.Expr {
	holds := c.truth(e)
	if !c.judging {
		return holds
	}
	if _, decided := c.facts.Decided(e); decided {
		return holds
	}
	holds = c.b.Bind(holds)
	point := c.pointFor(premiseUse{c.owner, e}, noPoint, func() machine.Gap {
		const format = "in %s, `%s` is never true, so what follows `%s` is never tested"
		message := fmt.Sprintf(format, c.owner, excerpt(e), operator)
		return machine.Gap{Kind: gapPremise, Name: c.owner, Message: message, Pos: c.pos(e)}
	})
	c.cover(point, holds)
	return holds
}

// cover covers a point where cond holds.
func (c *context) cover(point int, cond *ir.Expr) {
	if point != noPoint {
		c.coverage.written++
		c.b.Emit(&ir.Stmt{Kind: ir.Cover, ID: point, X: cond, Y: pack.Zero})
	}
}

// enter covers a point, and returns the context for the code that lies under it.
func (c *context) enter(point int) *context {
	if point == noPoint {
		return c
	}
	c.cover(point, pack.One)
	inner := c.derive()
	inner.enclosing = point
	return inner
}
