package host

import (
	"fmt"
	"os"
	"slices"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
)

// Known is a version of a model that has been executed.
type Known struct {
	// Name is the one that its instances have, and OwnName says that it comes from a `model` line.
	Name    string `json:"name"`
	OwnName bool   `json:"own_name,omitempty"`
	Path    string `json:"path"`
	Hash    string `json:"hash"`
	// Steps names its flows, actions and blocks.
	Steps []string `json:"steps"`
}

// KnownOf describes a model.
func KnownOf(m *compile.Model) Known {
	return Known{Name: m.Model, OwnName: m.HasOwnName(), Path: m.Source.Path, Hash: m.Hash, Steps: m.StepNames()}
}

// IsGone reports whether the model's file no longer exists.
func (k Known) IsGone() bool {
	_, err := os.Stat(k.Path)
	return err != nil
}

// SameFile reports whether two models come from one file.
func (k Known) SameFile(other Known) bool {
	own, err := os.Stat(k.Path)
	others, otherErr := os.Stat(other.Path)
	return err == nil && otherErr == nil && os.SameFile(own, others)
}

// Resembles reports whether one model could be an edit of another: they have a flow, action or block in common.
func (k Known) Resembles(other Known) bool {
	return slices.ContainsFunc(k.Steps, func(step string) bool { return slices.Contains(other.Steps, step) })
}

// NameAmong finds the name of a model's instances, given the versions that have been executed, newest first. A model
// with no `model` line keeps the name that it was first executed under. Where that takes a guess, it is an error:
// a wrong one would forget what has been done, or mix two models up. Fresh says that a new name is meant.
func (k Known) NameAmong(earlier []Known, fresh bool) (string, error) {
	name := k.Name
	if !k.OwnName {
		name = k.inheritedName(earlier)
	}
	newest := slices.IndexFunc(earlier, func(other Known) bool { return other.Name == name })
	if newest >= 0 {
		return name, k.checkShared(earlier[newest], earlier)
	}
	seen := map[string]bool{}
	for _, other := range earlier {
		renamed := k.SameFile(other) || !k.OwnName && other.IsGone()
		if renamed && !fresh && !seen[other.Name] && k.Resembles(other) {
			return "", fmt.Errorf("%w: %s may be model %s, which was executed from %s. If it is, give it the line `model %[3]s`. "+
				"If it is to begin with no memory of that, say so with --fresh", durable.ErrBadInput, k.Path, other.Name, other.Path)
		}
		seen[other.Name] = true
	}
	return name, nil
}

// inheritedName is the name under which the same file, or else the same text, was executed.
func (k Known) inheritedName(earlier []Known) string {
	if i := slices.IndexFunc(earlier, func(other Known) bool { return !other.OwnName && k.SameFile(other) }); i >= 0 {
		return earlier[i].Name
	}
	if i := slices.IndexFunc(earlier, func(other Known) bool { return other.Hash == k.Hash }); i >= 0 {
		return earlier[i].Name
	}
	return k.Name
}

// checkShared refuses a model with no `model` line whose name was last used by another text in another file.
func (k Known) checkShared(last Known, earlier []Known) error {
	usedBefore := slices.ContainsFunc(earlier, func(other Known) bool { return other.Name == last.Name && k.SameFile(other) })
	if k.OwnName || k.Hash == last.Hash || k.SameFile(last) || usedBefore && last.IsGone() {
		return nil
	}
	return fmt.Errorf("%w: the name %s belongs to %s, and %s would have the same name: give one a `model` line of its own, "+
		"or if they are one model give it the line `model %[2]s`", durable.ErrBadInput, last.Name, last.Path, k.Path)
}
