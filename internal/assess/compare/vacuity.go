package compare

// A check can be kept word for word and still test nothing, because the behaviour no longer gets to it.

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// vacuity lists the checks that a change of behaviour has left with nothing to judge.
func (c *comparison) vacuity() error {
	if slices.EqualFunc(c.old.behaviourDecls(), c.new.behaviourDecls(), c.sameText) {
		return nil
	}
	c.trueByType()
	// Fewer paths leave code unreached, and a weakening that is listed already may be all that there is to it.
	if slices.ContainsFunc(c.result.Changes, func(change *Change) bool { return change.Effect.isWeakening() }) {
		return nil
	}
	return c.unreached()
}

// behaviourDecls lists the declarations that say which states are reached.
func (v *version) behaviourDecls() []ast.Node {
	var decls []ast.Node
	for _, o := range v.objects {
		if decl := declOf(o); decl != nil && (!isClaim(o) || is[*typecheck.Law](o)) {
			decls = append(decls, decl)
		}
	}
	return decls
}

func emptied(subject string, at report.Place, note string) *Change {
	return &Change{Kind: Check, Subject: subject, How: "emptied", Effect: Weakens, Note: note, Place: at}
}

// running lists the inputs and blocks that a search may have reached. What a constant switches off is no gap, but it
// has no coverage point either.
func (v *version) running(r *report.Report) (found []*typecheck.Behaviour) {
	for _, b := range v.Behaviours {
		kind := "unreached_" + string(b.Decl.Kind)
		isPoint := func(point machine.CoveragePoint) bool { return point.Kind == kind && point.Name == b.Name }
		isGap := func(gap report.Gap) bool { return gap.Kind == kind && gap.Name == b.Name }
		if slices.ContainsFunc(v.program.Schema.CoveragePoints, isPoint) && !slices.ContainsFunc(r.Gaps, isGap) {
			found = append(found, b)
		}
	}
	return found
}

// stopped lists the inputs, and the blocks with checks, that ran and no longer do.
func (c *comparison) stopped(ran, runs []*typecheck.Behaviour) (changes []*Change) {
	for _, b := range ran {
		host := pairOf(c, b)
		if host == nil || slices.Contains(runs, host) {
			continue
		}
		hasChecks := len(host.Requires)+len(host.Ensures)+len(assertionsOf(host)) > 0 || host.Idempotent
		if isInput(host) || hasChecks {
			changes = append(changes, emptied(title(host), c.new.placeOf(host.Ident), "it never runs any more"))
		}
	}
	return changes
}

// isWritten reports whether some blocks or actions can change a field.
func isWritten(field *typecheck.Field, by []*typecheck.Behaviour) bool {
	return slices.ContainsFunc(by, func(b *typecheck.Behaviour) bool {
		return b.Decl.Kind != ast.Flow && slices.Contains(b.Writes, field)
	})
}

// unwritten lists the properties that watch a field which nothing writes any more.
func (c *comparison) unwritten(ran, runs []*typecheck.Behaviour) (changes []*Change) {
	for _, p := range c.new.Properties {
		for _, field := range p.Reads {
			before, existed := c.oldOf[field].(*typecheck.Field)
			if c.kept[p.Decl] && existed && isWritten(before, ran) && !isWritten(field, runs) {
				note := "nothing writes " + field.Name + " any more"
				changes = append(changes, emptied(p.Decl.Keyword+" "+p.Name, c.new.placeOf(p.Decl), note))
			}
		}
	}
	return changes
}

// trueByType lists the properties that no value can break, since a field that they read has lost some.
func (c *comparison) trueByType() {
	hasShrunk := func(field *typecheck.Field) bool {
		before, existed := c.oldOf[field].(*typecheck.Field)
		return existed && !c.sameMeaning(before.Decl.Type, field.Decl.Type) && field.Type.Count < before.Type.Count
	}
	for _, p := range c.new.Properties {
		isOfStates := p.Decl.Keyword == machine.KindInvariant || p.Decl.Keyword == machine.KindSettled
		if !c.kept[p.Decl] || !isOfStates || !slices.ContainsFunc(p.Reads, hasShrunk) {
			continue
		}
		w := c.abstractWriter()
		if w.ask(nil, w.closed(c.new, p)) == yes {
			change := emptied(p.Decl.Keyword+" "+p.Name, c.new.placeOf(p.Decl), "the new types have no value that breaks it")
			c.result.Changes = append(c.result.Changes, change)
		}
	}
}

// unreached searches both versions, and lists what the old one put to the test and the new one does not.
func (c *comparison) unreached() error {
	now, err := c.new.program.Search(c.ctx, c.options)
	if err != nil {
		return err
	}
	if now.Stopped != "" {
		c.result.Notes = append(c.result.Notes, "the search was stopped before it showed that the checks are still reached")
	}
	runs := c.new.running(now)
	gaps := slices.DeleteFunc(slices.Clone(now.Gaps), func(gap report.Gap) bool { return c.emptiedBy(gap) == "" })
	// Most edits lose nothing even if all of the old model ran, and then it need not be searched.
	everything := c.old.running(&report.Report{})
	if len(gaps)+len(c.stopped(everything, runs))+len(c.unwritten(everything, runs)) == 0 {
		return nil
	}
	then, err := c.old.program.Search(c.ctx, c.options)
	if err != nil {
		return err
	}
	ran := c.old.running(then)
	c.result.Changes = slices.Concat(c.result.Changes, c.stopped(ran, runs), c.unwritten(ran, runs))
	for _, gap := range gaps {
		known := slices.IndexFunc(then.Gaps, func(old report.Gap) bool { return c.sameGap(old, gap) })
		if known >= 0 {
			then.Gaps = slices.Delete(then.Gaps, known, known+1)
			continue
		}
		c.result.Changes = append(c.result.Changes, emptied(c.emptiedBy(gap), gap.Place, gap.Message))
	}
	return nil
}

func (c *comparison) sameGap(before, after report.Gap) bool {
	isRenamed := func(o object) bool {
		return nameOf(o) == before.Name && c.newOf[o] != nil && nameOf(c.newOf[o]) == after.Name
	}
	return before.Kind == after.Kind && (before.Kind == report.GapNothingMoves || slices.ContainsFunc(c.old.objects, isRenamed))
}

// emptiedBy names what a gap of the new model leaves untested. It is empty if that is nothing of the old model's.
func (c *comparison) emptiedBy(gap report.Gap) string {
	if gap.Kind == report.GapNothingMoves {
		return "the model"
	}
	for _, p := range c.new.Properties {
		if gap.Kind == "vacuous_premise" && p.Name == gap.Name && c.kept[p.Decl] {
			return p.Decl.Keyword + " " + p.Name
		}
	}
	for _, b := range c.new.Behaviours {
		if gap.Kind == "unreached_branch" && b.Name == gap.Name && c.oldOf[b] != nil && c.losesCheck(b, gap) {
			return title(b)
		}
	}
	return ""
}

// losesCheck reports whether a branch that is never taken has an assert, or a failure of the world. Any other may be
// dead because a fix has made it so.
func (c *comparison) losesCheck(b *typecheck.Behaviour, gap report.Gap) bool {
	isLost := func(node ast.Node) bool {
		hasFailure := b.Decl.Extern && len(nodesIn[*ast.Fail](node)) > 0
		return c.new.placeOf(node) == gap.Place && (hasFailure || slices.ContainsFunc(nodesIn[*ast.Assert](node), canHold))
	}
	return slices.ContainsFunc(nodesIn[ast.Node](b.Decl.Body), isLost)
}

// canHold tells a check from an `assert false`, which is meant never to be reached.
func canHold(a *ast.Assert) bool { return shown(a.Cond) != "false" }
