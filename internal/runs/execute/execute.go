// Package execute is the service behind `fgc exec`, `fgc signal` and `fgc runs`: an engine with the built-in steps,
// on the workspace's store. It prints nothing.
package execute

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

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
	// Dir is the store's folder. The default is that of FindStore.
	Dir string
	// Options have the built-in steps and the environment's audit key, unless they have their own.
	engine.Options
	// Notice, if set, is called with what a person may not expect: that a store is new, or runs are left interrupted.
	Notice func(string)
}

// FindStore is $FGC_STORE, or else the nearest .fgc with a store in the current folder or above, or else ./.fgc.
func FindStore() string {
	if dir := os.Getenv(StoreVariable); dir != "" {
		return dir
	}
	dir, _ := os.Getwd()
	for {
		if store := filepath.Join(dir, ".fgc"); engine.Exists(store) {
			return store
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ".fgc"
		}
		dir = parent
	}
}

func (s Service) withDefaults() Service {
	if s.Dir == "" {
		s.Dir = FindStore()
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
	s.Notice("keeping runs in " + s.Dir)
	return s.open(use)
}

// Start is engine.Start, on a store that it creates if need be.
func (s Service) Start(ctx context.Context, m *compile.Model, request engine.Request) (outcome *engine.Outcome, err error) {
	s = s.withDefaults()
	event := request.Event("new")
	err = s.create(m, event, request.Instance, func(e *engine.Engine) error {
		outcome, err = e.Start(ctx, m, request)
		if err != nil {
			return err
		}
		// The run's outcome matters more than an error in this.
		left, _ := e.Runs(engine.Filter{Model: m.Model, Status: engine.Interrupted})
		if len(left) > 0 && ctx.Err() == nil {
			count := report.Count(len(left), "interrupted run")
			s.Notice(m.Model + " has " + count + ": `fgc runs resume --all` goes on there")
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
	if signal.Create && signal.Model != nil {
		event := signal.Event()
		err = s.create(signal.Model, event, signal.Instance, use)
	} else {
		err = s.With(use)
	}
	return result, err
}
