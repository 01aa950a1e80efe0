package sqlite

import (
	"cmp"
	"hash/crc32"

	"github.com/fgc/fgc/durable"
)

// writeCommit writes the rows of an update, and returns the instance as it will be. It returns nil, and has written
// nothing, if the update's instance is out of date, or if the update is refused, which sets its err.
func (s *Store) writeCommit(u *update) (*Instance, error) {
	old := u.instance
	c := u.commit
	taken, err := s.requested(c)
	if err != nil {
		return nil, err
	}
	if taken {
		u.err = ErrRequested
		return nil, nil
	}
	next := &Instance{id: old.id, Name: old.Name, Model: cmp.Or(c.Model, old.Model), Snapshot: c.Snapshot}
	written, err := s.writeSnapshot(old, next)
	if !written {
		return nil, err
	}
	if err := s.writeMove(old, next); err != nil {
		return nil, err
	}
	for i, record := range c.Records {
		key := next.key(uint64(old.Seq + i + 1))
		if err := s.do("INSERT INTO entries VALUES (?, ?, ?)", key, record.Hash, record.Body); err != nil {
			return nil, err
		}
	}
	// After an error SQLite may have rolled back, and a further statement would commit by itself.
	if err := s.writePayloads(old, next); err != nil {
		return nil, err
	}
	if err := s.writeSignal(c); err != nil {
		return nil, err
	}
	return next, s.writeRuns(old, next, c)
}

// writeSnapshot is a compare-and-swap on the length of the log: it writes nothing if another commit has come between.
func (s *Store) writeSnapshot(old, next *Instance) (written bool, err error) {
	state := *next.Instance
	state.Payloads, next.inRows = splitPayloads(old, next)
	row := snapshotRow{Snapshot: next.Snapshot, InRows: next.inRows}
	row.Instance = &state
	body, err := durable.Marshal(row)
	if err != nil {
		return false, err
	}
	crc := crc32.ChecksumIEEE(body)
	if old.Seq > 0 {
		_, written, err = s.exec("UPDATE instances SET seq = ?, crc = ?, snapshot = ? WHERE id = ? AND seq = ?",
			next.Seq, crc, body, old.id, old.Seq)
		return written, err
	}
	const insert = `INSERT INTO instances (name, model, seq, crc, snapshot, placed_by) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`
	result, written, err := s.exec(insert, next.Name, next.Model, next.Seq, crc, body, placedBy(next))
	if written {
		next.id, err = result.LastInsertId()
	}
	return written && err == nil, err
}

func (s *Store) writeRuns(old, next *Instance, c *Commit) (err error) {
	at := c.At.UnixMilli()
	request := c.Request
	if c.Retried != "" {
		if request, err = s.takeRequest(c.Retried); err != nil {
			return err
		}
	}
	for _, run := range c.Runs {
		if old.Run(run.ID) != nil {
			err = s.do("UPDATE runs SET status = ?, reason = ?, last = ?, updated = ? WHERE id = ?",
				string(run.Status), run.Reason, next.Seq, at, run.ID)
		} else {
			err = s.do("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, NULL)",
				run.ID, next.id, run.Flow, string(run.Status), run.Reason,
				request.Key, request.Digest, old.Seq+1, next.Seq, at, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeRequest takes its request key from a run. A sender who asked again and heard that the run had failed, although
// its retry had done the work, would ask for that work anew.
func (s *Store) takeRequest(run string) (request Request, err error) {
	const query = "SELECT coalesce(request, ''), digest FROM runs WHERE id = ?"
	if err := one(s.conn, query, []any{run}, &request.Key, &request.Digest); err != nil {
		return request, err
	}
	return request, s.do("UPDATE runs SET request = NULL, digest = '' WHERE id = ?", run)
}

// PutModel keeps the source of a model that has passed, and the verdict that a checker gave it.
func (s *Store) PutModel(id, hash string, source []byte, checker, verdict string) error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	err := s.do("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?)", hash, checker, verdict)
	if err == nil {
		err = s.do("INSERT OR IGNORE INTO models VALUES (?, ?, ?)", id, hash, source)
	}
	return s.explain(err)
}
