package workspace

// A commit writes each new content beside its target, then a journal that lists them, and then renames them into
// place. Killed before the journal, it has changed nothing. Killed after, it is finished by whoever next takes the
// lock, which the system releases when its holder dies. Readers take no lock: each file is always whole.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/fgc/fgc/internal/atomicfile"
)

// Format is the version of each file under .fgc/workspace.
const Format = 1

const (
	storeFolder = ".fgc/workspace"
	lockFile    = storeFolder + "/lock"
	ignoreFile  = storeFolder + "/.gitignore"
	journalFile = storeFolder + "/journal.json"
)

// stored begins each stored file.
type stored struct {
	Format int `json:"format"`
}

// load reads a stored file, and leaves its record empty if there is none.
func (w *Workspace) load(name string, record any) (found bool, err error) {
	text, err := w.root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var head stored
	err = json.Unmarshal(text, &head)
	if err == nil && head.Format > Format {
		return true, Errorf(BadStore, "%s is of format %d, which needs a newer fgc", name, head.Format)
	} else if err != nil || head.Format < 1 || json.Unmarshal(text, record) != nil {
		return true, Errorf(BadStore, "%s is damaged; move it away to go on without it", name)
	}
	return true, nil
}

// write is a file's new content, or its removal. A Flow is replaced only while its version is Base, and
// then has Version.
type write struct {
	Name    string `json:"name"`
	Remove  bool   `json:"remove,omitempty"`
	Flow    bool   `json:"flow,omitempty"`
	Base    string `json:"base,omitempty"`
	Version string `json:"version,omitempty"`
	content []byte
}

func writeRecord(name string, record any) write {
	content, _ := json.Marshal(record) // the records are plain data
	return write{Name: name, content: append(content, '\n')}
}

func (x write) staged() string { return path.Join(path.Dir(x.Name), "."+VersionOf(x.Name)+".fgc-new") }

type journal struct {
	stored
	Writes []write `json:"writes"`
}

// locked runs a change with no other writer, in this process or another.
func (w *Workspace) locked(change func() error) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	// flock opens by path, and so knows nothing of the root.
	if err := w.Confine(lockFile); err != nil {
		return err
	} else if err := w.root.MkdirAll(storeFolder, 0o700); err != nil {
		return err
	}
	lock := flock.New(w.Path(lockFile))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	// What one person has enabled must not travel with a checkout.
	if _, missing := w.root.Stat(ignoreFile); missing != nil {
		if err := w.put(write{Name: ignoreFile, content: []byte("*\n")}); err != nil {
			return err
		}
	}
	var unfinished journal
	if found, err := w.load(journalFile, &unfinished); err != nil {
		return err
	} else if slices.ContainsFunc(unfinished.Writes, w.isForeign) {
		return Errorf(BadStore, "%s names a file that no save would write; move it away to go on without it", journalFile)
	} else if found {
		if err := w.finish(unfinished.Writes); err != nil {
			return err
		}
	}
	return change()
}

// isForeign keeps a journal that came with a checkout from touching anything else in it.
func (w *Workspace) isForeign(x write) bool {
	if !x.Flow {
		return !strings.HasPrefix(path.Clean(x.Name), storeFolder+"/")
	}
	_, err := w.Name(x.Name)
	return err != nil || x.Remove
}

// commit makes all the writes, or none. An editor takes no lock, so lastCheck is made once the slow part is over.
func (w *Workspace) commit(writes []write, lastCheck func() error) (err error) {
	entry := writeRecord(journalFile, journal{stored{Format}, writes})
	all := append(slices.Clip(writes), entry)
	for i := 0; i < len(all) && err == nil; i++ {
		err = w.stage(all[i])
	}
	if err == nil {
		err = lastCheck()
	}
	if err == nil {
		err = w.place(entry)
	}
	if err == nil {
		return w.finish(writes)
	}
	for _, x := range all {
		_ = w.root.Remove(x.staged())
	}
	return err
}

// put makes one write, which needs no journal.
func (w *Workspace) put(x write) error {
	if err := w.stage(x); err != nil {
		return err
	}
	return w.place(x)
}

func (w *Workspace) finish(writes []write) error {
	for _, x := range writes {
		// What is not there was placed before the kill.
		if err := w.place(x); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the save is recorded in %s, and will be finished when this is mended: %w", journalFile, err)
		}
	}
	return w.place(write{Name: journalFile, Remove: true})
}

// stage writes the new content beside its target.
func (w *Workspace) stage(x write) error {
	if x.Remove {
		return nil
	}
	if err := w.root.MkdirAll(path.Dir(x.Name), 0o777); err != nil {
		return err
	}
	_ = w.root.Remove(x.staged()) // A killed writer may have left one.
	old, _ := w.root.Stat(x.Name) // It is nil for a new file.
	return atomicfile.Stage(w.root.OpenFile, x.staged(), x.content, old)
}

func (w *Workspace) place(x write) error {
	defer w.syncFolder(x.Name)
	switch {
	case x.Remove:
		return w.root.Remove(x.Name)
	case x.Flow:
		return w.replace(x)
	}
	return w.root.Rename(x.staged(), x.Name)
}

// syncFolder orders the renames in a file's folder across a power failure. Windows cannot sync a folder.
func (w *Workspace) syncFolder(name string) {
	if folder, err := w.root.Open(path.Dir(name)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
