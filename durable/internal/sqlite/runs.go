package sqlite

import (
	"fmt"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
)

// Run is a run's row.
type Run struct {
	ID, Instance, Flow string
	Status             durable.Status
	Reason             string
	Request            Request
	Hash               string // of the model
	// First is its first entry, and Last the end of the commit in which its status last changed.
	First, Last      int
	Started, Updated time.Time
}

// Filter picks runs. Its zero picks all.
type Filter struct {
	ID, Instance, Request string
	// Prefix is how the names of their instances begin.
	Prefix string
	Status durable.Status
	Limit  int
}

// Runs lists runs, newest first.
func (v View) Runs(filter Filter) (runs []Run, err error) {
	conditions := []string{"1"}
	var args []any
	require := func(condition, value string) {
		if value != "" {
			conditions = append(conditions, condition)
			args = append(args, value)
		}
	}
	require("runs.id = ?", filter.ID)
	require("instances.name = ?", filter.Instance)
	require("request = ?", filter.Request)
	require("instr(instances.name, ?) = 1", filter.Prefix)
	require("status = ?", string(filter.Status))
	if filter.Limit <= 0 {
		filter.Limit = -1 // To SQLite a negative limit is none.
	}
	query := fmt.Sprintf(`SELECT runs.id, instances.name, flow, status, reason, coalesce(request, ''), digest, models.hash,
		first, last, started, updated
		FROM runs JOIN instances ON instances.id = runs.instance
		CROSS JOIN models ON models.id = coalesce(runs.model, instances.model)
		WHERE %s ORDER BY number DESC LIMIT ?`, strings.Join(conditions, " AND "))
	var r Run
	var started, updated int64
	into := []any{
		&r.ID, &r.Instance, &r.Flow, &r.Status, &r.Reason, &r.Request.Key, &r.Request.Digest, &r.Hash,
		&r.First, &r.Last, &started, &updated,
	}
	err = each(v.tx, query, append(args, filter.Limit), into, func() error {
		r.Started = time.UnixMilli(started).UTC()
		r.Updated = time.UnixMilli(updated).UTC()
		runs = append(runs, r)
		return nil
	})
	return runs, v.store.explain(err)
}

// Run is the run with an id.
func (v View) Run(id string) (Run, error) { return v.OneRun(Filter{ID: id}) }

// OneRun is the run with an ID or a Request key.
func (v View) OneRun(filter Filter) (run Run, err error) {
	var runs []Run
	if filter.ID != "" || filter.Request != "" {
		runs, err = v.Runs(filter)
	}
	if err != nil {
		return run, err
	}
	if len(runs) == 0 {
		return run, fmt.Errorf("run %q was %w in the store %s", filter.ID, ErrNotFound, v.store.dir)
	}
	return runs[0], nil
}
