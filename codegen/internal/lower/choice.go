package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// A step's code is run once for each outcome, with machine.Choices to say which candidate each choice takes.
// A choice keeps a candidate before it tests it, so that one whose test faults does not hide those after it.

// explore runs body once for each way through the choices in it. Leaving through abandon ends a way with no outcome.
func (l *lowering) explore(level int, abandon *ir.Label, body func()) {
	chooses := false
	inner := l.capture(func() { l.blockAt(abandon, func() { with(&l.choices, choices{level, abandon}, body) }) })
	ir.Walk(inner.stmts, func(s *ir.Stmt) { chooses = chooses || s.Kind == ir.Resume && s.ID == level })
	if chooses {
		l.emit(&ir.Stmt{Kind: ir.Explore, ID: level, Body: inner.stmts})
	} else {
		l.splice(inner)
	}
}

// choices is the innermost explore.
type choices struct {
	level   int
	abandon *ir.Label
}

// resume enters a choice, and is the first candidate that is still open.
func (l *lowering) resume(candidates int64) *ir.Expr {
	first := newWord("candidate")
	l.fixed[first] = true
	l.emit(&ir.Stmt{Kind: ir.Resume, ID: l.choices.level, Var: first, Width: int(candidates)})
	return word(first).Within(upTo(int(max(candidates-1, 0))))
}

func (l *lowering) take(candidate, candidates *ir.Expr) {
	l.emit(&ir.Stmt{Kind: ir.Keep, ID: l.choices.level, X: candidate, Y: lt(add(candidate, one), candidates)})
}

// anyOf is each number from 0 up to count in turn.
func (l *lowering) anyOf(count int) *ir.Expr {
	if count == 1 {
		return zero
	}
	candidate := l.resume(int64(count))
	l.take(candidate, ir.Int(count))
	return candidate
}

// exhausted ends a choice that found no candidate from first on.
func (l *lowering) exhausted(first *ir.Expr, message string) {
	l.take(zero, zero)
	l.leaveIf(ne(first, zero), l.choices.abandon)
	l.raise(machine.KindDeadBranch, message, nil)
}

// pick is each member of d that passes the test, in turn.
func (l *lowering) pick(d domain, test func(value) *ir.Expr) value {
	if test == nil && d.member == nil && d.size.Op == ir.Const && d.size.Lo > 0 {
		return d.at(l.anyOf(int(d.size.Lo)))
	}
	d.size = l.bind(d.size)
	first := l.resume(d.size.Hi)
	picked := l.variable("picked", d.elem)
	l.block("picked", func(found *ir.Label) {
		l.visitFrom(d, first, func(i *ir.Expr, _ *ir.Label) {
			l.take(i, d.size)
			l.store(picked, d.at(i))
			if test == nil {
				l.leave(found)
			} else {
				l.leaveIf(test(picked), found)
			}
		})
		l.exhausted(first, "`choose` has no candidate")
	})
	return picked
}

func (l *lowering) chooseStmt(s *ast.Choose) {
	var test func(value) *ir.Expr
	if s.Filter != nil {
		test = func(x value) *ir.Expr {
			l.bindLocal(s.Var, x)
			return l.truth(s.Filter)
		}
	}
	l.declare(s.Var, l.pick(l.distinct(l.domainOf(s.Domain, false)), test))
}

func (l *lowering) either(s *ast.Either) {
	var branches []*ast.Branch
	guarded := false
	for _, branch := range s.Branches {
		if branch.When != nil {
			// A constant `when` cannot fault. One that constants only help to decide still has to be evaluated.
			if n, constant := l.model.Values[branch.When]; constant && n == 0 {
				continue
			} else if !constant {
				guarded = true
			}
		}
		branches = append(branches, branch)
	}
	var taken *ir.Expr
	if guarded || len(branches) == 0 {
		taken = l.guardedBranch(branches)
	} else {
		taken = l.anyOf(len(branches))
	}
	if l.closed {
		return
	}
	l.dispatch(taken, len(branches), func(i int) {
		branch, point := branches[i], noPoint
		switch {
		case branch.When == nil:
		case l.switchedOff(branch.When):
			l.leave(l.choices.abandon)
		default:
			point = l.branchPoint(branch, "`%s` is never true", branch.When)
		}
		l.covered(point, branch.Body)
	})
}

func (l *lowering) guardedBranch(branches []*ast.Branch) *ir.Expr {
	first := l.resume(int64(len(branches)))
	taken := newWord("branch")
	l.block("taken", func(found *ir.Label) {
		for i, branch := range branches {
			open := le(first, ir.Int(i))
			l.ifThen(open, func() {
				l.take(ir.Int(i), ir.Int(len(branches)))
				l.setWord(taken, ir.Int(i))
				if branch.When == nil {
					l.leave(found)
				} else {
					l.leaveIf(l.truth(branch.When), found)
				}
			})
		}
		l.exhausted(first, "no branch of the `either` can be taken")
	})
	return word(taken).Within(upTo(max(len(branches)-1, 0)))
}

// fillAny stores each value of the place's type in turn.
func (l *lowering) fillAny(place value) {
	switch t := place.t; {
	case t.Width == 0:
	case t.Kind == machine.Record:
		for _, field := range fieldsOf(place) {
			l.fillAny(field)
		}
	case t.Kind == machine.Map:
		l.eachKey(t, func(i *ir.Expr) { l.fillAny(entry(place, i)) })
	default:
		l.store(place, l.pick(l.valuesOf(t), nil))
	}
}
