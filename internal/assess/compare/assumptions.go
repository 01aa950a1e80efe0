package compare

import (
	"slices"

	"github.com/fgc/fgc/ast"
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
	c.inputs()
	c.initialStates()
	c.world()
	c.worldConstants()
	c.intent()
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
