package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// pendingFailure holds a failure back while other code runs: the rest of a call, or deferred calls.
type pendingFailure struct {
	// code is 0 for no failure, and otherwise the mark's index plus 1.
	code pack.Value
	// marks is those that code may stand for.
	marks []*typecheck.Mark
}

// newFailure makes a pending failure whose code has not been written.
func (c *context) newFailure() *pendingFailure {
	return &pendingFailure{code: c.b.Variable("failure", machine.RangeOf(0, int64(len(c.model.Marks))))}
}

// recordAndLeave returns a failWith that stores the failure in f and leaves through end.
func (f *pendingFailure) recordAndLeave(end *ir.Label) func(*context, *typecheck.Mark) {
	return func(c *context, mark *typecheck.Mark) {
		if !c.b.Unreachable() && !slices.Contains(f.marks, mark) {
			f.marks = append(f.marks, mark)
		}
		c.b.Store(f.code, pack.Coded(f.code.Type, ir.Int(mark.Index+1)))
		c.b.Leave(end)
	}
}

// rethrow passes on the failure that f holds, if any.
func (c *context) rethrow(f *pendingFailure) {
	for _, mark := range f.marks {
		isMark := pack.Eq(c.b.Code(f.code), ir.Int(mark.Index+1))
		c.b.IfThen(isMark, func() { c.exits.failWith(c, mark) })
	}
}

// catches reports whether a catch clause handles a failure.
func catches(clause *ast.Catch, mark *typecheck.Mark) bool {
	isMark := func(name *ast.Ident) bool { return name.Name == mark.Name }
	return len(clause.Names) == 0 || slices.ContainsFunc(clause.Names, isMark)
}

// try nests one Block for each catch clause around the body, with the first clause's innermost.
// Each clause follows its Block, so a failure gets there by leaving that.
func (c *context) try(s *ast.Try) {
	labels := make([]*ir.Label, len(s.Catches))
	for i := range labels {
		labels[i] = &ir.Label{Name: "catch"}
	}
	passOn := c.exits.failWith
	jumps := c.exits
	jumps.failWith = func(c *context, mark *typecheck.Mark) {
		i := slices.IndexFunc(s.Catches, func(clause *ast.Catch) bool { return catches(clause, mark) })
		if i < 0 {
			passOn(c, mark)
			return
		}
		c.b.Event(machine.EventCaught, mark.Index)
		c.b.Leave(labels[i])
	}
	c.b.Block("try", func(end *ir.Label) {
		var upToCatch func(i int)
		upToCatch = func(i int) {
			if i < 0 {
				c.withExits(jumps).body(s.Body)
			} else {
				c.b.BlockAt(labels[i], func() { upToCatch(i - 1) })
				clause := s.Catches[i]
				point := c.branchPoint(clause, "nothing fails into `%s`", clause)
				c.enter(point).stmt(clause.Body)
			}
			c.b.Leave(end)
		}
		upToCatch(len(s.Catches) - 1)
	})
}
