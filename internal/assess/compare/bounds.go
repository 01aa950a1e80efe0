package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// findSizes finds what the old model's bounds, the parameters of its inputs and the keys of its maps rest on.
func (c *comparison) findSizes() {
	c.sizes = map[object]bool{}
	size := func(node ast.Node) { c.old.reach(node, c.sizes) }
	for _, file := range c.old.Files {
		for _, id := range nodesIn[*ast.IDDecl](file) {
			size(id)
		}
		for _, bound := range nodesIn[*ast.Bound](file) {
			size(bound)
		}
		for _, m := range nodesIn[*ast.MapType](file) {
			size(m.Key)
		}
	}
	for _, b := range c.old.Behaviours {
		for _, clause := range clausesOf(b, ast.ClauseLimit, ast.ClauseConcurrency) {
			size(clause)
		}
		if isInput(b) {
			for _, param := range b.Decl.Params {
				size(param.Type)
			}
		}
	}
	// A func is never put back as a bound is, so a check that uses one must see its text.
	for _, f := range c.old.Funcs {
		delete(c.sizes, f)
	}
}

func isInput(b *typecheck.Behaviour) bool {
	return b.Decl.Kind == ast.Flow || b.Decl.Kind == ast.Action
}

func (c *comparison) bounds() {
	c.constants()
	c.types()
	c.modelBound("concurrency", c.old.Concurrency, c.new.Concurrency)
	c.modelBound("crashes", c.old.Crashes, c.new.Crashes)
	if c.new.Serial && !c.old.Serial {
		change := &Change{Kind: Bound, Subject: "serial", How: "added", Effect: Weakens}
		change.undo = c.withoutBound("serial")
		c.add(c.new, c.new.boundDecl("serial"), change)
	}
	for _, b := range c.old.Behaviours {
		if host := pairOf(c, b); host != nil && isInput(b) && b.Decl.Kind == host.Decl.Kind {
			c.quotas(b, host)
			c.crashPolicy(b, host)
			c.parameters(b, host)
		}
	}
}

// lower records a bound that was lowered.
func (c *comparison) lower(subject string, at ast.Node, before, after any, undo *restoration) *Change {
	return c.add(c.new, at, &Change{
		Kind: Bound, Subject: subject, How: "lowered", Old: fmt.Sprint(before), New: fmt.Sprint(after),
		Effect: Weakens, undo: undo,
	})
}

// follows reports whether a bound has changed only because something that is already listed has.
func (c *comparison) follows(before, after ast.Node) bool {
	for o := range c.old.reach(before, map[object]bool{}) {
		if c.listed[o] {
			return c.sameText(before, after)
		}
	}
	return false
}

// uses lists what the old model's checks rest on, and what the rest of it does.
func (c *comparison) uses() (byChecks, bySystem map[object]bool) {
	byChecks = map[object]bool{}
	bySystem = map[object]bool{}
	for _, file := range c.old.Files {
		ast.Inspect(file, func(node ast.Node) bool {
			clause, isClause := node.(*ast.Clause)
			switch {
			case is[*ast.Property](node), is[*ast.Law](node), is[*ast.Assert](node), is[*ast.Expect](node),
				isClause && slices.Contains(contractKeywords, clause.Keyword):
				c.old.reach(node, byChecks)
			case is[*ast.Ident](node):
				c.old.reach(node, bySystem)
			case !is[*ast.ConstDecl](node) && !is[*ast.FuncDecl](node) && !is[*ast.Scenario](node):
				return true
			}
			return false
		})
	}
	return byChecks, bySystem
}

// constants lists each number that the system uses and that was lowered, and each changed size that a check rests on.
// Any other constant that changes is a part of the new behaviour, or of a check.
func (c *comparison) constants() {
	byChecks, bySystem := c.uses()
	var edited, derived []*typecheck.Const
	for _, before := range c.old.Consts {
		after := pairOf(c, before)
		switch {
		case after == nil || after.Value == before.Value:
		case c.sameText(before.Decl, after.Decl):
			derived = append(derived, before)
		default:
			edited = append(edited, before)
		}
	}
	for _, before := range append(edited, derived...) {
		after := pairOf(c, before)
		lowered := before.Type.Kind == machine.Range && after.Value < before.Value
		bears := lowered && bySystem[before] || c.sizes[before] && byChecks[before]
		if !bears || c.follows(before.Decl, after.Decl) {
			continue
		}
		c.listed[before] = true
		undo := c.writer(nil).replace(after.Decl.Value, before.Decl.Value)
		change := c.lower("const "+before.Name, after.Decl, shown(before.Decl.Value), shown(after.Decl.Value), undo)
		if !lowered {
			change.How = "changed"
		}
		// A threshold that the system and its checks share may well have been tightened.
		if !lowered || byChecks[before] && !c.sizes[before] {
			change.Effect = Keeps
		}
	}
}

func narrowed(before, after *machine.Type) bool {
	return before.Kind == machine.Range && after.Kind == machine.Range && (after.Lo > before.Lo || after.Hi < before.Hi)
}

func (c *comparison) types() {
	byChecks, _ := c.uses()
	for _, before := range c.old.TypeNames {
		after := pairOf(c, before)
		if after == nil || c.follows(before.Decl, after.Decl) {
			continue
		}
		fewer := after.Type.Count < before.Type.Count
		switch {
		case before.Type.Kind == machine.ID && fewer && !is[*ast.TypeDecl](before.Decl):
			undo := c.writer(nil).replace(after.Decl, before.Decl)
			c.lower("id "+before.Name, after.Decl, before.Type.Count, after.Type.Count, undo)
		case !c.sizes[before]:
			continue
		case is[*ast.EnumDecl](before.Decl) && fewer:
			change := c.lower("enum "+before.Name, after.Decl, shown(before.Decl), shown(after.Decl), nil)
			change.obstacle = "the new behaviour does not know the members that were removed"
		case narrowed(before.Type, after.Type):
			undo := c.writer(nil).replace(after.Decl, before.Decl)
			c.lower("type "+before.Name, after.Decl, before.Type, after.Type, undo)
		case is[*ast.TypeDecl](before.Decl) && byChecks[before] && !c.sameText(before.Decl, after.Decl):
			undo := c.writer(nil).replace(after.Decl, before.Decl)
			change := c.lower("type "+before.Name, after.Decl, before.Type, after.Type, undo)
			change.How = "changed"
			change.Effect = Keeps
		default:
			continue
		}
		c.listed[before] = true
	}
}

// boundDecl is the declaration that settles one of the model's bounds, or else an empty span.
func (v *version) boundDecl(keyword string) ast.Node {
	for _, decl := range declsOf[*ast.Bound](v) {
		if decl.Keyword == keyword {
			return decl
		}
	}
	return diag.Span{}
}

func (c *comparison) withoutBound(keyword string) *restoration {
	w := c.writer(nil)
	for _, decl := range declsOf[*ast.Bound](c.new) {
		if decl.Keyword == keyword {
			w.put(decl.Span, "")
		}
	}
	return &w.restoration
}

func (c *comparison) modelBound(keyword string, before, after int) {
	if after >= before {
		return
	}
	then := c.old.boundDecl(keyword)
	now := c.new.boundDecl(keyword)
	if is[*ast.Bound](then) && is[*ast.Bound](now) && c.follows(then, now) {
		return
	}
	undo := c.withoutBound(keyword)
	undo.decls = append(undo.decls, fmt.Sprint(keyword, " ", before))
	c.lower(keyword, now, before, after, undo)
}

// allowsLess reports whether a quota forbids something that another allowed. A nil quota forbids nothing.
func allowsLess(before, after *typecheck.Quota) bool {
	return after != nil && (before == nil || after.N < before.N || before.Each && !after.Each)
}

func (c *comparison) quotas(b, host *typecheck.Behaviour) {
	if allowsLess(b.Limit, host.Limit) {
		c.restoreClause(b, host, ast.ClauseLimit)
	}
	if b.Concurrency != nil || host.Concurrency != nil {
		before := cmp.Or(b.Concurrency, &typecheck.Quota{N: int64(c.old.Concurrency)})
		after := cmp.Or(host.Concurrency, &typecheck.Quota{N: int64(c.new.Concurrency)})
		if allowsLess(before, after) {
			c.restoreClause(b, host, ast.ClauseConcurrency)
		}
	}
	// A budget is a check, and one that aborts is a bound.
	wasCheck := b.Budget != nil && !b.Budget.Aborts
	aborts := host.Budget != nil && host.Budget.Aborts
	switch {
	case wasCheck && (host.Budget == nil || aborts || host.Budget.N > b.Budget.N):
		if change := c.restoreClause(b, host, ast.ClauseBudget); change != nil {
			change.Kind = Check
			change.How = "loosened"
		}
	case aborts && allowsLess(b.Budget, host.Budget):
		c.restoreClause(b, host, ast.ClauseBudget)
	}
}

func (c *comparison) crashPolicy(b, host *typecheck.Behaviour) {
	if host.OnCrash == "" || host.OnCrash == b.OnCrash {
		return
	}
	change := c.restoreClause(b, host, ast.ClauseOnCrash)
	change.How = "narrowed"
	if b.OnCrash != "" {
		change.How = "changed"
		change.Effect = Keeps
	}
}

// restoreClause records that a behaviour's clause of one kind was lowered. It returns nil if that is listed already.
func (c *comparison) restoreClause(b, host *typecheck.Behaviour, keyword ast.ClauseKeyword) *Change {
	before := clausesOf(b, keyword)
	after := clausesOf(host, keyword)
	if len(before) > 0 && len(after) > 0 && c.follows(before[0], after[0]) {
		return nil
	}
	w := c.writer(host)
	for _, clause := range after {
		w.put(clause.Span, "")
	}
	for _, clause := range before {
		w.addClause(host, w.inline(clause))
	}
	subject := string(keyword) + " of " + title(b)
	return c.lower(subject, host.Ident, shown(before...), shown(after...), &w.restoration)
}

// parameters lists those of an input that take fewer values.
func (c *comparison) parameters(b, host *typecheck.Behaviour) {
	for i, local := range b.Params {
		j := slices.Index(host.Params, pairOf(c, local))
		if j < 0 {
			continue
		}
		before := b.Decl.Params[i]
		after := host.Decl.Params[j]
		restricted := before.Domain == nil && after.Domain != nil
		if !restricted && (!narrowed(local.Type, host.Params[j].Type) || c.follows(before, after)) {
			continue
		}
		w := c.writer(nil)
		domain := ast.Node(before.Type)
		joint := ": "
		if before.Domain != nil {
			domain = before.Domain
			joint = " in "
		}
		undo := w.put(after.Span, after.Name.Name+joint+w.inline(domain))
		c.lower("parameter "+local.Name+" of "+title(b), after, shown(before), shown(after), undo)
	}
}
