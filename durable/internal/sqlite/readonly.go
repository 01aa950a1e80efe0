package sqlite

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// errReadOnly is the cause when something is to change in a store that this process may only read.
var errReadOnly = errors.New("it is read-only, so its runs can only be listed, shown and verified")

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// connectReadOnly connects to a store without writing to its folder.
func (s *Store) connectReadOnly() (err error) {
	// To read a write-ahead log SQLite needs its index, the -shm file. With no log, nobody has the store open.
	hasLog := exists(s.path() + "-wal")
	if hasLog && !exists(s.path()+"-shm") {
		return s.connectToCopy()
	}
	mode := "mode=ro"
	if !hasLog {
		mode += "&immutable=1"
	}
	s.db, err = connect(s.path(), mode, false)
	if err != nil {
		return err
	}
	version, err := readFormat(s.db)
	if err == nil && version == Version {
		return nil
	}
	err = errors.Join(err, s.db.Close())
	if err != nil {
		return err
	}
	return s.connectToCopy()
}

// connectToCopy connects to a private copy of the store, for one that must be recovered or migrated before it is read.
func (s *Store) connectToCopy() (err error) {
	s.copyDir, err = os.MkdirTemp("", "fgc-store-")
	if err != nil {
		return err
	}
	path := filepath.Join(s.copyDir, File)
	if err := copyFile(s.path(), path); err != nil {
		return err
	}
	if err := copyFile(s.path()+"-wal", path+"-wal"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := upgrade(path); err != nil {
		return err
	}
	s.db, err = connect(path, "mode=ro", false)
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
