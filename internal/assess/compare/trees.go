package compare

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// tree is one version of a set of models.
type tree struct {
	read load.Reader
	// paths has each model under a key that is the same in both versions.
	paths map[string]string
	// elsewhere are models that count only as what another was renamed from.
	elsewhere []string
}

func (t *tree) add(paths []string, key func(path string) string) {
	if t.paths == nil {
		t.paths = map[string]string{}
	}
	for _, path := range paths {
		t.paths[key(path)] = path
	}
}

func (t *tree) source(path string) verify.Source { return verify.Source{Path: path, Read: t.read} }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isModelName(path string) bool {
	hasExtension := strings.EqualFold(filepath.Ext(path), ".flow") || flowmind.IsYAML(path)
	return hasExtension && !strings.HasPrefix(filepath.Base(path), ".")
}

func isModel(path string, read load.Reader) bool {
	if !isModelName(path) || !flowmind.IsYAML(path) {
		return isModelName(path)
	}
	content, err := read(path)
	return err == nil && flowmind.IsFlow(content)
}

// modelsOnDisk is a file itself, or the models under a folder.
func modelsOnDisk(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	return load.Find(path, func(file string) bool {
		info, err := os.Stat(file)
		return (err != nil || info.Mode().IsRegular()) && isModel(file, load.Disk)
	})
}

// OnDisk pairs two files, or the models of two folders.
func OnDisk(oldPath, newPath string) ([]Pair, error) {
	var trees [2]tree
	for i, root := range []string{oldPath, newPath} {
		paths, err := modelsOnDisk(root)
		if err != nil {
			return nil, err
		}
		trees[i].read = load.Disk
		trees[i].add(paths, func(path string) string {
			key, _ := filepath.Rel(root, path) // It was found under the root.
			return key
		})
	}
	switch {
	case isFolder(oldPath) != isFolder(newPath):
		return nil, fmt.Errorf("of %s and %s, one is a folder and the other is not", oldPath, newPath)
	case !isFolder(oldPath):
		return []Pair{{Old: verify.Source{Path: oldPath}, New: verify.Source{Path: newPath}, Status: Changed}}, nil
	case len(trees[0].paths)+len(trees[1].paths) == 0:
		return nil, fmt.Errorf("the folders %s and %s have no model", oldPath, newPath)
	}
	return pairTrees(trees[0], trees[1]), nil
}

// survey reads each model with its imports, and says which are imported by another.
func (t *tree) survey() (files map[string][]*ast.File, imported map[string]bool) {
	files = map[string][]*ast.File{}
	importers := map[string][]string{}
	for key, path := range t.paths {
		files[key], _ = load.Files(path, t.read)
		for _, file := range files[key][min(1, len(files[key])):] {
			identity := load.Identity(file.Source.Name)
			importers[identity] = append(importers[identity], load.Identity(path))
		}
	}
	imported = map[string]bool{}
	for key, path := range t.paths {
		identity := load.Identity(path)
		// Files that import each other must not each be left to the other.
		imported[key] = slices.ContainsFunc(importers[identity], func(importer string) bool {
			return !slices.Contains(importers[importer], identity)
		})
	}
	return files, imported
}

// standsAlone reports whether a file is a model without its importer, and has something to check.
func standsAlone(files []*ast.File) bool {
	model, problems := typecheck.Check(files, typecheck.Options{})
	return !problems.HasErrors() && len(model.Properties)+len(model.Behaviours) > 0
}

// pairTrees pairs models by their keys, and the rest by their text. A file that is only a part of others is compared
// through those.
func pairTrees(before, after tree) (pairs []Pair) {
	oldFiles, wasImported := before.survey()
	newFiles, isImported := after.survey()
	var gone []string
	for _, key := range slices.Sorted(maps.Keys(before.paths)) {
		if after.paths[key] == "" && !wasImported[key] {
			gone = append(gone, before.paths[key])
		}
	}
	origins := before.linesOf(slices.Concat(gone, before.elsewhere))
	for _, key := range slices.Sorted(maps.Keys(after.paths)) {
		pair := Pair{Old: before.source(before.paths[key]), New: after.source(after.paths[key]), Status: Changed}
		isPart := isImported[key] && !standsAlone(newFiles[key])
		switch {
		case isPart && (pair.Old.Path == "" || wasImported[key]):
			continue
		case pair.Old.Path == "":
			pair.Status = Added
			if origin := after.originOf(pair.New.Path, origins); origin != "" {
				delete(origins, origin)
				pair.Old.Path = origin
				pair.Status = Renamed
			}
		case len(newFiles[key]) > 0 && slices.EqualFunc(oldFiles[key], newFiles[key], sameFile):
			pair.Status = Unchanged
		case wasImported[key] && !standsAlone(oldFiles[key]):
			continue
		}
		pairs = append(pairs, pair)
	}
	for _, path := range gone {
		if origins[path] != nil {
			pairs = append(pairs, Pair{Old: before.source(path), Status: Deleted})
		}
	}
	return pairs
}

func sameFile(a, b *ast.File) bool {
	return machine.PlainText(a.Source.Text) == machine.PlainText(b.Source.Text)
}

// linesOf has, for each file, the set of its lines that say something.
func (t *tree) linesOf(paths []string) map[string]map[string]bool {
	all := map[string]map[string]bool{}
	for _, path := range paths {
		all[path] = map[string]bool{}
		content, _ := t.read(path) // One that cannot be read is like no other.
		for line := range strings.Lines(string(content)) {
			if words := strings.Join(strings.Fields(line), ""); len(words) > 1 {
				all[path][words] = true
			}
		}
	}
	return all
}

// originOf is the file that a new one is most like, if they share at least half of their lines.
func (t *tree) originOf(path string, origins map[string]map[string]bool) (origin string) {
	lines := t.linesOf([]string{path})[path]
	best := 0.0
	for _, candidate := range slices.Sorted(maps.Keys(origins)) {
		shared := 0
		for line := range origins[candidate] {
			if lines[line] {
				shared++
			}
		}
		likeness := float64(2*shared) / float64(max(1, len(lines)+len(origins[candidate])))
		if likeness >= 0.5 && likeness > best {
			origin = candidate
			best = likeness
		}
	}
	return origin
}
