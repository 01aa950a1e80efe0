// Package catalog describes the built-in steps to people and agents, and says which connections a flow needs.
package catalog

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/binding"
)

// Step is the contract of a built-in step.
type Step struct {
	Name    string          `json:"name"`
	Summary string          `json:"summary"`
	Params  []binding.Param `json:"params"`
	// Output says what it gives. It is empty for a step that gives nothing.
	Output string `json:"output,omitempty"`
	// Fails lists the marks that it may fail with. It takes the first that applies and that its block has.
	Fails []Failure `json:"fails,omitempty"`
	// Effect says that calling it twice is not the same as calling it once.
	Effect bool `json:"effect"`
	// Connects says that it takes `using`.
	Connects bool `json:"connects"`
	// Example is a whole model.
	Example string `json:"example"`
}

// Failure is a way in which a step fails.
type Failure struct {
	Mark string `json:"mark"`
	When string `json:"when"`
}

// Lookup finds a built-in step.
func Lookup(name string) (Step, bool) {
	steps := Steps()
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return steps[i], true
	}
	return Step{}, false
}

// Search returns the steps whose name, summary or parameters mention every word of the query.
func Search(query string) []Step {
	return slices.DeleteFunc(Steps(), func(s Step) bool {
		about := s.Name + " " + s.Summary
		for _, param := range s.Params {
			about += " " + param.Name
		}
		about = strings.ToLower(about)
		return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool {
			return !strings.Contains(about, word)
		})
	})
}
