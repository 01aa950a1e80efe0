package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// exits says where the statements that jump go, within one block, proc, flow or action.
type exits struct {
	breakTo, continueTo *ir.Label
	// returnWith is given the statement's value, which has no type if there is none.
	returnWith func(value)
	// failWith is called once the mark has been made.
	failWith func(*typecheck.Mark)
	deferred *[]deferredCall
}

func (l *lowering) body(b *ast.Body) {
	enclosing := l.enclosing
	for i, s := range b.Stmts {
		if l.closed {
			break
		}
		l.stmt(s)
		if i+1 < len(b.Stmts) && !l.closed && l.mayJump(s) {
			// What follows a statement that may jump away is a branch too.
			l.enclosing = l.branchPoint(following{b.Stmts[i+1]}, "every path leaves at `%s`", s)
			l.cover(l.enclosing, one)
		}
	}
	l.enclosing = enclosing
}

// mayJump goes by the source, and not by the code written for it: a block is written out at each call, and all copies
// must cover the same points whatever their arguments fold away.
func (l *lowering) mayJump(s ast.Node) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Break, *ast.Continue, *ast.Return, *ast.Fail:
			found = true
		case *ast.If:
			if holds, decided := l.switchedTo(n.Cond); decided {
				found = found || holds && l.mayJump(n.Then) || !holds && n.Else != nil && l.mayJump(n.Else)
				return false
			}
		case ast.Expr:
			return false
		}
		return !found
	})
	return found
}

// following keeps the point before a statement apart from any that the statement has itself.
type following struct{ ast.Stmt }

func (l *lowering) stmt(s ast.Stmt) {
	defer l.point(s)()
	if _, braces := s.(*ast.Body); !braces {
		l.statements = append(l.statements, ir.Statement{Span: s.Where(), Under: l.enclosing})
	}
	switch s := s.(type) {
	case *ast.Body:
		l.body(s)
	case *ast.Let:
		l.let(s)
	case *ast.Assign:
		l.assign(s)
	case *ast.ExprStmt:
		l.expr(s.X)
	case *ast.If:
		l.ifStmt(s)
	case *ast.Match:
		l.match(s)
	case *ast.For:
		l.forStmt(s)
	case *ast.While:
		l.while(s)
	case *ast.Break:
		l.leave(l.exits.breakTo)
	case *ast.Continue:
		l.leave(l.exits.continueTo)
	case *ast.Assert:
		message := fmt.Sprintf("`%s` is false", excerpt(s.Cond))
		if s.Message != nil {
			message = s.Message.Value
		}
		l.ifThen(ir.Not(l.truth(s.Cond)), func() { l.raise(machine.KindAssert, message, nil) })
	case *ast.Either:
		l.either(s)
	case *ast.Choose:
		l.chooseStmt(s)
	case *ast.Mark:
		l.mark(s.Name)
	case *ast.Fail:
		mark := l.mark(s.Name)
		l.note(machine.EventFail, mark.Index)
		l.exits.failWith(mark)
	case *ast.Return:
		var result value
		if s.Value != nil {
			result = l.expr(s.Value)
		}
		l.exits.returnWith(result)
	case *ast.Try:
		l.try(s)
	case *ast.Defer:
		l.deferCall(s.Call)
	}
}

func (l *lowering) bindLocal(name *ast.Ident, x value) {
	local := l.model.Defs[name].(*typecheck.Local)
	l.locals[local] = l.convert(x, local.Type)
}

// declare gives a local its own copy of x.
func (l *lowering) declare(name *ast.Ident, x value) {
	local := l.model.Defs[name].(*typecheck.Local)
	x = l.convert(x, local.Type)
	if !local.Mutable {
		l.locals[local] = l.copyOf(local.Name, x)
		return
	}
	l.locals[local] = l.variable(local.Name, local.Type)
	l.store(l.locals[local], x)
}

func (l *lowering) let(s *ast.Let) {
	if s.Value == nil {
		l.declare(s.Name, l.zeroOf(l.model.Defs[s.Name].(*typecheck.Local).Type))
	} else {
		l.declare(s.Name, l.expr(s.Value))
	}
}

func (l *lowering) mark(name *ast.Ident) *typecheck.Mark {
	mark := l.model.ObjectOf(name).(*typecheck.Mark)
	l.note(machine.EventMark, mark.Index)
	l.cover(l.markPoint(mark, name), one)
	if bit, seen := l.saw[mark]; seen {
		l.store(fieldOf(l.view.now, bit), boolean(one))
	}
	return mark
}

func (l *lowering) ifStmt(s *ast.If) {
	then, otherwise := noPoint, noPoint
	if _, decided := l.switchedTo(s.Cond); !decided {
		then = l.branchPoint(s.Then, "`%s` is never true", s.Cond)
		if body, ok := s.Else.(*ast.Body); ok {
			otherwise = l.branchPoint(body, "`%s` is never false", s.Cond)
		}
	}
	l.ifElse(l.condition(s.Cond), func() { l.covered(then, s.Then) }, func() {
		if s.Else != nil {
			l.covered(otherwise, s.Else)
		}
	})
}

// covered runs a branch, and reports the gaps inside it only if the branch itself is reached.
func (l *lowering) covered(point int, branch ast.Stmt) { l.under(point, func() { l.stmt(branch) }) }

func (l *lowering) match(s *ast.Match) {
	subject := l.share(l.expr(s.Subject))
	_, decided := l.model.Values[s.Subject]
	var arms func(rest []*ast.Arm)
	arms = func(rest []*ast.Arm) {
		arm, taken := rest[0], one
		point := noPoint
		if !decided {
			point = l.branchPoint(arm, "`%s` never matches this arm", s.Subject)
		}
		// The arms cover every value, so the last needs no test.
		if len(rest) > 1 && len(arm.Values) > 0 {
			taken = zero
			for _, pattern := range arm.Values {
				taken = or(taken, l.matches(subject, pattern))
			}
		}
		l.ifElse(taken, func() { l.covered(point, arm.Body) }, func() { arms(rest[1:]) })
	}
	if len(s.Arms) > 0 {
		arms(s.Arms)
	}
}

func (l *lowering) matches(subject value, pattern ast.Expr) *ir.Expr {
	pattern = ast.Unparen(pattern)
	_, isNone := pattern.(*ast.NoneLit)
	if subject.t.Kind == machine.Optional {
		if isNone {
			return ir.Not(l.isSome(subject))
		}
		return and(l.isSome(subject), l.matches(l.inside(subject), pattern))
	}
	if isNone {
		return zero
	}
	if t := l.model.Types[pattern]; l.model.IsType[pattern] {
		return and(le(ir.Int(t.Lo), l.num(subject)), le(l.num(subject), ir.Int(t.Hi)))
	}
	if _, isRange := pattern.(*ast.Range); isRange {
		return l.isIn(subject, pattern)
	}
	return eq(l.num(subject), l.integer(pattern))
}

func (l *lowering) forStmt(s *ast.For) {
	d := l.domainOf(s.Domain, true)
	if d.sorted() && l.renames(d.elem) && l.orderMatters(s) {
		l.noSymmetry(fmt.Sprintf("the order of the loop at line %d may matter", l.pos(s).Line))
	}
	l.visit(d, func(member value, end *ir.Label) {
		l.declare(s.Var, member)
		point := noPoint
		if len(s.Body.Stmts) > 0 && !l.mentionsOnlyConstants(s.Domain) {
			point = l.branchPoint(s.Body, "`%s` is always empty", s.Domain)
		}
		l.turn(point, s.Body, end)
	})
}

func (l *lowering) while(s *ast.While) {
	l.run.loops = true
	l.forever("while", func(end *ir.Label) {
		l.leaveIf(ir.Not(l.condition(s.Cond)), end)
		point := noPoint
		if _, decided := l.switchedTo(s.Cond); len(s.Body.Stmts) > 0 && !decided {
			point = l.branchPoint(s.Body, "`%s` is never true", s.Cond)
		}
		l.turn(point, s.Body, end)
	})
}

func (l *lowering) turn(point int, body *ast.Body, end *ir.Label) {
	l.block("turn", func(next *ir.Label) {
		inner := l.exits
		inner.breakTo, inner.continueTo = end, next
		with(&l.exits, inner, func() { l.covered(point, body) })
	})
}
