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
	// subjects are the variables whose constants the copier follows.
	subjects map[*ir.Var]bool
	// repeating remembers, for each Loop, whether a turn can end without parking or leaving.
	repeating map[*ir.Stmt]bool
}

// NewResumable indexes the pauses in code.
func NewResumable(code []*ir.Stmt) Resumable {
	return Resumable{code, pausePaths(code), subjectsOf(code), map[*ir.Stmt]bool{}}
}

// Start writes the code from its start up to the first pauses. For each of those it calls park, which must leave.
func (r Resumable) Start(b *Builder, park func(id int)) { r.copier(b, park).copy(r.code) }

// Guard writes the guard of a Pause.
func (r Resumable) Guard(b *Builder, pause *ir.Stmt) { r.copier(b, nil).copy(pause.Body) }

// Resume is like Start, for the code that follows a Pause.
func (r Resumable) Resume(b *Builder, pause *ir.Stmt, park func(id int)) {
	r.copier(b, park).after(r.paths[pause])
}

// frame is a statement's place in a body.
type frame struct {
	body  []*ir.Stmt
	index int
}

// pausePaths gives, for each Pause, the frames from the outermost down to it. An If that ends its body has none,
// since nothing follows it there, and a `match` nests as many as it has arms.
func pausePaths(code []*ir.Stmt) map[*ir.Stmt][]frame {
	paths := map[*ir.Stmt][]frame{}
	var walk func(body []*ir.Stmt, path []frame)
	walk = func(body []*ir.Stmt, path []frame) {
		for i, s := range body {
			if s.Kind == ir.Pause {
				paths[s] = append(slices.Clip(path), frame{body, i})
			} else if len(s.Body)+len(s.Else) > 0 {
				inner := path
				if s.Kind != ir.If || i < len(body)-1 {
					inner = append(slices.Clip(path), frame{body, i})
				}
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
	Resumable
	park func(id int)
	// known is what the subjects can hold at the next statement, and atExit the same for each way out of a label.
	known  constants
	atExit map[*ir.Label][]constants
}

func (r Resumable) copier(b *Builder, park func(id int)) *copier {
	return &copier{Builder: b, Resumable: r, park: park, atExit: map[*ir.Label][]constants{}}
}

// after copies what follows the statement that a path ends at. Inside a Loop, that is the rest of the current turn
// and then the whole Loop again.
func (c *copier) after(path []frame) {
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
func (c *copier) reopened(label *ir.Label, body func()) {
	outer := c.broken[label]
	outerExits := c.atExit[label]
	c.broken[label] = false
	c.atExit[label] = nil
	c.BlockAt(label, func() {
		body()
		if !c.Unreachable() {
			c.noteExit(label)
		}
	})
	c.known = join(c.atExit[label])
	c.broken[label] = outer
	c.atExit[label] = outerExits
}

func (c *copier) noteExit(label *ir.Label) { c.atExit[label] = append(c.atExit[label], c.known) }

// copy copies statements until the rest cannot be reached.
func (c *copier) copy(body []*ir.Stmt) {
	for _, s := range body {
		switch {
		case c.Unreachable():
			return
		case s.Kind == ir.Pause:
			c.park(s.ID)
		case s.Kind == ir.Break:
			c.noteExit(s.Label)
			c.Leave(s.Label)
		case s.Kind == ir.If:
			c.copyIf(s)
		case s.Kind == ir.Block && !mode.IsBlock(s):
			c.reopened(s.Label, func() { c.copy(s.Body) })
		case s.Kind == ir.Loop:
			c.copyLoop(s)
		default:
			c.copyWhole(s)
		}
	}
}

// copyWhole copies a statement that holds no Pause. It may still write subjects, and leave through a label.
func (c *copier) copyWhole(s *ir.Stmt) {
	if s.Writes() && c.subjects[s.Var] {
		c.known = c.known.with(s.Var, c.known.storedBy(s))
	}
	var exits []*ir.Label
	ir.Walk(s.Body, func(inner *ir.Stmt) {
		c.Spend(1)
		switch {
		case inner.Kind == ir.Pause:
			panic("pack: a Pause lies in a statement that cannot be resumed")
		case inner.Kind == ir.Break:
			exits = append(exits, inner.Label)
		case inner.Writes():
			c.known = c.known.with(inner.Var, nil)
		}
	})
	for _, label := range exits {
		c.broken[label] = true
		c.noteExit(label)
	}
	c.Emit(s)
}

// copyIf copies the sides of an If that can be taken.
func (c *copier) copyIf(s *ir.Stmt) {
	ifTrue := c.known
	ifFalse := c.known
	if subject := testedBy(s); c.known[subject] != nil {
		values := c.known[subject]
		at := slices.Index(values, s.X.Y.Lo)
		if at < 0 {
			c.copy(s.Else)
			return
		}
		if len(values) == 1 {
			c.copy(s.Body)
			return
		}
		ifTrue = c.known.with(subject, values[at:at+1])
		ifFalse = c.known.with(subject, slices.Concat(values[:at], values[at+1:]))
	}
	var ends []constants
	side := func(body []*ir.Stmt, known constants) Fragment {
		c.known = known
		copied := c.Capture(func() { c.copy(body) })
		if !copied.Closed {
			ends = append(ends, c.known)
		}
		return copied
	}
	then := side(s.Body, ifTrue)
	otherwise := side(s.Else, ifFalse)
	c.branch(s.X, then, otherwise)
	c.known = join(ends)
}

// copyLoop copies a Loop. If every turn parks or leaves, the copy is no longer a loop.
func (c *copier) copyLoop(s *ir.Stmt) {
	// What is known here holds only for the first turn.
	if len(c.known) > 0 && c.repeats(s) {
		c.known = nil
	}
	firstTurnOnly := len(c.known) > 0
	c.reopened(s.Label, func() {
		turn := c.Capture(func() { c.copy(s.Body) })
		if turn.Closed {
			c.Splice(turn)
			return
		}
		if firstTurnOnly {
			panic("pack: a Loop repeats that was found not to")
		}
		c.Emit(&ir.Stmt{Kind: ir.Loop, Label: &ir.Label{Name: s.Label.Name}, Body: turn.Stmts})
		c.closed = true
	})
}

// repeats reports whether a turn of a Loop can reach its end, whatever the subjects hold. It makes a trial copy.
func (c *copier) repeats(loop *ir.Stmt) bool {
	if _, tried := c.repeating[loop]; !tried {
		trial := New(c.host)
		c.copier(&trial, func(int) { trial.closed = true }).copy(loop.Body)
		c.repeating[loop] = !trial.closed
	}
	return c.repeating[loop]
}
