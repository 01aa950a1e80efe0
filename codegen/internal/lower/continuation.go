package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// A step runs a flow's code from one position up to the next. Rather than jump into the middle of shared code, each
// position gets its own copy of just what can follow it, with every Pause replaced by code that parks the run. The
// copies stay structured, so the optimiser and the Go compiler see each step as one straight piece.

// frame is a statement's place in a body.
type frame struct {
	body  []*ir.Stmt
	index int
}

// pausePaths gives, for each Pause, the frames from the outermost down to it.
func pausePaths(code []*ir.Stmt) map[*ir.Stmt][]frame {
	paths := map[*ir.Stmt][]frame{}
	var walk func(body []*ir.Stmt, path []frame)
	walk = func(body []*ir.Stmt, path []frame) {
		for i, s := range body {
			if s.Kind == ir.Pause {
				paths[s] = append(slices.Clip(path), frame{body, i})
			} else if len(s.Body)+len(s.Else) > 0 {
				inner := append(slices.Clip(path), frame{body, i})
				walk(s.Body, inner)
				walk(s.Else, inner)
			}
		}
	}
	walk(code, nil)
	return paths
}

// copier copies the reachable part of a flow's code.
type copier struct {
	*lowering
	park func(position int)
}

// after copies what follows the statement that a path ends at.
func (c copier) after(path []frame) {
	here := path[0]
	if s := here.body[here.index]; s.Kind == ir.If {
		c.after(path[1:])
	} else if s.Kind != ir.Pause {
		c.reopened(s.Label, func() {
			c.after(path[1:])
			if s.Kind == ir.Loop {
				c.copy(here.body[here.index : here.index+1])
			}
		})
	}
	c.copy(here.body[here.index+1:])
}

// reopened is a Block whose label has not been left yet, whatever other copies of it did.
func (c copier) reopened(label *ir.Label, body func()) {
	outer := c.broken[label]
	c.broken[label] = false
	c.blockAt(label, body)
	c.broken[label] = outer
}

func (c copier) copy(body []*ir.Stmt) {
	for _, s := range body {
		switch {
		case c.closed:
			return
		case s.Kind == ir.Pause:
			c.park(s.ID)
		case s.Kind == ir.Break:
			c.leave(s.Label)
		case s.Kind == ir.If:
			c.branch(s.X, c.capture(func() { c.copy(s.Body) }), c.capture(func() { c.copy(s.Else) }))
		case s.Kind == ir.Block && s.Label != labelling && s.Label != searching:
			c.reopened(s.Label, func() { c.copy(s.Body) })
		case s.Kind == ir.Loop:
			c.copyLoop(s)
		default:
			// Nothing else holds a Pause, but it may leave through a label.
			ir.Walk(s.Body, func(inner *ir.Stmt) {
				c.spend(1)
				if inner.Kind == ir.Break {
					c.broken[inner.Label] = true
				}
			})
			c.emit(s)
		}
	}
}

func (c copier) copyLoop(s *ir.Stmt) {
	c.reopened(s.Label, func() {
		if turn := c.capture(func() { c.copy(s.Body) }); turn.closed {
			c.splice(turn)
		} else {
			c.emit(&ir.Stmt{Kind: ir.Loop, Label: &ir.Label{Name: s.Label.Name}, Body: turn.stmts})
			c.closed = true
		}
	})
}
