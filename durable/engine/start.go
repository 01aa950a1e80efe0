package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Start starts a run and drives it until it has ended, is parked or frozen, or the context ends. How it stands is
// no error. The model must pass its check. An instance that is on another source moves to this one first, and if it
// cannot the start is refused.
func (e *Engine) Start(ctx context.Context, compiled *compile.Model, request Request) (*Outcome, error) {
	m, err := e.modelFor(compiled, request.Fresh)
	if err != nil {
		return nil, err
	}
	var asked sqlite.Request
	if request.Key != "" {
		asked = sqlite.Request{Key: request.Key, Digest: request.Digest(m.Model)}
		outcome, err := e.join(ctx, asked, request.Accepted)
		if !errors.Is(err, ErrNotFound) {
			return outcome, err
		}
	}
	event, err := host.Route(m.Model, request.Event(host.NewID()), request.Instance, true)
	if err != nil {
		return nil, err
	}
	if err := host.Prepare(m.Model, &event, true); err != nil {
		return nil, err
	}
	d, err := e.driverFor(ctx, m, event, true, request.Notice)
	if err != nil {
		return nil, err
	}
	defer d.close()
	d.accepted = request.Accepted
	_, err = d.applyOn(m, event, asked)
	if errors.Is(err, sqlite.ErrRequested) {
		// Another process has started a run with this key since the look above.
		return e.join(ctx, asked, request.Accepted)
	}
	if err != nil {
		return nil, err
	}
	return d.finish(event.Run)
}

// join goes on with the run that has a request's key.
func (e *Engine) join(ctx context.Context, asked sqlite.Request, accepted func(string)) (*Outcome, error) {
	d, row, err := e.driverOf(ctx, sqlite.Filter{Request: asked.Key})
	if err != nil {
		return nil, err
	}
	defer d.close()
	if row.Request.Digest != asked.Digest {
		return nil, fmt.Errorf("%w: the request key %q belongs to run %s, "+
			"which was asked for with another flow, instance or input", durable.ErrBadInput, asked.Key, row.ID)
	}
	if accepted != nil {
		accepted(row.ID)
	}
	return d.finish(row.ID)
}

// driverFor makes a driver for the instance that a routed event goes to. Only if create is set may that be
// a new one.
func (e *Engine) driverFor(
	ctx context.Context, given *model, event durable.Event, create bool, notice func(string),
) (*driver, error) {
	compiled := given.Model
	err := e.checkHome(ctx, compiled, *event.Home, notice)
	if err != nil {
		return nil, err
	}
	name := event.Home.Name
	fullName := compiled.Model + "/" + name

	// An instance that is named after a new run cannot exist yet.
	var in *sqlite.Instance
	err = ErrNotFound
	if name != event.Run {
		in, err = e.instance(fullName)
	}
	if errors.Is(err, ErrNotFound) && create {
		// The instance is stored with the driver's first commit.
		empty := sqlite.Snapshot{Instance: &durable.Instance{}, Chain: durable.NewChain(fullName, e.options.AuditKey)}
		in = &sqlite.Instance{Name: fullName, Model: given.id, Snapshot: empty}
		err = nil
	}
	if errors.Is(err, ErrNotFound) {
		return nil, host.SignalNotStored(err)
	}
	if err == nil && create {
		err = e.prepare(ctx, given, in, event)
	}
	if err != nil {
		return nil, err
	}
	return e.newDriver(ctx, in)
}

// prepare sees that a model may begin a run or an instance. It does not search for the sake of an event that would
// be refused.
func (e *Engine) prepare(ctx context.Context, m *model, in *sqlite.Instance, event durable.Event) error {
	if event.Kind == durable.Signal && in.Live() {
		return nil
	}
	if !in.Live() && !m.isAdmitted() {
		if err := host.Try(m.Model, event); err != nil {
			return err
		}
	}
	if in.Live() && in.Model != m.id {
		old, err := e.modelOf(in)
		if err == nil {
			err = checkSameFile(in, m, old)
		}
		if err != nil {
			return err
		}
	}
	if _, err := m.handlers(); err != nil && event.Kind == durable.Start {
		return err
	}
	return e.admit(ctx, m)
}

// checkHandlers returns an error unless this engine can make the calls of an instance.
func (e *Engine) checkHandlers(in *sqlite.Instance) error {
	m, err := e.modelOf(in)
	if err != nil {
		return err
	}
	_, err = m.handlers()
	return err
}
