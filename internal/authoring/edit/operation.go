package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
)

// Operation is one change. Kinds says which fields each takes.
type Operation struct {
	Op         string `json:"op" jsonschema:"the operation's name, such as add, replace or set_constant"`
	Name       string `json:"name,omitempty" jsonschema:"what to change, such as Pay, Job.tries, scenario Broken or intent"`
	Text       string `json:"text,omitempty" jsonschema:"new source"`
	To         string `json:"to,omitempty" jsonschema:"the new name"`
	Match      string `json:"match,omitempty" jsonschema:"how the statement or clause begins"`
	Before     string `json:"before,omitempty" jsonschema:"a name, or how a statement begins"`
	After      string `json:"after,omitempty" jsonschema:"a name, or how a statement begins"`
	Occurrence int    `json:"occurrence,omitempty" jsonschema:"which of several that match, from 1"`
}

// Kind describes a kind of operation.
type Kind struct {
	Op           string
	Needs, Takes []string
	Summary      string
	// Example applies to the starter template, after those of the kinds before it.
	Example Operation
	edits   func(*editor, Operation) ([]diag.Edit, error)
}

// Signature is the operation with its fields: "add(text, before?, after?)".
func (k Kind) Signature() string {
	fields := slices.Clone(k.Needs)
	for _, field := range k.Takes {
		fields = append(fields, field+"?")
	}
	return k.Op + "(" + strings.Join(fields, ", ") + ")"
}

// Kinds lists every kind of operation.
func Kinds() []Kind {
	kind := func(edits func(*editor, Operation) ([]diag.Edit, error), needs, takes, summary string, example Operation) Kind {
		return Kind{example.Op, strings.Fields(needs), strings.Fields(takes), summary, example, edits}
	}
	return []Kind{
		kind((*editor).add, "text", "before after", "Adds declarations, by default at the end.",
			Operation{Op: "add", Text: "enum Tier { Basic }", After: "Request"}),
		kind((*editor).replace, "name text", "", "Replaces a declaration, field or member. Its comment stays, unless the text starts with one.",
			Operation{Op: "replace", Name: "SomeoneBooks", Text: "reachable SomeoneBooks: len(seats) > 0"}),
		kind((*editor).remove, "name", "", "Removes a declaration, field or member, with its comment.",
			Operation{Op: "remove", Name: "scenario Repeated"}),
		kind((*editor).rename, "name to", "", "Renames anything that is declared, and every reference in the workspace.",
			Operation{Op: "rename", Name: "seats", To: "taken"}),
		kind((*editor).setConstant, "name text", "", "Sets a constant, the size of an id type, `crashes` or `concurrency`.",
			Operation{Op: "set_constant", Name: "Request", Text: "3"}),
		kind((*editor).addField, "text", "name", "Adds fields to the state, or to the named record.",
			Operation{Op: "add_field", Text: "asked: bool"}),
		kind((*editor).addMember, "name text", "before after", "Adds members to an enum.",
			Operation{Op: "add_member", Name: "Tier", Text: "Gold"}),
		kind((*editor).addClause, "name text", "", "Adds clauses to the header of a block, flow, proc or action.",
			Operation{Op: "add_clause", Name: "Book", Text: "limit 3 on crash drop"}),
		kind((*editor).removeClause, "name match", "occurrence", "Removes a clause.",
			Operation{Op: "remove_clause", Name: "Book", Match: "limit"}),
		kind((*editor).insertStatement, "name text", "before after occurrence",
			"Inserts statements or intent entries at any depth, by default at the body's end.",
			Operation{Op: "insert_statement", Name: "TakeSeat", Text: "asked = true\nmark tried", Before: "if"}),
		kind((*editor).replaceStatement, "name match text", "occurrence", "Replaces a statement or an intent entry.",
			Operation{Op: "replace_statement", Name: "TakeSeat", Match: "taken.add", Text: "taken += {r}"}),
		kind((*editor).removeStatement, "name match", "occurrence", "Removes a statement or an intent entry.",
			Operation{Op: "remove_statement", Name: "TakeSeat", Match: "mark tried"}),
	}
}

// kind finds the operation's kind, and holds its fields against it.
func (o Operation) kind() (Kind, error) {
	var names []string
	for _, k := range Kinds() {
		names = append(names, k.Op)
		if k.Op == o.Op {
			return k, o.fits(k)
		}
	}
	return Kind{}, fmt.Errorf("there is no such operation; there are %s", strings.Join(names, ", "))
}

func (o Operation) fits(k Kind) error {
	set := func(text string) bool { return strings.TrimSpace(text) != "" }
	given := map[string]bool{
		"name": set(o.Name), "text": set(o.Text), "to": set(o.To), "match": set(o.Match),
		"before": set(o.Before), "after": set(o.After), "occurrence": o.Occurrence != 0,
	}
	for _, field := range slices.Sorted(maps.Keys(given)) {
		switch needed := slices.Contains(k.Needs, field); {
		case needed && !given[field]:
			return fmt.Errorf("%q is missing: want %s", field, k.Signature())
		case given[field] && !needed && !slices.Contains(k.Takes, field):
			return fmt.Errorf("%q does not belong: want %s", field, k.Signature())
		}
	}
	if given["before"] && given["after"] {
		return fmt.Errorf("give %q or %q, not both", "before", "after")
	}
	return nil
}
