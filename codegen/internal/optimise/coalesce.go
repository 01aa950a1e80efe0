package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// The evaluator copies a word to a temporary whenever it reads one that may change. Most do not change before the
// last use of the copy, which can then read the word itself.

type location struct {
	v    *ir.Var
	word int64 // -1 for any
}

type copied struct {
	from  location
	at    int // when the copy was made
	stale bool
}

// coalescer goes by the order of the text, in which a loop's stores count from its start.
type coalescer struct {
	tracked   map[*ir.Var]int
	copies    map[*ir.Var]*copied
	lastStore map[location]int
	lastCall  int
	now       int
}

func (e *evaluator) coalesce(body []*ir.Stmt) []*ir.Stmt {
	c := &coalescer{tracked: e.tracked, copies: map[*ir.Var]*copied{}, lastStore: map[location]int{}}
	ir.Walk(body, c.visit)
	return c.rewrite(body)
}

func (c *coalescer) visit(s *ir.Stmt) {
	c.now++
	if s.Kind == ir.Loop || s.Kind == ir.For || s.Kind == ir.Explore {
		ir.Walk(s.Body, c.stores)
	}
	s.Reads(func(v *ir.Var) {
		if copy := c.copies[v]; copy != nil {
			from := copy.from
			changed := max(c.lastStore[from], c.lastStore[location{from.v, -1}]) > copy.at || from.v.Class == ir.Shared && c.lastCall > copy.at
			copy.stale = copy.stale || changed || v == s.Var && from.v.Words > 1
		}
	})
	c.stores(s)
	if _, changes := c.tracked[s.Var]; s.Kind == ir.Store && !changes && s.Var.Words == 1 && isWord(s.Y) && c.copies[s.Y.Var] == nil {
		c.copies[s.Var] = &copied{from: location{s.Y.Var, s.Y.X.Lo / 64}, at: c.now}
	}
}

func isWord(e *ir.Expr) bool { return e.Op == ir.Load && e.Width == 64 && e.X.Op == ir.Const }

func (c *coalescer) stores(s *ir.Stmt) {
	switch {
	case s.Kind == ir.Call:
		c.lastCall = c.now
	case s.Kind == ir.Store && s.X.Op == ir.Const:
		c.lastStore[location{s.Var, s.X.Lo / 64}] = c.now
	case s.Kind == ir.Store, s.Kind == ir.Clear, s.Kind == ir.Copy:
		c.lastStore[location{s.Var, -1}] = c.now
	}
}

// original is where v was copied from, if that can stand in for it.
func (c *coalescer) original(v *ir.Var) (location, bool) {
	if copy := c.copies[v]; copy != nil && !copy.stale {
		return copy.from, true
	}
	return location{}, false
}

// rewrite changes body in place: the scheduler has just made it, and shares none of it.
func (c *coalescer) rewrite(body []*ir.Stmt) []*ir.Stmt {
	kept := body[:0]
	for _, s := range body {
		if from, ok := c.original(s.Var); ok && s.Kind == ir.Store {
			continue
		} else if ok {
			s.Var = from.v
		}
		c.rewriteExpr(s.X)
		c.rewriteExpr(s.Y)
		s.Body, s.Else = c.rewrite(s.Body), c.rewrite(s.Else)
		kept = append(kept, s)
	}
	return kept
}

func (c *coalescer) rewriteExpr(e *ir.Expr) {
	if e == nil {
		return
	}
	if from, ok := c.original(e.Var); ok {
		e.Var, e.X = from.v, ir.Int(64*from.word+e.X.Lo)
	}
	c.rewriteExpr(e.X)
	c.rewriteExpr(e.Y)
	c.rewriteExpr(e.Z)
}
