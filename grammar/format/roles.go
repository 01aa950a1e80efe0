package format

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/grammar"
)

// role is what the tree says about a token that its text does not.
type role uint16

const (
	tightBefore  role = 1 << iota
	tightAfter        // a unary operator, or the brace that opens a set
	opensOperand      // a `(` or `[` that is no call, index or parameter list
	startsItem        // a declaration, statement, field, member, arm or entry
	sharesLine        // an enum's member, which may follow another in tall braces
	afterComma        // an item that a comma, not a semicolon, separates from the one before
	startsClause
	bracesItems   // either brace around items
	ownLine       // the brace after a header of several lines
	continuesItem // `else`, `or` or `catch`
)

// roles is indexed as the tokens are.
type roles []role

type roleFinder struct {
	tokens []grammar.Token
	roles  roles
}

func findRoles(tree *ast.File, tokens []grammar.Token) roles {
	f := &roleFinder{tokens, make(roles, len(tokens))}
	markItems(f, tree.Decls, 0)
	ast.Inspect(tree, func(node ast.Node) bool {
		f.declaration(node)
		f.statement(node)
		f.expression(node)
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
func (f *roleFinder) last(node ast.Node) int  { return f.index(node.Where().End) - 1 }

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

func (f *roleFinder) declaration(node ast.Node) {
	switch n := node.(type) {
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
	}
}

func (f *roleFinder) statement(node ast.Node) {
	switch n := node.(type) {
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
	case *ast.Catch:
		f.roles[f.first(n)] |= continuesItem
	}
}

func (f *roleFinder) expression(node ast.Node) {
	switch n := node.(type) {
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
	}
}

func (r role) has(wanted role) bool { return r&wanted != 0 }

func hugsPrevious(t grammar.Token, r role) bool {
	switch t.Text {
	case ",", ":", ")", "]", ".", "?", "..", "..<":
		return true
	case "(", "[":
		return r.has(tightBefore) || !r.has(opensOperand)
	}
	return r.has(tightBefore)
}

func hugsNext(t grammar.Token, r role) bool {
	switch t.Text {
	case "(", "[", ".", "..", "..<":
		return true
	}
	return r.has(tightAfter)
}
