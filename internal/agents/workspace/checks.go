package workspace

// What a change does to the checks is worked out for each save, and again for a person who enables a flow.

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/verify"
)

// Snapshot is the texts that some files had, by their paths from a folder, with forward slashes.
type Snapshot map[string][]byte

func snapshotKey(dir, path string) string {
	dir, _ = filepath.Abs(dir)
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Add takes in a model and its imports, as far as they can be read.
func (s Snapshot) Add(dir, path string, read load.Reader) {
	files, _ := load.Files(path, read)
	for _, file := range files {
		s[snapshotKey(dir, file.Source.Name)] = []byte(file.Source.Text)
	}
}

// Source loads a model as it was. It also says whether the snapshot has the model.
func (s Snapshot) Source(dir, path string) (source verify.Source, found bool) {
	read := func(path string) ([]byte, error) {
		if text, ok := s[snapshotKey(dir, path)]; ok {
			return text, nil
		}
		return nil, fs.ErrNotExist
	}
	_, err := read(path)
	return verify.Source{Path: path, Read: read}, err == nil
}

// Review says what the changes do to the checks of each model that the gate judged. They are held against the saved
// files, or against those given in their place. It returns nil if there is nothing to say.
func (v *View) Review(ctx context.Context, j *Judgement, options verify.Options, from ...File) (*compare.Summary, error) {
	before := &View{Workspace: v.Workspace, saved: v.saved, changed: map[string]File{}}
	for _, file := range from {
		before.changed[file.Name] = file
	}
	summary := &compare.Summary{}
	for _, name := range slices.Sorted(maps.Keys(j.models)) {
		if _, missing := before.File(name); missing != nil {
			continue
		}
		old := verify.Source{Path: v.Path(name), Read: before.Read, Parser: v.Parse}
		result, err := compare.Since(ctx, old, j.models[name], options)
		if err != nil {
			return nil, err
		}
		prefix := ""
		if len(j.reached) > 1 {
			prefix = name + ": "
		}
		summary.Add(prefix, result)
	}
	if len(summary.Changes) == 0 {
		return nil, nil
	}
	return summary, nil
}

// lastEnabled is a flow as a person last enabled it. It outlives the permit.
type lastEnabled struct {
	stored
	Sources Snapshot `json:"sources"`
}

func lastEnabledFile(name string) string {
	return storeFolder + "/enabled/" + VersionOf(name) + ".json"
}

// Baseline is the version of a flow with which a person who enables it has its checks compared.
type Baseline struct {
	// What describes the version.
	What   string
	Source verify.Source
}

// Baseline is the version that was last enabled, or else the oldest in the history.
func (v *View) Baseline(name string) (Baseline, error) {
	const enabledLast = "the version last enabled"
	var last lastEnabled
	if _, err := v.load(lastEnabledFile(name), &last); err != nil {
		return Baseline{}, err
	}
	if source, found := last.Sources.Source(v.Dir, v.Path(name)); found {
		return Baseline{enabledLast, source}, nil
	}
	enabled, err := v.Enablement()
	if err != nil {
		return Baseline{}, err
	}
	current, err := v.File(name)
	if err != nil {
		return Baseline{}, err
	}
	revisions, err := v.History(current)
	if err != nil {
		return Baseline{}, err
	}
	// A permit that has no sources beside it still has their hash, by which the history may find them.
	if approved := enabled.Flows[name].Approved; len(approved) > 0 {
		for _, r := range revisions {
			then := v.View()
			then.changed[name] = newFile(name, string(r.Text))
			if then.Hash(name) == approved[len(approved)-1] {
				return Baseline{enabledLast, then.Source(name)}, nil
			}
		}
	}
	return Baseline{"the oldest version in the history", verify.Source{Path: v.Path(name), Read: v.readOldest}}, nil
}

func (v *View) readOldest(path string) ([]byte, error) {
	file, err := v.Saved(path)
	if err != nil {
		return nil, err
	}
	revisions, err := v.History(file)
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 {
		return nil, fs.ErrNotExist
	}
	return revisions[len(revisions)-1].Text, nil
}
