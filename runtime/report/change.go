package report

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// longestWhole is the most columns that the old and new values of a collection may take together. Beyond that, only
// their difference is shown.
const longestWhole = 40

// changeOf formats a change. For a collection it also finds the elements that were added or removed.
func changeOf(c machine.Change) Change {
	change := Change{Path: c.Path, From: c.From.String(), To: c.To.String()}
	kind := c.From.Type.Kind
	if kind != machine.Set && kind != machine.Bag && kind != machine.List {
		return change
	}
	before := slices.Collect(c.From.Elements())
	after := slices.Collect(c.To.Elements())
	grown := len(after) - len(before)
	switch {
	case kind != machine.List:
		change.Added = without(after, before)
		change.Removed = without(before, after)
	case grown > 0 && slices.EqualFunc(before, after[:len(before)], machine.Value.Equal):
		change.Added = convert(after[len(before):], machine.Value.String)
	case grown < 0 && slices.EqualFunc(before[-grown:], after, machine.Value.Equal):
		change.Removed = convert(before[:-grown], machine.Value.String)
	}
	return change
}

// without formats the elements of one ascending sequence that another lacks.
func without(all, others []machine.Value) (rest []string) {
	for _, x := range all {
		for len(others) > 0 && others[0].Compare(x) < 0 {
			others = others[1:]
		}
		if len(others) > 0 && others[0].Equal(x) {
			others = others[1:]
		} else {
			rest = append(rest, x.String())
		}
	}
	return rest
}

// String is "n: 0 -> 1", or for a long collection "queue: gains Job3".
func (c Change) String() string {
	var parts []string
	if len(c.Added) > 0 {
		parts = append(parts, "gains "+clip(strings.Join(c.Added, ", ")))
	}
	if len(c.Removed) > 0 {
		parts = append(parts, "loses "+clip(strings.Join(c.Removed, ", ")))
	}
	if len(parts) == 0 || width(c.From)+width(c.To) <= longestWhole {
		return c.Path + ": " + clip(c.From) + " -> " + clip(c.To)
	}
	return c.Path + ": " + strings.Join(parts, " and ")
}
