package adoption

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/verify"
)

const baselineFolder = ".fgc/adoption"

// baseline is the project's flows as a task began. It has them all, since a task may name its models only at its end.
type baseline struct {
	Version int                `json:"version"`
	Sources workspace.Snapshot `json:"sources"`
}

// baselineFile hashes the id, which comes from a record that anyone may have written.
func baselineFile(id string) string { return baselineFolder + "/" + workspace.VersionOf(id) + ".json" }

func (l Log) keepBaseline(task Task) error {
	w, err := workspace.Open(l.Dir, nil)
	if err != nil {
		return err
	}
	defer w.Close()
	sources := workspace.Snapshot{}
	for _, file := range w.View().Flows() {
		sources[file.Name] = []byte(file.Text)
	}
	for _, model := range task.Models {
		sources.Add(l.Dir, l.modelPath(model), l.Read)
	}
	content, err := json.Marshal(baseline{Version, sources})
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(l.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(baselineFolder, 0o777); err != nil {
		return err
	}
	// The copies must not travel with a checkout, where the flows themselves may not.
	if err := root.WriteFile(baselineFolder+"/.gitignore", []byte("*\n"), 0o666); err != nil {
		return err
	}
	return root.WriteFile(baselineFile(task.ID), content, 0o600)
}

// readBaseline returns nil for a task that was begun elsewhere, or with no baseline.
func (l Log) readBaseline(id string) (workspace.Snapshot, error) {
	file, err := os.OpenInRoot(l.Dir, baselineFile(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var b baseline
	if err := json.NewDecoder(file).Decode(&b); err != nil {
		return nil, fmt.Errorf("%s is damaged; move it away to go on without it", baselineFile(id))
	}
	return b.Sources, nil
}

// review says what a task did to a model's checks. It is nil for a model that the task made, or whose checks it kept.
func (l Log) review(ctx context.Context, id string, m *verify.Model, options verify.Options) (*compare.Summary, error) {
	sources, err := l.readBaseline(id)
	if err != nil {
		return nil, err
	}
	if sources == nil {
		const lost = "undecided: there is no copy of the model as the task began"
		return &compare.Summary{Verdict: compare.Undecided, Changes: []string{lost}}, nil
	}
	before, existed := sources.Source(l.Dir, m.Source.Path)
	if !existed {
		return nil, nil
	}
	result, err := compare.Since(ctx, before, m, options)
	if err != nil || len(result.Changes)+len(result.Notes) == 0 {
		return nil, err
	}
	return result.Summary(), nil
}

// reviewOthers adds what has happened to the checks of the flows that were not examined, since whoever weakens or
// deletes one need not name it.
func (l Log) reviewOthers(ctx context.Context, task *Task, examined []string, options verify.Options) error {
	sources, err := l.readBaseline(task.ID)
	if err != nil {
		return err
	}
	covered := workspace.Snapshot{}
	for _, name := range examined {
		covered.Add(l.Dir, l.modelPath(name), l.Read)
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if slices.Contains(examined, name) || !l.hasChanged(sources, name) {
			continue
		}
		pair := compare.Pair{New: verify.Source{Path: l.modelPath(name), Read: l.Read}, Status: compare.Changed}
		pair.Old, _ = sources.Source(l.Dir, pair.New.Path)
		// A part of other models is compared through those, and what had errors had no checks to lose.
		if old, _ := verify.Load(pair.Old); old == nil || covered[name] != nil {
			continue
		}
		if _, err := os.Stat(pair.New.Path); errors.Is(err, fs.ErrNotExist) {
			pair.Status = compare.Deleted
		}
		result := compare.Pairs(ctx, []compare.Pair{pair}, options).Models[0].Result
		if result.Verdict != compare.Clean {
			task.Checks = append(task.Checks, Checks{name, *result.Summary()})
		}
	}
	return nil
}

// hasChanged reports whether a flow is gone, or it or one of its imports differs from the baseline.
func (l Log) hasChanged(sources workspace.Snapshot, name string) bool {
	current := workspace.Snapshot{}
	current.Add(l.Dir, l.modelPath(name), l.Read)
	for path, text := range current {
		if !bytes.Equal(text, sources[path]) {
			return true
		}
	}
	return len(current) == 0
}
