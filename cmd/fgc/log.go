package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/adoption"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newLog) }

// logCommand is what the subcommands of `fgc log` share.
type logCommand struct {
	adoption.Log
	asJSON bool
}

func newLog() *cobra.Command {
	c := &logCommand{Log: adoption.Log{Dir: ".", Warn: warn}}
	cmd := group("log", "Keep the record of what was modelled, and what that showed", c.start(), c.finish(), c.show())
	cmd.PersistentFlags().BoolVar(&c.asJSON, "json", false, "print JSON Lines, not Markdown")
	return cmd
}

func (c *logCommand) print(tasks ...adoption.Task) error {
	if !c.asJSON {
		_, err := fmt.Print(adoption.Markdown(tasks...))
		return err
	}
	for _, task := range tasks {
		if err := json.NewEncoder(os.Stdout).Encode(task); err != nil {
			return err
		}
	}
	return nil
}

func (c *logCommand) start() *cobra.Command {
	var reason string
	var models []string
	cmd := &cobra.Command{
		Use:   "start TASK",
		Short: "Open a task",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			task, err := c.Start(args[0], reason, models)
			if err != nil {
				return err
			}
			return c.print(task)
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say `WHY` it is worth modelling")
	cmd.Flags().StringArrayVar(&models, "model", nil, "name a model `FILE`; may be repeated")
	return cmd
}

func (c *logCommand) finish() *cobra.Command {
	var flags modelFlags
	var end adoption.Ending
	cmd := &cobra.Command{
		Use:   "finish [ID]",
		Short: "Run, test and audit a task's models, and record what that shows",
		Long: `Finish records a task as completed only if it has models, all of them pass, and their checks are no weaker than when it
began. It exits with 1 if a model fails, or the task needs review.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			end.ID = append(args, "")[0]
			task, err := c.Finish(standalone.Interruptible(), end, flags.search)
			if err = flags.done(err); err != nil {
				return err
			}
			if task.Status == adoption.Failed || task.Status == adoption.NeedsReview {
				return exitWith(report.ExitFail, c.print(task))
			}
			return c.print(task)
		},
	}
	flags.bindEngine(cmd)
	cmd.Flags().StringArrayVar(&end.Models, "model", nil, "add a model `FILE`; may be repeated")
	cmd.Flags().StringVar(&end.Blocked, "blocked", "", "record that it could not be done, and `WHY`")
	cmd.Flags().StringVar(&end.Skipped, "skip", "", "record that it was not modelled, and `WHY`")
	cmd.Flags().StringArrayVar(&end.SkippedSteps, "skipped-step", nil, "name a `CHECK` that was left out, and why; may be repeated")
	cmd.Flags().StringArrayVar(&end.Next, "next", nil, "name an `ACTION` that remains; may be repeated")
	return cmd
}

func (c *logCommand) show() *cobra.Command {
	return &cobra.Command{
		Use:   "show",
		Short: "Print the record, and mark evidence whose model has changed since",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			tasks, err := c.Tasks()
			if err != nil {
				return err
			}
			return c.print(tasks...)
		},
	}
}
