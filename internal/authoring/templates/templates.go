// Package templates holds the models that `fgc init` starts from. Each has an intent and passes, and has a constant
// that breaks it, with a scenario that expects the failure.
package templates

import (
	"embed"
	"fmt"
	"strings"

	"github.com/fgc/fgc/diag"
)

//go:embed *.flow
var files embed.FS

// Default is the template for someone who has not chosen one.
const Default = "starter"

// Template is a model to start from. Its Summary is its first line.
type Template struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Text    string `json:"-"`
}

// All lists the templates by name.
func All() (all []Template) {
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Template{strings.TrimSuffix(entry.Name(), ".flow"), strings.TrimSpace(first[len("//"):]), string(text)})
	}
	return all
}

// Find is the template with a name, in which a space or an underscore stands for a hyphen.
func Find(name string) (Template, error) {
	wanted := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name))
	var names []string
	for _, t := range All() {
		if t.Name == wanted {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if near := diag.Nearest(wanted, names); near != "" {
		return Template{}, fmt.Errorf("there is no template %q; did you mean %s?", name, near)
	}
	return Template{}, fmt.Errorf("there is no template %q; there are %s", name, strings.Join(names, ", "))
}
