package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math"

	"github.com/fgc/fgc/durable"
)

// Snapshot is an instance as of the last entry of its log.
type Snapshot struct {
	*durable.Instance
	Chain durable.Chain `json:"chain"`
	// Owners has, for each run that is running, the lease of whoever is driving it.
	Owners map[string]string `json:"owners,omitempty"`
}

type snapshotRow struct {
	Snapshot
	// InRows is the handles of the payloads that have rows. A snapshot of format 1 has RowCount in its place.
	InRows   []uint64 `json:"payload_rows,omitempty"`
	RowCount int      `json:"payload_count,omitempty"`
}

// Instance is a stored instance. One whose Seq is 0 is yet to be stored.
type Instance struct {
	id    int64
	Name  string
	Model string // the id of its source
	Snapshot
	// inRows has, in order, the handles of the payloads that are stored outside the snapshot.
	inRows []uint64
}

// key is the row id of the instance's entry or payload with the number n.
func (in *Instance) key(n uint64) int64 { return in.id<<32 | int64(min(n, math.MaxUint32)) }

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each runs a query, and calls visit after scanning each row.
func each(q querier, query string, args, into []any, visit func() error) error {
	rows, err := q.QueryContext(context.Background(), query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return damage(err.Error())
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans the only row of a query, or returns ErrNotFound.
func one(q querier, query string, args []any, into ...any) error {
	found := false
	err := each(q, query, args, into, func() error {
		found = true
		return nil
	})
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}

// View reads the store as it was at one moment.
type View struct {
	store *Store
	tx    transaction
}

// transaction prepares each query once for each connection.
type transaction struct {
	store *Store
	*sql.Tx
}

func (t transaction) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, prepared := t.store.queries.Load(query)
	if !prepared {
		fresh, err := t.store.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		statement, prepared = t.store.queries.LoadOrStore(query, fresh)
		if prepared {
			fresh.Close()
		}
	}
	return t.Stmt(statement.(*sql.Stmt)).QueryContext(ctx, args...)
}

// View calls read with a view that lasts until it returns.
func (s *Store) View(read func(View) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	return read(View{s, transaction{s, tx}})
}

// readInstance reads an instance with its payloads, and holds both to their checksums.
func readInstance(q querier, name string) (*Instance, error) {
	in := &Instance{Name: name}
	var row snapshotRow
	var body []byte
	var crc uint32
	var seq int
	const query = "SELECT id, model, seq, crc, snapshot FROM instances WHERE name = ?"
	if err := one(q, query, []any{name}, &in.id, &in.Model, &seq, &crc, &body); err != nil {
		return nil, err
	}
	decodeErr := json.Unmarshal(body, &row)
	if crc32.ChecksumIEEE(body) != crc || decodeErr != nil || row.Instance == nil || row.Seq != seq {
		return nil, damage("the state of instance " + name + " fails its checksum")
	}
	in.Snapshot = row.Snapshot
	if in.Payloads == nil {
		in.Payloads = map[uint64]durable.Payload{}
	}
	return in, readPayloads(q, in, &row)
}

// Instance is the instance with a name, or ErrNotFound.
func (v View) Instance(name string) (*Instance, error) {
	in, err := readInstance(v.tx, name)
	return in, v.store.explain(err)
}

// Seq is the length of an instance's log, which says cheaply whether it has changed.
func (v View) Seq(in *Instance) (seq int, err error) {
	err = one(v.tx, "SELECT seq FROM instances WHERE id = ?", []any{in.id}, &seq)
	return seq, v.store.explain(err)
}

// Check has SQLite go over its own structures. A damaged index could make an instance that exists look new.
func (v View) Check() error {
	var verdict string
	err := one(v.tx, "PRAGMA integrity_check(1)", nil, &verdict)
	if err == nil && verdict != "ok" {
		err = damage(verdict)
	}
	return v.store.explain(err)
}

// Names lists every instance, oldest first.
func (v View) Names() (names []string, err error) {
	var name string
	err = each(v.tx, "SELECT name FROM instances ORDER BY id", nil, []any{&name}, func() error {
		names = append(names, name)
		return nil
	})
	return names, v.store.explain(err)
}

// Records visits an instance's log in order, from one Seq to another. An error of visit is returned as it is.
func (v View) Records(in *Instance, from, to int, visit func(durable.Record) error) error {
	var record durable.Record
	var stopped error
	err := each(v.tx, "SELECT hash, body FROM entries WHERE key BETWEEN ? AND ? ORDER BY key",
		[]any{in.key(uint64(from)), in.key(uint64(to))}, []any{&record.Hash, &record.Body}, func() error {
			stopped = visit(record)
			return stopped
		})
	if stopped != nil {
		return stopped
	}
	return v.store.explain(err)
}

// Model is the source with an id, and the hash that it had.
func (s *Store) Model(id string) (hash string, source []byte, err error) {
	err = one(s.db, "SELECT hash, source FROM models WHERE id = ?", []any{id}, &hash, &source)
	if errors.Is(err, ErrNotFound) {
		err = damage("the source of an instance is missing")
	}
	return hash, source, s.explain(err)
}

// Verdict is what a checker found of the model with a hash, and empty if it has not passed.
func (s *Store) Verdict(hash, checker string) (verdict string, err error) {
	err = one(s.db, "SELECT verdict FROM verdicts WHERE hash = ? AND checker = ?", []any{hash, checker}, &verdict)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return verdict, s.explain(err)
}
