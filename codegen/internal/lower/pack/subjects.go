package pack

import (
	"maps"
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// A state machine is a `match` in a `while`, and each of its arms says which comes next. If every copy of the code
// after a Pause held the whole `match`, the program would grow with the square of the number of arms. So the copier
// follows the constants that are stored in the subject of a `match`, and copies only the arms that they select.

// subjectsOf finds the variables that a chain of Ifs compares with constants, and those that they are copied from.
func subjectsOf(code []*ir.Stmt) map[*ir.Var]bool {
	tested := map[*ir.Var]bool{}
	ir.Walk(code, func(s *ir.Stmt) {
		if v := testedBy(s); v != nil && len(s.Else) == 1 && testedBy(s.Else[0]) == v {
			tested[v] = true
		}
	})
	subjects := maps.Clone(tested)
	ir.Walk(code, func(s *ir.Stmt) {
		if s.Kind == ir.Store && tested[s.Var] && isLocalWord(s.Y) {
			subjects[s.Y.Var] = true
		}
	})
	return subjects
}

// testedBy returns the variable that an If compares with a constant, or nil.
func testedBy(s *ir.Stmt) *ir.Var {
	if s.Kind == ir.If && s.X.HasConstant(ir.Eq) && isLocalWord(s.X.X) {
		return s.X.X.Var
	}
	return nil
}

func isLocalWord(x *ir.Expr) bool { return x.IsWord() && x.Var.Words == 1 && x.Var.Class == ir.Local }

// constants has, for some variables, all the values that each can hold at one place. It never changes once made.
type constants map[*ir.Var][]int64

// with replaces the values of v. With none, v can hold anything.
func (known constants) with(v *ir.Var, values []int64) constants {
	if len(values) == 0 && known[v] == nil {
		return known
	}
	changed := constants{}
	maps.Copy(changed, known)
	changed[v] = values
	if len(values) == 0 {
		delete(changed, v)
	}
	return changed
}

// storedBy returns the values that a statement can leave in the variable that it writes, or nil if they are not known.
func (known constants) storedBy(s *ir.Stmt) []int64 {
	switch {
	case s.Kind != ir.Store || !s.Overwrites():
		return nil
	case s.Y.Op == ir.Const:
		return []int64{s.Y.Lo}
	case isLocalWord(s.Y):
		return known[s.Y.Var]
	}
	return nil
}

// join is what is known where some paths meet.
func join(paths []constants) constants {
	if len(paths) == 0 || len(paths[0]) == 0 {
		return nil
	}
	joined := constants{}
	for v := range paths[0] {
		if slices.ContainsFunc(paths, func(path constants) bool { return path[v] == nil }) {
			continue
		}
		var values []int64
		for _, path := range paths {
			values = append(values, path[v]...)
		}
		slices.Sort(values)
		joined[v] = slices.Compact(values)
	}
	return joined
}
