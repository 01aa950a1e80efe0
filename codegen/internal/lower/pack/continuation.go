package pack

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
)

// A step runs a flow's code from one Pause up to the next. Rather than jump into the middle of shared code, each
// Pause gets its own copy of just what can follow it, in which every Pause is replaced by code that parks the run.
// The copies stay structured, so the optimiser and the Go compiler see each step as one straight piece.
// The price is code that can grow with the square of the number of pauses.

// Pause writes a place at which a run waits until guard lets it go on.
func (b *Builder) Pause(id int, guard Fragment) *ir.Stmt {
	pause := &ir.Stmt{Kind: ir.Pause, ID: id, Body: guard.Stmts}
	b.Emit(pause)
	b.pauses++
	b.closed = guard.Closed
	return pause
}

// Resumable is code with pauses, which can be entered at its start or after any of them.
type Resumable struct {
	code []*ir.Stmt
	// paths has, for each Pause, the frames from the outermost down to it.
	paths map[*ir.Stmt][]frame
}

// NewResumable indexes the pauses in code.
func NewResumable(code []*ir.Stmt) Resumable { return Resumable{code, pausePaths(code)} }

// Start writes the code from its start up to the first pauses. For each of those it calls park, which must leave.
func (r Resumable) Start(b *Builder, park func(id int)) { copier{b, park}.copy(r.code) }

// Guard writes the guard of a Pause.
func (r Resumable) Guard(b *Builder, pause *ir.Stmt) { copier{Builder: b}.copy(pause.Body) }

// Resume is like Start, for the code that follows a Pause.
func (r Resumable) Resume(b *Builder, pause *ir.Stmt, park func(id int)) {
	copier{b, park}.after(r.paths[pause])
}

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

// copier copies the reachable part of some code.
type copier struct {
	*Builder
	park func(id int)
}

// after copies what follows the statement that a path ends at. Inside a Loop, that is the rest of the current turn
// and then the whole Loop again.
func (c copier) after(path []frame) {
	here := path[0]
	if s := here.body[here.index]; s.Kind == ir.If {
		c.after(path[1:])
	} else if s.Kind != ir.Pause {
		if s.Kind != ir.Block && s.Kind != ir.Loop {
			panic("pack: a Pause lies in a statement that cannot be resumed")
		}
		c.reopened(s.Label, func() {
			c.after(path[1:])
			if s.Kind == ir.Loop {
				c.copy(here.body[here.index : here.index+1])
			}
		})
	}
	c.copy(here.body[here.index+1:])
}

// reopened writes a Block whose label counts as not yet left, whatever other copies of it did.
func (c copier) reopened(label *ir.Label, body func()) {
	outer := c.broken[label]
	c.broken[label] = false
	c.BlockAt(label, body)
	c.broken[label] = outer
}

// copy copies statements until the rest cannot be reached.
func (c copier) copy(body []*ir.Stmt) {
	for _, s := range body {
		switch {
		case c.Unreachable():
			return
		case s.Kind == ir.Pause:
			c.park(s.ID)
		case s.Kind == ir.Break:
			c.Leave(s.Label)
		case s.Kind == ir.If:
			then := c.Capture(func() { c.copy(s.Body) })
			otherwise := c.Capture(func() { c.copy(s.Else) })
			c.branch(s.X, then, otherwise)
		case s.Kind == ir.Block && !mode.IsBlock(s):
			c.reopened(s.Label, func() { c.copy(s.Body) })
		case s.Kind == ir.Loop:
			c.copyLoop(s)
		default:
			// Nothing else holds a Pause, but it may leave through a label.
			ir.Walk(s.Body, func(inner *ir.Stmt) {
				c.Spend(1)
				if inner.Kind == ir.Pause {
					panic("pack: a Pause lies in a statement that cannot be resumed")
				}
				if inner.Kind == ir.Break {
					c.broken[inner.Label] = true
				}
			})
			c.Emit(s)
		}
	}
}

// copyLoop copies a Loop. If every turn parks or leaves, the copy is no longer a loop.
func (c copier) copyLoop(s *ir.Stmt) {
	b := c.Builder
	c.reopened(s.Label, func() {
		turn := b.Capture(func() { c.copy(s.Body) })
		if turn.Closed {
			b.Splice(turn)
			return
		}
		b.Emit(&ir.Stmt{Kind: ir.Loop, Label: &ir.Label{Name: s.Label.Name}, Body: turn.Stmts})
		b.closed = true
	})
}
