// Package execute is the service behind `fgc exec`, `fgc signal` and `fgc runs`: an engine with the built-in steps,
// on the workspace's store. It prints nothing.
package execute

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/durable/store"
	"github.com/fgc/fgc/runtime/report"
)

// The environment variables.
const (
	StoreVariable = "FGC_STORE"
	KeyVariable   = "FGC_AUDIT_KEY"
)

// Service is a store, which need not exist yet.
type Service struct {
	// Dir is the store's folder. The default is that of FindStore.
	Dir string
	// Options have the built-in steps and the environment's audit key, unless they have their own.
	engine.Options
	// Notice, if set, is told what a person may not expect: that a store is new, or that runs are left interrupted.
	Notice func(string)
}

// FindStore is $FGC_STORE, or else the nearest .fgc with a store in the current folder or above, or else ./.fgc.
func FindStore() string {
	if dir := os.Getenv(StoreVariable); dir != "" {
		return dir
	}
	dir, _ := os.Getwd()
	for previous := ""; dir != previous; dir, previous = filepath.Dir(dir), dir {
		if store.Exists(filepath.Join(dir, ".fgc")) {
			return filepath.Join(dir, ".fgc")
		}
	}
	return ".fgc"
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
		s.AuditKey = []byte(os.Getenv(KeyVariable))
	}
	return s
}

// With calls use with an engine on a store that exists. If none does, the error wraps engine.ErrNotFound.
func (s Service) With(use func(*engine.Engine) error) error {
	s = s.withDefaults()
	if !store.Exists(s.Dir) {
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
	if store.Exists(s.Dir) {
		return s.open(use)
	}
	_, err := m.Route(event, instance)
	if err == nil {
		err = engine.Try(m, event)
	}
	if err == nil && event.Kind == durable.Start {
		_, err = engine.Bind(m, s.Handlers)
	}
	if err != nil {
		return err
	}
	s.Notice("keeping runs in " + s.Dir)
	return s.open(use)
}

// Start is engine.Start.
func (s Service) Start(ctx context.Context, m *compile.Model, request engine.Request) (outcome *engine.Outcome, err error) {
	s = s.withDefaults()
	event := durable.Event{Kind: durable.Start, Run: "new", Name: request.Flow, Input: request.Input}
	err = s.create(m, event, request.Instance, func(e *engine.Engine) error {
		if outcome, err = e.Start(ctx, m, request); err != nil {
			return err
		}
		if outcome.Hash != m.Hash {
			s.Notice("instance " + outcome.Instance + " stays on the source and settings that it began with, which differ from these")
		}
		// The run's outcome matters more than an error in this.
		if left, _ := e.Runs(engine.Filter{Model: m.Model, Status: engine.Interrupted}); len(left) > 0 && ctx.Err() == nil {
			s.Notice(fmt.Sprintf("%s has %s: `fgc runs resume --all` goes on there", m.Model, report.Count(len(left), "interrupted run")))
		}
		return nil
	})
	return outcome, err
}

// Signal is engine.Signal.
func (s Service) Signal(ctx context.Context, signal engine.Signal) (result *engine.Signalled, err error) {
	use := func(e *engine.Engine) error {
		result, err = e.Signal(ctx, signal)
		return err
	}
	if signal.Create && signal.Model != nil {
		event := durable.Event{Kind: durable.Signal, Name: signal.Action, Input: signal.Input, Reply: signal.Reply}
		err = s.create(signal.Model, event, signal.Instance, use)
	} else {
		err = s.With(use)
	}
	return result, err
}

// ExitStatus is 0 for a run that has completed, 3 for one that may yet, and otherwise 1.
func ExitStatus(status durable.Status) int {
	switch {
	case status == durable.Completed:
		return report.ExitPass
	case status.Ended() || status == durable.Frozen:
		return report.ExitFail
	}
	return report.ExitIncomplete
}

// WorstStatus is the exit status for runs that a command moved in passing. Being parked is no fault of theirs.
func WorstStatus(runs []engine.Run) (status int) {
	for _, run := range runs {
		if status != report.ExitFail && run.Status != durable.Parked && run.Status != durable.Waiting && run.Status != durable.Running {
			if own := ExitStatus(run.Status); own != report.ExitPass {
				status = own
			}
		}
	}
	return status
}
