// Package execute is the service behind `fgc exec`, `fgc signal` and `fgc runs`: an engine with the built-in steps,
// on a model's store. It prints nothing.
package execute

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/runtime/report"
)

// StoreVariable is the environment variable that names the store's folder.
const StoreVariable = "FGC_STORE"

// Service is a store, which need not exist yet.
type Service struct {
	// Dir is the store's folder. The default is $FGC_STORE; else a model's own store, or for what has no model the
	// nearest in the current folder or above.
	Dir string
	// Workspace, if set, is the only store that may be used without being named.
	Workspace string
	// Options have the built-in steps and the environment's audit key, unless they have their own.
	engine.Options
	// Notice, if set, is called with what a person may not expect: that a store is new, or runs are left interrupted.
	Notice func(string)
}

// named is the store that the user has named, or empty.
func (s Service) named() string { return cmp.Or(s.Dir, os.Getenv(StoreVariable)) }

func (s Service) withDefaults() Service {
	s.Dir = cmp.Or(s.named(), s.Workspace)
	if s.Dir == "" {
		s.Dir = append(nearestStore(), storeName)[0]
	}
	if s.Handlers == nil {
		s.Handlers = steps.Registry(steps.Options{})
	}
	if s.Notice == nil {
		s.Notice = func(string) {}
	}
	if s.AuditKey == nil {
		s.AuditKey = []byte(os.Getenv(host.KeyVariable))
	}
	return s
}

// With calls use with an engine on a store that exists. If none does, the error wraps engine.ErrNotFound.
func (s Service) With(use func(*engine.Engine) error) error {
	s = s.withDefaults()
	if !engine.Exists(s.Dir) {
		return fmt.Errorf("a store was %w in %s: nothing has been executed here", engine.ErrNotFound, s.Dir)
	}
	return s.open(use)
}

func (s Service) open(use func(*engine.Engine) error) error {
	e, err := engine.Open(s.Dir, s.Options)
	if err != nil {
		return err
	}
	// What was committed does not depend on how closing goes.
	defer e.Close()
	return use(e)
}

// create is With for an event that may begin an instance. It makes no store for one that would be refused.
func (s Service) create(m *compile.Model, event durable.Event, instance string, use func(*engine.Engine) error) error {
	s = s.withDefaults()
	if engine.Exists(s.Dir) {
		return s.open(use)
	}
	_, err := host.Route(m, event, instance, true)
	if err == nil {
		err = host.Try(m, event)
	}
	if err == nil && event.Kind == durable.Start {
		_, err = host.Bind(m, s.Handlers)
		err = cmp.Or(err, host.Prepare(m, &event, true))
	}
	if err != nil {
		return err
	}
	s.Notice("keeping runs in " + shortPath(s.Dir))
	return s.open(use)
}

// Start is engine.Start, on a store that it creates if need be.
func (s Service) Start(ctx context.Context, m *compile.Model, request engine.Request) (outcome *engine.Outcome, err error) {
	p, err := s.placeOf(m, request.Fresh)
	if err != nil {
		return nil, err
	}
	s = p.Service
	request.Accepted = p.remembering(request.Accepted)
	event := request.Event("new")
	err = s.create(m, event, request.Instance, func(e *engine.Engine) error {
		outcome, err = e.Start(ctx, m, request)
		if err != nil {
			return err
		}
		// The run's outcome matters more than an error in this.
		left, _ := e.Runs(engine.Filter{Model: outcome.Model, Status: engine.Interrupted})
		if len(left) > 0 && ctx.Err() == nil {
			count := report.Count(len(left), "interrupted run")
			s.Notice(outcome.Model + " has " + count + ": `fgc runs resume --all` goes on there")
		}
		return nil
	})
	return outcome, err
}

// Signal is engine.Signal. It creates the store only for a signal that may create its instance.
func (s Service) Signal(ctx context.Context, signal engine.Signal) (result *engine.Signalled, err error) {
	use := func(e *engine.Engine) error {
		result, err = e.Signal(ctx, signal)
		return err
	}
	if signal.Model == nil {
		err = s.ForRun(signal.Run).With(use)
		return result, err
	}
	p, err := s.placeOf(signal.Model, signal.Fresh)
	if err != nil {
		return nil, err
	}
	if signal.Create {
		err = p.create(signal.Model, signal.Event(), signal.Instance, use)
	} else {
		err = p.With(use)
	}
	if result != nil {
		p.remember("")
	}
	return result, err
}

// Retry is engine.Retry, on the model's store.
func (s Service) Retry(ctx context.Context, m *compile.Model, retry engine.Retry) (outcome *engine.Outcome, err error) {
	p, err := s.placeOf(m, false)
	if err != nil {
		return nil, err
	}
	retry.Accepted = p.remembering(retry.Accepted)
	err = p.With(func(e *engine.Engine) error {
		outcome, err = e.Retry(ctx, m, retry)
		return err
	})
	return outcome, err
}

// Migrate is engine.Migrate, on the model's store.
func (s Service) Migrate(
	ctx context.Context, m *compile.Model, migration engine.Migration,
) (all []engine.Migrated, err error) {
	p, err := s.placeOf(m, false)
	if err != nil {
		return nil, err
	}
	err = p.With(func(e *engine.Engine) error {
		all, err = e.Migrate(ctx, m, migration)
		return err
	})
	return all, err
}
