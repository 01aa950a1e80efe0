package ir

import (
	"slices"
)

// Walk visits every statement of body, parents first. It does not follow calls.
func Walk(body []*Stmt, visit func(*Stmt)) {
	for _, s := range body {
		visit(s)
		Walk(s.Body, visit)
		Walk(s.Else, visit)
	}
}

// Contains reports whether any statement of body, at any depth, passes a test. It does not follow calls.
func Contains(body []*Stmt, test func(*Stmt) bool) bool {
	for _, s := range body {
		if test(s) || Contains(s.Body, test) || Contains(s.Else, test) {
			return true
		}
	}
	return false
}

// A Rule returns the statements that take the place of s, which may be none. If replaced is false, s stays.
type Rule func(s *Stmt) (replacement []*Stmt, replaced bool)

// Rewrite applies a rule to every statement of body, in order and inner ones first, so the rule sees a statement with
// its bodies already rewritten. The input is left as it is, and what does not change is shared with the result.
func Rewrite(body []*Stmt, rule Rule) []*Stmt {
	var result []*Stmt // nil until something changes
	for i, original := range body {
		s := rewriteBodies(original, rule)
		replacement, replaced := rule(s)
		if result == nil && (replaced || s != original) {
			result = make([]*Stmt, i, len(body)+len(replacement))
			copy(result, body)
		}
		if replaced {
			result = append(result, replacement...)
		} else if result != nil {
			result = append(result, s)
		}
	}
	if result == nil {
		return body
	}
	return result
}

func rewriteBodies(s *Stmt, rule Rule) *Stmt {
	body := Rewrite(s.Body, rule)
	otherwise := Rewrite(s.Else, rule)
	if slices.Equal(body, s.Body) && slices.Equal(otherwise, s.Else) {
		return s
	}
	changed := *s
	changed.Body = body
	changed.Else = otherwise
	return &changed
}

// FuncRewriter returns a function that applies a rule to a Func and to all that it calls. Each Func is rewritten once,
// however often it is called or passed in, and nil stays nil. The rule is not asked about a Call.
func FuncRewriter(rule Rule) func(*Func) *Func {
	done := map[*Func]*Func{}
	var rewrite func(*Func) *Func
	followCalls := func(s *Stmt) ([]*Stmt, bool) {
		if s.Kind == Call {
			return []*Stmt{{Kind: Call, Func: rewrite(s.Func)}}, true
		}
		return rule(s)
	}
	rewrite = func(f *Func) *Func {
		if f != nil && done[f] == nil {
			done[f] = &Func{Name: f.Name, Body: Rewrite(f.Body, followCalls), Flattened: f.Flattened}
		}
		return done[f]
	}
	return rewrite
}

// Funcs lists the routines and all that they call, once each, in the order in which they are first mentioned.
func (p *Program) Funcs() []*Func {
	var funcs []*Func
	seen := map[*Func]bool{}
	var visit func(*Func)
	visit = func(f *Func) {
		if f == nil || seen[f] {
			return
		}
		seen[f] = true
		funcs = append(funcs, f)
		Walk(f.Body, func(s *Stmt) { visit(s.Func) })
	}
	for _, routine := range p.Routines {
		visit(routine)
	}
	return funcs
}

// Loads visits each Load in e, which may be nil.
func (e *Expr) Loads(visit func(*Expr)) {
	if e == nil {
		return
	}
	if e.Op == Load {
		visit(e)
	}
	e.X.Loads(visit)
	e.Y.Loads(visit)
	e.Z.Loads(visit)
}

// Reads visits the variable of each Load in e, which may be nil.
func (e *Expr) Reads(visit func(*Var)) {
	e.Loads(func(load *Expr) { visit(load.Var) })
}

// Size counts the nodes of e, which may be nil, as a tree.
func (e *Expr) Size() int {
	if e == nil {
		return 0
	}
	return 1 + e.X.Size() + e.Y.Size() + e.Z.Size()
}
