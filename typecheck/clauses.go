package typecheck

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// header is the checking of one behaviour's clauses.
type header struct {
	*unit
	self   *Behaviour
	first  map[string]*ast.Clause // by keyword
	listed effectSet              // by `reads` and `writes`
}

// clauseRules says which behaviours take a clause, and whether they may repeat it.
func clauseRules(keyword string) (kinds []ast.BehaviourKind, repeats bool) {
	switch keyword {
	case "when":
		return []ast.BehaviourKind{ast.Block, ast.Flow, ast.Action}, true
	case "reads", "writes":
		return []ast.BehaviourKind{ast.Block, ast.Action}, true
	case "requires", "ensures", "using":
		return []ast.BehaviourKind{ast.Block}, true
	case "limit":
		return []ast.BehaviourKind{ast.Flow, ast.Action}, false
	case "concurrency", "budget", "on crash", "key":
		return []ast.BehaviourKind{ast.Flow}, false
	}
	return []ast.BehaviourKind{ast.Block}, false
}

func (h *header) clause(clause *ast.Clause) {
	keyword := keywordOf(clause, clause.Keyword)
	self := h.self
	kinds, repeats := clauseRules(clause.Keyword)
	if !h.within(kinds...) {
		h.errorf(BadClause, keyword, "%s cannot take `%s`, which is for %s", describe(self), clause.Keyword, listKinds(kinds))
		return
	}
	if first := h.first[clause.Keyword]; first == nil {
		h.first[clause.Keyword] = clause
	} else if !repeats {
		note(h.errorf(Duplicate, keyword, "%s already has `%s`", describe(self), clause.Keyword), first, "it is given here")
	}
	switch clause.Keyword {
	case "reads":
		h.frame(clause, read)
	case "writes":
		h.frame(clause, written)
	case "when":
		h.conjunct(&self.When, clause, inGuard)
	case "requires":
		h.conjunct(&self.Requires, clause, inPrecondition)
	case "ensures":
		h.conjunct(&self.Ensures, clause, inOutcome)
	case "patient":
		self.Patient = true
	case "idempotent":
		self.Idempotent = true
	case "limit":
		self.Limit = h.quota(clause)
	case "concurrency":
		self.Concurrency = h.quota(clause)
	case "budget":
		self.Budget = h.quota(clause)
	case "on crash":
		h.crashPolicy(clause)
	case "key":
		h.key(clause)
	case "via", "using":
		h.binding(clause)
	}
}

func (h *header) frame(clause *ast.Clause, how effect) {
	for _, name := range clause.Names {
		if field, ok := resolveAs[*Field](h.checker, name, "state field", h.globals); ok {
			h.listed.add(field, how)
		}
	}
}

func (h *header) conjunct(list *[]ast.Expr, clause *ast.Clause, where place) {
	h.place = where
	h.condition(clause.Value)
	*list = append(*list, clause.Value)
}

func (h *header) quota(clause *ast.Clause) *Quota {
	return &Quota{N: int64(h.bound(clause.Value, "the "+clause.Keyword)), Each: clause.Each, Aborts: clause.Aborts}
}

func (h *header) crashPolicy(clause *ast.Clause) {
	policies := []string{"drop", "restart", "resume"}
	for _, name := range clause.Names {
		h.self.OnCrash = name.Name
		if !slices.Contains(policies, name.Name) {
			d := h.errorf(BadClause, name, "a crash policy is drop, restart or resume")
			if near := diag.Nearest(name.Name, policies); near != "" {
				d.Fix = diag.Replace(name.Span, near)
			}
		}
	}
}

func (h *header) key(clause *ast.Clause) {
	for _, name := range clause.Names {
		param, ok := resolveAs[*Local](h.checker, name, "parameter", h.locals)
		switch {
		case !ok:
		case slices.Contains(h.self.Key, param):
			h.errorf(Duplicate, name, "%s is already in the key", name.Name)
		case h.traitsOf(param.Type).hasData:
			h.errorf(OpaqueData, name, "%s holds data, so it cannot be a key", name.Name).Fix = advise("pass an id as well")
		default:
			h.self.Key = append(h.self.Key, param)
		}
	}
}
