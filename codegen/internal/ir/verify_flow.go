package ir

import (
	"math/big"
	"slices"
)

// flowChecker checks the rules that depend on the paths through one well-formed Func.
//
// Its core is definite assignment, as in Java: a forward analysis of what is true on every path to a statement. No
// fact that holds on entry to a loop is lost within it, so one walk is enough. It works on whole words, and a store
// to any bits that a word may hold counts as writing it.
type flowChecker struct {
	*verifier
	flattened bool
	// facts has a bit for each choice stack that has been resumed, then one for each word of a local that has been
	// written. It is nil where the code cannot be reached.
	facts     *big.Int
	firstBit  map[*Var]int
	bitsInUse int
	enclosing []*scope
	// visitedAt has the statement in which each expression was last visited, so that a shared one is visited once.
	visitedAt map[*Expr]int
	now       int
}

// scope is a Block or a loop that encloses the statement being checked.
type scope struct {
	*Stmt
	broken  bool
	atBreak *big.Int // the facts that hold at every Break to it
}

func (v *verifier) checkFlow(f *Func) {
	c := &flowChecker{
		verifier: v, flattened: f.Flattened, facts: new(big.Int), bitsInUse: choiceStacks,
		firstBit: map[*Var]int{}, visitedAt: map[*Expr]int{},
	}
	c.body(f.Body)
}

func cloneFacts(facts *big.Int) *big.Int {
	if facts == nil {
		return nil
	}
	return new(big.Int).Set(facts)
}

// commonFacts returns what holds where two paths meet. It may reuse either argument.
func commonFacts(a, b *big.Int) *big.Int {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return a.And(a, b)
}

func (c *flowChecker) holds(fact int) bool { return c.facts == nil || c.facts.Bit(fact) == 1 }

func (c *flowChecker) setFact(fact int, value uint) {
	if c.facts != nil {
		c.facts.SetBit(c.facts, fact, value)
	}
}

func (c *flowChecker) body(body []*Stmt) {
	for _, s := range body {
		c.at = s
		c.now++
		c.require(c.facts != nil || !c.forCompiler, "the statement cannot be reached")
		c.readExpr(s.X)
		c.readExpr(s.Y)
		if source := s.Source(); source != nil {
			c.read(whole(source))
		}
		c.statement(s)
	}
}

func (c *flowChecker) statement(s *Stmt) {
	switch s.Kind {
	case Store:
		c.write(extentOf(s.Var, s.X, s.Width))
	case Clear, Copy:
		c.write(whole(s.Var))
	case If:
		before := cloneFacts(c.facts)
		c.body(s.Body)
		afterBody := c.facts
		c.facts = before
		c.body(s.Else)
		c.facts = commonFacts(c.facts, afterBody)
	case Block, Loop, For, Explore:
		c.scoped(s)
	case Break:
		target := c.innermost(func(outer *Stmt) bool { return outer.Label == s.Label })
		c.require(target != nil, "it is outside its label %q", s.Label.Name)
		target.broken = true
		target.atBreak = commonFacts(target.atBreak, c.facts)
		c.facts = nil
	case Call:
		c.call(s.Func)
	case Resume:
		c.require(c.explores(s.ID), "it is outside an explore of its choice stack")
		c.setFact(s.ID, 1)
		c.write(whole(s.Var))
	case Keep:
		c.require(c.explores(s.ID) && c.holds(s.ID), "no resume comes before it")
	case Emit, Tag, Cover, Violate, Event, Poll, Pause:
		// These write no variable, and go on to the next statement.
	}
}

// scoped checks a Block or a loop.
func (c *flowChecker) scoped(s *Stmt) {
	before := cloneFacts(c.facts)
	if s.Kind == For {
		c.write(whole(s.Var))
	}
	if s.Kind == Explore {
		c.require(!c.explores(s.ID), "its choice stack is in use")
		c.setFact(s.ID, 0)
	}

	inner := &scope{Stmt: s}
	c.enclosing = append(c.enclosing, inner)
	c.body(s.Body)
	c.enclosing = c.enclosing[:len(c.enclosing)-1]
	c.at = s
	c.require(inner.broken || s.Label == nil || !c.forCompiler, "its label is not used")

	if s.Kind == Loop {
		c.facts = nil // Only a Break leaves it.
	}
	if s.Kind == For {
		c.facts = before // It may have no turns.
	}
	c.facts = commonFacts(c.facts, inner.atBreak)
}

func (c *flowChecker) innermost(test func(*Stmt) bool) *scope {
	for _, outer := range slices.Backward(c.enclosing) {
		if test(outer.Stmt) {
			return outer
		}
	}
	return nil
}

func (c *flowChecker) explores(stack int) bool {
	return c.innermost(func(s *Stmt) bool { return s.Kind == Explore && s.ID == stack }) != nil
}

// extent is the bits of a variable, from first to last, that an access may touch.
type extent struct {
	v           *Var
	first, last int
}

func whole(v *Var) extent { return extent{v, 0, 64*v.Words - 1} }

func extentOf(v *Var, offset *Expr, width int) extent {
	lastOffset := min(offset.Hi, int64(64*v.Words-width))
	return extent{v, int(max(offset.Lo, 0)), int(lastOffset) + width - 1}
}

func (e extent) overlaps(other extent) bool {
	same := e.v == other.v || e.v.Class == Shared && other.v.Class == Shared
	return same && e.first <= other.last && other.first <= e.last
}

// factsOf returns the first and last of the facts that say that the words of a local's extent have been written.
func (c *flowChecker) factsOf(e extent) (first, last int) {
	base, ok := c.firstBit[e.v]
	if !ok {
		base = c.bitsInUse
		c.firstBit[e.v] = base
		c.bitsInUse += e.v.Words
	}
	return base + e.first/64, base + e.last/64
}

func (c *flowChecker) readExpr(e *Expr) {
	if e == nil || e.Op == Const || c.visitedAt[e] == c.now {
		return
	}
	c.visitedAt[e] = c.now
	if e.Op == Load {
		c.read(extentOf(e.Var, e.X, e.Width))
	}
	c.readExpr(e.X)
	c.readExpr(e.Y)
	c.readExpr(e.Z)
}

func (c *flowChecker) read(e extent) {
	if e.v.Class != Local || c.flattened {
		return
	}
	first, last := c.factsOf(e)
	for fact := first; fact <= last; fact++ {
		c.require(c.holds(fact), "%q may be read before it is written", e.v.Name)
	}
}

func (c *flowChecker) write(e extent) {
	c.checkLoopsUnchanged(e)
	if e.v.Class != Local {
		return
	}
	first, last := c.factsOf(e)
	for fact := first; fact <= last; fact++ {
		c.setFact(fact, 1)
	}
}

// checkLoopsUnchanged checks that a write leaves alone the counter and the bounds of each For around it. The back ends
// differ in whether they read a bound again at each turn.
func (c *flowChecker) checkLoopsUnchanged(changed extent) {
	checkBound := func(load *Expr) {
		bound := extentOf(load.Var, load.X, load.Width)
		c.require(!bound.overlaps(changed), "it changes %q, which bounds a loop around it", changed.v.Name)
	}
	for _, outer := range c.enclosing {
		if outer.Kind == For {
			c.require(outer.Var != changed.v, "it changes %q, the counter of a loop around it", changed.v.Name)
			outer.X.Loads(checkBound)
			outer.Y.Loads(checkBound)
		}
	}
}

// call checks what a callee does to the shared registers, which are the only variables that it can change for us.
func (c *flowChecker) call(callee *Func) {
	if c.innermost(func(s *Stmt) bool { return s.Kind == For }) == nil {
		return
	}
	Walk(callee.Body, func(s *Stmt) {
		switch {
		case s.Kind == Call:
			c.call(s.Func)
		case s.Kind == Store && s.Var.Class == Shared:
			c.checkLoopsUnchanged(extentOf(s.Var, s.X, s.Width))
		case s.Writes() && s.Var.Class == Shared:
			c.checkLoopsUnchanged(whole(s.Var))
		}
	})
}
