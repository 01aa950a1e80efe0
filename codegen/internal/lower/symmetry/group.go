// Package symmetry decides whether states that differ only in the names of identities may be treated as one, and
// writes the routines that a search needs to do so. The id types are the scalarsets of Ip and Dill's
// "Better Verification Through Symmetry".
package symmetry

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// maxIdentities bounds an id type that is reduced, because the search sorts all of its identities for every state.
const maxIdentities = 256

// Group is the renamings of identities that a model cannot observe, as far as is known.
// The lowering calls Disable when it meets anything that could tell identities apart.
type Group struct {
	// identities is the id types that are renamed.
	identities []*machine.Type
	// renamed caches Renames.
	renamed map[*machine.Type]bool
	// Obstacle is the first reason why there can be no reduction. It is empty if there is none.
	Obstacle string
	// Fragile says that some fault may depend on the order of identities.
	// A search that finds a fault must then be repeated without the reduction.
	Fragile bool
}

// NewGroup returns the group that renames a model's id types.
func NewGroup(model *typecheck.Model) *Group {
	g := &Group{renamed: map[*machine.Type]bool{}}
	for _, name := range model.TypeNames {
		t := name.Type
		isAlias := t.Name != name.Name
		if t.Kind == machine.ID && !isAlias && t.Count > 1 && t.Count <= maxIdentities {
			g.identities = append(g.identities, t)
		}
	}
	return g
}

// Disable rules out the reduction. The first reason is the one that users see.
func (g *Group) Disable(reason string) {
	if g.Obstacle == "" {
		g.Obstacle = reason
	}
}

// IdentityCount is the number of identities that are renamed, of all types.
func (g *Group) IdentityCount() (count int) {
	for _, t := range g.identities {
		count += t.Count
	}
	return count
}

// firstIdentity is where an id type's identities begin among all that are renamed, or -1.
func (g *Group) firstIdentity(t *machine.Type) (first int) {
	for _, id := range g.identities {
		if t.Kind == machine.ID && t.Name == id.Name {
			return first
		}
		first += id.Count
	}
	return -1
}

// Renames reports whether a renaming can change values of a type. It is false once the reduction is disabled.
func (g *Group) Renames(t *machine.Type) bool {
	if g.Obstacle != "" || len(g.identities) == 0 || t.Width == 0 {
		return false
	}
	found, known := g.renamed[t]
	if !known {
		found = t.Mentions(func(t *machine.Type) bool { return g.firstIdentity(t) >= 0 })
		g.renamed[t] = found
	}
	return found
}

// Reorders reports whether a renaming can change the order in which the members of d are visited.
func (g *Group) Reorders(d pack.Domain) bool { return d.Sorted() && g.Renames(d.Elem) }

func allFields(fields []machine.Field, test func(*machine.Type) bool) bool {
	return !slices.ContainsFunc(fields, func(f machine.Field) bool { return !test(f.Type) })
}

// renamedFields lists the fields that a renaming can change.
func (g *Group) renamedFields(fields []machine.Field) []machine.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f machine.Field) bool { return !g.Renames(f.Type) })
}

// single reports whether a value of type t is known to hold at most one identity.
func (g *Group) single(t *machine.Type) bool {
	if !g.Renames(t) {
		return true
	}
	switch t.Kind {
	case machine.ID:
		return true
	case machine.Optional:
		return g.single(t.Elem)
	case machine.Union:
		return allFields(t.Fields, g.single)
	case machine.Record:
		holders := g.renamedFields(t.Fields)
		return len(holders) == 1 && g.single(holders[0].Type)
	case machine.Map, machine.Set, machine.List, machine.Bag:
		// A collection may hold several.
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.Data:
		panic(holdsNoIdentity(t))
	}
	return false
}

// separable reports whether a value of type t is known never to tie one identity to another.
// A signature then says all that there is to say about each identity.
func (g *Group) separable(t *machine.Type) bool {
	if g.single(t) {
		return true
	}
	switch t.Kind {
	case machine.Record, machine.Union:
		return allFields(t.Fields, g.separable)
	case machine.Map:
		if g.Renames(t.Key) {
			return g.single(t.Key) && !g.Renames(t.Elem)
		}
		return g.separable(t.Elem)
	case machine.Set, machine.Bag:
		return g.single(t.Elem)
	case machine.Optional, machine.List:
		return g.separable(t.Elem)
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.Data, machine.ID:
		// These are single.
	}
	return false
}

// holdsNoIdentity is the message for a type that was taken to be renamed, and cannot be.
func holdsNoIdentity(t *machine.Type) string { return "symmetry: " + t.String() + " holds no identity" }
