package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// scheduler turns shared values back into trees. A value with several uses gets a temporary at the first, which
// serves the rest of that body; a use outside it computes the value again, so that no path pays for another's.
type scheduler struct {
	*values
	out   []*ir.Stmt
	temps undoLog[*ir.Var]
}

func (v *values) schedule(body []*ir.Stmt) []*ir.Stmt {
	ir.Walk(body, func(s *ir.Stmt) {
		v.count(v.fuse(s.X))
		v.count(v.fuse(s.Y))
	})
	return (&scheduler{values: v}).body(body)
}

func (v *values) count(e *ir.Expr) {
	if e == nil || e.Op == ir.Const {
		return
	}
	c := v.classOf[e]
	c.uses++
	if c.uses == 1 {
		v.count(e.X)
		v.count(e.Y)
		v.count(e.Z)
	}
}

func (s *scheduler) body(body []*ir.Stmt) []*ir.Stmt {
	outer, mark := s.out, len(s.temps)
	s.out = nil
	for _, source := range body {
		placed := *source
		placed.X, placed.Y = s.tree(s.fuse(source.X)), s.tree(s.fuse(source.Y))
		placed.Body, placed.Else = s.body(source.Body), s.body(source.Else)
		s.out = append(s.out, &placed)
	}
	s.temps.rewind(mark)
	body, s.out = s.out, outer
	return body
}

// cheap reports whether e costs about as little as a temporary would.
func cheap(e *ir.Expr) bool {
	if (e.Op == ir.Eq || e.Op == ir.Ne) && e.Y.Op == ir.Const {
		e = e.X
	}
	return e.Op == ir.Const || e.Op == ir.Load && (e.X.Op == ir.Const || e.Var.Class != ir.State)
}

func (s *scheduler) tree(e *ir.Expr) *ir.Expr {
	if e == nil || e.Op == ir.Const {
		return e
	}
	c := s.classOf[e]
	if c.temp == nil {
		tree := *e
		tree.X, tree.Y, tree.Z = s.tree(e.X), s.tree(e.Y), s.tree(e.Z)
		if c.uses == 1 || cheap(e) {
			return &tree
		}
		// The temporary may serve a use that knows less about the value than this one does.
		for _, member := range c.members {
			tree.Interval = tree.Hull(member.Interval)
		}
		s.temps.set(&c.temp, &ir.Var{Name: c.name, Words: 1})
		s.out = append(s.out, &ir.Stmt{Kind: ir.Store, Var: c.temp, X: ir.Int(0), Width: 64, Y: &tree})
	}
	return ir.LoadBits(c.temp, ir.Int(0), 64).Within(e.Interval)
}
