// Package workspace keeps a folder's flows safe from several writers at once. The flows are ordinary files. Drafts,
// revisions and enablement lie under .fgc/workspace. Every write names the version that it started from, and passes
// one gate. No path leaves the folder.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
)

// Workspace is an open folder. It is safe for concurrent use, and other processes may have the folder open too.
// A name is a flow's path from the folder, with forward slashes.
type Workspace struct {
	// Dir is absolute, and has no link in it.
	Dir string
	// Handlers are what a binding may name.
	Handlers bind.Registry
	root     *os.Root
	writing  sync.Mutex
}

// Find is the nearest folder, from the current one upwards, that has been used as a workspace, or else the current one.
func Find() string {
	dir, _ := os.Getwd()
	for previous := ""; dir != previous; dir, previous = filepath.Dir(dir), dir {
		if _, err := os.Stat(filepath.Join(dir, storeFolder)); err == nil {
			return dir
		}
	}
	return "."
}

// Open opens a folder. It writes nothing there, except to finish a save whose process was killed.
func Open(dir string, handlers bind.Registry) (*Workspace, error) {
	dir = load.Identity(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the workspace: %w", err)
	}
	w := &Workspace{Dir: dir, Handlers: handlers, root: root}
	if _, unfinished := root.Stat(journalFile); unfinished == nil {
		if err := w.locked(func() error { return nil }); err != nil {
			return nil, errors.Join(err, root.Close())
		}
	}
	return w, nil
}

// Close closes the folder.
func (w *Workspace) Close() error { return w.root.Close() }

// Path is where a name lies on the disk.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

// Name is the one name of the flow at a path, which is absolute or starts from the folder. The flow need not exist.
func (w *Workspace) Name(path string) (string, error) {
	absolute := filepath.Clean(filepath.FromSlash(path))
	if !filepath.IsAbs(absolute) {
		absolute = filepath.Join(w.Dir, absolute)
	}
	name, err := filepath.Rel(w.Dir, followLinks(absolute))
	switch name = filepath.ToSlash(name); {
	case err != nil || !filepath.IsLocal(name):
		return "", Errorf(OutsideWorkspace, "%s is outside the workspace", path)
	case filepath.Ext(name) != ".flow" && !flowmind.IsYAML(name):
		return "", Errorf(BadRequest, "%q is no .flow, .yaml or .yml file", path)
	case slices.ContainsFunc(strings.Split(name, "/"), isPassedOver):
		return "", Errorf(OutsideWorkspace, "%s is hidden or under node_modules, and so no part of the workspace", path)
	}
	return name, nil
}

func isPassedOver(entry string) bool { return strings.HasPrefix(entry, ".") || entry == "node_modules" }

// followLinks resolves as much of a path as exists. It only picks the name: os.Root is what confines.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(followLinks(parent), filepath.Base(path))
	}
	return path
}

// Confine refuses a file of fgc's own, such as .fgc/runs.db, if a link would take it out of the folder.
func (w *Workspace) Confine(name string) error {
	if _, err := w.root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Errorf(OutsideWorkspace, "cannot use %s: %v", name, err)
	}
	return nil
}

// flowKey tells a FlowMind file from other YAML, which may hold secrets and is none of an agent's business.
var flowKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^\x{FEFF}?|[{,]\s*)["']?entry["']?\s*:`)
})

func isFlow(name string, text []byte) bool {
	return !flowmind.IsYAML(name) || strings.Contains(string(text), "nodes") && flowKey().Match(text)
}

// read reads a flow. The error of one that is missing wraps fs.ErrNotExist.
func (w *Workspace) read(name string) ([]byte, error) {
	// Opening a pipe would wait for ever.
	info, err := w.root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &Error{Code: NotFound, Message: "there is no file " + name, cause: fs.ErrNotExist}
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, Errorf(BadRequest, "%s is not a regular file", name)
	}
	file, err := w.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, load.MaxBytes+1))
	if err == nil {
		err = checkSize(name, text)
	}
	if err == nil && !isFlow(name, text) {
		return nil, Errorf(BadRequest, "%s is no flow: it lacks `entry` or `nodes`", name)
	}
	return text, err
}

func checkSize(name string, text []byte) error {
	if len(text) > load.MaxBytes {
		return Errorf(BadRequest, "%s is past the limit of %d MiB", name, load.MaxBytes>>20)
	}
	return nil
}

// candidates lists the files that may be flows, in order. It follows no link, and passes over a folder that it cannot read.
func (w *Workspace) candidates() (names []string) {
	_ = fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch usable := err == nil && (name == "." || !isPassedOver(entry.Name())); {
		case !usable && entry != nil && entry.IsDir():
			return fs.SkipDir
		case usable && entry.Type().IsRegular() && (filepath.Ext(name) == ".flow" || flowmind.IsYAML(name)):
			names = append(names, name)
		}
		return nil
	})
	return names
}
