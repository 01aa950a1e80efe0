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
// no error. A model is checked before its first instance, and an instance that exists stays on the source that it
// began with.
func (e *Engine) Start(ctx context.Context, m *compile.Model, request Request) (*Outcome, error) {
	var asked sqlite.Request
	if request.Key != "" {
		asked = sqlite.Request{Key: request.Key, Digest: request.Digest(m)}
		outcome, err := e.join(ctx, asked, request.Accepted)
		if !errors.Is(err, ErrNotFound) {
			return outcome, err
		}
	}
	event, err := host.Route(m, request.Event(host.NewID()), request.Instance, true)
	if err != nil {
		return nil, err
	}
	if err := host.Prepare(m, &event, true); err != nil {
		return nil, err
	}
	d, err := e.driverFor(ctx, m, event, true, request.Notice)
	if err != nil {
		return nil, err
	}
	defer d.close()
	d.accepted = request.Accepted
	_, err = d.apply(event, asked)
	if errors.Is(err, sqlite.ErrRequested) {
		// Another process has started a run with this key since the look above.
		return e.join(ctx, asked, request.Accepted)
	}
	if err != nil {
		return nil, d.explainRefusal(m, err)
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

// driverFor makes a driver for the instance that a routed event goes to. If there is none and create is set, the model must
// pass its check, and the instance is stored with the driver's first commit.
func (e *Engine) driverFor(
	ctx context.Context, compiled *compile.Model, event durable.Event, create bool, notice func(string),
) (*driver, error) {
	err := e.router.Admit(ctx, compiled, *event.Home, notice)
	if err != nil {
		return nil, err
	}
	name := event.Home.Name
	fullName := compiled.Model + "/" + name
	given := e.modelFor(compiled)

	// An instance that is named after a new run cannot exist yet.
	var in *sqlite.Instance
	err = ErrNotFound
	if name != event.Run {
		in, err = e.instance(fullName)
	}
	switch {
	case errors.Is(err, ErrNotFound) && create:
		in, err = e.newInstance(ctx, given, fullName, event)
	case err == nil && in.Model != given.id:
		err = e.checkSameFile(given, in)
	}
	if err != nil {
		return nil, err
	}
	if event.Kind == durable.Start {
		if err := e.checkHandlers(in); err != nil {
			return nil, err
		}
	}
	return e.newDriver(ctx, in)
}

// newInstance admits a model, and returns an instance of it that is not stored yet.
func (e *Engine) newInstance(ctx context.Context, m *model, name string, event durable.Event) (*sqlite.Instance, error) {
	if err := e.admit(ctx, m, event); err != nil {
		return nil, err
	}
	empty := sqlite.Snapshot{Instance: &durable.Instance{}, Chain: durable.NewChain(name, e.options.AuditKey)}
	return &sqlite.Instance{Name: name, Model: m.id, Snapshot: empty}, nil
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

// explainRefusal adds to an error about the input that it comes from an older source than the caller has.
func (d *driver) explainRefusal(given *compile.Model, err error) error {
	original, modelErr := d.modelOf(d.instance)
	if modelErr != nil || original.Hash == given.Hash || !errors.Is(err, durable.ErrBadInput) {
		return err
	}
	return fmt.Errorf("%w (instance %s stays on the source that it began with, which the file no longer has)",
		err, d.instance.Name)
}
