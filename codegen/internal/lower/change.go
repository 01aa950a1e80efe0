package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// seemsToChange guesses that a body always changes the state, as it counts or moves an element. A search then does not
// ask whether the successor is the state itself. A wrong guess costs it only a lookup.
func (l *lowering) seemsToChange(body *ast.Body) bool {
	return body != nil && slices.ContainsFunc(body.Stmts, func(s ast.Stmt) bool {
		switch s := s.(type) {
		case *ast.Assign:
			return s.Op != "="
		case *ast.ExprStmt:
			return l.movesElement(s.X)
		case *ast.Let:
			return l.movesElement(s.Value)
		case *ast.Either:
			return !slices.ContainsFunc(s.Branches, func(b *ast.Branch) bool { return !l.seemsToChange(b.Body) })
		}
		return false
	})
}

// movesElement reports whether e calls a method of a list or bag.
func (l *lowering) movesElement(e ast.Expr) bool {
	if call, ok := e.(*ast.Call); ok {
		if method, ok := call.Fun.(*ast.Selector); ok {
			t := l.model.Types[method.X]
			return t != nil && (t.Kind == machine.List || t.Kind == machine.Bag) && method.Name.Name != "clear"
		}
	}
	return false
}
