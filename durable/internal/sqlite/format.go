package sqlite

import (
	"database/sql"
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Version is the format that this package writes. It migrates a store of an earlier one.
const Version = len(migrations)

// applicationID is "fgcr", in the database's header.
const applicationID = 0x66676372

// migrations has, at index n, the statements that take a store from format n to the next. A new store takes them all.
// Those of a released format must not change.
var migrations = [...]string{format1, format2}

// The key of a payload or an entry is its instance's id above 32 bits of its handle or Seq. A key of two columns
// would cost each commit a second tree, or without a rowid make each search read its neighbours' bodies.
const format1 = `
CREATE TABLE models (id TEXT PRIMARY KEY, hash TEXT NOT NULL, source BLOB NOT NULL);
CREATE TABLE verdicts (hash TEXT, checker TEXT, verdict TEXT NOT NULL, PRIMARY KEY (hash, checker)) WITHOUT ROWID;
CREATE TABLE instances (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, model TEXT NOT NULL,
  seq INTEGER NOT NULL, crc INTEGER NOT NULL, snapshot BLOB NOT NULL);
CREATE TABLE payloads (key INTEGER PRIMARY KEY, crc INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE entries (key INTEGER PRIMARY KEY, hash TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, instance INTEGER NOT NULL, flow TEXT NOT NULL,
  status TEXT NOT NULL, reason TEXT NOT NULL, request TEXT, digest TEXT NOT NULL,
  first INTEGER NOT NULL, last INTEGER NOT NULL, started INTEGER NOT NULL, updated INTEGER NOT NULL);
CREATE UNIQUE INDEX runs_by_request ON runs (request) WHERE request IS NOT NULL;
CREATE INDEX runs_by_instance ON runs (instance);
CREATE INDEX runs_by_status ON runs (status);
`

// The snapshots and entries of format 1 stay as they are, as the core reads both shapes.
//
// The table wakeups is reserved for timers and schedules, so that those which are due can be found without reading
// any instance. A row has its kind, the name of an instance or a schedule, and its next time in Unix milliseconds.
//
// The column placed_by says which routing chose an instance: see placedBy. It is empty for those of format 1.
//
// The table routers has, for each model, the version that last routed an event: see RoutingTurn.
//
// A run has a model of its own once its instance has moved to another.
const format2 = `
ALTER TABLE runs ADD COLUMN model TEXT;
ALTER TABLE payloads ADD COLUMN previous INTEGER NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN placed_by TEXT DEFAULT '';
CREATE INDEX instances_by_placing ON instances (placed_by, name) WHERE placed_by IS NOT NULL;
CREATE TABLE routers (model TEXT PRIMARY KEY, hash TEXT NOT NULL, turn INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE wakeups (kind TEXT, name TEXT, due INTEGER NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;
CREATE INDEX wakeups_by_due ON wakeups (due);
CREATE TABLE signals (request TEXT PRIMARY KEY, digest TEXT NOT NULL, seq INTEGER NOT NULL) WITHOUT ROWID;
`

// readFormat returns the format of a database, or an error if it is not one that this package can open.
func readFormat(db *sql.DB) (version int, err error) {
	var id int
	err = db.QueryRow("SELECT * FROM pragma_application_id, pragma_user_version").Scan(&id, &version)
	switch {
	case err != nil:
		return 0, err
	case id != applicationID || version < 1:
		return 0, errors.New("it is some other program's database")
	case version > Version:
		return 0, fmt.Errorf("it has format %d, and this fgc reads format %d: use a newer fgc", version, Version)
	}
	return version, nil
}

// migration is a script that takes a database from a format to the newest, in one transaction.
func migration(from int) string {
	script := "BEGIN IMMEDIATE;"
	for _, statements := range migrations[from:] {
		script += statements
	}
	return script + fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT;", applicationID, Version)
}

// upgrade brings the database at a path to the newest format, unless it has that.
func upgrade(path string) error {
	db, err := connect(path, "mode=rw", false)
	if err != nil {
		return err
	}
	version, err := readFormat(db)
	err = errors.Join(err, db.Close())
	if err != nil || version == Version {
		return err
	}
	return migrate(path, version)
}

// migrate takes the database at a path from a format to the newest.
//
// An older fgc looks at the format only when it opens the store, and would misread what this one writes afterwards.
// So the migration takes an exclusive lock, which SQLite refuses while any other connection is open.
func migrate(path string, from int) error {
	db, err := connect(path, "mode=rw", false)
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA busy_timeout = 500; PRAGMA locking_mode = EXCLUSIVE;" + migration(from))
	if cause, ok := errors.AsType[*driver.Error](err); ok && cause.Code()&0xff == sqlite3.SQLITE_BUSY {
		err = fmt.Errorf("it has format %d, and cannot be migrated while an older fgc or another program has it open: "+
			"let that finish, and try again", from)
	}
	return errors.Join(err, db.Close())
}
