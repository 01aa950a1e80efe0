package batch

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// onlyImported finds the candidates that are parts of other models, and gives each an importer.
func onlyImported(candidates []*candidate, options typecheck.Options) map[*candidate]*candidate {
	// An importer has more files than what it imports, so it is decided first. Of files that import each other,
	// the first is kept, and reports the cycle.
	largestFirst := slices.Clone(candidates)
	slices.SortStableFunc(largestFirst, func(a, b *candidate) int { return cmp.Compare(len(b.files), len(a.files)) })

	options.Defines = nil
	models := checkedModels{options: options, done: map[*candidate]*typecheck.Model{}}
	importers := map[string][]*candidate{}
	parts := map[*candidate]*candidate{}
	for _, c := range largestFirst {
		by := importers[c.identity]
		if len(by) > 0 && !models.needsOwnRun(c, by) {
			parts[c] = by[0]
			continue
		}
		for _, file := range c.files {
			identity := load.Identity(file.Source.Name)
			importers[identity] = append(importers[identity], c)
		}
	}
	return parts
}

// checkedModels typechecks candidates when they are first asked for.
type checkedModels struct {
	options typecheck.Options
	done    map[*candidate]*typecheck.Model
}

// of is the candidate's model, or nil if it has errors.
func (m checkedModels) of(c *candidate) *typecheck.Model {
	model, known := m.done[c]
	if known || c.problems.HasErrors() {
		return model
	}
	model, problems := typecheck.Check(c.files, m.options)
	if problems.HasErrors() {
		model = nil
	}
	m.done[c] = model
	return model
}

// needsOwnRun reports whether an imported file is a whole model with checks, which either is meant to stand alone or
// has no importer that runs those checks as far as it would itself.
func (m checkedModels) needsOwnRun(c *candidate, importers []*candidate) bool {
	if len(c.files) == 0 || !hasChecks(c.files[0]) || m.of(c) == nil {
		return false
	}
	hasName := len(declared[*ast.ModelDecl](c.files[0])) > 0
	if c.named || hasName && checksProgress(c.files[0]) {
		return true
	}
	// A file that has no name and states no bound leaves the bounds to its importers.
	ownsBounds := hasName || len(declared[*ast.Bound](c.files[0])) > 0
	return !slices.ContainsFunc(importers, func(importer *candidate) bool {
		whole := m.of(importer)
		return whole != nil && (!ownsBounds || reachesAsFar(whole, m.of(c)))
	})
}

// hasChecks counts behaviours too, since they hold contracts and asserts, and can fault or get stuck.
func hasChecks(file *ast.File) bool {
	return len(declared[*ast.Property](file)) > 0 || len(declared[*ast.Law](file)) > 0 ||
		len(declared[*ast.Scenario](file)) > 0 || len(declared[*ast.Behaviour](file)) > 0
}

// checksProgress reports whether a file has a check that an importer's steps could help to pass, as an action does
// that frees a run which is stuck. More steps can only break the other checks.
func checksProgress(file *ast.File) bool {
	isFlow := func(b *ast.Behaviour) bool { return b.Kind == ast.Flow }
	isProgress := func(p *ast.Property) bool { return p.Keyword != "invariant" && p.Keyword != "stable" }
	return slices.ContainsFunc(declared[*ast.Behaviour](file), isFlow) ||
		slices.ContainsFunc(declared[*ast.Property](file), isProgress)
}

func reachesAsFar(whole, part *typecheck.Model) bool {
	overlaps := part.Serial || !whole.Serial
	return overlaps && whole.Concurrency >= part.Concurrency && whole.Crashes >= part.Crashes
}
