package workspace

// An editor takes no lock, so no check before a rename can show that the rename overwrites nothing. A flow is
// therefore exchanged with its new text, and what came out is looked at afterwards. If an editor wrote it, it goes
// back, as though the editor had written just after the save, whose own text is in the history. The file that is left
// over is kept, since an editor may still have it open.

import (
	"errors"
	"io/fs"
	"path"
)

func replacedFile(name string) string { return storeFolder + "/replaced/" + VersionOf(name) }

// aside is where a flow lies in the middle of an exchange that is made of several renames.
func (x write) aside() string { return x.staged() + "-aside" }

// replace puts a staged flow in place, unless an editor has written there. It can take up from any point at which an
// earlier call was killed.
func (w *Workspace) replace(x write) error {
	if err := w.finishExchange(x); err != nil {
		return err
	}
	staged, err := w.root.ReadFile(x.staged())
	if err != nil {
		return err
	}
	// A journal that gives no version is from a writer that never exchanged.
	isNewText := x.Version == "" || x.Version == VersionOf(string(staged))
	if isNewText {
		x.Version = VersionOf(string(staged))
		if err := w.swapIn(x); err != nil {
			return err
		}
	}
	w.syncFolder(x.Name)
	return w.keepReplaced(x)
}

// swapIn exchanges a flow with its staged text, if the flow is still at its base.
func (w *Workspace) swapIn(x write) error {
	switch {
	case !w.isAt(x.Name, x.Base):
		return nil
	case x.Base == "":
		return w.renameIfAbsent(x.staged(), x.Name)
	}
	return w.exchange(x)
}

func (w *Workspace) isAt(name, version string) bool {
	file, err := w.onDisk(name)
	return err == nil && file.Version == version
}

// keepReplaced gives an editor's text its place back, and moves the file that is left over into the store.
func (w *Workspace) keepReplaced(x write) error {
	text, err := w.root.ReadFile(x.staged())
	if err != nil {
		return err
	}
	version := VersionOf(string(text))
	if version != x.Base && version != x.Version && w.isAt(x.Name, x.Version) {
		if err := w.exchange(x); err != nil {
			return err
		}
	}
	kept := replacedFile(x.Name)
	if err := w.root.MkdirAll(path.Dir(kept), 0o700); err != nil {
		return err
	}
	if w.root.Rename(x.staged(), kept) == nil {
		return nil
	}
	// The store is on another file system.
	if text, err = w.root.ReadFile(x.staged()); err != nil {
		return err
	}
	if err := w.put(write{Name: kept, content: text}); err != nil {
		return err
	}
	return w.root.Remove(x.staged())
}

// exchange swaps a flow and its staged file: in one step where the file system can, and otherwise in three.
func (w *Workspace) exchange(x write) error {
	folder, err := w.root.Open(path.Dir(x.Name))
	if err != nil {
		return err
	}
	defer folder.Close()
	if exchangeAtomically(folder, path.Base(x.staged()), path.Base(x.Name)) == nil {
		return nil
	}
	err = w.root.Rename(x.Name, x.aside())
	if errors.Is(err, fs.ErrNotExist) {
		return nil // An editor has just moved the flow away.
	} else if err != nil {
		return err
	}
	return w.finishExchange(x)
}

// finishExchange makes the last two steps of an exchange, if one is under way.
func (w *Workspace) finishExchange(x write) error {
	if _, err := w.root.Stat(x.aside()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := w.renameIfAbsent(x.staged(), x.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return w.root.Rename(x.aside(), x.staged())
}

// renameIfAbsent renames a file, unless its new name is taken.
func (w *Workspace) renameIfAbsent(from, to string) error {
	err := w.root.Link(from, to)
	if err == nil {
		return w.root.Remove(from)
	}
	if _, absent := w.root.Lstat(to); absent == nil {
		return nil
	}
	// The file system has no hard links.
	return w.root.Rename(from, to)
}
