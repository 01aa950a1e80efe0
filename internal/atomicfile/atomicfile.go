// Package atomicfile replaces files so that a full disk or a crash leaves the old content or the new, and never a
// part. The new content is staged in a draft beside its target, which is then renamed into place.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// OpenFunc is os.OpenFile, or the OpenFile method of an os.Root.
type OpenFunc func(name string, flag int, perm fs.FileMode) (*os.File, error)

// DraftName is an unused path beside a target. It starts with a dot, so that Go ignores the file.
func DraftName(target string) string {
	return filepath.Join(filepath.Dir(target), ".fgc-"+rand.Text())
}

// Stage creates a draft, which must not exist, and flushes its content to the disk. The draft gets the permissions
// of old, or those of any new file if old is nil. The caller renames or removes it.
func Stage(open OpenFunc, draft string, content []byte, old fs.FileInfo) error {
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = old.Mode().Perm()
	}
	file, err := open(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if old != nil {
		// The umask may have taken some of the permissions away.
		err = file.Chmod(perm)
	}
	if err == nil {
		_, err = file.Write(content)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Rewrite replaces the content of a file that exists. It follows a symbolic link, keeps the permissions, and refuses
// a file that is read-only.
func Rewrite(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := statWritable(path)
	if err != nil {
		return err
	}
	draft := DraftName(path)
	defer os.Remove(draft)
	if err := Stage(os.OpenFile, draft, content, old); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// statWritable opens the file for writing, because a rename would replace even a read-only one.
func statWritable(path string) (fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}
