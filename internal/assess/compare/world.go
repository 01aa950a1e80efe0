package compare

// What a model says of the world is an assumption, since no fix to the program can change it.

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// isOfWorld reports whether an old behaviour says what the world does. In a model with no flow, actions are the program.
func (c *comparison) isOfWorld(b *typecheck.Behaviour) bool {
	isFlow := func(other *typecheck.Behaviour) bool { return other.Decl.Kind == ast.Flow }
	return b.Decl.Extern || b.Decl.Kind == ast.Action && slices.ContainsFunc(c.old.Behaviours, isFlow)
}

// inputs lists the flows and actions that are gone, which assumes that they never come, or that no longer start as before.
func (c *comparison) inputs() {
	for _, b := range c.old.Behaviours {
		host := pairOf(c, b)
		switch {
		case !isInput(b):
		case host == nil:
			change := &Change{Kind: Assumption, Subject: title(b), How: "removed", Effect: Weakens}
			change.undo = c.writer(nil).addDecl(b.Decl)
			c.add(c.old, b.Ident, change)
		case !isInput(host) || b.Decl.Kind == ast.Flow && host.Decl.Kind == ast.Action:
			c.add(c.new, host.Ident, &Change{
				Kind: Assumption, Subject: title(b), How: "changed", Old: title(b), New: title(host), Effect: Weakens,
				Note: "it no longer runs as it did, by itself and between other steps",
			})
		}
	}
}

// initialStates lists the fields that no longer start with any value, and those that a property reads and that start
// with another.
func (c *comparison) initialStates() {
	for _, before := range c.old.Fields {
		after := pairOf(c, before)
		if after == nil || startsAny(after) {
			continue
		}
		change := &Change{Kind: Assumption, Subject: "start of " + before.Name, Old: shown(before.Decl), New: shown(after.Decl)}
		switch {
		case startsAny(before):
			change.How = "narrowed"
			change.Effect = Weakens
		case c.old.isWatched(before) && !c.sameStart(before.Decl.Init, after.Decl.Init):
			change.How = "changed"
			change.Effect = Keeps
		default:
			continue
		}
		w := c.writer(nil)
		initialiser := after.Decl.Type.Where()
		initialiser.Start = initialiser.End
		if after.Decl.Init != nil {
			initialiser.End = after.Decl.Init.Where().End
		}
		text := ""
		if before.Decl.Init != nil {
			text = " = " + w.inline(before.Decl.Init)
		}
		change.undo = w.put(initialiser, text)
		c.add(c.new, after.Decl, change)
	}
}

func startsAny(f *typecheck.Field) bool { return f.Decl.Init != nil && shown(f.Decl.Init) == "any" }

func (c *comparison) sameStart(before, after ast.Expr) bool {
	if before == nil || after == nil {
		return before == after
	}
	return c.sameText(before, after)
}

// isWatched reports whether a property reads a field.
func (v *version) isWatched(field *typecheck.Field) bool {
	return slices.ContainsFunc(v.Properties, func(p *typecheck.Property) bool { return slices.Contains(p.Reads, field) })
}

// world lists the ways in which actions and extern blocks may do less than they did.
func (c *comparison) world() {
	for _, b := range c.old.Behaviours {
		host := pairOf(c, b)
		if host == nil || host.Decl.Kind != b.Decl.Kind {
			continue
		}
		// A guard that asks for `idle` is `serial` by another name.
		if c.isOfWorld(b) || isInput(b) && c.new.waitsForIdle(host) && !c.old.waitsForIdle(b) {
			c.guard(b, host)
		}
		if c.isOfWorld(b) {
			c.outcomes(b, host)
		}
		if b.Decl.Extern && !host.Decl.Extern {
			undo := c.writer(nil).insert(host.Decl.File, host.Decl.Start, "extern")
			c.add(c.new, host.Ident, &Change{
				Kind: Assumption, Subject: "extern on " + title(b), How: "removed", Effect: Weakens, undo: undo,
			})
		}
	}
}

func (v *version) waitsForIdle(b *typecheck.Behaviour) bool {
	for _, guard := range b.When {
		for o := range v.reach(guard, map[object]bool{}) {
			if is[*typecheck.Builtin](o) && nameOf(o) == "idle" {
				return true
			}
		}
	}
	return false
}

// guard lists a guard that holds its behaviour back where the old one did not.
func (c *comparison) guard(b, host *typecheck.Behaviour) {
	isWrittenAlike := func(before, after ast.Expr) bool { return c.sameText(before, after) && c.sameFuncs(before) }
	if slices.EqualFunc(b.When, host.When, isWrittenAlike) {
		return
	}
	implied := yes
	for _, now := range host.When {
		implied = max(implied, c.implies(c.old, b.When, c.new, now))
	}
	if implied == yes {
		return
	}
	change := c.restoreClause(b, host, ast.ClauseWhen)
	if change == nil {
		return
	}
	change.Kind = Assumption
	change.Subject = "guard of " + title(b)
	change.How = "narrowed"
	if implied == cannotTell {
		change.How = "changed"
		change.Effect = Keeps
	}
}

// sameFuncs reports whether the funcs that an old node rests on are written as they were.
func (c *comparison) sameFuncs(node ast.Node) bool {
	for o := range c.old.reach(node, map[object]bool{}) {
		if is[*typecheck.Func](o) && (c.newOf[o] == nil || !c.sameText(declOf(o), declOf(c.newOf[o]))) {
			return false
		}
	}
	return true
}

// outcomes lists a body that has lost a failure, a branch or an effect, or whose choices or watched effects have
// changed. Any other edit may be a fix, such as a key by which the other side drops a repeat.
func (c *comparison) outcomes(b, host *typecheck.Behaviour) {
	before := b.Decl.Body
	after := host.Decl.Body
	change := &Change{Kind: Assumption, Subject: "outcomes of " + title(b), How: "narrowed", Effect: Weakens}
	change.Old = shown(before)
	change.New = shown(after)
	switch {
	case countOf[*ast.Fail](after) < countOf[*ast.Fail](before):
		change.Subject = "failures of " + title(b)
		change.Old = shown(nodesIn[*ast.Fail](before)...)
		change.New = shown(nodesIn[*ast.Fail](after)...)
	case countOf[*ast.Branch](after) < countOf[*ast.Branch](before):
	case countOf[*ast.Choose](after) < countOf[*ast.Choose](before):
	case effectsIn(after) < effectsIn(before), c.altersWatchedEffect(before, after),
		!slices.EqualFunc(c.old.choicesIn(before), c.new.choicesIn(after), c.sameText):
		change.How = "changed"
		change.Effect = Keeps
	default:
		return
	}
	w := c.writer(host)
	w.edits = append(w.edits, diag.Edit{Span: after.Span, Text: w.text(c.old, before)})
	change.undo = &w.restoration
	c.add(c.new, host.Ident, change)
}

func countOf[N ast.Node](body *ast.Body) int { return len(nodesIn[N](body)) }

// effectsIn counts the statements that may change something.
func effectsIn(body *ast.Body) int { return countOf[*ast.Assign](body) + countOf[*ast.ExprStmt](body) }

// altersWatchedEffect reports whether a write to a field that a property reads is no longer as it was, as when
// `charges += 1` becomes `charges = 1`.
func (c *comparison) altersWatchedEffect(before, after *ast.Body) bool {
	writes := nodesIn[*ast.Assign](after)
	for _, write := range nodesIn[*ast.Assign](before) {
		field, isField := c.old.Uses[nodesIn[*ast.Ident](write)[0]].(*typecheck.Field)
		isSame := func(now *ast.Assign) bool { return c.sameText(write, now) }
		if isField && c.old.isWatched(field) && !slices.ContainsFunc(writes, isSame) {
			return true
		}
	}
	return false
}

// isConstant reports whether an expression rests on no field and no local.
func (v *version) isConstant(e ast.Expr) bool {
	for o := range v.reach(e, map[object]bool{}) {
		if is[*typecheck.Field](o) || is[*typecheck.Local](o) || is[*typecheck.Mark](o) {
			return false
		}
	}
	return true
}

// choicesIn lists what limits the choices of a body, and the conditions that switch a part of it on or off for good.
func (v *version) choicesIn(body *ast.Body) (limits []ast.Node) {
	for _, test := range nodesIn[*ast.If](body) {
		if v.isConstant(test.Cond) {
			limits = append(limits, test.Cond)
		}
	}
	for _, branch := range nodesIn[*ast.Branch](body) {
		if branch.When != nil {
			limits = append(limits, branch.When)
		}
	}
	for _, choice := range nodesIn[*ast.Choose](body) {
		limits = append(limits, choice.Domain)
		if choice.Filter != nil {
			limits = append(limits, choice.Filter)
		}
	}
	return limits
}

// worldConstants lists the changed constants that only the world uses.
func (c *comparison) worldConstants() {
	byWorld := map[object]bool{}
	byProgram := map[object]bool{}
	for _, b := range c.old.Behaviours {
		if c.isOfWorld(b) {
			c.old.reach(b.Decl, byWorld)
		} else {
			c.old.reach(b.Decl, byProgram)
		}
	}
	for _, before := range c.old.Consts {
		after := pairOf(c, before)
		isOfWorld := byWorld[before] && !byProgram[before] && !c.sizes[before]
		if !isOfWorld || after == nil || c.listed[before] || c.sameText(before.Decl, after.Decl) {
			continue
		}
		c.add(c.new, after.Decl, &Change{
			Kind: Assumption, Subject: "const " + before.Name, How: "changed", Old: shown(before.Decl.Value),
			New: shown(after.Decl.Value), Effect: Keeps, undo: c.writer(nil).replace(after.Decl.Value, before.Decl.Value),
		})
	}
}
