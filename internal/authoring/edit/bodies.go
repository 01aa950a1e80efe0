package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

const behaviour = "block, flow, proc or action"

func (e *editor) addClause(o Operation) ([]diag.Edit, error) {
	b, err := findA[*ast.Behaviour](e, o.Name, behaviour)
	if err = cmp.Or(err, clauses.admit(o.Text)); err != nil {
		return nil, err
	}
	if len(b.Clauses) == 0 {
		return e.insertBefore(clauses, b.Body.Span, o.Text), nil
	}
	return e.insertAfter(clauses, b.Clauses[len(b.Clauses)-1].Span, o.Text), nil
}

func (e *editor) removeClause(o Operation) ([]diag.Edit, error) {
	b, err := findA[*ast.Behaviour](e, o.Name, behaviour)
	if err != nil {
		return nil, err
	}
	clause, err := pick(b.Clauses, o.Match, o.Occurrence)
	if err != nil {
		return nil, err
	}
	return e.delete(clause.Span), nil
}

// body is what a declaration has in braces: its own items, and those at every depth in source order.
type body struct {
	list
	braces   diag.Span
	own, all []ast.Node
}

func (e *editor) findBody(o Operation) (b body, err error) {
	part, err := Find(e.file, o.Name)
	if err != nil {
		return b, err
	}
	decl, _ := part.Node.(ast.Decl)
	switch d := decl.(type) {
	case *ast.Behaviour:
		b = body{list: statements, braces: d.Body.Span}
	case *ast.Scenario:
		b = body{list: steps, braces: d.Body.Span}
	case *ast.Intent:
		b = body{list: entries, braces: d.Span}
	case nil, *ast.BadDecl, *ast.Bound, *ast.Connection, *ast.ConstDecl, *ast.EnumDecl, *ast.FairMark,
		*ast.FuncDecl, *ast.IDDecl, *ast.Import, *ast.Law, *ast.ModelDecl, *ast.Property, *ast.RecordDecl,
		*ast.StateDecl, *ast.TypeDecl:
		return b, fmt.Errorf("%s has no statements; replace it", part)
	}
	ast.Inspect(part.Node, func(node ast.Node) bool {
		if entry, ok := node.(*ast.IntentEntry); ok {
			b.own = append(b.own, entry)
			b.all = append(b.all, entry)
		} else if inner, ok := node.(*ast.Body); ok {
			for _, statement := range inner.Stmts {
				b.all = append(b.all, statement)
				if inner.Span == b.braces {
					b.own = append(b.own, statement)
				}
			}
		}
		return true
	})
	slices.SortFunc(b.all, func(x, y ast.Node) int { return x.Where().Start - y.Where().Start })
	// A scenario's `given` holds ordinary statements.
	err = b.admit(o.Text)
	if b.list == steps && statements.admit(o.Text) == nil {
		err = nil
	}
	return b, err
}

func (e *editor) insertStatement(o Operation) ([]diag.Edit, error) {
	b, err := e.findBody(o)
	if err != nil {
		return nil, err
	} else if o.Before == "" && o.After == "" {
		if o.Occurrence != 0 {
			return nil, errors.New(`"occurrence" needs "before" or "after"`)
		}
		return appendTo(e, b.list, b.braces, b.own, o.Text)
	}
	neighbour, err := pick(b.all, o.Before+o.After, o.Occurrence)
	if err != nil {
		return nil, err
	}
	return e.insertBeside(b.list, neighbour, o), nil
}

func (e *editor) findStatement(o Operation) (ast.Node, error) {
	b, err := e.findBody(o)
	if err != nil {
		return nil, err
	}
	return pick(b.all, o.Match, o.Occurrence)
}

func (e *editor) replaceStatement(o Operation) ([]diag.Edit, error) {
	statement, err := e.findStatement(o)
	if err != nil {
		return nil, err
	}
	return e.overwrite(statement.Where(), o.Text), nil
}

func (e *editor) removeStatement(o Operation) ([]diag.Edit, error) {
	statement, err := e.findStatement(o)
	if err != nil {
		return nil, err
	}
	return e.delete(statement.Where()), nil
}

// pick finds the item that begins with the words of a text, however they are spaced. Where several do, it takes the
// occurrence, or else the only one that has no more words.
func pick[Item ast.Node](items []Item, start string, occurrence int) (none Item, err error) {
	wanted := words(start)
	var begun, whole []Item
	for _, item := range items {
		own := words(item.Where().Source())
		if len(wanted) > 0 && len(own) >= len(wanted) && slices.Equal(own[:len(wanted)], wanted) {
			begun = append(begun, item)
			if len(own) == len(wanted) {
				whole = append(whole, item)
			}
		}
	}
	switch {
	case len(begun) == 0:
		return none, fmt.Errorf("nothing there begins with %q; it has %s", excerpt(start), quoted(items))
	case occurrence > 0 && occurrence <= len(begun):
		return begun[occurrence-1], nil
	case occurrence == 0 && len(begun) == 1:
		return begun[0], nil
	case occurrence == 0 && len(whole) == 1:
		return whole[0], nil
	}
	return none, fmt.Errorf("%q begins %s; give more of it, or an occurrence from 1 to %d",
		excerpt(start), quoted(begun), len(begun))
}

func words(text string) (words []string) {
	tokens, _ := grammar.Scan(diag.NewFile("", text))
	for _, token := range tokens {
		if token.Text != ";" && strings.TrimSpace(token.Text) != "" {
			words = append(words, token.Text)
		}
	}
	return words
}

func quoted[Item ast.Node](items []Item) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("`%s` on line %d", excerpt(item.Where().Source()), lineOf(item))
	}
	return some(texts)
}
