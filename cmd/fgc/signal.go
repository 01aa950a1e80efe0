package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/flagvalue"
	service "github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newSignal) }

func newSignal() *cobra.Command {
	var flags storeFlags
	var signal engine.Signal
	var mark string
	cmd := &cobra.Command{
		Use:   "signal RUN|FILE ACTION",
		Short: "Fire an action, such as an approval, and go on with the runs that it frees",
		Long: `Signal fires an action in the instance of a run, or in an instance of a file's model, and then drives the runs
that were waiting for it.

Exit status: 0 fired; 1 the action is not possible now, or a run that it freed failed, was aborted or froze;
2 a bad input; 3 it is queued behind a frozen call, or a run is left interrupted.`,
		Example: `  fgc signal mjf3k2a1x7q4c5d6ez Approve
  fgc signal pay.flow Approve --input '{"o": "order-17"}'
  fgc signal release.flow Review --instance v2 --mark rejected`,
		Args: between(2, 2, "a run or a file, and an action"),
		RunE: flags.run(func(cmd *cobra.Command, args []string) (err error) {
			if info, statErr := os.Stat(args[0]); filepath.Ext(args[0]) != "" || statErr == nil && !info.IsDir() {
				signal.Model, err = flags.compile(args[0])
			} else if signal.Run = args[0]; signal.Instance != "" || signal.Create {
				err = usageError(cmd, errors.New("--instance and --create go with a file, not a run"))
			}
			if err != nil {
				return err
			}
			signal.Action = args[1]
			if mark != "" {
				signal.Reply = &durable.Reply{Mark: mark}
			}
			result, err := flags.service().Signal(standalone.Interruptible(), signal)
			if err != nil {
				return err
			}
			status := service.WorstStatus(result.Runs)
			if result.Queued {
				status = report.ExitIncomplete
			}
			return flags.print(os.Stderr, status, result, func(s report.Style) string { return service.SignalledText(s, result) })
		}),
	}
	flags.bindStore(cmd)
	flags.bindModel(cmd)
	flags.bindVerbose(cmd)
	set := cmd.Flags()
	set.Func("input", "the action's parameters, as a `JSON` object, @FILE or -", flagvalue.JSON(&signal.Input))
	set.Func("instance", "the instance's `NAME`, if the action's parameters do not hold a flow's key", flagvalue.Name(&signal.Instance))
	set.BoolVar(&signal.Create, "create", false, "make the instance if there is none")
	set.Func("mark", "the `MARK` of the outcome, for an action with a choice", flagvalue.Name(&mark))
	set.Func("reply", "the outcome as a whole `REPLY`, for an action that stores data from outside", flagvalue.Reply(&signal.Reply))
	cmd.MarkFlagsMutuallyExclusive("mark", "reply")
	return cmd
}
