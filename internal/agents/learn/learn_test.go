package learn_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/agents/learn"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/templates"
	"github.com/fgc/fgc/verify"
)

func reading(text string) func(string) ([]byte, error) {
	return func(string) ([]byte, error) { return []byte(text), nil }
}

func validated(t *testing.T, name, text string) *verify.Model {
	t.Helper()
	m, problems := compile.Validate(verify.Source{Path: "example.flow", Read: reading(text)})
	if len(problems) > 0 {
		t.Errorf("%s:\n%s", name, problems.Text(false))
	}
	return m
}

func TestExamplesCompile(t *testing.T) {
	kinds := map[string]bool{}
	for _, e := range learn.All() {
		if kinds[e.Kind] = true; e.Summary == "" || e.Kind != learn.Error && e.Example == "" {
			t.Errorf("%s %s is not described", e.Kind, e.Name)
		}
		if e.Kind == learn.Construct || e.Kind == learn.Step || e.Kind == learn.Template {
			if m := validated(t, e.Name, e.Example); m != nil && e.Kind == learn.Step && steps.Validate(m.Checked).HasErrors() {
				t.Errorf("the example of %s cannot be bound", e.Name)
			}
		}
	}
	if len(kinds) != len(learn.Kinds()) {
		t.Errorf("the catalog has the kinds %v", kinds)
	}
}

func TestOperationsExamplesApplyInTurn(t *testing.T) {
	starter, _ := templates.Find(templates.Default)
	text := starter.Text
	for _, e := range learn.All() {
		if e.Kind == learn.Operation {
			var operation edit.Operation
			if err := json.Unmarshal([]byte(e.Example), &operation); err != nil {
				t.Fatal(err)
			}
			changed, err := edit.Apply(t.Context(), edit.Files{Read: reading(text), Paths: func() []string { return nil }}, "example.flow", []edit.Operation{operation})
			if err != nil || changed["example.flow"] == text {
				t.Fatalf("%s changes nothing: %v", e.Name, err)
			}
			text = changed["example.flow"]
			validated(t, e.Name, text)
		}
	}
}

func TestEveryKeywordHasAnEntryThatShowsIt(t *testing.T) {
	shown := map[string]bool{"import": true} // an example is one file
	for _, e := range learn.All() {
		if e.Kind != learn.Construct {
			continue
		}
		tokens, _ := grammar.Scan(diag.NewFile("", e.Example))
		for _, word := range append(e.Words, e.Name) {
			if !slices.ContainsFunc(tokens, func(token grammar.Token) bool { return token.Text == word }) && word != "import" {
				t.Errorf("the example of %s has no %s", e.Name, word)
			}
			shown[word] = true
		}
	}
	reference, _ := learn.Reference("")
	keywords := slices.Concat(grammar.ReservedWords, grammar.DeclarationWords, grammar.StatementWords,
		grammar.ClauseWords, grammar.IntentWords)
	for _, word := range keywords {
		if !shown[word] || !strings.Contains(reference, word) {
			t.Errorf("the catalog or the reference lacks %s", word)
		}
	}
}

func TestSearch(t *testing.T) {
	for query, want := range map[string]string{
		"leadsto": "reachable", "HTTP_GET": "http_get", "not-owner": "not-owner", "rename": "rename", "run a program": "command",
		"compensate after an error": "fail", "what happens after a crash?": "crashes", "lock": "when",
	} {
		found := learn.All().Search(query)
		if i := slices.IndexFunc(found, func(e learn.Entry) bool { return e.Name == want }); i < 0 || i > 1 {
			t.Errorf("%q has %s at %d", query, want, i)
		}
	}
}

func TestReferenceSections(t *testing.T) {
	if text, err := learn.Reference("properties"); err != nil || !strings.Contains(text, "### Fairness") || strings.Contains(text, "## Scenarios") {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := learn.Reference("nonsense"); err == nil || !strings.Contains(err.Error(), "Behaviour") {
		t.Errorf("got %v", err)
	}
}
