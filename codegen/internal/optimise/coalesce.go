package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// Coalescing is copy propagation. The evaluator copies a word to a temporary whenever it reads one that may change.
// Most do not change before the last use of the copy, which can then read the word itself.
//
// The analysis goes by the order of the text, and counts a loop's stores from the start of the loop. That is cruder
// than following each path, but needs only one walk.

// location is a word of a variable, or all its words.
type location struct {
	v    *ir.Var
	word int64
}

const anyWord = -1

// wordCopy describes a temporary that holds a copy of a word.
type wordCopy struct {
	from location
	at   int // when the copy was made
	// needed says that the original cannot stand in for the copy at one of its uses.
	needed bool
}

type coalescer struct {
	tracked map[*ir.Var]int
	copies  map[*ir.Var]*wordCopy
	// now counts the statements that have been visited. lastStore and lastCall are times on that clock.
	now       int
	lastStore map[location]int
	lastCall  int
}

// coalesce removes needless copies. It changes body in place: the scheduler has just made it, and shares none of it.
func (e *evaluator) coalesce(body []*ir.Stmt) []*ir.Stmt {
	c := &coalescer{tracked: e.tracked, copies: map[*ir.Var]*wordCopy{}, lastStore: map[location]int{}}
	ir.Walk(body, c.visit)
	return c.rewrite(body)
}

func (c *coalescer) visit(s *ir.Stmt) {
	c.now++
	if s.IsLoop() {
		ir.Walk(s.Body, c.recordWrite)
	}
	s.Reads(func(v *ir.Var) {
		temp := c.copies[v]
		if temp == nil {
			return
		}
		// A statement that takes a whole variable cannot be given one word of a wider one.
		takenWhole := v == s.Var && temp.from.v.Words > 1
		if takenWhole || c.changedSince(temp.from, temp.at) {
			temp.needed = true
		}
	})
	c.recordWrite(s)
	if c.isCopy(s) {
		c.copies[s.Var] = &wordCopy{from: location{s.Y.Var, s.Y.X.Lo / 64}, at: c.now}
	}
}

// isCopy reports whether s copies a word to a temporary. A copy of a copy does not count, so there are no chains.
func (c *coalescer) isCopy(s *ir.Stmt) bool {
	if s.Kind != ir.Store || s.Var.Words != 1 || !s.Y.IsWord() {
		return false
	}
	_, mayChange := c.tracked[s.Var]
	return !mayChange && c.copies[s.Y.Var] == nil
}

func (c *coalescer) changedSince(word location, time int) bool {
	if word.v.Class == ir.Shared && c.lastCall > time {
		return true
	}
	return c.lastStore[word] > time || c.lastStore[location{word.v, anyWord}] > time
}

func (c *coalescer) recordWrite(s *ir.Stmt) {
	switch {
	case s.Kind == ir.Call:
		c.lastCall = c.now
	case s.Kind == ir.Store && s.X.Op == ir.Const:
		c.lastStore[location{s.Var, s.X.Lo / 64}] = c.now
	case s.Writes():
		c.lastStore[location{s.Var, anyWord}] = c.now
	}
}

// original returns the word that v is a copy of, if that word can stand in for v.
func (c *coalescer) original(v *ir.Var) (location, bool) {
	temp := c.copies[v]
	if temp == nil || temp.needed {
		return location{}, false
	}
	return temp.from, true
}

func (c *coalescer) rewrite(body []*ir.Stmt) []*ir.Stmt {
	kept := body[:0]
	for _, s := range body {
		if from, ok := c.original(s.Var); ok {
			if s.Kind == ir.Store {
				continue // This is the copy itself.
			}
			s.Var = from.v
		}
		c.rewriteExpr(s.X)
		c.rewriteExpr(s.Y)
		s.Body = c.rewrite(s.Body)
		s.Else = c.rewrite(s.Else)
		kept = append(kept, s)
	}
	return kept
}

func (c *coalescer) rewriteExpr(e *ir.Expr) {
	e.Loads(func(load *ir.Expr) {
		if from, ok := c.original(load.Var); ok {
			load.Var = from.v
			load.X = ir.Int(64*from.word + load.X.Lo)
		}
	})
}
