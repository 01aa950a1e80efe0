package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// applyOn applies a start or a signal, and first moves the instance to the model that came with it, if one did.
// A signal does not move an instance that has open runs: it is for them, and acts on the source that they are on.
func (d *driver) applyOn(m *model, event durable.Event, request sqlite.Request) (*durable.Change, error) {
	if m == nil {
		return d.apply(event, request)
	}
	for {
		if err := d.follow(m, event); err != nil {
			return nil, err
		}
		d.expected = d.instance.Model
		change, err := d.apply(event, request)
		d.expected = ""
		if !errors.Is(err, errMoved) {
			return change, err
		}
	}
}

// errMoved means that another driver has moved the instance to another model since this one looked.
var errMoved = errors.New("the instance has moved")

// follow brings the instance to a model, unless the event that is to come next would be refused there.
func (d *driver) follow(m *model, event durable.Event) error {
	for d.instance.Model != m.id {
		old, current, err := d.current(d.instance)
		if err != nil {
			return err
		}
		if current.Live() {
			if err := checkSameFile(d.instance, m, old); err != nil {
				return err
			}
		}
		sameText := old.Hash == m.Hash
		sameFolder := filepath.Dir(d.storedPath(old.Model)) == filepath.Dir(d.storedPath(m.Model))
		if sameText && sameFolder || !current.Idle() && (sameText || event.Kind == durable.Signal) {
			return nil
		}
		if err := d.admit(d.ctx, m); err != nil {
			return err
		}
		move := old.MoveTo(m.Program, current, nil)
		moved, err := host.CheckMove(d.ctx, m.Model, current, move, d.options.Check)
		if err != nil {
			return host.CannotMove(d.instance.Name, current.Idle(), err)
		}
		event.Hold = true
		if _, err := m.Apply(moved, event); err != nil {
			return err
		}
		if err := d.move(m, move); err != nil && !errors.Is(err, durable.ErrStale) {
			return err
		}
	}
	return nil
}

// move commits a Migrate event that has passed its gate.
func (d *driver) move(m *model, event durable.Event) error {
	d.target = m
	defer func() { d.target = nil }()
	_, err := d.apply(event, sqlite.Request{})
	return err
}

// checkSameFile refuses a model that only shares its name with the one that an instance is on. An edited version
// of the same file is accepted, and so is any file once the first has gone.
func checkSameFile(in *sqlite.Instance, m, old *model) error {
	given := host.KnownOf(m.Model)
	original := host.KnownOf(old.Model)
	if original.Hash == given.Hash || original.IsGone() || given.IsGone() || original.SameFile(given) {
		return nil
	}
	return fmt.Errorf("%w: instance %s belongs to %s, whose model has the same name as that of %s: "+
		"give one a `model` line of its own, or if they are one model `migrate` the instance",
		durable.ErrBadInput, in.Name, original.Path, given.Path)
}

// Migrate moves instances to a model, or retires them. Start does the first by itself where no value is missing.
func (e *Engine) Migrate(ctx context.Context, compiled *compile.Model, migration Migration) ([]Migrated, error) {
	m, err := e.modelFor(compiled, false)
	if err == nil && !migration.Retire {
		err = e.admit(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	names, err := e.instancesFor(m.Model.Model, migration)
	if err != nil {
		return nil, err
	}
	return migration.Each(names, func(name string) (host.MigrationResult, error) {
		return e.migrate(ctx, m, name, migration)
	})
}

// instancesFor lists the instances that a migration is about. One that was made for a single run gets no other, and
// so need not move.
func (e *Engine) instancesFor(model string, migration Migration) (names []string, err error) {
	if migration.Instance != "" {
		return []string{model + "/" + migration.Instance}, nil
	}
	err = e.store.View(func(v sqlite.View) error {
		names, err = v.Names()
		names = slices.DeleteFunc(names, func(full string) bool {
			name, ofModel := strings.CutPrefix(full, model+"/")
			if !ofModel || migration.Retire {
				return !ofModel
			}
			_, noRun := v.Run(name)
			return noRun == nil
		})
		return err
	})
	return names, err
}

func (e *Engine) migrate(ctx context.Context, m *model, name string, migration Migration) (host.MigrationResult, error) {
	in, err := e.instance(name)
	if err != nil {
		return "", err
	}
	old, current, err := e.current(in)
	if err != nil {
		return "", err
	}
	plan := migration.Plan(m.Model, old.Hash, current.Retired)
	if plan == host.Unchanged {
		return plan, nil
	}
	d, err := e.newDriver(ctx, in)
	if err != nil {
		return "", err
	}
	defer d.close()
	if plan == host.Retired {
		_, err = d.apply(durable.Event{Kind: durable.Retire}, sqlite.Request{})
		return plan, err
	}
	move := old.MoveTo(m.Program, current, migration.Values)
	if _, err := host.CheckMove(ctx, m.Model, current, move, e.options.Check); err != nil {
		return "", err
	}
	return plan, d.move(m, move)
}

// Retry runs a failed, aborted or frozen run again on a mended model, as a new run that takes its place. Calls that it
// has made with the same arguments are answered from its log. The error wraps durable.ErrRefused where the state would
// then not show all that the run has done.
func (e *Engine) Retry(ctx context.Context, compiled *compile.Model, retry Retry) (*Outcome, error) {
	m, err := e.modelFor(compiled, false)
	if err != nil {
		return nil, err
	}
	d, _, err := e.driverOf(ctx, sqlite.Filter{ID: retry.Run})
	if err != nil {
		return nil, err
	}
	defer d.close()
	if _, err := m.handlers(); err != nil {
		return nil, err
	}
	if err := e.admit(ctx, m); err != nil {
		return nil, err
	}
	id := host.NewID()
	d.accepted = retry.Accepted
	if err := d.retry(m, retry, id); err != nil {
		return nil, host.CannotRetry(retry.Run, err)
	}
	return d.finish(id)
}

func (d *driver) retry(m *model, retry Retry, id string) error {
	old, err := d.modelOf(d.instance)
	if err != nil {
		return err
	}
	var log *durable.Replay
	err = d.store.View(func(v sqlite.View) error {
		log, err = d.replay(v, old, d.instance, d.instance.Seq, func(durable.Record) {})
		return err
	})
	if err != nil {
		return err
	}
	event, err := retry.Event(m.Model, d.instance.Name, log, id, true)
	if err != nil {
		return err
	}
	if err := d.checkHome(d.ctx, m.Model, *event.Home, nil); err != nil {
		return err
	}
	if _, err := host.CheckMove(d.ctx, m.Model, log.Instance, event, d.options.Check); err != nil {
		return err
	}
	return d.move(m, event)
}
