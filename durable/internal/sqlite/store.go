// Package sqlite keeps instances, runs and audit logs in one SQLite file that several processes can use at once.
// It knows no rule of execution.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/fgc/fgc/durable/host"
)

// File is the database's name within a store's folder.
const File = "runs.db"

// The errors that callers tell apart.
var (
	ErrNotFound = host.ErrNotFound
	ErrDamaged  = errors.New("is damaged")
	ErrFull     = errors.New("cannot be written")
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	dir string
	db  *sql.DB
	// queries has each statement that has been prepared for reading, by its text.
	queries sync.Map
	writer
	leases leasePool
	closed sync.Once
	// readOnly says that this process may not write the store. It may then read a copy, in copyDir.
	readOnly bool
	copyDir  string
}

// Exists reports whether a folder holds a store.
func Exists(dir string) bool { return exists(filepath.Join(dir, File)) }

// Open opens the store in a folder, and makes both if need be. A commit survives a power failure unless relaxed
// is set, and then it survives only the death of a process.
func Open(dir string, relaxed bool) (_ *Store, err error) {
	s := &Store{}
	s.dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s.readOnly = Exists(s.dir) && (isReadOnly(s.dir) || isReadOnly(s.path()))
	if s.readOnly {
		err = s.connectReadOnly()
	} else {
		err = s.connectWritable(relaxed)
	}
	if err == nil {
		s.db.SetMaxIdleConns(16)
		err = s.openWriter(s.db)
	}
	if err != nil {
		_ = s.disconnect() // The first error says more.
		return nil, s.explain(err)
	}
	return s, nil
}

// useFdatasync has SQLite flush as its own builds do: a file's content and size, and not its timestamps, which would
// cost each commit a second write to the disk. The driver's switch is for the whole process.
var useFdatasync = sync.OnceFunc(func() {
	_, _ = driver.Fdatasync(true) // The only error is that the system flushes in another way.
})

func (s *Store) connectWritable(relaxed bool) (err error) {
	useFdatasync()
	// Payloads are as private as whatever the flows handle.
	if err := os.MkdirAll(filepath.Join(s.dir, leaseFolder), 0o700); err != nil {
		return fmt.Errorf("cannot make its folder: %w", err)
	}
	if err := s.prepare(); err != nil {
		return err
	}
	s.db, err = connect(s.path(), "mode=rw", relaxed)
	return err
}

func (s *Store) disconnect() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, os.RemoveAll(s.copyDir))
}

func connect(path, mode string, relaxed bool) (*sql.DB, error) {
	synchronous := "synchronous(FULL)"
	if relaxed {
		synchronous = "synchronous(NORMAL)"
	}
	pragmas := []string{"busy_timeout(60000)", synchronous, fmt.Sprintf("fullfsync(%t)", !relaxed)}
	query := url.Values{"_pragma": pragmas}
	// A path that begins with a drive letter needs a slash before it too.
	urlPath := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	address := url.URL{Scheme: "file", Path: urlPath, RawQuery: mode + "&" + query.Encode()}
	return sql.Open("sqlite", address.String())
}

// Dir is the store's folder, as an absolute path.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path() string { return filepath.Join(s.dir, File) }

// prepare leaves a database of the newest format in the folder. One process at a time does so.
func (s *Store) prepare() error {
	lock := s.folderLock()
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	s.sweepLeases()
	if err := s.create(); err != nil {
		return err
	}
	return upgrade(s.path())
}

// create makes the database if there is none. It appears whole or not at all, so that an empty file is damage:
// to take it for a new store would forget which calls have been made.
func (s *Store) create() error {
	info, err := os.Stat(s.path())
	if err == nil && info.Size() == 0 {
		return damage("the file is empty")
	}
	if !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(s.path() + "-wal"); err == nil {
		return damage("the file is missing, and its write-ahead log is not")
	}
	s.hideFromGit()
	draft := s.path() + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	db, err := connect(draft, "mode=rw", false)
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA journal_mode = MEMORY;" + migration(0) + "PRAGMA journal_mode = WAL")
	err = errors.Join(err, db.Close())
	if err != nil {
		return err
	}
	// SQLite flushes the folder when it makes the write-ahead log, which is before any commit.
	return os.Rename(draft, s.path())
}

// hideFromGit keeps payloads out of commits, and a checkout from putting back a store that has forgotten calls.
// A .gitignore that is there already is its owner's, and the store works without one.
func (s *Store) hideFromGit() {
	path := filepath.Join(s.dir, ".gitignore")
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		_ = os.WriteFile(path, []byte("/"+File+"*\n/"+leaseFolder+"/\n"), 0o666)
	}
}

// Close waits for the commit in progress.
func (s *Store) Close() (err error) {
	s.closed.Do(func() {
		s.closeWriter()
		s.leases.close()
		err = s.disconnect()
	})
	return s.explain(err)
}

// explain names the store in an error of its own, and says what it means.
func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, ErrNotFound) || errors.Is(err, context.Canceled) {
		return err
	}
	if damage, ok := errors.AsType[damage](err); ok {
		return s.damaged(damage)
	}
	if cause, ok := errors.AsType[*driver.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return s.damaged(err)
		case sqlite3.SQLITE_READONLY:
			err = errReadOnly
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
			return fmt.Errorf("the store %s %w, and the disk may be full (%w); all that was committed is kept",
				s.path(), ErrFull, err)
		}
	}
	return fmt.Errorf("the store %s: %w", s.path(), err)
}

// damage is what is wrong with a row that SQLite itself could read.
type damage string

func (d damage) Error() string { return string(d) }

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("the store %s %w (%w); it has been left as it is", s.path(), ErrDamaged, cause)
}
