package command

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/internal/runs/dryrun"
	"github.com/fgc/fgc/internal/runs/runtext"
)

const freshUsage = "a fresh start is meant, although the model has been executed in another store or under another name"

// startCommand holds the flags of the command that starts a run.
type startCommand struct {
	*invocation
	request host.Request
	detach  bool
	dryRun  bool
	mocks   map[string][]durable.Reply
	signals []dryrun.Signal
}

// Start makes the command that starts a run.
func (p Program) Start() *cobra.Command {
	printed := "Standard output has only what the flow prints."
	if p.Workers {
		printed = "What the flow prints goes to the worker's output."
	}
	cmd := &cobra.Command{
		Use:   p.StartVerb + " FILE [FLOW]",
		Short: "Execute a checked flow for real, durably",
		Long: `This runs a flow and makes its calls, recording each step so that a crash loses nothing. The model is checked
first, unless it is known to have passed. ` + printed + `

Exit status: 0 completed; 1 failed, aborted or frozen, or the model fails its check; 2 a bad model or input;
3 parked or interrupted.`,
		Example: examples(p.Name+" "+p.StartVerb,
			`pay.flow --input '{"o": "order-17"}'`,
			`pay.flow Refund --input @refund.json --request-key refund-17`,
			`pay.flow --input '{"o": "x"}' --dry-run --mock 'Charge={"fail": "declined"}'`),
	}
	c := &startCommand{invocation: p.newInvocation(cmd, Drives), mocks: map[string][]durable.Reply{}}
	c.bindModel()
	flags := cmd.Flags()
	flags.Func("input", "the flow's parameters and the fields that start as any, as a `JSON` object, @FILE or -",
		flagvalue.JSON(&c.request.Input))
	flags.Func("instance", "run in the instance with this `NAME`", flagvalue.Name(&c.request.Instance))
	flags.Func("request-key", "start no second run if one was asked for with this `KEY`", flagvalue.Name(&c.request.Key))
	flags.BoolVar(&c.request.Fresh, "fresh", false, freshUsage)
	flags.BoolVar(&c.dryRun, "dry-run", false, "play the run with mock handlers: no effects, and nothing is stored")
	flags.Func("mock", "in a dry run, answer a block as `BLOCK=REPLY`; repeat it for later calls", c.addMock)
	flags.Func("signal", "in a dry run, fire `ACTION[=JSON]` when the run is parked; may be repeated", c.addSignal)
	if _, ok := c.host.(Submitter); ok {
		flags.BoolVar(&c.detach, "detach", false, "return as soon as the run is stored")
		cmd.MarkFlagsMutuallyExclusive("detach", "dry-run")
	}
	return c.define(cli.Between(1, 2, "a file, and a flow if it has several"), c.run)
}

// examples formats a line of help for each way to go on from a command.
func examples(command string, arguments ...string) string {
	prefix := "  " + command + " "
	return prefix + strings.Join(arguments, "\n"+prefix)
}

func (c *startCommand) addMock(text string) error {
	block, encoded, _ := strings.Cut(text, "=")
	var reply *durable.Reply
	if err := flagvalue.Reply(&reply)(encoded); err != nil {
		return err
	}
	c.mocks[block] = append(c.mocks[block], *reply)
	return nil
}

func (c *startCommand) addSignal(text string) error {
	name, input, _ := strings.Cut(text, "=")
	c.signals = append(c.signals, dryrun.Signal{Action: name, Input: json.RawMessage(input)})
	return nil
}

func (c *startCommand) run(ctx context.Context, args []string) error {
	if !c.dryRun && len(c.mocks)+len(c.signals) > 0 {
		return c.usageError("--mock and --signal need --dry-run")
	}
	model, err := c.load(args[0])
	if err != nil {
		return err
	}
	cli.PrintWarnings(&c.printer.Output, binding.UnseenVariables(model.Checked))
	if len(args) == 2 {
		c.request.Flow = args[1]
	}
	if c.dryRun {
		return c.play(ctx, model)
	}
	start := c.onHost(func(ctx context.Context, _ []string) error { return c.start(ctx, model) })
	return start(ctx, args)
}

func (c *startCommand) start(ctx context.Context, model *compile.Model) error {
	c.request.Notice = c.warn
	start := c.host.Start
	if c.detach {
		start = c.host.(Submitter).Submit
	} else {
		c.request.Accepted = c.printID
	}
	outcome, err := start(ctx, model, c.request)
	if err != nil {
		return err
	}
	if outcome.Hash != model.Hash {
		c.warn("the request key belongs to run " + outcome.ID + ", which began with another source or other settings")
	}
	status := runtext.ExitStatus(outcome.Status)
	if c.detach {
		status = worstStatus([]host.Run{outcome.Run})
	}
	return c.printOutcome(c.summaryFile(), status, outcome)
}

// play makes a dry run, which needs no host.
func (c *startCommand) play(ctx context.Context, model *compile.Model) error {
	if problems := steps.Validate(model.Checked); problems.HasErrors() {
		// A block with no handler yet is what a dry run is for, but a real run would be refused.
		for i := range problems {
			problems[i].Severity = diag.Warning
		}
		cli.PrintWarnings(&c.printer.Output, problems)
	}
	script := dryrun.Script{Request: c.request, Mocks: c.mocks, Signals: c.signals, Check: c.check}
	outcome, err := script.Play(ctx, model)
	if err != nil {
		return err
	}
	return c.printOutcome(os.Stdout, runtext.ExitStatus(outcome.Status), outcome)
}
