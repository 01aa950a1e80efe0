package typecheck

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// header holds the state of checking one behaviour's clauses.
type header struct {
	*unit
	self   *Behaviour
	first  map[ast.ClauseKeyword]*ast.Clause // the first clause of each kind
	listed effectSet                         // the fields that `reads` and `writes` list
}

// clauseRules says which behaviours take a clause, and whether they may repeat it.
func clauseRules(keyword ast.ClauseKeyword) (kinds []ast.BehaviourKind, repeats bool) {
	switch keyword {
	case ast.ClauseWhen:
		return []ast.BehaviourKind{ast.Block, ast.Flow, ast.Action}, true
	case ast.ClauseReads, ast.ClauseWrites:
		return []ast.BehaviourKind{ast.Block, ast.Action}, true
	case ast.ClauseRequires, ast.ClauseEnsures, ast.ClauseUsing:
		return []ast.BehaviourKind{ast.Block}, true
	case ast.ClauseLimit:
		return []ast.BehaviourKind{ast.Flow, ast.Action}, false
	case ast.ClauseConcurrency, ast.ClauseBudget, ast.ClauseOnCrash:
		return []ast.BehaviourKind{ast.Flow}, false
	case ast.ClauseKey:
		return []ast.BehaviourKind{ast.Flow, ast.Block}, false
	case ast.ClauseVia, ast.ClausePatient, ast.ClauseIdempotent:
		return []ast.BehaviourKind{ast.Block}, false
	}
	panic("typecheck: unknown clause " + keyword)
}

// clause checks one clause, and records what it says in the behaviour.
func (h *header) clause(clause *ast.Clause) {
	self := h.self
	keyword := keywordOf(clause, string(clause.Keyword))
	kinds, repeats := clauseRules(clause.Keyword)
	if !h.within(kinds...) {
		h.errorf(BadClause, keyword, "%s cannot take `%s`, which is for %s",
			describe(self), clause.Keyword, listKinds(kinds))
		return
	}
	if first := h.first[clause.Keyword]; first == nil {
		h.first[clause.Keyword] = clause
	} else if !repeats {
		d := h.errorf(Duplicate, keyword, "%s already has `%s`", describe(self), clause.Keyword)
		note(d, first, "it is given here")
	}
	switch clause.Keyword {
	case ast.ClauseReads:
		h.frame(clause, read)
	case ast.ClauseWrites:
		h.frame(clause, written)
	case ast.ClauseWhen:
		h.conjunct(&self.When, clause, inGuard)
	case ast.ClauseRequires:
		h.conjunct(&self.Requires, clause, inPrecondition)
	case ast.ClauseEnsures:
		h.conjunct(&self.Ensures, clause, inOutcome)
	case ast.ClausePatient:
		self.Patient = true
	case ast.ClauseIdempotent:
		self.Idempotent = true
	case ast.ClauseLimit:
		self.Limit = h.quota(clause)
	case ast.ClauseConcurrency:
		self.Concurrency = h.quota(clause)
	case ast.ClauseBudget:
		self.Budget = h.quota(clause)
	case ast.ClauseOnCrash:
		h.crashPolicy(clause)
	case ast.ClauseKey:
		h.key(clause)
	case ast.ClauseVia, ast.ClauseUsing:
		h.binding(clause)
	}
}

// frame records the fields that a `reads` or `writes` clause lists. checkFrame later holds the body to them.
func (h *header) frame(clause *ast.Clause, how effect) {
	for _, name := range clause.Names {
		if field, ok := resolveAs[*Field](h.checker, name, "state field", h.globals); ok {
			h.listed.add(field, how)
		}
	}
}

// conjunct checks the condition of a clause that may be repeated, and adds it to the list of its kind.
func (h *header) conjunct(list *[]ast.Expr, clause *ast.Clause, where place) {
	h.place = where
	h.condition(clause.Value)
	*list = append(*list, clause.Value)
}

// quota checks a `limit`, `concurrency` or `budget` clause.
func (h *header) quota(clause *ast.Clause) *Quota {
	n := h.bound(clause.Value, "the "+string(clause.Keyword))
	return &Quota{N: int64(n), Each: clause.Each, Aborts: clause.Aborts}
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

// key checks a `key` clause, whose names are parameters that can be compared.
func (h *header) key(clause *ast.Clause) {
	if h.within(ast.Block) {
		h.requireExtern(clause)
	}
	for _, name := range clause.Names {
		param, ok := resolveAs[*Local](h.checker, name, "parameter", h.locals)
		switch {
		case !ok:
		case slices.Contains(h.self.Key, param):
			h.errorf(Duplicate, name, "%s is already in the key", name.Name)
		case h.traitsOf(param.Type).hasData:
			d := h.errorf(OpaqueData, name, "%s holds data, so it cannot be a key", name.Name)
			d.Fix = advise("pass an id as well")
		default:
			h.self.Key = append(h.self.Key, param)
		}
	}
}
