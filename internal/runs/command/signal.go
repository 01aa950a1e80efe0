package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/runtime/report"
)

// signalCommand holds the flags of the command that fires an action.
type signalCommand struct {
	*invocation
	signal host.Signal
	mark   string
}

// Signal makes the command that fires an action.
func (p Program) Signal() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{
		Use:   "signal " + syntax.instance + "|FILE ACTION",
		Short: "Fire an action, such as an approval, and go on with the runs that it frees",
		Long: `Signal fires an action in an instance, and then goes on with the runs that were waiting for it. Name ` +
			syntax.noun + `,
or else the file of the model.

Exit status: 0 fired; 1 the action is not possible now, or a run that it freed failed, was aborted or froze;
2 a bad input; 3 it is queued behind a frozen call, or a run is left interrupted.`,
		Example: examples(p.Name+" signal",
			syntax.example+" Approve",
			`pay.flow Approve --input '{"o": "order-17"}'`,
			"release.flow Review --instance v2 --mark rejected"),
	}
	c := &signalCommand{invocation: p.newInvocation(cmd, Drives)}
	c.bindModel()
	flags := cmd.Flags()
	flags.Func("input", "the action's parameters, as a `JSON` object, @FILE or -", flagvalue.JSON(&c.signal.Input))
	flags.Func("instance", "send it to the instance with this `NAME`",
		flagvalue.Name(&c.signal.Instance))
	flags.Func("request-key", "fire nothing if a signal came with this `KEY` before", flagvalue.Name(&c.signal.Key))
	flags.BoolVar(&c.signal.Create, "create", false, "make the instance if there is none")
	flags.BoolVar(&c.signal.Fresh, "fresh", false, freshUsage)
	flags.Func("mark", "the `MARK` of the outcome, for an action with a choice", flagvalue.Name(&c.mark))
	flags.Func("reply", "the outcome as a whole `REPLY`, for an action that stores data from outside",
		flagvalue.Reply(&c.signal.Reply))
	cmd.MarkFlagsMutuallyExclusive("mark", "reply")
	return c.define(cli.Between(2, 2, syntax.noun+" or a file, and an action"), c.run)
}

func (c *signalCommand) run(ctx context.Context, args []string) error {
	if err := c.address(args[0]); err != nil {
		return err
	}
	c.signal.Action = args[1]
	if c.mark != "" {
		c.signal.Reply = &durable.Reply{Mark: c.mark}
	}
	return c.onHost(c.send)(ctx, args)
}

// address says in the signal where it goes.
func (c *signalCommand) address(argument string) (err error) {
	if c.isModelFile(argument) {
		c.signal.Model, err = c.load(argument)
		return err
	}
	if c.signal.Instance != "" || c.signal.Create {
		return c.usageError("--instance and --create go with a file, not " + c.syntax().noun)
	}
	target := c.instanceTarget(argument)
	c.signal.Instance = target.Instance
	c.signal.Run = target.Run
	return nil
}

func (c *signalCommand) send(ctx context.Context, _ []string) error {
	result, err := c.host.Signal(ctx, c.signal)
	if err != nil {
		return err
	}
	if c.signal.Model != nil && result.Hash != c.signal.Model.Hash {
		c.warn("the instance has runs that began with another source or other settings, so the action was theirs")
	}
	status := worstStatus(result.Runs)
	if result.Queued {
		status = report.ExitIncomplete
	}
	return c.printer.Finish(c.summaryFile(), status, result, func(style report.Style) string {
		return c.formatter(style).Signalled(result)
	})
}
