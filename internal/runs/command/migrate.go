package command

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/internal/runs/runtext"
	"github.com/fgc/fgc/runtime/report"
)

func (p Program) migrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate FILE",
		Short: "Move instances to an edited model, or retire them",
		Long: `Migrate carries the state of a model's instances over to the file as it is, by name, and checks
the model from there. A new run does that by itself, so this is for where it is refused: --set gives the values that
are missing, and --retire gives the state up. A retired instance keeps its log, and the next run under its name knows
nothing of what it did.

Exit status: 0 done; 1 an instance was refused, or the model fails its check; 2 a bad model or value.`,
		Example: examples(p.ManagementPath+" migrate",
			"pay.flow",
			`pay.flow --instance order-17 --set '{"charges": 1, "limit of Pay": 1}'`,
			"pay.flow --instance order-17 --retire"),
	}
	in := p.newInvocation(cmd, Drives)
	in.bindModel()
	var migration host.Migration
	var all bool
	flags := cmd.Flags()
	flags.Func("instance", "migrate only the instance with this `NAME`", flagvalue.Name(&migration.Instance))
	flags.Func("set", setUsage, valuesFlag(&migration.Values))
	flags.BoolVar(&migration.Retire, "retire", false, "give the state up, and free the name; needs --instance or --all")
	flags.BoolVar(&all, "all", false, "every instance of the model, which is the default but for --retire")
	cmd.MarkFlagsMutuallyExclusive("set", "retire")
	cmd.MarkFlagsMutuallyExclusive("instance", "all")
	return in.define(cli.Between(1, 1, "a file"), func(ctx context.Context, args []string) error {
		if migration.Retire && migration.Instance == "" && !all {
			return in.usageError("--retire needs --instance or --all")
		}
		model, err := in.load(args[0])
		if err != nil {
			return err
		}
		migrate := in.onHost(func(ctx context.Context, _ []string) error {
			migrated, err := in.host.Migrate(ctx, model, migration)
			if err != nil {
				return err
			}
			return in.printMigrated(migrated)
		})
		return migrate(ctx, args)
	})
}

func (in *invocation) printMigrated(migrated []host.Migrated) error {
	status := report.ExitPass
	if slices.ContainsFunc(migrated, func(one host.Migrated) bool { return one.Result == host.Refused }) {
		status = report.ExitFail
	}
	result := struct {
		Instances []host.Migrated `json:"instances"`
	}{migrated}
	return in.printer.Finish(os.Stdout, status, result, func(style report.Style) string {
		return in.formatter(style).Migrated(migrated)
	})
}

const setUsage = "values for fields and counters, as a `JSON` object, @FILE or -"

func valuesFlag(into *map[string]json.RawMessage) func(string) error {
	return func(argument string) error {
		var text json.RawMessage
		if err := flagvalue.JSON(&text)(argument); err != nil {
			return err
		}
		if json.Unmarshal(text, into) != nil {
			return errors.New("want a JSON object")
		}
		return nil
	}
}

func (p Program) retry() *cobra.Command {
	syntax := p.syntax()
	cmd := &cobra.Command{
		Use:   "retry " + syntax.run + " FILE",
		Short: "Run a failed or frozen run again on a mended file, without repeating its calls",
		Long: `Retry takes an instance back to before a run, moves it to the file as it is, and starts a run in the old
one's place. Calls that the old run made with the same arguments are answered from its log. One that failed with no
effect is made again. If the mended flow leaves out a call that may have had an effect, the retry is refused and
nothing changes. The exit status is that of ` + p.StartVerb + ".",
		Example: examples(p.ManagementPath+" retry",
			syntax.example+" pay.flow",
			syntax.example+` pay.flow --reply '{"output": true}'`),
	}
	in := p.newInvocation(cmd, Drives)
	in.bindModel()
	var retry host.Retry
	flags := cmd.Flags()
	flags.Func("reply", "the call in doubt went through, and this is its `REPLY`: JSON, @FILE or -",
		flagvalue.Reply(&retry.Answer.Reply))
	flags.BoolVar(&retry.Answer.Retry, "retry", false, "the call in doubt did not go through: make it again, with the same key")
	flags.Func("call", "the `CALL` that the answer is for", flagvalue.Name(&retry.Answer.Call))
	flags.Func("set", setUsage+", as they were before the run", valuesFlag(&retry.Values))
	cmd.MarkFlagsMutuallyExclusive("reply", "retry")
	accepts := cli.Between(2, 2, "a run and a file")
	if p.ByInstance {
		accepts = cli.Between(2, 3, "an instance, a run if it has several, and a file")
	}
	return in.define(accepts, func(ctx context.Context, args []string) error {
		last := len(args) - 1
		model, err := in.load(args[last])
		if err != nil {
			return err
		}
		retry.Accepted = in.printID
		retryRun := in.onRun(func(ctx context.Context, target Target) error {
			outcome, err := in.host.Retry(ctx, model, target, retry)
			if err != nil {
				return err
			}
			return in.printOutcome(in.summaryFile(), runtext.ExitStatus(outcome.Status), outcome)
		})
		return retryRun(ctx, args[:last])
	})
}
