package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/store"
	"github.com/fgc/fgc/runtime/machine"
)

// Request asks for a run.
type Request struct {
	// Flow may be left out if the model has only one.
	Flow string
	// Input is a JSON object with the flow's parameters and, for a new instance, the fields that start as `any`.
	Input json.RawMessage
	// Instance names the instance by hand, among those of the model.
	Instance string
	// Key makes the request safe to repeat: a second one with the same key joins the first one's run.
	Key string
	// Accepted is told the run's id as soon as the run is stored.
	Accepted func(id string)
}

// NewID makes the id of a run. Ids sort by time, so that a store's index grows at its end.
func NewID() string {
	return strconv.FormatInt(time.Now().UnixMilli(), 36) + strings.ToLower(rand.Text()[:10])
}

// Start starts a run and drives it until it has ended, is parked or frozen, or the context ends. How it stands is
// no error. A model is checked before its first instance, and an instance that exists stays on the source that it began with.
func (e *Engine) Start(ctx context.Context, m *compile.Model, request Request) (*Outcome, error) {
	var asked store.Request
	if request.Key != "" {
		asked = store.Request{Key: request.Key, Digest: request.Digest(m)}
		if outcome, err := e.join(ctx, asked, request.Accepted); !errors.Is(err, ErrNotFound) {
			return outcome, err
		}
	}
	event := durable.Event{Kind: durable.Start, Run: NewID(), Name: request.Flow, Input: request.Input}
	d, err := e.driverFor(ctx, m, event, request.Instance, true)
	if err != nil {
		return nil, err
	}
	defer d.close()
	d.accepted = request.Accepted
	_, err = d.apply(event, asked)
	if errors.Is(err, store.ErrRequested) {
		return e.join(ctx, asked, request.Accepted)
	} else if err != nil {
		return nil, d.blame(m, err)
	}
	return d.finish(event.Run)
}

// Digest is the same for two requests that ask for the same.
func (r Request) Digest(m *compile.Model) string {
	// Decoding sorts the keys of objects. Bad JSON is refused later.
	var input any
	decoder := json.NewDecoder(bytes.NewReader(r.Input))
	decoder.UseNumber()
	if decoder.Decode(&input) != nil {
		input = map[string]any{}
	}
	if i := slices.IndexFunc(m.Transitions, func(transition machine.Transition) bool { return transition.Flow }); r.Flow == "" && i >= 0 {
		r.Flow = m.Transitions[i].Name
	}
	text, _ := json.Marshal([]any{m.Model, r.Flow, r.Instance, input})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// join goes on with the run that has a request's key.
func (e *Engine) join(ctx context.Context, asked store.Request, accepted func(string)) (*Outcome, error) {
	d, row, err := e.driverOf(ctx, store.Filter{Request: asked.Key})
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
	m, in := e.given(compiled), (*store.Instance)(nil)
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

func (e *Engine) newInstance(ctx context.Context, m *model, name string, event durable.Event) (*store.Instance, error) {
	in := &store.Instance{Name: name, Model: m.id}
	in.Instance, in.Chain = &durable.Instance{}, durable.NewChain(name, e.options.AuditKey)
	return in, e.admit(ctx, m, event)
}

// sameModel tells an edited file from another file whose model has the same name.
func (e *Engine) sameModel(m *model, in *store.Instance) error {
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

// Try returns the error that a new instance would give a Start or Signal, and stores nothing.
func Try(m *compile.Model, event durable.Event) error {
	event.Hold = true
	_, err := m.Apply(&durable.Instance{}, event)
	return err
}
