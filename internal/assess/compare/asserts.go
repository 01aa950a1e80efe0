package compare

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// assertion is an assert, with where it stands.
type assertion struct {
	*ast.Assert
	body *ast.Body
	// depth is how many bodies enclose it. One that has moved under a condition is no longer the same check.
	depth int
}

func assertionsOf(b *typecheck.Behaviour) (found []assertion) {
	if b == nil {
		return nil
	}
	var open []*ast.Body
	ast.Inspect(b.Decl.Body, func(node ast.Node) bool {
		for len(open) > 0 && !within(node.Where(), open[len(open)-1].Span) {
			open = open[:len(open)-1]
		}
		switch n := node.(type) {
		case *ast.Body:
			open = append(open, n)
		case *ast.Assert:
			found = append(found, assertion{n, open[len(open)-1], len(open)})
		}
		return !is[ast.Expr](node)
	})
	return found
}

func (c *comparison) asserts(b, host *typecheck.Behaviour) {
	come := assertionsOf(host)
	var gone []assertion
	for _, a := range assertionsOf(b) {
		i := slices.IndexFunc(come, func(now assertion) bool {
			return now.depth <= a.depth && c.sameMeaning(a.Assert, now.Assert)
		})
		if i < 0 {
			gone = append(gone, a)
			continue
		}
		c.kept[come[i].Assert] = true
		come = slices.Delete(come, i, i+1)
	}
	subject := "assert in " + title(b)
	for _, a := range gone {
		i := slices.IndexFunc(come, func(now assertion) bool { return now.depth == a.depth })
		if i < 0 {
			change := c.addCheck(subject, a.Assert, nil)
			change.undo = c.reinsert(a, host)
			if change.undo == nil {
				change.obstacle = "the statements around it have changed too"
			}
			continue
		}
		successor := come[i]
		come = slices.Delete(come, i, i+1)
		change := c.addCheck(subject, a.Assert, successor.Assert)
		change.undo = c.writer(host).replace(successor.Assert, a.Assert)
		change.implied = func() answer { return c.conditionImplied([]ast.Expr{successor.Cond}, a.Cond) }
	}
}

// reinsert puts an assert back beside the statement that it stood next to, or else at an end of the behaviour where it
// stood there. It returns nil if there is no such place.
func (c *comparison) reinsert(a assertion, host *typecheck.Behaviour) *restoration {
	if host == nil {
		return nil
	}
	at := slices.Index(a.body.Stmts, ast.Stmt(a.Assert))
	earlier := slices.DeleteFunc(slices.Clone(a.body.Stmts[:at]), isAssert)
	later := slices.DeleteFunc(slices.Clone(a.body.Stmts[at:]), isAssert)
	w := c.writer(host)
	text := w.inline(a.Assert)
	body := host.Decl.Body
	switch {
	case a.depth == 1 && len(earlier) == 0:
		return w.insert(body.File, body.Start+1, text+";")
	case a.depth == 1 && len(later) == 0 && len(body.Stmts) > 0:
		return w.insert(body.File, body.Stmts[len(body.Stmts)-1].Where().End, "; "+text)
	}
	if len(earlier) > 0 {
		if previous := c.onlyMatch(earlier[len(earlier)-1], body); previous != nil {
			return w.insert(body.File, previous.Where().End, "; "+text)
		}
	}
	if len(later) > 0 {
		if next := c.onlyMatch(later[0], body); next != nil {
			return w.insert(body.File, next.Where().Start, text+";")
		}
	}
	return nil
}

func isAssert(s ast.Stmt) bool { return is[*ast.Assert](s) }

// onlyMatch is the one statement in a new body that is written as an old one is, or nil.
func (c *comparison) onlyMatch(before ast.Stmt, body *ast.Body) ast.Stmt {
	matches := slices.DeleteFunc(nodesIn[ast.Stmt](body), func(s ast.Stmt) bool { return !c.sameText(before, s) })
	if len(matches) != 1 {
		return nil
	}
	return matches[0]
}
