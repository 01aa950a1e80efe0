package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// A step's code is run once for each outcome, with machine.Choices to say which candidate each choice takes.
// A choice keeps a candidate before it tests it, so that one whose test faults does not hide those after it.

// The levels of choices. Each has its own machine.Choices.
const (
	stepLevel   = 0 // the choices of a step, or of an initial state
	repeatLevel = 1 // those of the second call that tests `idempotent`, within one outcome of a step
)

// choices describes the innermost explore.
type choices struct {
	level int
	// abandon ends a way through the choices with no outcome.
	abandon *ir.Label
}

// explore runs body once for each way through the choices in it. It writes no loop if there are none.
func (c *context) explore(level int, abandon *ir.Label, body func(c *context)) {
	inner := c.derive()
	inner.choices = choices{level, abandon}
	code := c.b.Capture(func() {
		c.b.BlockAt(abandon, func() { body(inner) })
	})
	chooses := false
	ir.Walk(code.Stmts, func(s *ir.Stmt) { chooses = chooses || s.Kind == ir.Resume && s.ID == level })
	if chooses {
		c.b.Emit(&ir.Stmt{Kind: ir.Explore, ID: level, Body: code.Stmts})
	} else {
		c.b.Splice(code)
	}
}

// resume enters a choice, and returns the first candidate that has not been tried.
func (c *context) resume(candidates int64) *ir.Expr {
	if c.choices.abandon == nil {
		panic("lower: a choice outside any step")
	}
	first := pack.NewWord("candidate")
	c.b.Fix(first)
	c.b.Emit(&ir.Stmt{Kind: ir.Resume, ID: c.choices.level, Var: first, Width: int(candidates)})
	return pack.Word(first).Within(pack.UpTo(int(max(candidates-1, 0))))
}

// take records the candidate that the current choice takes, and whether another follows it.
func (c *context) take(candidate, candidates *ir.Expr) {
	more := pack.Lt(pack.Add(candidate, pack.One), candidates)
	c.b.Emit(&ir.Stmt{Kind: ir.Keep, ID: c.choices.level, X: candidate, Y: more})
}

// anyOf is each number from 0 up to count in turn.
func (c *context) anyOf(count int) *ir.Expr {
	if count == 1 {
		return pack.Zero
	}
	candidate := c.resume(int64(count))
	c.take(candidate, ir.Int(count))
	return candidate
}

// exhausted ends a choice that found no candidate from first on. If it has none at all, that is a violation.
func (c *context) exhausted(first *ir.Expr, message string) {
	c.take(pack.Zero, pack.Zero)
	c.b.LeaveIf(pack.Ne(first, pack.Zero), c.choices.abandon)
	c.violate(machine.KindDeadBranch, message, nil)
}

// pick is each member of d that passes the test, in turn. A nil test passes all.
func (c *context) pick(d pack.Domain, test func(pack.Value) *ir.Expr) pack.Value {
	if test == nil && d.Member == nil && d.Size.Op == ir.Const && d.Size.Lo > 0 {
		return d.At(c.anyOf(int(d.Size.Lo)))
	}
	d.Size = c.b.Bind(d.Size)
	first := c.resume(d.Size.Hi)
	picked := c.b.Variable("picked", d.Elem)
	c.b.Block("picked", func(found *ir.Label) {
		c.b.VisitFrom(d, first, func(i *ir.Expr, _ *ir.Label) {
			c.take(i, d.Size)
			c.b.Store(picked, d.At(i))
			if test == nil {
				c.b.Leave(found)
			} else {
				c.b.LeaveIf(test(picked), found)
			}
		})
		c.exhausted(first, "`choose` has no candidate")
	})
	return picked
}

// chooseStmt declares a local that takes each distinct member that passes the filter, in turn.
func (c *context) chooseStmt(s *ast.Choose) {
	var test func(pack.Value) *ir.Expr
	if s.Filter != nil {
		test = func(x pack.Value) *ir.Expr {
			c.bindLocal(s.Var, x)
			return c.truth(s.Filter)
		}
	}
	d := c.b.Distinct(c.domainOf(s.Domain, false))
	c.declare(s.Var, c.pick(d, test))
}

// either takes each branch whose `when` holds, in turn.
func (c *context) either(s *ast.Either) {
	var branches []*ast.Branch
	guarded := false
	for _, branch := range s.Branches {
		if branch.When != nil {
			// A constant `when` cannot fault. One that constants only help to decide still has to be evaluated.
			n, constant := c.model.Values[branch.When]
			if constant && n == 0 {
				continue
			}
			guarded = guarded || !constant
		}
		branches = append(branches, branch)
	}
	var taken *ir.Expr
	if guarded || len(branches) == 0 {
		taken = c.guardedBranch(branches)
	} else {
		taken = c.anyOf(len(branches))
	}
	if c.b.Unreachable() {
		return
	}
	c.b.Dispatch(taken, len(branches), func(i int) {
		branch := branches[i]
		point := noPoint
		switch {
		case branch.When == nil:
			// The branch is always taken, so it needs no coverage point.
		case c.facts.SwitchedOff(branch.When):
			c.b.Leave(c.choices.abandon)
		default:
			point = c.branchPoint(branch, "`%s` is never true", branch.When)
		}
		c.enter(point).stmt(branch.Body)
	})
}

// guardedBranch is the index of each branch whose `when` holds, in turn.
func (c *context) guardedBranch(branches []*ast.Branch) *ir.Expr {
	first := c.resume(int64(len(branches)))
	taken := pack.NewWord("branch")
	c.b.Block("taken", func(found *ir.Label) {
		for i, branch := range branches {
			open := pack.Le(first, ir.Int(i))
			c.b.IfThen(open, func() {
				c.take(ir.Int(i), ir.Int(len(branches)))
				c.b.SetWord(taken, ir.Int(i))
				if branch.When == nil {
					c.b.Leave(found)
				} else {
					c.b.LeaveIf(c.truth(branch.When), found)
				}
			})
		}
		c.exhausted(first, "no branch of the `either` can be taken")
	})
	return pack.Word(taken).Within(pack.UpTo(max(len(branches)-1, 0)))
}
