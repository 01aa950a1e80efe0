package sqlite

// ModelRow names a stored source.
type ModelRow struct{ ID, Hash string }

// Models lists the stored sources, newest first.
func (s *Store) Models() (rows []ModelRow, err error) {
	var row ModelRow
	err = each(s.db, "SELECT id, hash FROM models ORDER BY rowid DESC", nil, []any{&row.ID, &row.Hash}, func() error {
		rows = append(rows, row)
		return nil
	})
	return rows, s.explain(err)
}

// HasModel reports whether a source with an id is stored.
func (s *Store) HasModel(id string) (stored bool, err error) {
	err = one(s.db, "SELECT count(*) FROM models WHERE id = ?", []any{id}, &stored)
	return stored, s.explain(err)
}

// writeMove records that an instance has been retired, has begun again, was reached by another route, or is on another
// model. Its runs so far keep the one that they had.
func (s *Store) writeMove(old, next *Instance) error {
	if by := placedBy(next); old.Seq > 0 && by != placedBy(old) {
		if err := s.do("UPDATE instances SET placed_by = ? WHERE id = ?", by, old.id); err != nil {
			return err
		}
	}
	if old.Model == next.Model {
		return nil
	}
	if err := s.do("UPDATE runs SET model = ? WHERE instance = ? AND model IS NULL", old.Model, old.id); err != nil {
		return err
	}
	return s.do("UPDATE instances SET model = ? WHERE id = ?", next.Model, old.id)
}
