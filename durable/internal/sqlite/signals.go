package sqlite

import (
	"context"
	"errors"
	"fmt"
)

// KeyedSignal is a signal that came with a request key.
type KeyedSignal struct {
	Digest string
	// Seq is the entry of its instance's log at which it was fired or queued.
	Seq int
}

// Signal is the signal that has a request key.
func (v View) Signal(key string) (signal KeyedSignal, err error) {
	err = one(v.tx, "SELECT digest, seq FROM signals WHERE request = ?", []any{key}, &signal.Digest, &signal.Seq)
	if errors.Is(err, ErrNotFound) {
		return signal, fmt.Errorf("a signal with the request key %q was %w", key, ErrNotFound)
	}
	return signal, v.store.explain(err)
}

// requested reports whether a commit's request key is taken. Runs and signals each have keys of their own.
func (s *Store) requested(c *Commit) (taken bool, err error) {
	if c.Request.Key == "" {
		return false, nil
	}
	query := "SELECT count(*) FROM runs WHERE request = ?"
	if c.Signal > 0 {
		query = "SELECT count(*) FROM signals WHERE request = ?"
	}
	err = s.conn.QueryRowContext(context.Background(), query, c.Request.Key).Scan(&taken)
	return taken, err
}

// writeSignal keeps the request key of a commit's signal, if it has one.
func (s *Store) writeSignal(c *Commit) error {
	if c.Signal == 0 || c.Request.Key == "" {
		return nil
	}
	return s.do("INSERT INTO signals VALUES (?, ?, ?)", c.Request.Key, c.Request.Digest, c.Signal)
}
