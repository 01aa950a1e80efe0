package sqlite

import (
	"database/sql"
	"errors"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

// placedBy is the column of that name: the By of an instance's Home, or NULL for one that no later routing concerns.
func placedBy(in *Instance) sql.NullString {
	if in.Retired {
		return sql.NullString{}
	}
	home := in.Home
	if home == nil {
		return sql.NullString{Valid: true}
	}
	return sql.NullString{String: home.By, Valid: home.By != durable.ByHand && home.By != durable.ByRun}
}

// RoutingTurn records that the version of a model with a hash is about to route an event. It returns a number that
// grows whenever another version has done so in between.
func (s *Store) RoutingTurn(model, hash string) (turn int, err error) {
	const query = "SELECT turn FROM routers WHERE model = ? AND hash = ?"
	const claim = `INSERT INTO routers VALUES (?, ?, 1)
		ON CONFLICT DO UPDATE SET hash = excluded.hash, turn = turn + 1 WHERE hash != excluded.hash`
	for {
		err = one(s.db, query, []any{model, hash}, &turn)
		if !errors.Is(err, ErrNotFound) {
			return turn, s.explain(err)
		}
		s.turn <- struct{}{}
		err = s.do(claim, model, hash)
		<-s.turn
		if err != nil {
			return 0, s.explain(err)
		}
	}
}

// Placed lists the instances of a model as a host.Census does. It steps through the index from one routing to the
// next, so that its cost does not grow with the instances that are in place.
func (v View) Placed(model string, stillRoutes func(by string) bool) (all []host.Listed, err error) {
	const next = "SELECT min(placed_by) FROM instances WHERE placed_by > ?"
	// The first is the empty text, which the instances of format 1 have.
	for by := (sql.NullString{Valid: true}); by.Valid; {
		limit := -1
		if stillRoutes(by.String) {
			limit = 1
		}
		some, err := v.placedBy(model, by.String, limit)
		if err == nil {
			err = one(v.tx, next, []any{by.String}, &by)
		}
		if err != nil {
			return nil, v.store.explain(err)
		}
		all = append(all, some...)
	}
	return all, nil
}

// placedBy lists the instances that one routing made. Two are alike if they have one source, and runs of the same
// flows with the same statuses. The names of a model's instances end where '0' follows '/'.
func (v View) placedBy(model, by string, limit int) (all []host.Listed, err error) {
	const query = `SELECT name, coalesce(model || (
			SELECT group_concat(DISTINCT flow || ' ' || status) FROM runs WHERE instance = instances.id), '')
		FROM instances WHERE placed_by = ? AND name > ? AND name < ? LIMIT ?`
	listed := host.Listed{By: by}
	args := []any{by, model + "/", model + "0", limit}
	err = each(v.tx, query, args, []any{&listed.Name, &listed.Likeness}, func() error {
		all = append(all, listed)
		return nil
	})
	return all, err
}
