package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/fgc/fgc/durable"
)

// A short payload is stored in its instance's snapshot, which saves a commit the writing of a page. A long one has
// a row, which is written once. The row of an array that a push made holds only its last element, and the handle of
// the previous array, whose row is kept for as long as another builds on it.

// shortPayload is the most bytes of a payload that a snapshot holds.
const shortPayload = 256

// checksum covers a payload's row.
func checksum(body []byte, previous uint64) uint32 {
	crc := crc32.ChecksumIEEE(body)
	if previous == 0 {
		return crc
	}
	return crc32.Update(crc, crc32.IEEETable, binary.BigEndian.AppendUint64(nil, previous))
}

// splitPayloads returns the payloads that the next snapshot holds, and in order the handles of those that have rows.
func splitPayloads(old, next *Instance) (short map[uint64]durable.Payload, inRows []uint64) {
	short = map[uint64]durable.Payload{}
	for handle, payload := range next.Payloads {
		if payload.Size() > shortPayload || old.hasRow(handle) {
			inRows = append(inRows, handle)
		} else {
			short[handle] = payload
		}
	}
	slices.Sort(inRows)
	return short, inRows
}

func (in *Instance) hasRow(handle uint64) bool {
	_, found := slices.BinarySearch(in.inRows, handle)
	return found
}

// writePayloads inserts the rows that are new, and deletes those that nothing needs any longer.
func (s *Store) writePayloads(old, next *Instance) error {
	for _, handle := range next.inRows {
		if err := s.insertPayload(old, next, handle); err != nil {
			return err
		}
	}
	for _, handle := range old.inRows {
		if err := s.deletePayload(next, handle); err != nil {
			return err
		}
	}
	return nil
}

// insertPayload gives a row to a payload and to the arrays that it builds on, back to one that has a row already.
func (s *Store) insertPayload(old, next *Instance, handle uint64) error {
	payload := next.Payloads[handle]
	for handle != 0 && !old.hasRow(handle) {
		previous, previousHandle, body := payload.Split()
		_, inserted, err := s.exec("INSERT INTO payloads VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
			next.key(handle), checksum(body, previousHandle), []byte(body), previousHandle)
		if !inserted {
			return err
		}
		payload = previous
		handle = previousHandle
	}
	return nil
}

// deletePayload deletes a payload's row, and those of the arrays that it builds on, back to one that is still needed.
func (s *Store) deletePayload(next *Instance, handle uint64) error {
	const query = `DELETE FROM payloads WHERE key = ?1
		AND NOT EXISTS (SELECT 1 FROM payloads WHERE key > ?1 AND key <= ?2 AND previous = ?3) RETURNING previous`
	for handle != 0 && !next.hasRow(handle) {
		statement, err := s.prepared(query)
		if err != nil {
			return err
		}
		row := statement.QueryRowContext(context.Background(), next.key(handle), next.key(math.MaxUint32), handle)
		err = row.Scan(&handle)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readPayloads adds to an instance the payloads that have rows.
func readPayloads(q querier, in *Instance, snapshot *snapshotRow) error {
	in.inRows = snapshot.InRows
	if len(snapshot.InRows) == 0 && snapshot.RowCount == 0 {
		return nil
	}
	sound := map[uint64]durable.Payload{}
	var key, previous uint64
	var crc uint32
	var body []byte
	const query = "SELECT key, crc, body, previous FROM payloads WHERE key BETWEEN ? AND ? ORDER BY key"
	all := []any{in.key(0), in.key(math.MaxUint32)}
	err := each(q, query, all, []any{&key, &crc, &body, &previous}, func() error {
		handle := key & math.MaxUint32
		array, hasArray := sound[previous]
		switch {
		case checksum(body, previous) != crc || len(body) == 0:
		case previous == 0:
			sound[handle] = durable.NewPayload(body)
		case hasArray:
			sound[handle] = array.Push(previous, body)
		}
		if snapshot.RowCount > 0 {
			in.inRows = append(in.inRows, handle)
		}
		return nil
	})
	if err != nil {
		return err
	}
	whole := snapshot.RowCount == 0 || snapshot.RowCount == len(in.inRows)
	for _, handle := range in.inRows {
		payload, found := sound[handle]
		whole = whole && found
		in.Payloads[handle] = payload
	}
	if !whole {
		return damage("some data of instance " + in.Name + " is missing or fails its checksum")
	}
	return nil
}
