package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// essentials are the entries without which an intent is thin.
var essentials = []string{"boundary", "risk", "failure", "harm"}

// review holds a model's checks against its intent.
type review struct {
	*Audit
	model   *typecheck.Model
	visible []*typecheck.Field // the fields that the intent calls visible
}

func (r *review) gap(kind, name string, at ast.Node, format string, args ...any) {
	place := report.Place(r.model.PosOf(at))
	r.Gaps = append(r.Gaps, report.Gap{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...), Place: place})
}

// intent adds the risks, the blindspots and the gaps that follow from the model's intents.
func (r *review) intent() {
	if len(r.model.Intents) == 0 {
		r.Gaps = append(r.Gaps, report.Gap{
			Kind: GapMissingIntent, Name: r.Model,
			Message: "the model has no `intent`, so nothing says which failures it is meant to catch",
		})
		return
	}
	entries := map[string][]*ast.IntentEntry{}
	for _, intent := range r.model.Intents {
		for _, entry := range intent.Entries {
			// An entry with blank text says nothing.
			if entry.Text == nil || strings.TrimSpace(entry.Text.Value) != "" {
				entries[entry.Keyword] = append(entries[entry.Keyword], entry)
			}
		}
	}
	var lacking []string
	for _, keyword := range essentials {
		if entries[keyword] == nil {
			lacking = append(lacking, keyword)
		}
	}
	if len(lacking) > 0 {
		r.gap(GapThinIntent, r.Model, r.model.Intents[0], "the intent is thin: it has no `%s`", strings.Join(lacking, "`, `"))
	}
	for _, name := range namesOf(entries["visible"]) {
		r.visible = append(r.visible, r.model.Uses[name].(*typecheck.Field))
	}
	checks := r.checks()
	for _, name := range namesOf(entries["risk"]) {
		r.risk(name, checks)
	}
	for _, entry := range entries["failure"] {
		r.failure(entry, checks)
	}
	r.exclusions()
	for _, entry := range entries["skip"] {
		for _, name := range entry.Names {
			r.gap(GapSkippedCheck, name.Name, name, "%s is skipped%s", name.Name, because(entry))
		}
	}
	for _, entry := range entries["blindspot"] {
		r.Blindspots = append(r.Blindspots, entry.Text.Value)
	}
}

func namesOf(entries []*ast.IntentEntry) (names []*ast.Ident) {
	for _, entry := range entries {
		names = append(names, entry.Names...)
	}
	return names
}

func because(entry *ast.IntentEntry) string {
	if entry.Because == nil {
		return ", with no reason given"
	}
	return ", because " + entry.Because.Value
}

// failure adds a gap for a `failure` entry, unless something that it names after `caught by` is able to fail.
func (r *review) failure(entry *ast.IntentEntry, checks []check) {
	var reasons []string
	for _, name := range entry.Names {
		if slices.ContainsFunc(checks, func(c check) bool { return c.object == r.model.Uses[name] }) {
			return
		}
		switch object := r.model.Uses[name].(type) {
		case *typecheck.Property:
			reasons = append(reasons, "no mutant breaks "+name.Name)
		case *typecheck.Behaviour:
			// A run that overspends, hangs or lets a failure escape is a finding of its flow.
			if object.Decl.Kind == ast.Flow && (object.Budget != nil || slices.ContainsFunc(object.Calls, mayWaitOrFail)) {
				return
			}
			reasons = append(reasons, name.Name+" has no contract or assert")
		default:
			reasons = append(reasons, name.Name+" expects nothing")
		}
	}
	if len(reasons) == 0 {
		reasons = []string{"say with `caught by` which check does"}
	}
	text := entry.Text.Value
	r.gap(GapUncaughtFailure, text, entry, "nothing catches the failure \"%s\": %s", text, strings.Join(reasons, ", and "))
}

func mayWaitOrFail(b *typecheck.Behaviour) bool {
	return len(b.When) > 0 && !b.Patient || len(b.Fails) > 0
}
