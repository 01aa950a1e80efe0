package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// scheduler turns shared values back into trees. A value with several uses gets a temporary at the first, which serves
// the rest of that body. A use outside the body computes the value again: hoisting it to a common ancestor would make
// every path pay for what only some need.
type scheduler struct {
	*values
	out []*ir.Stmt
	// temps logs the changes to each class's temporary, which are taken back at the end of a body.
	temps undoLog[*ir.Var]
}

// schedule returns a copy of body in which no statement, and no expression but a constant, is shared.
func (v *values) schedule(body []*ir.Stmt) []*ir.Stmt {
	ir.Walk(body, func(s *ir.Stmt) {
		v.countUses(v.fuse(s.X))
		v.countUses(v.fuse(s.Y))
	})
	s := &scheduler{values: v}
	return s.body(body)
}

func (v *values) countUses(e *ir.Expr) {
	if e == nil || e.Op == ir.Const {
		return
	}
	c := v.classOf[e]
	c.uses++
	if c.uses == 1 {
		v.countUses(e.X)
		v.countUses(e.Y)
		v.countUses(e.Z)
	}
}

func (s *scheduler) body(body []*ir.Stmt) []*ir.Stmt {
	outer := s.out
	mark := len(s.temps)
	s.out = nil
	for _, source := range body {
		placed := *source
		placed.X = s.tree(s.fuse(source.X))
		placed.Y = s.tree(s.fuse(source.Y))
		placed.Body = s.body(source.Body)
		placed.Else = s.body(source.Else)
		s.out = append(s.out, &placed)
	}
	scheduled := s.out
	s.out = outer
	s.temps.rewind(mark)
	return scheduled
}

// isCheap reports whether computing e again costs about as little as a temporary would.
func isCheap(e *ir.Expr) bool {
	if e.HasConstant(ir.Eq) || e.HasConstant(ir.Ne) {
		e = e.X
	}
	return e.Op == ir.Const || e.Op == ir.Load && (e.X.Op == ir.Const || e.Var.Class != ir.State)
}

// tree returns a tree for e, which may be nil, after writing out the temporaries that it needs.
func (s *scheduler) tree(e *ir.Expr) *ir.Expr {
	if e == nil || e.Op == ir.Const {
		return e
	}
	c := s.classOf[e]
	if c.temp == nil {
		tree := *e
		tree.X = s.tree(e.X)
		tree.Y = s.tree(e.Y)
		tree.Z = s.tree(e.Z)
		if c.uses == 1 || isCheap(e) {
			return &tree
		}
		// The temporary may serve a use that knows less about the value than this one does.
		for _, member := range c.members {
			tree.Interval = tree.Hull(member.Interval)
		}
		s.temps.set(&c.temp, &ir.Var{Name: c.name, Words: 1})
		s.out = append(s.out, ir.SetWord(c.temp, &tree))
	}
	return ir.LoadWord(c.temp, 0).Within(e.Interval)
}
