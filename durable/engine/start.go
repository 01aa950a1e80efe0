package engine

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Start starts a run and drives it until it has ended, is parked or frozen, or the context ends. How it stands is
// no error. A model is checked before its first instance, and an instance that exists stays on the source that it began with.
func (e *Engine) Start(ctx context.Context, m *compile.Model, request Request) (*Outcome, error) {
	var asked sqlite.Request
	if request.Key != "" {
		asked = sqlite.Request{Key: request.Key, Digest: request.Digest(m)}
		if outcome, err := e.join(ctx, asked, request.Accepted); !errors.Is(err, ErrNotFound) {
			return outcome, err
		}
	}
	event := request.Event(host.NewID())
	d, err := e.driverFor(ctx, m, event, request.Instance, true)
	if err != nil {
		return nil, err
	}
	defer d.close()
	d.accepted = request.Accepted
	_, err = d.apply(event, asked)
	if errors.Is(err, sqlite.ErrRequested) {
		return e.join(ctx, asked, request.Accepted)
	} else if err != nil {
		return nil, d.blame(m, err)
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
		return nil, fmt.Errorf("%w: the request key %q belongs to run %s, which was asked for with another flow, instance or input",
			durable.ErrBadInput, asked.Key, row.ID)
	}
	if accepted != nil {
		accepted(row.ID)
	}
	return d.finish(row.ID)
}

// driverFor finds the instance that an event goes to. One that is new passes the gate, if it may be created.
func (e *Engine) driverFor(ctx context.Context, compiled *compile.Model, event durable.Event, byHand string, create bool) (*driver, error) {
	name, err := compiled.Route(event, byHand)
	if err != nil {
		return nil, err
	}
	m, in := e.given(compiled), (*sqlite.Instance)(nil)
	err = ErrNotFound
	if name != event.Run {
		in, err = e.instance(compiled.Model + "/" + name)
	}
	switch {
	case errors.Is(err, ErrNotFound) && create:
		in, err = e.newInstance(ctx, m, compiled.Model+"/"+name, event)
	case err == nil && in.Model != m.id:
		err = e.sameModel(m, in)
	}
	if err == nil && event.Kind == durable.Start {
		m, err = e.modelOf(in)
		if err == nil {
			_, err = m.handlers()
		}
	}
	if err != nil {
		return nil, err
	}
	return e.newDriver(ctx, in)
}

func (e *Engine) newInstance(ctx context.Context, m *model, name string, event durable.Event) (*sqlite.Instance, error) {
	in := &sqlite.Instance{Name: name, Model: m.id}
	in.Instance, in.Chain = &durable.Instance{}, durable.NewChain(name, e.options.AuditKey)
	return in, e.admit(ctx, m, event)
}

// sameModel tells an edited file from another file whose model has the same name.
func (e *Engine) sameModel(m *model, in *sqlite.Instance) error {
	began, err := e.modelOf(in)
	if err != nil || began.Hash == m.Hash {
		return err
	}
	theirs, err := os.Stat(began.Source.Path)
	if ours, ourErr := os.Stat(m.Source.Path); err == nil && ourErr == nil && !os.SameFile(ours, theirs) {
		return fmt.Errorf("%w: instance %s belongs to %s, whose model has the same name as that of %s: give one a `model` line of its own",
			durable.ErrBadInput, in.Name, began.Source.Path, m.Source.Path)
	}
	return nil
}

// blame says of a refusal that it comes from an older source than the caller has.
func (d *driver) blame(given *compile.Model, err error) error {
	if m, modelErr := d.modelOf(d.instance); modelErr == nil && m.Hash != given.Hash && errors.Is(err, durable.ErrBadInput) {
		return fmt.Errorf("%w (instance %s stays on the source that it began with, which the file no longer has)", err, d.instance.Name)
	}
	return err
}
