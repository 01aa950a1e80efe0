package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/internal/flagvalue"
	service "github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newExec) }

func newExec() *cobra.Command {
	var flags storeFlags
	var dry service.DryRun
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "exec FILE [FLOW]",
		Short: "Execute a checked flow for real, durably",
		Long: `Exec runs a flow and makes its calls, recording each step so that a crash loses nothing. The model is checked
first, unless it has passed before. Standard output has only what the flow prints.

Exit status: 0 completed; 1 failed, aborted or frozen, or the model fails its check; 2 a bad model or input;
3 parked or interrupted.`,
		Example: `  fgc exec pay.flow --input '{"o": "order-17"}'
  fgc exec pay.flow Refund --input @refund.json --request-key refund-17
  fgc exec pay.flow --input '{"o": "x"}' --dry-run --mock 'Charge={"fail": "declined"}'`,
		Args: between(1, 2, "a file, and a flow if it has several"),
		RunE: flags.run(func(cmd *cobra.Command, args []string) error {
			if !dryRun && len(dry.Mocks)+len(dry.Signals) > 0 {
				return usageError(cmd, errors.New("--mock and --signal need --dry-run"))
			}
			model, err := flags.compile(args[0])
			if err != nil {
				return err
			}
			dry.Flow = strings.Join(args[1:], "")
			if dryRun {
				return flags.play(dry, model)
			}
			dry.Accepted = func(id string) {
				flags.progress.Clear()
				if !flags.output.JSON {
					fmt.Fprintln(os.Stderr, flags.output.Style(os.Stderr).Paint(report.Dim, "run "+id))
				}
			}
			outcome, err := flags.service().Start(standalone.Interruptible(), model, dry.Request)
			if err != nil {
				return err
			}
			return flags.printOutcome(os.Stderr, service.ExitStatus(outcome.Status), outcome)
		}),
	}
	flags.bindStore(cmd)
	flags.bindModel(cmd)
	flags.bindVerbose(cmd)
	set := cmd.Flags()
	set.Func("input", "the flow's parameters and the fields that start as any, as a `JSON` object, @FILE or -", flagvalue.JSON(&dry.Input))
	set.Func("instance", "run in the instance with this `NAME`", flagvalue.Name(&dry.Instance))
	set.Func("request-key", "start no second run if one was asked for with this `KEY`", flagvalue.Name(&dry.Key))
	set.BoolVar(&dryRun, "dry-run", false, "play the run with mock handlers: no effects, and nothing is stored")
	set.Func("mock", "in a dry run, answer a block as `BLOCK=REPLY`; repeat it for later calls", func(text string) error {
		block, text, _ := strings.Cut(text, "=")
		var reply *durable.Reply
		if err := flagvalue.Reply(&reply)(text); err != nil {
			return err
		}
		if dry.Mocks == nil {
			dry.Mocks = map[string][]durable.Reply{}
		}
		dry.Mocks[block] = append(dry.Mocks[block], *reply)
		return nil
	})
	set.Func("signal", "in a dry run, fire `ACTION[=JSON]` when the run is parked; may be repeated", func(text string) error {
		action, input, _ := strings.Cut(text, "=")
		dry.Signals = append(dry.Signals, service.DrySignal{Action: action, Input: json.RawMessage(input)})
		return nil
	})
	return cmd
}

func (f *storeFlags) play(dry service.DryRun, model *compile.Model) error {
	if problems := steps.Validate(model.Checked); problems.HasErrors() {
		// A block with no handler yet is what a dry run is for, but a real run would be refused.
		for i := range problems {
			problems[i].Severity = diag.Warning
		}
		f.diagnosticsAsText(problems)
	}
	dry.Check = f.search
	outcome, err := dry.Play(standalone.Interruptible(), model)
	if err != nil {
		return err
	}
	return f.printOutcome(os.Stdout, service.ExitStatus(outcome.Status), outcome)
}

func between(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("want %s, got %s", wanted, report.Count(len(args), "argument")))
		}
		return nil
	}
}
