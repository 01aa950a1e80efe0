package source

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A switch is a condition that constants decide, as in `if Fixed { ... }`. Code that a switch turns off is meant not
// to run, so it is not reported as a gap.

type decision struct{ holds, decided bool }

// namedConditions finds the funcs and lets that give a condition a name.
func namedConditions(model *typecheck.Model) map[typecheck.Object]ast.Expr {
	definitions := map[typecheck.Object]ast.Expr{}
	for _, f := range model.Funcs {
		if f.Result == machine.BoolType {
			definitions[f] = f.Decl.Value
		}
	}
	for _, b := range model.Behaviours {
		ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
			if let, ok := n.(*ast.Let); ok && !let.Mutable {
				local := model.Defs[let.Name].(*typecheck.Local)
				if local.Type == machine.BoolType {
					definitions[local] = let.Value
				}
			}
			_, isExpr := n.(ast.Expr)
			return !isExpr
		})
	}
	return definitions
}

// Decided reports whether constants alone decide a condition, and how. It follows the names of funcs and lets.
func (f *Facts) Decided(e ast.Expr) (holds, decided bool) {
	if n, constant := f.model.Values[e]; constant {
		return n != 0, true
	}
	switch e := e.(type) {
	case *ast.Paren:
		return f.Decided(e.X)
	case *ast.Ident:
		return f.decidedName(f.model.Uses[e])
	case *ast.Call:
		if callee, ok := f.Callee(e).(*typecheck.Func); ok {
			return f.decidedName(callee)
		}
	case *ast.IfExpr:
		holds, decided = f.Decided(e.Cond)
		if decided && holds {
			return f.Decided(e.Then)
		}
		if decided {
			return f.Decided(e.Else)
		}
	case *ast.Unary:
		holds, decided = f.Decided(e.X)
		return !holds, decided
	case *ast.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op == "implies" {
			return f.decidedConnective(e)
		}
	case *ast.BoolLit, *ast.Index, *ast.Selector, *ast.Quantifier:
		// These are decided only if they are constant throughout.
	case *ast.IntLit, *ast.NoneLit, *ast.StringLit, *ast.SetLit, *ast.ListLit, *ast.Range,
		*ast.OptionalType, *ast.MapType, *ast.CollectionType, *ast.BadExpr:
		// These are not truth values.
		return false, false
	}
	if !f.OnlyConstants(e) {
		return false, false
	}
	return f.fold(e)
}

// decidedConnective is Decided for &&, || and implies. One side can be enough.
func (f *Facts) decidedConnective(e *ast.Binary) (holds, decided bool) {
	left, leftDecided := f.Decided(e.X)
	right, rightDecided := f.Decided(e.Y)
	if e.Op == "implies" {
		// The expression means !left || right.
		left = !left
	}
	absorbing := e.Op != "&&"
	if leftDecided && left == absorbing || rightDecided && right == absorbing {
		return absorbing, true
	}
	return !absorbing, leftDecided && rightDecided
}

// decidedName is Decided for a name. A bare `false` behind a name is a stub, not a switch, and stays a gap.
func (f *Facts) decidedName(named typecheck.Object) (holds, decided bool) {
	d, known := f.decisions[named]
	if e := f.definitions[named]; !known && e != nil {
		if _, isStub := ast.Unparen(e).(*ast.BoolLit); !isStub {
			d.holds, d.decided = f.Decided(e)
		}
		f.decisions[named] = d
	}
	return d.holds, d.decided
}

// SwitchedOff reports whether constants make any of the conditions false.
func (f *Facts) SwitchedOff(conds ...ast.Expr) bool {
	for _, cond := range conds {
		if holds, decided := f.Decided(cond); decided && !holds {
			return true
		}
	}
	return false
}

// OnlyConstants reports whether every name in e is that of a constant, an enum's member, a type or a record's field.
func (f *Facts) OnlyConstants(e ast.Expr) bool {
	constant := true
	ast.Inspect(e, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			switch f.model.ObjectOf(name).(type) {
			case *typecheck.Const, *typecheck.Member, *typecheck.TypeName, *typecheck.RecordField:
			default:
				constant = false
			}
		}
		return constant
	})
	return constant
}

// MayBeSwitched reports whether a constant could have a say in which code runs, in a behaviour or func or in what
// it calls.
func (f *Facts) MayBeSwitched(code typecheck.Object) bool {
	found, known := f.switchable[code]
	if known {
		return found
	}
	visit := func(n ast.Node) bool {
		found = found || f.switchesAt(n)
		return !found
	}
	if function, ok := code.(*typecheck.Func); ok {
		ast.Inspect(function.Decl.Value, visit)
	} else if behaviour, ok := code.(*typecheck.Behaviour); ok {
		found = f.SwitchedOff(behaviour.When...)
		ast.Inspect(behaviour.Decl.Body, visit)
	}
	f.switchable[code] = found
	return found
}

// switchesAt is MayBeSwitched for one node, leaving out its children.
func (f *Facts) switchesAt(n ast.Node) bool {
	var cond ast.Expr
	switch n := n.(type) {
	case *ast.Ident:
		used := f.model.Uses[n]
		_, isConst := used.(*typecheck.Const)
		return isConst || f.MayBeSwitched(used)
	case *ast.Branch:
		cond = n.When
	case ast.Stmt:
		cond = conditionOf(n)
	}
	return cond != nil && f.SwitchedOff(cond)
}

// conditionOf is the condition under which a statement runs its body, or nil.
func conditionOf(s ast.Stmt) ast.Expr {
	switch s := s.(type) {
	case *ast.If:
		return s.Cond
	case *ast.While:
		return s.Cond
	case *ast.Body, *ast.For, *ast.Match, *ast.Either, *ast.Try, *ast.Given:
		// No one condition guards the bodies of these.
	case *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.Assert, *ast.Choose, *ast.Mark, *ast.Defer,
		*ast.Break, *ast.Continue, *ast.Return, *ast.Fail, *ast.Expect, *ast.BadStmt:
		// These have no body.
	}
	return nil
}
