package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/temporal"
	"github.com/fgc/fgc/typecheck"
)

func (a *app) worker() *cobra.Command {
	var options temporal.WorkerOptions
	var granted grants
	cmd := &cobra.Command{
		Use: "worker", Short: "Advance instances and make their calls, with the built-in steps", Args: cobra.NoArgs,
		Long: `Worker serves the task queue until it is interrupted. Each instance brings its own model, so whoever may start one
chooses what the steps do. That is why commands and secrets must be granted.`,
	}
	flags := cmd.Flags()
	flags.BoolVar(&granted.commands, "allow-commands", false, "let models run programs with the command step")
	flags.StringSliceVar(&granted.secrets, "secret", nil, "let connections use the environment variable `NAME`; may be repeated")
	flags.StringVar(&granted.dir, "dir", ".", "run commands in `DIR`")
	flags.DurationVar(&options.LostAfter, "lost-after", 30*time.Second,
		"how long a call's worker may be silent before the call is lost")
	flags.DurationVar(&options.CallTimeout, "call-timeout", 24*time.Hour, "how long a call may take before it is lost")
	return a.connected(cmd, func(ctx context.Context, _ []string) error {
		if options.LostAfter < time.Second || options.CallTimeout < time.Second {
			return errors.New("--lost-after and --call-timeout are at least 1s")
		}
		cli.SurviveClosedPipes()
		failed := make(chan error, 1)
		options.TaskQueue = a.options.TaskQueue
		options.AuditKey = a.options.AuditKey
		options.Handlers = granted.registry()
		options.Worker.OnFatalError = func(err error) { failed <- err }
		w := temporal.NewWorker(a.connection, options)
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
		warn("serving the task queue " + options.TaskQueue)
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		}
	})
}

// grants is what a worker lets models do with its machine.
type grants struct {
	commands bool
	secrets  []string
	dir      string
}

// registry has the built-in steps, each of which refuses a binding that needs more than was granted.
func (g grants) registry() bind.Registry {
	registry := steps.Registry(steps.Options{Dir: g.dir})
	for name, binder := range registry {
		registry[name] = func(b bind.Binding) (durable.Handler, diag.List) {
			if lacking := g.lacking(b); lacking != "" {
				return nil, diag.List{diag.Errorf(typecheck.BadBinding, b.Block.Ident.Span,
					"%s needs a worker that was started with %s", b.Block.Name, lacking)}
			}
			return binder(b)
		}
	}
	return registry
}

// lacking is the flag that a binding needs and the worker was not given, if there is one.
func (g grants) lacking(b bind.Binding) string {
	for _, connection := range b.Block.Using {
		if secret := connection.Settings["secret"]; secret != "" && !slices.Contains(g.secrets, secret) {
			return "--secret " + secret
		}
	}
	if b.Handler() == "command" && !g.commands {
		return "--allow-commands"
	}
	return ""
}
