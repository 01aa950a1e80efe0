package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/internal/runs/runtext"
	"github.com/fgc/fgc/runtime/report"
)

func (p Program) resume() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{
		Use:   "resume " + syntax.run,
		Short: "Go on with a run that is interrupted or frozen",
		Long: `Resume goes on where a run was. A call whose outcome is unknown is repeated only where the check allowed that.
Otherwise the run is frozen until you say what happened, with --reply or --retry, and name the call with --call.
The exit status is that of ` +
			p.StartVerb + ".",
		Example: examples(p.ManagementPath+" resume",
			syntax.example+` --call 2.1 --reply '{"output": true}'`,
			syntax.example+" --call 2.1 --retry"),
	}
	in := p.newInvocation(cmd, Drives)
	var answer host.Answer
	flags := cmd.Flags()
	flags.Func("reply", "the call went through, and this is its `REPLY`: JSON, @FILE or -", flagvalue.Reply(&answer.Reply))
	flags.Func("call", "the `CALL` that --reply or --retry is about, as the frozen run names it",
		flagvalue.Name(&answer.Call))
	flags.BoolVar(&answer.Retry, "retry", false, "the call did not go through: make it again, with the same key")
	exclusive := []string{"reply", "retry"}

	var all bool
	recoverer, canRecover := in.host.(Recoverer)
	if canRecover {
		cmd.Use += "|--all"
		cmd.Example = examples(p.ManagementPath+" resume", "--all") + "\n" + cmd.Example
		flags.BoolVar(&all, "all", false, "go on with every interrupted run")
		exclusive = []string{"all", "reply", "retry"}
		cmd.MarkFlagsMutuallyExclusive("all", "call")
	}
	cmd.MarkFlagsMutuallyExclusive(exclusive...)

	accepts := func(cmd *cobra.Command, args []string) error {
		switch {
		case all:
			return cli.Between(0, 0, "no run with --all")(cmd, args)
		case canRecover && len(args) == 0:
			return cli.Between(1, 1, syntax.noun+", or --all")(cmd, args)
		}
		return syntax.acceptsRun(cmd, args)
	}
	resumeAll := in.onHost(func(ctx context.Context, _ []string) error { return in.resumeAll(ctx, recoverer) })
	resumeOne := in.onRun(func(ctx context.Context, target Target) error {
		outcome, err := in.host.Resume(ctx, target, answer)
		if err != nil {
			return err
		}
		return in.printOutcome(in.summaryFile(), runtext.ExitStatus(outcome.Status), outcome)
	})
	return in.define(accepts, func(ctx context.Context, args []string) error {
		if all {
			return resumeAll(ctx, args)
		}
		return resumeOne(ctx, args)
	})
}

// resumeAll prints the runs that went on even if others could not.
func (in *invocation) resumeAll(ctx context.Context, recoverer Recoverer) error {
	runs, err := recoverer.Recover(ctx)
	if err != nil && len(runs) == 0 {
		return err
	}
	status := worstStatus(runs)
	if err != nil {
		status = report.ExitBadInput
		defer in.warn(err.Error())
	}
	return in.printRuns(in.summaryFile(), status, runs, func(style report.Style) string {
		return in.formatter(style).Runs(runs) + report.Count(len(runs), "run") + " taken up\n"
	})
}

func (p Program) cancel() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{
		Use:   "cancel " + syntax.run,
		Short: "Drop a run",
		Long: `Cancel drops a run, as a crash under "on crash drop" would: what it has written stays, and nothing deferred runs.
If the check did not explore that, the instance is off the model from then on. A call in flight returns first.
If a call with an unknown outcome may have changed the state, the run is dropped when resume says what became of it.

Exit status: 0 cancelled; 1 the run has ended in another way, or is frozen; 3 it has not been dropped yet.`,
	}
	in := p.newInvocation(cmd, Drives)
	return in.define(syntax.acceptsRun, in.onRun(func(ctx context.Context, target Target) error {
		outcome, err := in.host.Cancel(ctx, target)
		if err != nil {
			return err
		}
		return in.printOutcome(in.summaryFile(), cancelStatus(outcome.Status), outcome)
	}))
}

// cancelStatus is the exit status of cancel. A run that has completed is a failure here, as it was not dropped.
func cancelStatus(status durable.Status) int {
	if status == durable.Cancelled {
		return report.ExitPass
	}
	if status == durable.Completed {
		return report.ExitFail
	}
	return runtext.ExitStatus(status)
}

// worstStatus is the exit status for runs that a command moved in passing. A failure outranks an interruption, and a
// run that waits or is still going counts as neither.
func worstStatus(runs []host.Run) int {
	worst := report.ExitPass
	for _, run := range runs {
		if runtext.ExitStatus(run.Status) == report.ExitFail {
			return report.ExitFail
		}
		if run.Status == host.Interrupted {
			worst = report.ExitIncomplete
		}
	}
	return worst
}
