package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load/flowmind"
)

// File is a flow's exact text. Its Version is empty if it does not exist.
type File struct {
	Name, Version, Text string
}

// VersionOf is the hash of a text.
func VersionOf(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func newFile(name, text string) File { return File{name, VersionOf(text), text} }

// onDisk is a flow as it is now. One that is missing is no error.
func (w *Workspace) onDisk(name string) (File, error) {
	text, err := w.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Name: name}, nil
	}
	return newFile(name, string(text)), err
}

// View is the workspace with some changes that are not saved. It reads each file once, so that what it has checked
// is what it saves or runs. It is for one goroutine.
type View struct {
	*Workspace
	saved   map[string]File
	changed map[string]File
	listed  func() []string
	// first and last are the trees that an edit starts from and ends with, which its review needs again.
	first, last parsed
}

type parsed struct {
	tree     *ast.File
	problems diag.List
}

// Parse parses a text of the .flow file at a path on the disk.
func (v *View) Parse(path, text string) (*ast.File, diag.List) {
	for _, p := range []parsed{v.first, v.last} {
		if p.tree != nil && p.tree.Source.Name == path && p.tree.Source.Text == text {
			return p.tree, p.problems
		}
	}
	v.last.tree, v.last.problems = grammar.Parse(diag.NewFile(path, text))
	if v.first.tree == nil {
		v.first = v.last
	}
	return v.last.tree, v.last.problems
}

// View starts a view with no changes.
func (w *Workspace) View() *View {
	return &View{Workspace: w, saved: map[string]File{}, changed: map[string]File{}, listed: sync.OnceValue(w.candidates)}
}

// Saved is the flow at a path without the view's changes. One that is missing is no error.
func (v *View) Saved(path string) (File, error) {
	name, err := v.Name(path)
	if _, known := v.saved[name]; err == nil && !known {
		var file File
		file, err = v.onDisk(name)
		if err == nil {
			v.saved[name] = file
		}
	}
	return v.saved[name], err
}

// File is the flow at a path, which must exist.
func (v *View) File(path string) (File, error) {
	file, err := v.Saved(path)
	if changed, is := v.changed[file.Name]; is {
		return changed, nil
	} else if err == nil && file.Version == "" {
		err = Errorf(NotFound, "there is no file %s", file.Name)
	}
	return file, err
}

// Read is a load.Reader that stays in the workspace, whatever an import says.
func (v *View) Read(path string) ([]byte, error) {
	file, err := v.File(path)
	return []byte(file.Text), err
}

// Set changes or creates a flow, in the view only.
func (v *View) Set(path, text string) (File, error) {
	file, err := v.Saved(path)
	if err == nil {
		err = checkSize(file.Name, []byte(text))
	}
	if err != nil {
		return file, err
	}
	v.changed[file.Name] = newFile(file.Name, text)
	return v.changed[file.Name], nil
}

// Changes lists the flows that Set was called for, by name.
func (v *View) Changes() (files []File) {
	for _, name := range slices.Sorted(maps.Keys(v.changed)) {
		files = append(files, v.changed[name])
	}
	return files
}

// Apply makes all the operations on a flow, in the view only, or none.
func (v *View) Apply(ctx context.Context, name string, operations []edit.Operation) error {
	texts, err := edit.Apply(ctx, edit.Files{Read: v.Read, Paths: v.modelPaths, Parse: v.Parse}, v.Path(name), operations)
	if err != nil {
		return err
	}
	for path, text := range texts {
		if _, err := v.Set(path, text); err != nil {
			return err
		}
	}
	return nil
}

// modelPaths lists the files that may import others.
func (v *View) modelPaths() (paths []string) {
	for _, name := range slices.Concat(v.listed(), slices.Sorted(maps.Keys(v.changed))) {
		if !flowmind.IsYAML(name) {
			paths = append(paths, v.Path(name))
		}
	}
	return paths
}

// withImporters lists some flows, and then those that import them. It also says which of them are imported.
func (v *View) withImporters(files []File) (names []string, imported map[string]bool) {
	imports := refactor.Workspace{Paths: v.modelPaths(), Read: v.Read}.Imports()
	imported = map[string]bool{}
	for _, file := range files {
		names = append(names, file.Name)
	}
	for i := 0; i < len(names); i++ {
		for _, path := range imports[v.Path(names[i])] {
			imported[names[i]] = true
			if name, err := v.Name(path); err == nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, imported
}

// Flows lists the saved flows that can be read.
func (v *View) Flows() (files []File) {
	for _, name := range v.listed() {
		if file, err := v.onDisk(name); err == nil && file.Version != "" {
			files = append(files, file)
		}
	}
	return files
}
