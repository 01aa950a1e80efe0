package command

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/runtime/report"
)

// List makes the command that lists runs.
func (p Program) List() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List runs, newest first"}
	accepts := cobra.NoArgs
	if p.ByInstance {
		cmd.Use = "list [INSTANCE]"
		cmd.Short = "List runs, an instance after another"
		accepts = cli.Between(0, 1, "an instance, or none")
	}
	in := p.newInvocation(cmd, Reads)
	var filter host.Filter
	flags := cmd.Flags()
	flags.IntVar(&filter.Limit, "limit", 50, "list at most `N` runs; 0 for all")
	flags.StringVar(&filter.Model, "model", "", "list only the runs of the model with this `NAME`")
	flags.Func("status", "list only the runs with this `STATUS`", flagvalue.OneOf(&filter.Status, host.Statuses()))
	return in.define(accepts, in.onHost(func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			if args[0] == "" {
				return in.usageError("the name of the instance is empty")
			}
			filter.Instance = args[0]
		}
		return in.list(ctx, filter)
	}))
}

func (in *invocation) list(ctx context.Context, filter host.Filter) error {
	// Asking for one run more shows whether the limit hides any.
	limit := filter.Limit
	if limit > 0 {
		filter.Limit++
	}
	runs, err := in.host.Runs(ctx, filter)
	if err != nil {
		return err
	}
	if limit > 0 && len(runs) > limit {
		runs = runs[:limit]
		hidden := "older"
		if in.ByInstance {
			hidden = "more" // The list is not in the order of time.
		}
		defer in.warn("there are " + hidden + " runs: --limit 0 lists all")
	}
	return in.printRuns(os.Stdout, report.ExitPass, runs, func(style report.Style) string {
		return in.formatter(style).Table(runs)
	})
}

func (p Program) show() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{Use: "show " + syntax.run, Short: "Show a run's audit log and its instance's state"}
	in := p.newInvocation(cmd, Reads)
	return in.define(syntax.acceptsRun, in.onRun(func(ctx context.Context, target Target) error {
		outcome, err := in.host.Show(ctx, target)
		if err != nil {
			return err
		}
		return in.printOutcome(os.Stdout, report.ExitPass, outcome)
	}))
}

func (p Program) verify() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{
		Use:   "verify [" + syntax.instance + "]",
		Short: "Verify the audit log of one instance, or every log",
		Long: `Verify recomputes a log's chain of hashes, replays it against its model, and compares the stored state with the
result. Only a head that was kept elsewhere, or $FGC_AUDIT_KEY, shows a log that was rewritten with care.`,
	}
	in := p.newInvocation(cmd, Reads)
	var head string
	cmd.Flags().Func("head", "a `HASH` that was printed for the instance, which the log must have", flagvalue.Head(&head))
	accepts := func(cmd *cobra.Command, args []string) error {
		if head != "" && len(args) == 0 {
			return in.usageError("--head needs " + syntax.noun)
		}
		return cli.Between(0, 1, syntax.noun+", or none")(cmd, args)
	}
	return in.define(accepts, in.onHost(func(ctx context.Context, args []string) error {
		logs, err := in.verifyLogs(ctx, args, head)
		if err != nil {
			return err
		}
		status := verifyStatus(logs)
		result := struct {
			Verified bool            `json:"verified"`
			Logs     []host.Verified `json:"logs"`
		}{status == report.ExitPass, append([]host.Verified{}, logs...)}
		return in.printer.Finish(os.Stdout, status, result, func(style report.Style) string {
			return in.formatter(style).Verified(logs)
		})
	}))
}

func (in *invocation) verifyLogs(ctx context.Context, args []string, head string) ([]host.Verified, error) {
	if len(args) == 0 {
		return in.host.VerifyAll(ctx)
	}
	log, err := in.host.Verify(ctx, in.instanceTarget(args[0]), head)
	return []host.Verified{log}, err
}

// verifyStatus is 1 if any log has a problem, and otherwise 3 if any could be verified only in part.
func verifyStatus(logs []host.Verified) int {
	status := report.ExitPass
	for _, log := range logs {
		if log.Problem != "" {
			return report.ExitFail
		}
		if log.Missing > 0 {
			status = report.ExitIncomplete
		}
	}
	return status
}
