// Package source answers the lowering's questions about the text of a checked model. It writes no IR.
package source

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Folder evaluates a condition that mentions only constants. It is not decided if the evaluation may fault.
type Folder func(cond ast.Expr) (holds, decided bool)

// Facts analyses one model on demand, and remembers its answers.
type Facts struct {
	model *typecheck.Model
	fold  Folder
	// definitions has the expression behind each func and `let` of type bool.
	definitions map[typecheck.Object]ast.Expr
	// These cache decidedName, MayBeSwitched and CallsBehaviour.
	decisions  map[typecheck.Object]decision
	switchable map[typecheck.Object]bool
	calling    map[ast.Expr]bool
	tests      tests
}

// New prepares the analyses of a model that has no errors.
func New(model *typecheck.Model, fold Folder) *Facts {
	f := &Facts{
		model:       model,
		fold:        fold,
		definitions: namedConditions(model),
		decisions:   map[typecheck.Object]decision{},
		switchable:  map[typecheck.Object]bool{},
		calling:     map[ast.Expr]bool{},
	}
	f.findTests()
	return f
}

// Callee is the func, behaviour, type or builtin that a call names.
func (f *Facts) Callee(call *ast.Call) typecheck.Object {
	fun := ast.Unparen(call.Fun)
	if selector, ok := fun.(*ast.Selector); ok {
		return f.model.Uses[selector.Name]
	}
	name, _ := fun.(*ast.Ident)
	return f.model.Uses[name]
}

// CallsBehaviour reports whether e holds a call of a block or a proc.
func (f *Facts) CallsBehaviour(e ast.Expr) bool {
	found, known := f.calling[e]
	if known {
		return found
	}
	if call, ok := e.(*ast.Call); ok {
		_, found = f.Callee(call).(*typecheck.Behaviour)
	}
	// Asking each child in turn fills the cache, which keeps the cost linear for a deep expression.
	ast.Inspect(e, func(n ast.Node) bool {
		child, isExpr := n.(ast.Expr)
		if !isExpr || child == e {
			return true
		}
		found = found || f.CallsBehaviour(child)
		return false
	})
	f.calling[e] = found
	return found
}

// MayJump reports whether s holds a statement that jumps away and that no constant switches off.
// It goes by the source, and not by the code written for it: a block is inlined at each call, and all copies must
// have the same coverage points, whatever their arguments fold away.
func (f *Facts) MayJump(s ast.Stmt) bool {
	found := false
	ast.Inspect(s, func(n ast.Node) bool {
		stmt, isStmt := n.(ast.Stmt)
		if !isStmt {
			_, isExpr := n.(ast.Expr)
			return !isExpr && !found
		}
		switch stmt := stmt.(type) {
		case *ast.Break, *ast.Continue, *ast.Return, *ast.Fail:
			found = true
		case *ast.If:
			holds, decided := f.Decided(stmt.Cond)
			if !decided {
				break
			}
			if holds {
				found = found || f.MayJump(stmt.Then)
			} else if stmt.Else != nil {
				found = found || f.MayJump(stmt.Else)
			}
			return false
		case *ast.Body, *ast.For, *ast.While, *ast.Match, *ast.Either, *ast.Try, *ast.Given:
			// These jump only if a statement inside them does.
		case *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.Assert, *ast.Choose, *ast.Mark, *ast.Defer,
			*ast.Expect, *ast.BadStmt:
			// These hold no statement. The failure of a call is not counted.
		}
		return !found
	})
	return found
}

// IsUnbounded reports whether s is a loop that may go round for ever. The search looks for runs that spin only in
// flows that hold one, so a wrong "no" is a false pass.
func IsUnbounded(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.While:
		return true
	case *ast.For:
		// Its domain is finite, and is fixed before the first turn.
	case *ast.Body, *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.If, *ast.Match, *ast.Either, *ast.Choose, *ast.Try,
		*ast.Break, *ast.Continue, *ast.Return, *ast.Fail, *ast.Assert, *ast.Mark, *ast.Defer,
		*ast.Given, *ast.Expect, *ast.BadStmt:
		// These are no loops.
	}
	return false
}

// HasDefer reports whether body holds a `defer`, at any depth.
func HasDefer(body *ast.Body) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		_, isDefer := n.(*ast.Defer)
		found = found || isDefer
		return !found
	})
	return found
}

// TestsData reports whether a block turns a payload into something that a flow can branch on.
func TestsData(b *typecheck.Behaviour) bool {
	isData := func(t *machine.Type) bool { return t.Kind == machine.Data }
	sees := slices.ContainsFunc(b.Params, func(p *typecheck.Local) bool { return p.Type.Mentions(isData) }) ||
		slices.ContainsFunc(b.Reads, func(f *typecheck.Field) bool { return f.Type.Mentions(isData) })
	return b.Decl.Extern && sees && (len(b.Fails) > 0 || b.Result != nil && !isData(b.Result))
}

// SeemsToChange guesses that a body always changes the state, because it counts or moves an element.
// A search then does not ask whether the successor is the state itself. A wrong guess costs it only a lookup.
func (f *Facts) SeemsToChange(body *ast.Body) bool {
	return body != nil && slices.ContainsFunc(body.Stmts, f.stmtSeemsToChange)
}

func (f *Facts) stmtSeemsToChange(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.Assign:
		return s.Op != "="
	case *ast.ExprStmt:
		return f.movesElement(s.X)
	case *ast.Let:
		return f.movesElement(s.Value)
	case *ast.Either:
		return !slices.ContainsFunc(s.Branches, func(b *ast.Branch) bool { return !f.SeemsToChange(b.Body) })
	case *ast.Body, *ast.If, *ast.Match, *ast.For, *ast.While, *ast.Try, *ast.Given:
		// The guess does not look into these.
	case *ast.Assert, *ast.Break, *ast.Continue, *ast.Return, *ast.Fail, *ast.Choose, *ast.Mark, *ast.Defer,
		*ast.Expect, *ast.BadStmt:
		// These seldom or never change the state.
	}
	return false
}

// movesElement reports whether e calls a method of a list or bag.
func (f *Facts) movesElement(e ast.Expr) bool {
	if call, ok := e.(*ast.Call); ok {
		if method, ok := call.Fun.(*ast.Selector); ok {
			t := f.model.Types[method.X]
			return t != nil && (t.Kind == machine.List || t.Kind == machine.Bag) && method.Name.Name != "clear"
		}
	}
	return false
}
