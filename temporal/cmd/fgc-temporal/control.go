package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/flagvalue"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
)

// bindModel declares the flags that change what a model means, and those that cap its check.
func (a *app) bindModel(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.FuncP("define", "D", "override a constant, as `NAME=VALUE`; may be repeated", flagvalue.Define(&a.settings.Defines))
	flags.Func("concurrency", "allow `N` runs of each flow in flight", flagvalue.Bound(&a.settings.Concurrency))
	flags.Func("crashes", "allow `N` crashes on a path", flagvalue.Bound(&a.settings.Crashes))
	flags.BoolVar(&a.settings.Serial, "serial", false, "let no two runs overlap")
	var caps flag.FlagSet
	a.options.Check.BindCaps(&caps)
	flags.AddGoFlagSet(&caps)
}

func (a *app) load(path string) (*compile.Model, error) {
	model, err := compile.Load(path, a.settings)
	if err == nil {
		fmt.Fprint(os.Stderr, model.Warnings.Text(a.output.Style(os.Stderr).Colour))
	}
	return model, err
}

func (a *app) start() *cobra.Command {
	var request engine.Request
	var detach bool
	cmd := &cobra.Command{
		Use: "start FILE [FLOW]", Short: "Check a model, start a run and wait for it", Args: cobra.RangeArgs(1, 2),
		Example: `  fgc-temporal start pay.flow --input '{"o": "order-17"}'`,
	}
	a.bindModel(cmd)
	flags := cmd.Flags()
	flags.Func("input", "the flow's parameters and the fields that start as any, as a `JSON` object, @FILE or -", flagvalue.JSON(&request.Input))
	flags.Func("instance", "run in the model's instance with this `NAME`", flagvalue.Name(&request.Instance))
	flags.Func("request-key", "start no second run if one was asked for with this `KEY`", flagvalue.Name(&request.Key))
	flags.BoolVar(&detach, "detach", false, "return as soon as the run is stored")
	return a.served(cmd, func(ctx context.Context, args []string) error {
		model, err := a.load(args[0])
		if err != nil {
			return err
		}
		start := a.client.Submit
		request.Flow = strings.Join(args[1:], "")
		if !detach {
			start, request.Accepted = a.client.Start, func(id string) { fmt.Fprintln(os.Stderr, "run", id) }
		}
		outcome, err := start(ctx, model, request)
		if err != nil {
			return err
		}
		if outcome.Hash != model.Hash {
			warn("instance " + outcome.Instance + " stays on the source that it began with, not on the file as it is now")
		}
		if detach {
			return a.printOutcome(execute.WorstStatus([]engine.Run{outcome.Run}), outcome)
		}
		return a.printOutcome(execute.ExitStatus(outcome.Status), outcome)
	})
}

func (a *app) signal() *cobra.Command {
	var signal engine.Signal
	var mark string
	cmd := &cobra.Command{
		Use: "signal INSTANCE|FILE ACTION", Short: "Fire an action, and wait for the runs that it frees", Args: cobra.ExactArgs(2),
		Example: "  fgc-temporal signal Pay/order-17 Approve\n" + `  fgc-temporal signal pay.flow Approve --input '{"o": "order-17"}'`,
	}
	a.bindModel(cmd)
	flags := cmd.Flags()
	flags.Func("input", "the action's parameters, as a `JSON` object, @FILE or -", flagvalue.JSON(&signal.Input))
	flags.Func("instance", "with a file, the instance's `NAME`, if the input does not hold a flow's key", flagvalue.Name(&signal.Instance))
	flags.BoolVar(&signal.Create, "create", false, "with a file, make the instance if there is none")
	flags.Func("mark", "the `MARK` of the outcome, for an action with a choice", flagvalue.Name(&mark))
	flags.Func("reply", "the outcome as a whole `REPLY`, for an action that stores data from outside", flagvalue.Reply(&signal.Reply))
	cmd.MarkFlagsMutuallyExclusive("mark", "reply")
	return a.served(cmd, func(ctx context.Context, args []string) (err error) {
		info, statErr := os.Stat(args[0])
		if statErr == nil && !info.IsDir() || !strings.Contains(args[0], "/") || signal.Instance != "" || signal.Create {
			if signal.Model, err = a.load(args[0]); err != nil {
				return err
			}
		} else {
			signal.Instance = args[0]
		}
		signal.Action = args[1]
		if mark != "" {
			signal.Reply = &durable.Reply{Mark: mark}
		}
		result, err := a.client.Signal(ctx, signal)
		if err != nil {
			return err
		}
		status := execute.WorstStatus(result.Runs)
		if result.Queued {
			status = report.ExitIncomplete
		}
		return a.print(status, result, func(s report.Style) string { return signalledText(s, *result) })
	})
}

// runOf is the run that the arguments name, or else the only one of their instance that could be meant.
func (a *app) runOf(ctx context.Context, args []string) (string, error) {
	if len(args) == 2 {
		return args[1], nil
	}
	runs, err := a.client.RunsOf(ctx, args[0])
	if len(runs) > 1 {
		runs = slices.DeleteFunc(runs, func(r engine.Run) bool { return r.Status.Ended() })
	}
	if err == nil && len(runs) != 1 {
		err = errors.New("name the run: instance " + args[0] + " has " + report.Count(len(runs), "open run"))
	}
	if err != nil {
		return "", err
	}
	return runs[0].ID, nil
}

// onRun makes a command about one run.
func (a *app) onRun(name, short string, do func(ctx context.Context, instance, run string) (*engine.Outcome, error), status func(durable.Status) int) *cobra.Command {
	cmd := &cobra.Command{Use: name + " INSTANCE [RUN]", Short: short, Args: cobra.RangeArgs(1, 2)}
	return a.served(cmd, func(ctx context.Context, args []string) error {
		run, err := a.runOf(ctx, args)
		if err != nil {
			return err
		}
		outcome, err := do(ctx, args[0], run)
		if err != nil {
			return err
		}
		return a.printOutcome(status(outcome.Status), outcome)
	})
}

func (a *app) resume() *cobra.Command {
	var answer engine.Answer
	cmd := a.onRun("resume", "Go on with a frozen run", func(ctx context.Context, instance, run string) (*engine.Outcome, error) {
		return a.client.Resume(ctx, instance, run, answer)
	}, execute.ExitStatus)
	cmd.Flags().Func("reply", "the call went through, and this is its `REPLY`: JSON, @FILE or -", flagvalue.Reply(&answer.Reply))
	cmd.Flags().BoolVar(&answer.Retry, "retry", false, "the call did not go through: make it again, with the same key")
	cmd.MarkFlagsMutuallyExclusive("reply", "retry")
	return cmd
}

func (a *app) cancel() *cobra.Command {
	return a.onRun("cancel", "Drop a run", func(ctx context.Context, instance, run string) (*engine.Outcome, error) {
		return a.client.Cancel(ctx, instance, run)
	}, func(status durable.Status) int {
		if status == durable.Cancelled {
			return report.ExitPass
		}
		return report.ExitFail
	})
}
