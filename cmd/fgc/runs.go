package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/internal/runs/command"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/internal/runs/runtext"
)

func init() {
	program := command.Program{Name: "fgc", StartVerb: "exec", ManagementPath: "fgc runs", NewHost: newStoreHost}
	register(program.Start)
	register(program.Signal)
	register(func() *cobra.Command {
		cmd := program.List()
		cmd.Use = "runs"
		cmd.Short = "List, show, resume, retry, cancel and verify runs, and migrate instances"
		cmd.AddCommand(program.Management()...)
		return cmd
	})
}

// storeHost is the command.Host that executes runs in this process, on a SQLite store.
type storeHost struct {
	execute.Service
	verbose bool
}

var _ command.Recoverer = (*storeHost)(nil)

func newStoreHost(cmd *cobra.Command, access command.Access) command.Host {
	h := &storeHost{}
	flags := cmd.Flags()
	flags.Func("store", "keep runs in `DIR` (default $FGC_STORE, or the model's .fgc)", flagvalue.Name(&h.Dir))
	if access == command.Drives {
		flags.BoolVarP(&h.verbose, "verbose", "v", false, "print each entry of the audit log as it is committed")
	}
	return h
}

// Open only configures the service. Each method opens the store itself, as only some may create one.
func (h *storeHost) Open(_ context.Context, options command.Options) error {
	h.Check = options.Check
	h.Notice = warn
	if options.Printer.JSON {
		h.Stdout = os.Stderr
	}
	if h.verbose {
		style := options.Printer.Style(os.Stderr)
		h.Committed = func(_ string, entries []durable.Entry) { fmt.Fprint(os.Stderr, runtext.Entries(style, entries)) }
	}
	return nil
}

func (h *storeHost) Close() {}

// onStore returns what use gets from the engine of a store that exists.
func onStore[T any](s execute.Service, use func(*engine.Engine) (T, error)) (result T, err error) {
	err = s.With(func(e *engine.Engine) error {
		result, err = use(e)
		return err
	})
	return result, err
}

func (h *storeHost) Resume(ctx context.Context, target command.Target, answer engine.Answer) (*engine.Outcome, error) {
	return onStore(h.ForRun(target.Run), func(e *engine.Engine) (*engine.Outcome, error) {
		return e.Resume(ctx, target.Run, answer)
	})
}

func (h *storeHost) Retry(
	ctx context.Context, m *compile.Model, target command.Target, retry engine.Retry,
) (*engine.Outcome, error) {
	retry.Run = target.Run
	return h.Service.Retry(ctx, m, retry)
}

func (h *storeHost) Recover(ctx context.Context) ([]engine.Run, error) {
	return onStore(h.Service, func(e *engine.Engine) ([]engine.Run, error) { return e.Recover(ctx) })
}

func (h *storeHost) Cancel(ctx context.Context, target command.Target) (*engine.Outcome, error) {
	return onStore(h.ForRun(target.Run), func(e *engine.Engine) (*engine.Outcome, error) {
		return e.Cancel(ctx, target.Run)
	})
}

func (h *storeHost) Show(_ context.Context, target command.Target) (*engine.Outcome, error) {
	return onStore(h.ForRun(target.Run), func(e *engine.Engine) (*engine.Outcome, error) {
		return e.Show(target.Run)
	})
}

// Runs lists no runs, and is no error, where there is no store yet.
func (h *storeHost) Runs(_ context.Context, filter engine.Filter) ([]engine.Run, error) {
	runs, err := onStore(h.Service, func(e *engine.Engine) ([]engine.Run, error) { return e.Runs(filter) })
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	}
	return runs, err
}

func (h *storeHost) Verify(_ context.Context, target command.Target, head string) (engine.Verified, error) {
	return onStore(h.ForRun(target.Run), func(e *engine.Engine) (engine.Verified, error) {
		return e.Verify(target.Run, head)
	})
}

func (h *storeHost) VerifyAll(ctx context.Context) ([]engine.Verified, error) {
	return onStore(h.Service, func(e *engine.Engine) ([]engine.Verified, error) { return e.VerifyAll(ctx) })
}
