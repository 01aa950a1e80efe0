package engine

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Runs lists runs, newest first.
func (e *Engine) Runs(filter Filter) (runs []Run, err error) {
	wanted := sqlite.Filter{Instance: filter.Instance, Status: filter.Status, Limit: filter.Limit}
	if filter.Status == Interrupted || filter.Status == durable.Running {
		// Both are stored as running. Only the leases tell them apart, so the store cannot apply the limit.
		wanted.Status = durable.Running
		wanted.Limit = 0
	}
	if filter.Model != "" {
		wanted.Prefix = filter.Model + "/"
	}
	err = e.viewRuns(func(v sqlite.View, alive leaseTest) error {
		runs = []Run{}
		rows, err := v.Runs(wanted)
		if err != nil {
			return err
		}
		var in *sqlite.Instance
		for _, row := range rows {
			if filter.Limit > 0 && len(runs) == filter.Limit {
				break
			}
			if !row.Status.Ended() && (in == nil || in.Name != row.Instance) {
				in, err = v.Instance(row.Instance)
				if err != nil {
					return err
				}
			}
			if run := describe(row, in, alive); filter.Matches(run) {
				runs = append(runs, run)
			}
		}
		return nil
	})
	return runs, err
}

// leaseTest reports whether a lease is held.
type leaseTest func(lease string) bool

// viewRuns calls read with a view of the store and a test of leases. If read meets a lease that has ended, it is called
// again on a new view, since the holder may have finished its work after the first view began. Only a lease that had
// ended before a view began shows an interruption in that view.
func (e *Engine) viewRuns(read func(sqlite.View, leaseTest) error) error {
	ended := map[string]bool{}
	err := e.store.View(func(v sqlite.View) error {
		return read(v, func(lease string) bool {
			if !e.store.Alive(lease) {
				ended[lease] = true
			}
			return !ended[lease]
		})
	})
	if err != nil || len(ended) == 0 {
		return err
	}
	return e.store.View(func(v sqlite.View) error {
		return read(v, func(lease string) bool { return lease != "" && !ended[lease] })
	})
}

// describe turns a row into a Run. It needs the instance only for a run that has not ended.
func describe(row sqlite.Run, in *sqlite.Instance, alive leaseTest) Run {
	run := Run{
		ID: row.ID, Hash: row.Hash, Flow: row.Flow, Status: row.Status, Reason: row.Reason,
		Request: row.Request.Key, Started: row.Started, Updated: row.Updated,
	}
	run.Model, run.Instance, _ = strings.Cut(row.Instance, "/")
	if row.Status.Ended() || in.Run(row.ID) == nil {
		return run
	}
	open := in.Run(row.ID)
	run.Freeze = open.Freeze
	run.Call = open.CallName()
	run.Key = open.Key()
	if open.Status == durable.Running && !alive(in.Owners[row.ID]) {
		run.Status = Interrupted
	}
	return run
}

// find reads the one run that a filter picks, and its instance.
func find(v sqlite.View, filter sqlite.Filter) (row sqlite.Run, in *sqlite.Instance, err error) {
	row, err = v.OneRun(filter)
	if err == nil {
		in, err = v.Instance(row.Instance)
	}
	return row, in, err
}

// Find returns an error that wraps ErrNotFound if the store has no run with an id.
func (e *Engine) Find(id string) error {
	return e.store.View(func(v sqlite.View) error {
		_, err := v.Run(id)
		return err
	})
}

func (e *Engine) instance(name string) (in *sqlite.Instance, err error) {
	err = e.store.View(func(v sqlite.View) error {
		in, err = v.Instance(name)
		return err
	})
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("instance %s was %w in the store %s", name, err, e.store.Dir())
	}
	return in, err
}

func (e *Engine) standing(in *sqlite.Instance) (Standing, error) {
	m, current, err := e.current(in)
	if err != nil {
		return Standing{}, err
	}
	return Standing{State: m.Values(current), Head: in.Chain.Head, OffModel: in.OffModel}, nil
}

// summary reads how the instance and some of its runs stand, once the driver has done what it can.
func (d *driver) summary(ids []string) (standing Standing, runs []Run, err error) {
	err = d.viewRuns(func(v sqlite.View, alive leaseTest) error {
		runs = []Run{}
		if err := d.catchUp(v); err != nil {
			return err
		}
		for _, id := range ids {
			row, err := v.Run(id)
			if err != nil {
				return err
			}
			run := describe(row, d.instance, alive)
			// This driver is about to give up the runs that it still owns.
			if run.Status == durable.Running && d.instance.Owners[id] == d.lease.Name {
				run.Status = Interrupted
			}
			if run.Status == Interrupted {
				if unbound := d.checkHandlers(d.instance); unbound != nil {
					run.Reason = "it cannot go on in this process: " + unbound.Error()
				}
			}
			runs = append(runs, run)
		}
		return nil
	})
	if err == nil {
		standing, err = d.standing(d.instance)
	}
	return standing, runs, err
}

// Show is a run with its entries, and the signals that came while it was open.
func (e *Engine) Show(id string) (outcome *Outcome, err error) {
	var in *sqlite.Instance
	err = e.viewRuns(func(v sqlite.View, alive leaseTest) error {
		var row sqlite.Run
		row, in, err = find(v, sqlite.Filter{ID: id})
		if err != nil {
			return err
		}
		outcome = &Outcome{Run: describe(row, in, alive)}
		if !row.Status.Ended() {
			row.Last = math.MaxInt32
		}
		return v.Records(in, row.First, row.Last, func(record durable.Record) error {
			entry, err := record.Entry()
			if err != nil {
				return fmt.Errorf("the log of instance %s %w: %w", in.Name, sqlite.ErrDamaged, err)
			}
			if entry.Run == id || entry.Run == "" {
				outcome.Entries = append(outcome.Entries, entry)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	outcome.Standing, err = e.standing(in)
	if err == nil && outcome.Status == durable.Frozen {
		m, current, _ := e.current(in) // This cannot fail, as standing has just done the same.
		outcome.Replies = m.Replies(current, id)
	}
	return outcome, err
}
