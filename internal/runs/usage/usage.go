// Package usage records where each model has been executed. The record lies in the user's own folder, so that it
// outlasts a project's store, and a store that has gone is not taken for one that never was.
package usage

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/atomicfile"
)

// Variable is the environment variable that names the folder of the record.
const Variable = "FGC_STATE"

const format = 1

// Use says that a model has been executed in a store.
type Use struct {
	// Model is its latest version there, with its real path.
	Model host.Known `json:"model"`
	// Store is an absolute path, or the address of another host. Named is how the user wrote it, if they did.
	Store string `json:"store"`
	Named string `json:"named,omitempty"`
	// Run is the latest that began there. No run is ever deleted, so a store without it is another, or an older copy.
	Run string `json:"run,omitempty"`
	// At is when it was recorded.
	At time.Time `json:"at"`
}

// file has the uses of the model at one path.
type file struct {
	Format int   `json:"format"`
	Uses   []Use `json:"uses"`
}

// Record is the folder of those files.
type Record struct{ dir string }

// Open makes the folder if need be.
func Open() (Record, error) {
	dir, err := stateDir()
	if err == nil {
		dir = filepath.Join(dir, "models")
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return Record{}, fmt.Errorf("cannot record which store the model uses (%w): set $%s to a folder that lasts",
			err, Variable)
	}
	return Record{dir}, nil
}

func stateDir() (string, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return dir, nil
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "fgc"), err
}

// Describe is a model as the record has it.
func Describe(m *compile.Model) host.Known {
	known := host.KnownOf(m)
	known.Path = RealPath(known.Path)
	return known
}

// RealPath is absolute, and has no link in the part that exists.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

func (r Record) fileOf(model string) string {
	return filepath.Join(r.dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(model))))
}

func read(path string) ([]Use, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var content file
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err == nil && content.Format != format {
		err = fmt.Errorf("it has format %d, and this fgc reads format %d", content.Format, format)
	}
	if err != nil {
		return nil, fmt.Errorf("the record %s of the stores that a model has used: %w", path, err)
	}
	return content.Uses, nil
}

// At lists the uses of the file at a real path.
func (r Record) At(model string) ([]Use, error) { return read(r.fileOf(model)) }

// All lists every use, newest first. A file that cannot be read is an error for its own model only.
func (r Record) All() (all []Use) {
	entries, _ := os.ReadDir(r.dir) // Open has made the folder.
	for _, entry := range entries {
		uses, _ := read(filepath.Join(r.dir, entry.Name()))
		all = append(all, uses...)
	}
	slices.SortFunc(all, func(a, b Use) int { return b.At.Compare(a.At) })
	return all
}

// Put records a use in place of that of the same store. A model has one store that is not named.
func (r Record) Put(use Use) error {
	uses, err := r.At(use.Model.Path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(uses, func(old Use) bool { return old.Store == use.Store && old.Named == "" }) {
		use.Named = ""
	}
	uses = slices.DeleteFunc(uses, func(old Use) bool {
		return old.Store == use.Store || old.Named == "" && use.Named == ""
	})
	use.At = time.Now()
	text, err := json.Marshal(file{Format: format, Uses: append(uses, use)})
	if err != nil {
		return err
	}
	path := r.fileOf(use.Model.Path)
	draft := atomicfile.DraftName(path)
	defer os.Remove(draft)
	if err := atomicfile.Stage(os.OpenFile, draft, text, nil); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
