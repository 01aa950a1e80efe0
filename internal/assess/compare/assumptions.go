package compare

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// assume records an assumption that the new model adds.
func (c *comparison) assume(subject string, node ast.Node, undo *restoration) *Change {
	change := &Change{Kind: Assumption, Subject: subject, How: "added", New: shown(node), Effect: Weakens, undo: undo}
	return c.add(c.new, node, change)
}

func (c *comparison) assumptions() {
	for _, b := range c.new.Behaviours {
		c.behaviourAssumptions(b)
	}
	for _, decl := range declsOf[*ast.FairMark](c.new) {
		c.fairMarks(decl)
	}
	// A model without one of its inputs assumes that it never comes.
	for _, b := range c.old.Behaviours {
		if isInput(b) && c.newOf[b] == nil {
			change := &Change{Kind: Assumption, Subject: title(b), How: "removed", Effect: Weakens}
			change.undo = c.writer(nil).addDecl(b.Decl)
			c.add(c.old, b.Ident, change)
		}
	}
	c.outcomes()
	c.worldConstants()
	c.intent()
}

// outcomes lists the extern blocks that can no longer fail as they could.
func (c *comparison) outcomes() {
	for _, b := range c.old.Behaviours {
		host := pairOf(c, b)
		if !b.Decl.Extern || host == nil {
			continue
		}
		before := nodesIn[*ast.Fail](b.Decl)
		after := nodesIn[*ast.Fail](host.Decl)
		if len(after) >= len(before) {
			continue
		}
		w := c.writer(host)
		body := host.Decl.Body.Span
		w.edits = append(w.edits, diag.Edit{Span: body, Text: w.text(c.old, b.Decl.Body)})
		c.add(c.new, host.Ident, &Change{
			Kind: Assumption, Subject: "failures of " + title(b), How: "narrowed", Old: shown(before...),
			New: shown(after...), Effect: Weakens, undo: &w.restoration,
		})
	}
}

// worldConstants lists the changed constants that only extern blocks and actions use. Where flows stand for the
// program, those say what the world does, and no fix to the program can change that.
func (c *comparison) worldConstants() {
	byWorld := map[object]bool{}
	byProgram := map[object]bool{}
	hasFlow := false
	for _, b := range c.old.Behaviours {
		hasFlow = hasFlow || b.Decl.Kind == ast.Flow
		if b.Decl.Extern || b.Decl.Kind == ast.Action {
			c.old.reach(b.Decl, byWorld)
		} else {
			c.old.reach(b.Decl, byProgram)
		}
	}
	for _, before := range c.old.Consts {
		after := pairOf(c, before)
		isOfWorld := hasFlow && byWorld[before] && !byProgram[before] && !c.sizes[before]
		if !isOfWorld || after == nil || c.listed[before] || c.sameText(before.Decl, after.Decl) {
			continue
		}
		c.add(c.new, after.Decl, &Change{
			Kind: Assumption, Subject: "const " + before.Name, How: "changed", Old: shown(before.Decl.Value),
			New: shown(after.Decl.Value), Effect: Keeps, undo: c.writer(nil).replace(after.Decl.Value, before.Decl.Value),
		})
	}
}

// behaviourAssumptions lists `fair` and `patient`. On a behaviour that is new, they weaken only what rests on them.
func (c *comparison) behaviourAssumptions(b *typecheck.Behaviour) {
	before, existed := c.oldOf[b].(*typecheck.Behaviour)
	add := func(word string, node ast.Node) {
		change := c.assume(word+" on "+title(b), node, c.writer(nil).put(node.Where(), ""))
		change.New = ""
		if !existed {
			change.Effect = Keeps
		}
	}
	if b.Decl.Fair && (!existed || !before.Decl.Fair) {
		keyword := b.Decl.Span
		keyword.End = keyword.Start + len("fair")
		add("fair", keyword)
	}
	if b.Patient && (!existed || !before.Patient) {
		add("patient", clausesOf(b, ast.ClausePatient)[0])
	}
}

func (c *comparison) fairMarks(decl *ast.FairMark) {
	w := c.writer(nil)
	var added []*ast.Ident
	for _, name := range decl.Names {
		if before, existed := c.oldOf[c.new.Uses[name]].(*typecheck.Mark); existed && before.Fair {
			w.decls = append(w.decls, "fair mark "+name.Name)
		} else {
			added = append(added, name)
		}
	}
	if len(added) > 0 {
		c.assume("fair mark "+shown(added...), decl, w.put(decl.Span, "")).New = ""
	}
}

// entries lists the entries of some kinds in a version's intents.
func (v *version) entries(keywords ...string) (found []*ast.IntentEntry) {
	for _, intent := range v.Intents {
		for _, entry := range intent.Entries {
			if slices.Contains(keywords, entry.Keyword) {
				found = append(found, entry)
			}
		}
	}
	return found
}

// intent lists what is newly taken on trust, and what the audit is no longer asked to hold the checks against.
func (c *comparison) intent() {
	trusted := []string{"assume", "skip", "blindspot"}
	before := c.old.entries(trusted...)
	for _, entry := range c.new.entries(trusted...) {
		if !slices.ContainsFunc(before, func(e *ast.IntentEntry) bool { return claim(e) == claim(entry) }) {
			c.assume(entry.Keyword+" in the intent", entry, nil)
		}
	}
	risks := map[string]bool{}
	for _, entry := range c.new.entries("risk") {
		for _, name := range entry.Names {
			risks[name.Name] = true
		}
	}
	for _, entry := range c.old.entries("risk") {
		for _, name := range entry.Names {
			if !risks[name.Name] {
				c.addCheck("risk in the intent", name, nil)
			}
		}
	}
	// A failure is only prose, which may be reworded, so they are counted.
	failures := c.new.entries("failure")
	if lost := c.old.entries("failure"); len(lost) > len(failures) {
		for _, entry := range lost {
			if !slices.ContainsFunc(failures, func(e *ast.IntentEntry) bool { return claim(e) == claim(entry) }) {
				c.addCheck("failure in the intent", entry, nil)
			}
		}
	}
}

// claim is what an entry of an intent says, without its reasons.
func claim(entry *ast.IntentEntry) string {
	if entry.Text != nil {
		return entry.Keyword + " " + entry.Text.Value
	}
	return entry.Keyword + " " + shown(entry.Names...)
}
