// Package learn is the catalog of all that a model can be made of: constructs, steps, edit operations, templates and
// the codes of diagnostics. Only the constructs' text is its own. The rest comes from the code that it describes.
package learn

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/docs"
	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/explain"
	"github.com/fgc/fgc/internal/authoring/templates"
)

//go:embed constructs.md
var constructs string

// The kinds of entry.
const (
	Construct = "construct"
	Step      = "step"
	Operation = "operation"
	Template  = "template"
	Error     = "error"
)

// Kinds lists the kinds of entry.
func Kinds() []string { return []string{Construct, Step, Operation, Template, Error} }

// Entry is one thing to learn.
type Entry struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Summary  string `json:"summary"`
	Contract string `json:"contract,omitempty"`
	// Example is a whole model, or for an operation its JSON. An error's examples are in its contract.
	Example string `json:"example,omitempty"`
	// Words are the keywords that a construct stands for, besides its name.
	Words []string `json:"-"`
}

// Catalog is a list of entries.
type Catalog []Entry

// All is the whole catalog, with the steps that a program has registered.
func All(registered ...catalog.Step) (all Catalog) {
	for _, section := range sections(constructs) {
		head, body, _ := strings.Cut(section, "\n")
		prose, example, _ := strings.Cut(strings.TrimSpace(body), "```flow\n")
		summary, contract, _ := strings.Cut(prose, "\n")
		words := strings.Split(head, ", ")
		contract = strings.Join(strings.Fields(contract), " ")
		example = strings.TrimSuffix(example, "```")
		all = append(all, Entry{Construct, words[0], summary, contract, example, words[1:]})
	}
	for _, step := range slices.Concat(catalog.Steps(), registered) {
		all = append(all, Entry{
			Kind: Step, Name: step.Name, Summary: step.Summary, Contract: contractOf(step), Example: step.Example,
		})
	}
	for _, k := range edit.Kinds() {
		example, _ := json.Marshal(k.Example)
		all = append(all, Entry{
			Kind: Operation, Name: k.Op, Summary: k.Summary, Contract: k.Signature(), Example: string(example) + "\n",
		})
	}
	for _, t := range templates.All() {
		all = append(all, Entry{Kind: Template, Name: t.Name, Summary: t.Summary, Example: t.Text})
	}
	for _, e := range explain.All() {
		contract := strings.TrimSpace(strings.TrimPrefix(e.Markdown, e.Summary))
		all = append(all, Entry{Kind: Error, Name: string(e.Code), Summary: e.Summary, Contract: contract})
	}
	return all
}

// sections cuts Markdown at its second-level headings. Each begins with its title.
func sections(page string) []string {
	return strings.Split("\n"+strings.ReplaceAll(page, "\r\n", "\n"), "\n## ")[1:]
}

func contractOf(step catalog.Step) string {
	var lines []string
	for _, p := range step.Params {
		need := "optional"
		if p.Required {
			need = "required"
		} else if p.Default != "" {
			need = "default " + p.Default
		}
		lines = append(lines, fmt.Sprintf("%s (%s, %s): %s", p.Name, p.Kind, need, p.Doc))
	}
	lines = append(lines, "Gives "+cmp.Or(step.Output, "nothing")+".")
	for _, failure := range step.Fails {
		lines = append(lines, fmt.Sprintf("Fails with %s when %s.", failure.Mark, failure.When))
	}
	if step.Effect {
		lines = append(lines, "Calling it twice is not the same as calling it once.")
	}
	if step.Connects {
		lines = append(lines, "Takes connections, with `using`.")
	}
	return strings.Join(lines, "\n")
}

// IsCalled reports whether a query is the entry's name, or one of its keywords.
func (e Entry) IsCalled(query string) bool {
	query = strings.ToLower(strings.TrimSpace(query))
	return query == strings.ToLower(e.Name) || slices.Contains(e.Words, query)
}

// Search lists the entries that mention any word of a query, the best first. An empty query has them all.
func (c Catalog) Search(query string) (found Catalog) {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if strings.TrimSpace(query) == "" {
		return c
	}
	scores := make([]int, len(c))
	for _, word := range words {
		weights, entries := make([]int, len(c)), 0
		for i, e := range c {
			weights[i] = e.weight(word)
			entries += min(weights[i], 1)
		}
		// A word counts for more the fewer entries have it.
		for i, weight := range weights {
			scores[i] += 1000 * weight / (entries + 3)
		}
	}
	var order []int
	for i, e := range c {
		if e.IsCalled(query) {
			scores[i] = 1 << 30
		}
		if scores[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return scores[b] - scores[a] })
	for _, i := range order {
		found = append(found, c[i])
	}
	return found
}

func (e Entry) weight(word string) int {
	has := func(text string) bool { return len(word) > 2 && strings.Contains(strings.ToLower(text), word) }
	switch {
	case e.IsCalled(word):
		return 8
	case has(e.Name):
		return 4
	case has(e.Summary):
		return 3
	case has(e.Contract), e.Kind != Error && has(e.Example):
		return 1
	}
	return 0
}

// Reference is the language reference, or one section of it.
func Reference(section string) (string, error) {
	if section == "" {
		return docs.Language, nil
	}
	var titles []string
	for _, text := range sections(docs.Language) {
		title, _, _ := strings.Cut(text, "\n")
		titles = append(titles, title)
		if strings.EqualFold(title, section) {
			return "## " + text, nil
		}
	}
	if near := diag.Nearest(section, titles); near != "" {
		return Reference(near)
	}
	return "", fmt.Errorf("the reference has no section %q; it has %s", section, strings.Join(titles, ", "))
}
