package format

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/grammar"
)

// role is a set of facts about a token that the tree gives and its text does not.
type role uint16

const (
	tightBefore   role = 1 << iota // no space comes before it: the brace that closes a set, or a map's element type
	tightAfter                     // no space comes after it: a unary operator, or the brace that opens a set
	opensOperand                   // a `(` or `[` that is no call, index or parameter list
	startsItem                     // the first token of a declaration, statement, field, member, arm or entry
	sharesLine                     // an enum's member, which may follow another in tall braces
	afterComma                     // an item that a comma, not a semicolon, separates from the one before
	startsClause                   // the first token of a clause that begins a line
	bracesItems                    // either brace around items
	ownLine                        // the brace after a header of several lines
	continuesItem                  // `else`, `or` or `catch`
)

// roles is indexed as the tokens are.
type roles []role

type roleFinder struct {
	tokens []grammar.Token
	roles  roles
}

// findRoles gives each token its role. It is the only part of the formatter that looks at the tree.
func findRoles(tree *ast.File, tokens []grammar.Token) roles {
	f := &roleFinder{tokens, make(roles, len(tokens))}
	markItems(f, tree.Decls, 0)
	ast.Inspect(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case ast.Decl:
			f.declaration(node)
		case ast.Stmt:
			f.statement(node)
		case ast.Expr:
			f.expression(node)
		}
		return true
	})
	return f.roles
}

// index finds the first token at or after an offset.
func (f *roleFinder) index(offset int) int {
	i, _ := slices.BinarySearchFunc(f.tokens, offset, func(t grammar.Token, offset int) int { return t.Start - offset })
	return i
}

func (f *roleFinder) first(node ast.Node) int { return f.index(node.Where().Start) }

func (f *roleFinder) last(node ast.Node) int { return f.index(node.Where().End) - 1 }

// markItems marks the first token of each item as such, and gives it the roles in more as well.
func markItems[N ast.Node](f *roleFinder, items []N, more role) {
	for _, item := range items {
		f.roles[f.first(item)] |= startsItem | more
	}
}

// markBraces marks the braces that end owner, and the items in them.
func markBraces[N ast.Node](f *roleFinder, owner ast.Node, items []N, more role) {
	markItems(f, items, more)
	open := f.last(owner)
	f.roles[open] |= bracesItems
	if len(items) > 0 {
		open = f.first(items[0])
	}
	for f.tokens[open-1].Text != "{" {
		open--
	}
	f.roles[open-1] |= bracesItems
}

func (f *roleFinder) declaration(decl ast.Decl) {
	switch n := decl.(type) {
	case *ast.EnumDecl:
		markBraces(f, n, n.Members, afterComma|sharesLine)
	case *ast.RecordDecl:
		markBraces(f, n, n.Fields, afterComma)
	case *ast.StateDecl:
		markBraces(f, n, n.Fields, 0)
	case *ast.Connection:
		markBraces(f, n, n.Settings, afterComma)
	case *ast.Intent:
		markBraces(f, n, n.Entries, 0)
	case *ast.Behaviour:
		for _, clause := range n.Clauses {
			if first := f.first(clause); f.tokens[first].StartsLine {
				f.roles[first] |= startsClause
				f.roles[f.first(n.Body)] |= ownLine
			}
		}
	case *ast.BadDecl, *ast.ModelDecl, *ast.Import, *ast.ConstDecl, *ast.TypeDecl, *ast.IDDecl, *ast.FuncDecl,
		*ast.Property, *ast.Law, *ast.Bound, *ast.FairMark, *ast.Scenario:
		// These have no braces but those of a Body, which is marked when it is visited.
	}
}

func (f *roleFinder) statement(stmt ast.Stmt) {
	switch n := stmt.(type) {
	case *ast.Body:
		markBraces(f, n, n.Stmts, 0)
	case *ast.Match:
		markBraces(f, n, n.Arms, afterComma)
	case *ast.If:
		if n.Else != nil {
			f.roles[f.last(n.Then)+1] |= continuesItem
		}
	case *ast.Either:
		for _, branch := range n.Branches[1:] {
			f.roles[f.first(branch)] |= continuesItem
		}
	case *ast.Try:
		for _, catch := range n.Catches {
			f.roles[f.first(catch)] |= continuesItem
		}
	case *ast.BadStmt, *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.For, *ast.While, *ast.Break, *ast.Continue,
		*ast.Assert, *ast.Choose, *ast.Mark, *ast.Return, *ast.Fail, *ast.Defer, *ast.Given, *ast.Expect:
		// These have no braces but those of a Body, and no word that follows a `}`.
	}
}

func (f *roleFinder) expression(expr ast.Expr) {
	switch n := expr.(type) {
	case *ast.Unary:
		f.roles[f.first(n)] |= tightAfter
	case *ast.IntLit:
		if n.Value < 0 {
			f.roles[f.first(n)] |= tightAfter
		}
	case *ast.Paren, *ast.ListLit:
		f.roles[f.first(n)] |= opensOperand
	case *ast.SetLit:
		f.roles[f.first(n)] |= tightAfter
		f.roles[f.last(n)] |= tightBefore
	case *ast.MapType:
		f.roles[f.first(n.Elem)] |= tightBefore
	case *ast.BadExpr, *ast.Ident, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.Binary, *ast.Selector, *ast.Index,
		*ast.Call, *ast.IfExpr, *ast.Quantifier, *ast.Range, *ast.OptionalType, *ast.CollectionType:
		// The text of their tokens is enough to space these.
	}
}

func (r role) has(wanted role) bool { return r&wanted != 0 }

// hugsPrevious reports whether a token follows the one before it with no space.
func hugsPrevious(t grammar.Token, r role) bool {
	switch t.Text {
	case ",", ":", ")", "]", ".", "?", "..", "..<":
		return true
	case "(", "[":
		return r.has(tightBefore) || !r.has(opensOperand)
	}
	return r.has(tightBefore)
}

// hugsNext reports whether no space follows a token.
func hugsNext(t grammar.Token, r role) bool {
	switch t.Text {
	case "(", "[", ".", "..", "..<":
		return true
	}
	return r.has(tightAfter)
}
