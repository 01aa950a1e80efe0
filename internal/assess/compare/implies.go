package compare

// Whether new conditions imply an old one is asked of the checker itself, with a model that has no behaviour and whose
// fields start with any value. So the answer holds for whatever the behaviour becomes.

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// answer says whether an implication holds. The answer for several together is the greatest.
type answer int

const (
	notAsked answer = iota
	yes
	cannotTell
	no
)

// implicationCap is how many combinations of values are tried.
const implicationCap = 2_000_000

func (c *comparison) abstractWriter() *writer {
	w := c.writer(nil)
	w.abstract = true
	return w
}

func conjuncts(e ast.Expr) []ast.Expr {
	if and, ok := ast.Unparen(e).(*ast.Binary); ok && and.Op == "&&" {
		return append(conjuncts(and.X), conjuncts(and.Y)...)
	}
	return []ast.Expr{e}
}

// conditionImplied says whether some new conditions together imply an old one.
func (c *comparison) conditionImplied(premises []ast.Expr, conclusion ast.Expr) answer {
	return c.implies(c.new, premises, c.old, conclusion)
}

func (c *comparison) implies(from *version, premises []ast.Expr, to *version, conclusion ast.Expr) answer {
	stated := map[string]bool{}
	for _, premise := range premises {
		for _, part := range conjuncts(premise) {
			stated[c.meaning(from, part)] = true
		}
	}
	// Adding a conjunct is the usual way to strengthen, and needs no search however large the state is.
	if !slices.ContainsFunc(conjuncts(conclusion), func(part ast.Expr) bool { return !stated[c.meaning(to, part)] }) {
		return yes
	}
	w := c.abstractWriter()
	var texts []string
	for _, premise := range premises {
		texts = append(texts, w.text(from, premise))
	}
	return w.ask(texts, w.text(to, conclusion))
}

// ask searches for values that make the premises true and the conclusion false.
func (w *writer) ask(premises []string, conclusion string) answer {
	question := "invariant Implied: true"
	for _, premise := range premises {
		question += " && (" + oneLine(premise) + ")"
	}
	question += " implies (" + oneLine(conclusion) + ")"
	added, problems := w.addedFile(append(w.decls, question))
	if problems.HasErrors() {
		return cannotTell
	}
	files := append(keepDecls(w.new.Files, isVocabulary), added)
	m, _ := w.new.program.Variant(files, w.new.program.Source.Options)
	if m == nil {
		return cannotTell
	}
	options := w.options
	options.Engine = verify.Interpreted
	options.MaxStates = implicationCap
	options.First = true
	r, err := m.Search(w.ctx, options)
	switch {
	case err != nil:
		return cannotTell
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == machine.KindInvariant }):
		return no
	case len(r.Findings) > 0 || r.Stopped != "":
		return cannotTell
	}
	return yes
}

func isVocabulary(decl ast.Decl) bool {
	return is[*ast.ConstDecl](decl) || is[*ast.TypeDecl](decl) || is[*ast.EnumDecl](decl) || is[*ast.IDDecl](decl) ||
		is[*ast.RecordDecl](decl)
}

// propertyImplied says whether the new properties ask all that an old one did.
func (c *comparison) propertyImplied(p *typecheck.Property) answer {
	// An invariant holds in resting states too.
	covers := func(now *typecheck.Property) bool {
		return now.Decl.Keyword == p.Decl.Keyword ||
			now.Decl.Keyword == machine.KindInvariant && p.Decl.Keyword == machine.KindSettled
	}
	result := no
	successor := pairOf(c, p)
	if successor != nil && covers(successor) && c.pairParameters(p, successor) {
		result = c.successorImplies(p, successor)
	}
	isOfStates := p.Decl.Keyword == machine.KindInvariant || p.Decl.Keyword == machine.KindSettled
	if result == yes || !isOfStates {
		return result
	}
	// It may have been split, or merged into others.
	w := c.abstractWriter()
	var premises []string
	for _, now := range c.new.Properties {
		shares := slices.ContainsFunc(p.Reads, func(f *typecheck.Field) bool { return slices.Contains(now.Reads, pairOf(c, f)) })
		if covers(now) && (shares || now == successor) {
			premises = append(premises, w.closed(c.new, now))
		}
	}
	if together := w.ask(premises, w.closed(c.old, p)); together != cannotTell {
		return together
	}
	return result
}

// pairParameters pairs those of two properties, if they range over the same values.
func (c *comparison) pairParameters(before, after *typecheck.Property) bool {
	if len(before.Params) != len(after.Params) {
		return false
	}
	for i, param := range before.Decl.Params {
		if !c.sameMeaning(param, after.Decl.Params[i]) {
			return false
		}
		c.pair(before.Params[i], after.Params[i])
	}
	return true
}

func (c *comparison) successorImplies(before, after *typecheck.Property) answer {
	then := before.Decl
	now := after.Decl
	if before.Within >= 0 && (after.Within < 0 || after.Within > before.Within) {
		return no
	}
	result := c.conditionImplied([]ast.Expr{now.Cond}, then.Cond)
	switch {
	case then.Keyword == machine.KindStable:
		// That one condition stays true says nothing of a weaker one.
		return max(result, c.implies(c.old, []ast.Expr{then.Cond}, c.new, now.Cond))
	case then.Premise != nil && now.Premise != nil:
		return max(result, c.implies(c.old, []ast.Expr{then.Premise}, c.new, now.Premise))
	case now.Premise != nil, then.Premise != nil && then.Keyword == machine.KindEventually:
		return no
	}
	return result
}

// closed is a property's condition, for all its arguments.
func (w *writer) closed(v *version, p *typecheck.Property) string {
	var b strings.Builder
	for _, param := range p.Decl.Params {
		domain := param.Domain
		if domain == nil {
			domain = param.Type
		}
		b.WriteString("forall " + w.unused(param.Name.Name) + " in " + w.part(v, domain, p.Decl.Span) + ": ")
	}
	return b.String() + w.part(v, p.Decl.Cond, p.Decl.Span)
}
