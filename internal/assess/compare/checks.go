package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// addCheck records an old check that the new model does not have as it was. Its successor may be nil.
func (c *comparison) addCheck(subject string, before, successor ast.Node) *Change {
	change := &Change{Kind: Check, Subject: subject, How: "removed", Old: shown(before), Effect: Weakens}
	if successor == nil {
		return c.add(c.old, before, change)
	}
	change.How = "changed"
	change.New = shown(successor)
	if c.sameText(before, successor) {
		change.Old, change.New = c.changedDefinitions(before)
	}
	return c.add(c.new, successor, change)
}

// changedDefinitions quotes, in both versions, the definitions that an old node rests on and that were edited.
func (c *comparison) changedDefinitions(node ast.Node) (before, after string) {
	used := c.old.reach(node, map[object]bool{})
	var gone, come []ast.Node
	for _, o := range c.old.objects {
		paired := c.newOf[o]
		if used[o] && isDefinition(o) && paired != nil && !c.sameText(declOf(o), declOf(paired)) {
			gone = append(gone, declOf(o))
			come = append(come, declOf(paired))
		}
	}
	return shown(gone...), shown(come...)
}

// successorOf is the new declaration that an old check has become, or nil. It also says whether the two are the same.
func (c *comparison) successorOf(o object) (successor ast.Node, same bool) {
	successor = declOf(c.newOf[o])
	same = successor != nil && c.sameMeaning(declOf(o), successor)
	if same {
		c.kept[successor] = true
	}
	return successor, same
}

func (c *comparison) properties() {
	for _, p := range c.old.Properties {
		if successor, same := c.successorOf(p); !same {
			change := c.addCheck(p.Decl.Keyword+" "+p.Name, p.Decl, successor)
			change.undo = c.writer(nil).addDecl(p.Decl)
			change.implied = func() answer { return c.propertyImplied(p) }
		}
	}
}

func (c *comparison) behaviourChecks() {
	for _, b := range c.old.Behaviours {
		first := len(c.result.Changes)
		host := pairOf(c, b)
		for _, keyword := range contractKeywords {
			c.contracts(b, host, keyword)
		}
		c.laws(b, host)
		c.asserts(b, host)
		if host == nil {
			for _, change := range c.result.Changes[first:] {
				change.obstacle = "the new model has no " + title(b)
			}
		}
	}
}

var contractKeywords = []ast.ClauseKeyword{ast.ClauseRequires, ast.ClauseEnsures, ast.ClauseIdempotent}

// clausesOf lists a behaviour's clauses of some kinds. The behaviour may be nil.
func clausesOf(b *typecheck.Behaviour, keywords ...ast.ClauseKeyword) (clauses []*ast.Clause) {
	if b == nil {
		return nil
	}
	for _, clause := range b.Decl.Clauses {
		if slices.Contains(keywords, clause.Keyword) {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}

func (c *comparison) contracts(b, host *typecheck.Behaviour, keyword ast.ClauseKeyword) {
	now := clausesOf(host, keyword)
	var premises []ast.Expr
	for _, clause := range now {
		premises = append(premises, clause.Value)
	}
	gone, come := setAside(c, clausesOf(b, keyword), now)
	for i, clause := range gone {
		var successor ast.Node
		if len(come) > 0 {
			successor = come[min(i, len(come)-1)]
		}
		change := c.addCheck(string(keyword)+" of "+title(b), clause, successor)
		if host == nil {
			continue
		}
		w := c.writer(host)
		change.undo = w.addClause(host, w.inline(clause))
		if clause.Value != nil {
			change.implied = func() answer { return c.conditionImplied(premises, clause.Value) }
		}
	}
}

// laws restores a law as a contract. As a law it would abort the very runs that show what the new one lets through.
func (c *comparison) laws(b, host *typecheck.Behaviour) {
	for _, law := range b.Laws {
		successor, same := c.successorOf(law)
		if same {
			continue
		}
		change := c.addCheck("law "+law.Name, law.Decl, successor)
		if host == nil {
			continue
		}
		w := c.writer(host)
		var premises []ast.Expr
		var allowed []string
		for _, now := range host.Laws {
			if now.Decl.Before == law.Decl.Before {
				premises = append(premises, now.Decl.Cond)
				allowed = append(allowed, "("+oneLine(w.text(c.new, now.Decl.Cond))+")")
			}
		}
		condition := w.inline(law.Decl.Cond)
		switch {
		case law.Decl.Before:
			change.undo = w.addClause(host, "requires "+condition)
		case host.Decl.Extern && len(allowed) > 0:
			// After an extern block, `ensures` is judged before the laws have aborted anything.
			change.undo = w.addClause(host, fmt.Sprintf("ensures %s implies (%s)", strings.Join(allowed, " && "), condition))
		default:
			change.undo = w.addClause(host, "ensures "+condition)
		}
		change.implied = func() answer { return c.conditionImplied(premises, law.Decl.Cond) }
	}
}
