package format

import (
	"errors"
	"os"
	"path/filepath"
)

// Rewrite replaces a file's content, so that a full disk or a crash leaves the old text or the new and never a part.
// It follows a symbolic link, keeps the permissions, and refuses a file that is read-only.
func Rewrite(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := old.Stat()
	if err := errors.Join(err, old.Close()); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".fgc-fmt-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(text)
	if err := errors.Join(err, draft.Chmod(info.Mode().Perm()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
