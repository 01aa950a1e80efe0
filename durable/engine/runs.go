package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/store"
)

// ErrNotFound is wrapped by the error for a run or an instance that the store does not have.
var ErrNotFound = store.ErrNotFound

// Interrupted is the status of a run that is running as far as the store knows, and that nobody is driving.
const Interrupted durable.Status = "interrupted"

// Statuses lists every status that a run may be listed with.
func Statuses() []durable.Status {
	return []durable.Status{
		durable.Running, durable.Waiting, durable.Parked, Interrupted, durable.Frozen,
		durable.Completed, durable.Failed, durable.Aborted, durable.Cancelled,
	}
}

// Run is how a run stands.
type Run struct {
	ID       string         `json:"id"`
	Model    string         `json:"model"`
	Hash     string         `json:"hash"` // of the source that its instance is on
	Instance string         `json:"instance"`
	Flow     string         `json:"flow"`
	Status   durable.Status `json:"status"`
	Reason   string         `json:"reason,omitempty"`
	Request  string         `json:"request_key,omitempty"`
	Started  time.Time      `json:"started,omitzero"`
	Updated  time.Time      `json:"updated,omitzero"`
	// Freeze says why it is frozen, and Key is the idempotency key of a call that has no result.
	Freeze durable.Freeze `json:"freeze,omitempty"`
	Key    string         `json:"key,omitempty"`
}

// Standing is how an instance stands.
type Standing struct {
	// State has its fields, `world` ones aside.
	State map[string]json.RawMessage `json:"state"`
	// Head is the last hash of its audit log. Kept elsewhere, it shows whether the log was cut or rewritten.
	Head     string `json:"head,omitempty"`
	OffModel bool   `json:"off_model,omitempty"`
}

// Outcome is a run with its instance.
type Outcome struct {
	Run
	Standing
	// Others is the other runs that went on because of it.
	Others []Run `json:"others,omitempty"`
	// Replies is what could be said of a frozen call, and Entries is the run's part of the log. Only Show sets them.
	Replies []durable.Reply `json:"replies,omitempty"`
	Entries []durable.Entry `json:"entries,omitempty"`
}

// Filter picks runs. Its zero picks all.
type Filter struct {
	Model  string
	Status durable.Status
	Limit  int
}

// Runs lists runs, newest first.
func (e *Engine) Runs(filter Filter) (runs []Run, err error) {
	wanted := store.Filter{Status: filter.Status, Limit: filter.Limit}
	if filter.Status == Interrupted || filter.Status == durable.Running {
		wanted = store.Filter{Status: durable.Running}
	}
	if filter.Model != "" {
		wanted.Prefix = filter.Model + "/"
	}
	err = e.viewRuns(func(v store.View, alive liveness) error {
		runs = []Run{}
		rows, err := v.Runs(wanted)
		var in *store.Instance
		for i := 0; i < len(rows) && err == nil && (filter.Limit <= 0 || len(runs) < filter.Limit); i++ {
			if !rows[i].Status.Ended() && (in == nil || in.Name != rows[i].Instance) {
				if in, err = v.Instance(rows[i].Instance); err != nil {
					break
				}
			}
			if run := describe(rows[i], in, alive); filter.Status == "" || run.Status == filter.Status {
				runs = append(runs, run)
			}
		}
		return err
	})
	return runs, err
}

// liveness says whether a lease is held.
type liveness func(lease string) bool

// viewRuns reads again if it meets a lease that has ended, since its holder may have finished its work after the view
// began. Only a lease that had ended before a view shows an interruption in it.
func (e *Engine) viewRuns(read func(store.View, liveness) error) error {
	ended := map[string]bool{}
	err := e.store.View(func(v store.View) error {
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
	return e.store.View(func(v store.View) error {
		return read(v, func(lease string) bool { return lease != "" && !ended[lease] })
	})
}

// describe needs the instance only for a run that has not ended.
func describe(row store.Run, in *store.Instance, alive liveness) Run {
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
	if open.Intent.Attempt > 0 {
		run.Key = open.Key()
	}
	if open.Status == durable.Running && !alive(in.Owners[row.ID]) {
		run.Status = Interrupted
	}
	return run
}

func find(v store.View, filter store.Filter) (row store.Run, in *store.Instance, err error) {
	row, err = v.OneRun(filter)
	if err == nil {
		in, err = v.Instance(row.Instance)
	}
	return row, in, err
}

func (e *Engine) instance(name string) (in *store.Instance, err error) {
	err = e.store.View(func(v store.View) error {
		in, err = v.Instance(name)
		return err
	})
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("instance %s was %w in the store %s", name, err, e.store.Dir())
	}
	return in, err
}

func (e *Engine) standing(in *store.Instance) (Standing, error) {
	m, current, err := e.current(in)
	if err != nil {
		return Standing{}, err
	}
	return Standing{State: m.Values(current), Head: in.Chain.Head, OffModel: in.OffModel}, nil
}

// summary reads how the instance and some of its runs stand, once the driver has done what it can.
func (d *driver) summary(ids []string) (standing Standing, runs []Run, err error) {
	err = d.viewRuns(func(v store.View, alive liveness) error {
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
			if run.Status == durable.Running && d.instance.Owners[id] == d.lease.Name {
				run.Status = Interrupted
			}
			if m, err := d.modelOf(d.instance); err == nil && run.Status == Interrupted {
				if _, unbound := m.handlers(); unbound != nil {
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
	var in *store.Instance
	err = e.viewRuns(func(v store.View, alive liveness) error {
		var row store.Run
		if row, in, err = find(v, store.Filter{ID: id}); err != nil {
			return err
		}
		outcome = (&Outcome{Run: describe(row, in, alive)})
		if !row.Status.Ended() {
			row.Last = math.MaxInt32
		}
		return v.Records(in, row.First, row.Last, func(record durable.Record) error {
			entry, err := record.Entry()
			if err != nil {
				return fmt.Errorf("the log of instance %s %w: %w", in.Name, store.ErrDamaged, err)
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
		m, current, _ := e.current(in) // as standing did
		outcome.Replies = m.Replies(current, id)
	}
	return outcome, err
}
