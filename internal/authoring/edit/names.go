package edit

import "github.com/fgc/fgc/ast"

// Names are the names that one node introduces. Any of them may be nil.
type Names struct {
	Inside *ast.Ident // a local that is in scope inside the node
	After  *ast.Ident // a local that is in scope after the node
	Mark   *ast.Ident // a mark, which is declared by its first use
}

// Introduces finds the locals and marks that a node itself introduces, leaving out those of its children.
func Introduces(node ast.Node) Names {
	switch n := node.(type) {
	case *ast.Param:
		return Names{After: n.Name}
	case ast.Stmt:
		return introducedByStmt(n)
	case ast.Expr:
		return introducedByExpr(n)
	}
	return Names{}
}

func introducedByStmt(s ast.Stmt) Names {
	switch s := s.(type) {
	case *ast.For:
		return Names{Inside: s.Var}
	case *ast.Let:
		return Names{After: s.Name}
	case *ast.Choose:
		return Names{After: s.Var}
	case *ast.Mark:
		return Names{Mark: s.Name}
	case *ast.Fail:
		return Names{Mark: s.Name}
	case *ast.Assert, *ast.Assign, *ast.BadStmt, *ast.Body, *ast.Break, *ast.Continue, *ast.Defer, *ast.Either,
		*ast.Expect, *ast.ExprStmt, *ast.Given, *ast.If, *ast.Match, *ast.Return, *ast.Try, *ast.While:
		// These only use names.
	}
	return Names{}
}

func introducedByExpr(e ast.Expr) Names {
	switch e := e.(type) {
	case *ast.Quantifier:
		return Names{Inside: e.Var}
	case *ast.BadExpr, *ast.Binary, *ast.BoolLit, *ast.Call, *ast.CollectionType, *ast.Ident, *ast.IfExpr, *ast.Index,
		*ast.IntLit, *ast.ListLit, *ast.MapType, *ast.NoneLit, *ast.OptionalType, *ast.Paren, *ast.Range,
		*ast.Selector, *ast.SetLit, *ast.StringLit, *ast.Unary:
		// These only use names.
	}
	return Names{}
}
