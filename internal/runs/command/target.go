package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
)

// syntax is how a program's arguments name runs and instances.
type syntax struct {
	// run is the usage of the arguments that name a run, which acceptsRun checks.
	run        string
	acceptsRun cobra.PositionalArgs
	// instance is the usage of the one argument that finds an instance. In a sentence it is called noun.
	instance string
	noun     string
	// example is a value of that argument.
	example string
}

func (p Program) syntax() syntax {
	if p.ByInstance {
		return syntax{
			run: "INSTANCE [RUN]", acceptsRun: cli.Between(1, 2, "an instance, and a run if it has several"),
			instance: "INSTANCE", noun: "an instance", example: "Pay/order-17",
		}
	}
	return syntax{
		run: "RUN", acceptsRun: cli.Between(1, 1, "a run"),
		instance: "RUN", noun: "a run", example: "mjf3k2a1x7q4c5d6ez",
	}
}

// instanceTarget reads the one argument that finds an instance.
func (p Program) instanceTarget(argument string) Target {
	if p.ByInstance {
		return Target{Instance: argument}
	}
	return Target{Run: argument}
}

// isModelFile reports whether an argument names a model's file, and not a run or an instance. A file that is missing
// counts where the argument could be nothing else, so that the error speaks of the file.
func (p Program) isModelFile(argument string) bool {
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return true
	}
	if p.ByInstance {
		return !strings.Contains(argument, "/")
	}
	return filepath.Ext(argument) != ""
}

// onRun returns an action that runs body on the run that the arguments name, while the host is open.
func (in *invocation) onRun(body func(ctx context.Context, target Target) error) action {
	return in.onHost(func(ctx context.Context, args []string) error {
		target, err := in.runTarget(ctx, args)
		if err != nil {
			return err
		}
		return body(ctx, target)
	})
}

// runTarget reads the arguments that name a run. An instance alone stands for its only run, or its only open one.
func (in *invocation) runTarget(ctx context.Context, args []string) (Target, error) {
	target := in.instanceTarget(args[0])
	if !in.ByInstance {
		return target, nil
	}
	if len(args) == 2 {
		target.Run = args[1]
		return target, nil
	}
	// An empty name would make the filter pick the runs of every instance.
	if target.Instance == "" {
		return Target{}, in.usageError("the name of the instance is empty")
	}
	runs, err := in.host.Runs(ctx, host.Filter{Instance: target.Instance})
	if err != nil {
		return Target{}, err
	}
	if len(runs) > 1 {
		runs = slices.DeleteFunc(runs, func(run host.Run) bool { return run.Status.Ended() })
	}
	if len(runs) != 1 {
		return Target{}, fmt.Errorf("name the run: instance %s has %s", target.Instance, report.Count(len(runs), "open run"))
	}
	target.Run = runs[0].ID
	return target, nil
}
