package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// switches follows a condition through the funcs and lets that give it a name.
type switches struct {
	definitions map[typecheck.Object]ast.Expr
	decisions   map[typecheck.Object]decision
	switchable  map[typecheck.Object]bool
}

type decision struct{ holds, decided bool }

func findSwitches(model *typecheck.Model) switches {
	s := switches{map[typecheck.Object]ast.Expr{}, map[typecheck.Object]decision{}, map[typecheck.Object]bool{}}
	for _, f := range model.Funcs {
		if f.Result == machine.BoolType {
			s.definitions[f] = f.Decl.Value
		}
	}
	for _, b := range model.Behaviours {
		ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
			if let, ok := n.(*ast.Let); ok && !let.Mutable {
				if local := model.Defs[let.Name].(*typecheck.Local); local.Type == machine.BoolType {
					s.definitions[local] = let.Value
				}
			}
			_, isExpr := n.(ast.Expr)
			return !isExpr
		})
	}
	return s
}

// switchedBy is switchedTo for a name. A bare `false` behind a name is a stub, not a switch, and stays a gap.
func (l *lowering) switchedBy(named typecheck.Object) (holds, decided bool) {
	d, known := l.decisions[named]
	if e := l.definitions[named]; !known && e != nil {
		if _, isStub := ast.Unparen(e).(*ast.BoolLit); !isStub {
			d.holds, d.decided = l.switchedTo(e)
		}
		l.decisions[named] = d
	}
	return d.holds, d.decided
}

// condition evaluates e, and gives a constant where constants decide it.
func (l *lowering) condition(e ast.Expr) *ir.Expr {
	cond := l.truth(e)
	if holds, decided := l.switchedTo(e); decided {
		return ir.Bool(holds)
	}
	return cond
}

// switchedTo reports whether constants alone decide a condition, and how.
func (l *lowering) switchedTo(e ast.Expr) (holds, decided bool) {
	if n, constant := l.model.Values[e]; constant {
		return n != 0, true
	}
	switch e := e.(type) {
	case *ast.Paren:
		return l.switchedTo(e.X)
	case *ast.Ident:
		return l.switchedBy(l.model.Uses[e])
	case *ast.Call:
		if f, ok := l.callee(e).(*typecheck.Func); ok {
			return l.switchedBy(f)
		}
	case *ast.IfExpr:
		holds, decided = l.switchedTo(e.Cond)
		if decided && holds {
			return l.switchedTo(e.Then)
		} else if decided {
			return l.switchedTo(e.Else)
		}
	case *ast.Unary:
		holds, decided = l.switchedTo(e.X)
		return !holds, decided
	case *ast.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op == "implies" {
			x, knowX := l.switchedTo(e.X)
			y, knowY := l.switchedTo(e.Y)
			decisive := e.Op != "&&"
			if knowX && (x != (e.Op == "implies")) == decisive || knowY && y == decisive {
				return decisive, true
			}
			return !decisive, knowX && knowY
		}
	}
	if !l.mentionsOnlyConstants(e) {
		return false, false
	}
	var cond *ir.Expr
	l.capture(func() { with(&l.trap, trap{exit: &ir.Label{}, silent: true}, func() { cond = l.truth(e) }) })
	return cond.Is(1), cond.Op == ir.Const
}

// switchedOff reports whether constants make any of the conditions false.
func (l *lowering) switchedOff(conds ...ast.Expr) bool {
	for _, cond := range conds {
		if holds, decided := l.switchedTo(cond); decided && !holds {
			return true
		}
	}
	return false
}

func (l *lowering) mentionsOnlyConstants(e ast.Expr) bool {
	constant := true
	ast.Inspect(e, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			switch l.model.ObjectOf(name).(type) {
			case *typecheck.Const, *typecheck.Member, *typecheck.TypeName, *typecheck.RecordField:
			default:
				constant = false
			}
		}
		return constant
	})
	return constant
}

// mayBeSwitched reports whether a constant could have a say in which of the code of a behaviour or func, or of
// what it calls, runs.
func (l *lowering) mayBeSwitched(code typecheck.Object) bool {
	found, known := l.switchable[code]
	if known {
		return found
	}
	visit := func(n ast.Node) bool {
		var cond ast.Expr
		switch n := n.(type) {
		case *ast.If:
			cond = n.Cond
		case *ast.While:
			cond = n.Cond
		case *ast.Branch:
			cond = n.When
		case *ast.Ident:
			switch used := l.model.Uses[n].(type) {
			case *typecheck.Const:
				found = true
			case *typecheck.Func, *typecheck.Behaviour:
				found = found || l.mayBeSwitched(used)
			}
		}
		found = found || cond != nil && l.switchedOff(cond)
		return !found
	}
	switch code := code.(type) {
	case *typecheck.Func:
		ast.Inspect(code.Decl.Value, visit)
	case *typecheck.Behaviour:
		found = l.switchedOff(code.When...)
		ast.Inspect(code.Decl.Body, visit)
	}
	l.switchable[code] = found
	return found
}
