package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/batch"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

func init() { register(newTest) }

type testFlags struct {
	batchFlags
	pattern, junit   string
	verbose, suggest bool
}

func newTest() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test PATH... | FILE --suggest [FLOW]",
		Short: "Play a model's scenarios",
		Long: `Test plays each scenario on every branch, and prints what was expected beside what was observed.
The caps apply to each scenario. With --suggest it writes scenarios instead: for one flow or for all, those that
repeat an input (A, AA, AB, ABA).`,
		Example: "  fgc test pay.flow\n  fgc test pay.flow --run Redeliver --junit results.xml\n  fgc test pay.flow --suggest Pay >> pay.flow",
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.suggest {
				return flags.printSuggestions(cmd, args)
			}
			command := flags.command()
			command.Work = flags.play
			command.Scenarios = flags.pattern
			command.JUnit = flags.junit
			return command.Execute(args)
		},
	}
	flags.bindBatch(cmd)
	flags.bindSearch(cmd)
	cmd.Flags().StringVar(&flags.pattern, "run", "", "play only the scenarios whose names match the regular expression `PATTERN`")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "also write JUnit XML to `FILE`")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false,
		"show every scenario in full, with the traces of expected violations")
	cmd.Flags().BoolVar(&flags.suggest, "suggest", false, "print the scenarios that repeat a flow's input")
	for _, other := range []string{"json", "junit", "run", "sarif"} {
		cmd.MarkFlagsMutuallyExclusive("suggest", other)
	}
	return cmd
}

func (f *testFlags) play(ctx context.Context, model *verify.Model, options verify.Options) (batch.Outcome, error) {
	suite, err := model.Test(ctx, f.pattern, options)
	if err != nil {
		return batch.Outcome{}, err
	}
	return batch.Outcome{
		Verdict: suite.Verdict, Size: suite.Size(), Report: suite, Scenarios: suite.Scenarios, Gaps: suite.Gaps,
		Text: func(style report.Style) string { return suite.Text(style, f.verbose) },
	}, nil
}

func (f *testFlags) printSuggestions(cmd *cobra.Command, args []string) error {
	if len(args) > 2 {
		return oneFile(cmd, args)
	}
	path, flow := args[0], strings.Join(args[1:], "")
	if strings.HasSuffix(flow, ".flow") {
		path, flow = flow, path
	}
	if err := f.onlyForOne(cmd, []string{path}, "suggest"); err != nil {
		return err
	}
	model, err := f.load(path)
	if err != nil {
		return err
	}
	text, err := model.Suggest(standalone.Interruptible(), flow, f.search)
	if err = f.done(err); err != nil {
		return err
	}
	return cli.PrintText(addition(text))
}
