package batch

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/cli"
)

// job is one model under one setting of its constants.
type job struct {
	path    string
	defines map[string]string
	err     error // why the path gave no model
}

// settings is the job's -D values, as in "K=1 N=2".
func (j job) settings() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(j.defines)) {
		parts = append(parts, name+"="+j.defines[name])
	}
	return strings.Join(parts, " ")
}

func (j job) title() string { return strings.TrimSpace(j.path + " " + j.settings()) }

// skip is a file that is not run, with the reason.
type skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// plan is what some paths come to.
type plan struct {
	jobs    []job
	skipped []skip
	// sources has every file that was read, so that no output is written over one.
	sources []*ast.File
}

func (c *Command) plan(paths []string) (*plan, error) {
	values, err := parseSweep(c.Source.Defines)
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(c.Scenarios)
	if err != nil {
		return nil, fmt.Errorf("the pattern for scenarios is no regular expression: %w", err)
	}
	candidates, failed := find(paths)
	inParallel(len(candidates), c.workers(), func(i int) {
		candidate := candidates[i]
		candidate.files, candidate.problems = c.Source.Parser.Files(candidate.path, c.Source.Read)
	})
	parts := onlyImported(candidates, c.Source.Options)

	p := &plan{jobs: failed, skipped: []skip{}}
	var settable []string
	anyBroken := len(failed) > 0
	for _, candidate := range candidates {
		p.sources = append(p.sources, candidate.files...)
		if importer := parts[candidate]; importer != nil {
			p.skipped = append(p.skipped, skip{candidate.path, "imported by " + importer.path})
			continue
		}
		if c.Scenarios != "" && candidate.lacksScenario(pattern) {
			p.skipped = append(p.skipped, skip{candidate.path, "no scenario matches"})
			continue
		}
		anyBroken = anyBroken || candidate.problems.HasErrors()
		names := candidate.settable()
		settable = append(settable, names...)
		for _, defines := range values.combinations(names) {
			p.jobs = append(p.jobs, job{path: candidate.path, defines: defines})
		}
	}
	if len(p.jobs) == 0 {
		return nil, fmt.Errorf("no scenario of any model matches %q", c.Scenarios)
	}
	err = values.requireAmong(settable)
	if err != nil && anyBroken {
		// The name may be in what could not be read. That fails the batch too, and its cause must be shown.
		cli.Warn("fgc", err.Error())
		return p, nil
	}
	return p, err
}

// lacksScenario reports whether it is certain that none of the model's scenarios matches.
func (c *candidate) lacksScenario(pattern *regexp.Regexp) bool {
	if c.problems.HasErrors() {
		return false
	}
	matches := func(scenario *ast.Scenario) bool { return pattern.MatchString(scenario.Name.Name) }
	return !slices.ContainsFunc(declared[*ast.Scenario](c.files...), matches)
}
