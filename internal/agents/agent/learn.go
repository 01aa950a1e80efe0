package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/internal/agents/learn"
)

// CatalogRequest searches the catalog.
type CatalogRequest struct {
	Query string `json:"query,omitempty" jsonschema:"a name, a keyword or a few words; empty for the index"`
	Kind  string `json:"kind,omitempty" jsonschema:"only entries of this kind"`
}

// Found has the best entries whole, and a line for each of the next.
type Found struct {
	Entries []learn.Entry `json:"entries,omitempty"`
	More    []string      `json:"more,omitempty"`
}

// How many entries a search gives whole, and how many more it names.
const wholeEntries, namedEntries = 2, 8

// Catalog searches the constructs, steps, operations, templates and codes. The index has codes only when asked.
func (s *Service) Catalog(_ context.Context, request CatalogRequest) (*Found, error) {
	if request.Kind != "" && !slices.Contains(learn.Kinds(), request.Kind) {
		return nil, badRequest("there is no kind %q; there are %s", request.Kind, strings.Join(learn.Kinds(), ", "))
	}
	var registered []catalog.Step
	for _, step := range s.options.Steps {
		registered = append(registered, step.Step)
	}
	isIndex := strings.TrimSpace(request.Query) == ""
	entries := slices.DeleteFunc(learn.All(registered...), func(e learn.Entry) bool {
		return e.Kind != request.Kind && (request.Kind != "" || isIndex && e.Kind == learn.Error)
	}).Search(request.Query)
	if len(entries) == 0 {
		return nil, badRequest("nothing in the catalog mentions %q; with no query it lists all", request.Query)
	}
	found := &Found{}
	for i, e := range entries {
		if !isIndex && (e.IsCalled(request.Query) || i < wholeEntries && !entries[0].IsCalled(request.Query)) {
			found.Entries = append(found.Entries, e)
		} else if isIndex || len(found.More) < namedEntries {
			found.More = append(found.More, e.Kind+" "+strings.Join(append([]string{e.Name}, e.Words...), ", ")+": "+e.Summary)
		}
	}
	return found, nil
}

// ReferenceRequest asks for the language reference.
type ReferenceRequest struct {
	Section string `json:"section,omitempty" jsonschema:"one heading, such as Properties; default all"`
}

// Reference is the language reference.
func (s *Service) Reference(_ context.Context, request ReferenceRequest) (*Text, error) {
	text, err := learn.Reference(request.Section)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	return &Text{text}, nil
}
