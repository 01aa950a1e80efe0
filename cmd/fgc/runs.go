package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/flagvalue"
	service "github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() {
	register(func() *cobra.Command {
		cmd := newRunsList("runs", "List, show, resume, cancel and verify executed runs")
		cmd.AddCommand(newRunsList("list", "List runs, newest first"), newRunsShow(), newRunsResume(), newRunsCancel(), newRunsVerify())
		return cmd
	})
}

// onEngine makes a command run on the store, which must exist.
func (f *storeFlags) onEngine(cmd *cobra.Command, use func(e *engine.Engine, args []string) error) *cobra.Command {
	f.bindStore(cmd)
	cmd.RunE = f.run(func(_ *cobra.Command, args []string) error {
		return f.service().With(func(e *engine.Engine) error { return use(e, args) })
	})
	return cmd
}

func (f *storeFlags) printRuns(to *os.File, status int, runs []engine.Run, text func(report.Style) string) error {
	return f.print(to, status, struct {
		Runs []engine.Run `json:"runs"`
	}{append([]engine.Run{}, runs...)}, text)
}

func newRunsList(use, short string) *cobra.Command {
	var flags storeFlags
	var filter engine.Filter
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: flags.run(func(*cobra.Command, []string) error {
		var runs []engine.Run
		asked := filter
		if filter.Limit > 0 {
			asked.Limit++
		}
		err := flags.service().With(func(e *engine.Engine) (err error) {
			runs, err = e.Runs(asked)
			return err
		})
		if err != nil && !errors.Is(err, engine.ErrNotFound) {
			return err
		}
		if filter.Limit > 0 && len(runs) > filter.Limit {
			runs = runs[:filter.Limit]
			defer warn("there are older runs: --limit 0 lists all")
		}
		return flags.printRuns(os.Stdout, report.ExitPass, runs, func(s report.Style) string { return service.RunsText(s, runs) })
	})}
	flags.bindStore(cmd)
	cmd.Flags().IntVar(&filter.Limit, "limit", 50, "list at most `N` runs; 0 for all")
	cmd.Flags().StringVar(&filter.Model, "model", "", "list only the runs of the model with this `NAME`")
	cmd.Flags().Func("status", "list only the runs with this `STATUS`", flagvalue.OneOf(&filter.Status, engine.Statuses()))
	return cmd
}

func newRunsShow() *cobra.Command {
	var flags storeFlags
	cmd := &cobra.Command{Use: "show RUN", Short: "Show a run's audit log and its instance's state", Args: between(1, 1, "a run")}
	return flags.onEngine(cmd, func(e *engine.Engine, args []string) error {
		outcome, err := e.Show(args[0])
		if err != nil {
			return err
		}
		return flags.printOutcome(os.Stdout, report.ExitPass, outcome)
	})
}

func newRunsResume() *cobra.Command {
	var flags storeFlags
	var answer engine.Answer
	var all bool
	cmd := &cobra.Command{
		Use:   "resume RUN|--all",
		Short: "Go on with a run that is interrupted or frozen",
		Long: `Resume goes on where a run was. A call whose outcome is unknown is repeated only where the check allowed that.
Otherwise the run is frozen until you say what happened, with --reply or --retry. The exit status is that of exec.`,
		Example: `  fgc runs resume --all
  fgc runs resume mjf3k2a1x7q4c5d6ez --reply '{"output": true}'
  fgc runs resume mjf3k2a1x7q4c5d6ez --retry`,
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return between(0, 0, "no run with --all")(cmd, args)
			}
			return between(1, 1, "a run, or --all")(cmd, args)
		},
	}
	flags.bindVerbose(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "go on with every interrupted run")
	cmd.Flags().Func("reply", "the call went through, and this is its `REPLY`: JSON, @FILE or -", flagvalue.Reply(&answer.Reply))
	cmd.Flags().BoolVar(&answer.Retry, "retry", false, "the call did not go through: make it again, with the same key")
	cmd.MarkFlagsMutuallyExclusive("all", "reply", "retry")
	return flags.onEngine(cmd, func(e *engine.Engine, args []string) error {
		if all {
			return flags.resumeAll(e)
		}
		outcome, err := e.Resume(standalone.Interruptible(), args[0], answer)
		if err != nil {
			return err
		}
		return flags.printOutcome(os.Stderr, service.ExitStatus(outcome.Status), outcome)
	})
}

func (f *storeFlags) resumeAll(e *engine.Engine) error {
	runs, err := e.Recover(standalone.Interruptible())
	status := service.WorstStatus(runs)
	if err != nil {
		status = report.ExitBadInput
		defer warn(err.Error())
	}
	return f.printRuns(os.Stderr, status, runs, func(s report.Style) (text string) {
		for _, run := range runs {
			text += service.RunText(s, run)
		}
		return text + report.Count(len(runs), "run") + " taken up\n"
	})
}

func newRunsCancel() *cobra.Command {
	var flags storeFlags
	cmd := &cobra.Command{
		Use: "cancel RUN", Short: "Drop a run", Args: between(1, 1, "a run"),
		Long: `Cancel drops a run, as a crash under "on crash drop" would: what it has written stays, and nothing deferred runs.
If the check did not explore that, the instance is off the model from then on. A call in flight returns first.`,
	}
	flags.bindVerbose(cmd)
	return flags.onEngine(cmd, func(e *engine.Engine, args []string) error {
		outcome, err := e.Cancel(standalone.Interruptible(), args[0])
		if err != nil {
			return err
		}
		status := report.ExitPass
		if !outcome.Status.Ended() {
			status = report.ExitIncomplete
		} else if outcome.Status != durable.Cancelled {
			status = report.ExitFail
		}
		return flags.printOutcome(os.Stderr, status, outcome)
	})
}

func newRunsVerify() *cobra.Command {
	var flags storeFlags
	var head string
	cmd := &cobra.Command{
		Use: "verify [RUN]", Short: "Verify the audit log of a run's instance, or every log", Args: between(0, 1, "a run, or none"),
		Long: `Verify recomputes a log's chain of hashes, replays it against its model, and compares the stored state with the
result. Only a head that was kept elsewhere, or $FGC_AUDIT_KEY, shows a log that was rewritten with care.`,
	}
	cmd.Flags().Func("head", "a `HASH` that was printed for the run, which the log must have", flagvalue.Head(&head))
	return flags.onEngine(cmd, func(e *engine.Engine, args []string) (err error) {
		logs := make([]engine.Verified, 1)
		if len(args) == 1 {
			logs[0], err = e.Verify(args[0], head)
		} else if head != "" {
			err = usageError(cmd, errors.New("--head needs a run"))
		} else {
			logs, err = e.VerifyAll(standalone.Interruptible())
		}
		if err != nil {
			return err
		}
		status := report.ExitPass
		if slices.ContainsFunc(logs, func(v engine.Verified) bool { return v.Problem != "" }) {
			status = report.ExitFail
		}
		return flags.print(os.Stdout, status, struct {
			Verified bool              `json:"verified"`
			Logs     []engine.Verified `json:"logs"`
		}{status == report.ExitPass, append([]engine.Verified{}, logs...)}, func(s report.Style) string { return service.VerifiedText(s, logs) })
	})
}
