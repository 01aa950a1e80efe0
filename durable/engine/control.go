package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Signal fires an action, once the calls that it conflicts with have returned, and drives the runs that it frees.
// The error wraps durable.ErrRefused if the action is not possible. An engine without the model's handlers can signal
// too, and leaves those runs for Recover in one that has them.
func (e *Engine) Signal(ctx context.Context, signal Signal) (*Signalled, error) {
	event := signal.Event()
	var d *driver
	var given *model
	var err error
	if signal.Model != nil {
		given, err = e.modelFor(signal.Model, signal.Fresh)
		if err != nil {
			return nil, err
		}
		event, err = host.Route(given.Model, event, signal.Instance, signal.Create)
		if err != nil {
			return nil, err
		}
		d, err = e.driverFor(ctx, given, event, signal.Create, nil)
	} else {
		d, _, err = e.driverOf(ctx, sqlite.Filter{ID: signal.Run})
	}
	if err != nil {
		return nil, err
	}
	defer d.close()
	if d.instance.Retired && !signal.Create {
		return nil, fmt.Errorf("%w: instance %s has been retired", durable.ErrRefused, d.instance.Name)
	}
	own, repeated, err := d.send(given, signal, event)
	if err != nil {
		return nil, err
	}
	on, err := d.modelOf(d.instance)
	if err != nil {
		return nil, err
	}
	queued := func() bool {
		return slices.ContainsFunc(d.instance.Signals, func(q durable.Queued) bool { return q.Seq == own.Seq })
	}
	if err := d.drive(queued); err != nil {
		return nil, err
	}
	result := &Signalled{Action: own.Name, Hash: on.Hash, Queued: queued(), Repeated: repeated}
	if own.Kind == durable.EntryQueued {
		if err := d.refusal(own.Seq); err != nil {
			return result, err
		}
	}
	result.Standing, result.Runs, err = d.summary(d.touched)
	return result, err
}

// refusal returns an error if the signal that was queued at an entry proved impossible when its turn came.
func (d *driver) refusal(queued int) error {
	return d.store.View(func(v sqlite.View) error {
		return v.Records(d.instance, queued, math.MaxInt32, func(record durable.Record) error {
			entry, err := record.Entry()
			if entry.Kind == durable.EntryRefused && entry.Queued == queued {
				return fmt.Errorf("%w: %s", durable.ErrRefused, entry.Message)
			}
			return err
		})
	})
}

// Resume goes on with a run that is interrupted or frozen. A call whose outcome is unknown is repeated only where the
// check allows, and otherwise needs an answer. An answer is taken only for a run that is frozen or whose call was lost.
func (e *Engine) Resume(ctx context.Context, id string, answer Answer) (*Outcome, error) {
	d, row, err := e.driverOf(ctx, sqlite.Filter{ID: id})
	if err != nil {
		return nil, err
	}
	defer d.close()
	if answer != (Answer{}) || row.Status == durable.Frozen {
		event := answer.Event(id)
		if err := d.command(event); err != nil {
			return nil, err
		}
	}
	return d.finish(id)
}

// Cancel drops a run. If its call is in flight, it waits for the result first.
func (e *Engine) Cancel(ctx context.Context, id string) (*Outcome, error) {
	d, _, err := e.driverOf(ctx, sqlite.Filter{ID: id})
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := d.command(durable.Event{Kind: durable.Cancel, Run: id}); err != nil {
		return nil, err
	}
	return d.finish(id)
}

// command applies a person's event about a run. If the run's call was lost, the loss is recorded first, and the call
// is not repeated in between.
func (d *driver) command(event durable.Event) error {
	run := d.instance.Run(event.Run)
	if run != nil && d.abandoned(run) {
		if err := d.outlast(run); err != nil {
			return err
		}
		lost := run.Lost()
		lost.Hold = true
		_, err := d.apply(lost, sqlite.Request{})
		if err != nil && !errors.Is(err, durable.ErrStale) {
			return err
		}
	}
	_, err := d.apply(event, sqlite.Request{})
	return err
}

// recoveringAtOnce bounds the instances that Recover drives at a time.
const recoveringAtOnce = 16

// Recover goes on with every interrupted run, and returns how those that it moved stand, oldest first.
// A service calls it when it starts, and now and then if other processes share its store.
func (e *Engine) Recover(ctx context.Context) (moved []Run, err error) {
	interrupted, listErr := e.Runs(Filter{Status: Interrupted})
	slices.Reverse(interrupted)
	outcomes := make([]*Outcome, len(interrupted))
	failures := make([]error, len(interrupted))
	// One driver takes up all the runs of an instance.
	hasDriver := map[string]bool{}
	slots := make(chan struct{}, recoveringAtOnce)
	var drivers sync.WaitGroup
	for i, run := range interrupted {
		if hasDriver[run.FullInstance()] {
			continue
		}
		hasDriver[run.FullInstance()] = true
		slots <- struct{}{}
		drivers.Go(func() {
			outcomes[i], failures[i] = e.recoverRun(ctx, run.ID)
			<-slots
		})
	}
	drivers.Wait()
	for _, outcome := range outcomes {
		if outcome != nil {
			moved = append(moved, outcome.Run)
			moved = append(moved, outcome.Others...)
		}
	}
	return moved, errors.Join(append(failures, listErr)...)
}

func (e *Engine) recoverRun(ctx context.Context, id string) (*Outcome, error) {
	d, _, err := e.driverOf(ctx, sqlite.Filter{ID: id})
	if err != nil {
		return nil, err
	}
	defer d.close()
	return d.finish(id)
}

// driverOf makes a driver for the instance of the one run that a filter picks.
func (e *Engine) driverOf(ctx context.Context, filter sqlite.Filter) (d *driver, row sqlite.Run, err error) {
	var in *sqlite.Instance
	err = e.store.View(func(v sqlite.View) (err error) {
		row, in, err = find(v, filter)
		return err
	})
	if err == nil {
		d, err = e.newDriver(ctx, in)
	}
	return d, row, err
}

// finish drives a run as far as it goes, and says how it stands.
func (d *driver) finish(id string) (*Outcome, error) {
	underWay := func() bool { return host.UnderWay(d.instance.Instance, id) }
	for {
		if err := d.drive(underWay); err != nil {
			return nil, fmt.Errorf("run %s is interrupted: %w", id, err)
		}
		driven := d.instance.Seq
		d.touched = slices.DeleteFunc(d.touched, func(other string) bool { return other == id })
		standing, runs, err := d.summary(append([]string{id}, d.touched...))
		if err != nil {
			return nil, err
		}
		// The summary reads the instance again, and another driver may have woken the run in between.
		woken := d.instance.Seq != driven && underWay()
		if !woken || d.interrupted() {
			return &Outcome{Run: runs[0], Standing: standing, Others: runs[1:]}, nil
		}
	}
}
