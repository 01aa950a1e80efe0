package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

func init() { register(newTest) }

type testFlags struct {
	modelFlags
	pattern, junit   string
	verbose, suggest bool
}

func newTest() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test FILE [--suggest [FLOW]]",
		Short: "Play a model's scenarios",
		Long: `Test plays each scenario on every branch, and prints what was expected beside what was observed.
The caps apply to each scenario. With --suggest it writes scenarios instead: for one flow or for all, those that
repeat an input (A, AA, AB, ABA).`,
		Example: "  fgc test pay.flow\n  fgc test pay.flow --run Redeliver --junit results.xml\n  fgc test pay.flow --suggest Pay >> pay.flow",
		Args: func(cmd *cobra.Command, args []string) error {
			if flags.suggest && len(args) == 2 {
				return nil
			}
			return oneFile(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if flags.suggest {
				return flags.printSuggestions(args)
			}
			return flags.play(args[0])
		},
	}
	flags.bindSource(cmd)
	flags.bindSearch(cmd)
	flags.bindOutput(cmd)
	cmd.Flags().StringVar(&flags.pattern, "run", "", "play only the scenarios whose names match the regular expression `PATTERN`")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "also write JUnit XML to `FILE`")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false,
		"show every scenario in full, with the traces of expected violations")
	cmd.Flags().BoolVar(&flags.suggest, "suggest", false, "print the scenarios that repeat a flow's input")
	for _, other := range []string{"json", "junit", "run"} {
		cmd.MarkFlagsMutuallyExclusive("suggest", other)
	}
	return cmd
}

func (f *testFlags) play(path string) error {
	model, err := f.load(path)
	if err != nil {
		return err
	}
	suite, err := model.Test(standalone.Interruptible(), f.pattern, f.search)
	if err = f.done(err); err != nil {
		return err
	}
	if f.junit != "" {
		xml, err := verify.JUnit(suite, f.source.Dir())
		if err = errors.Join(err, model.WriteOutput(f.junit, xml)); err != nil {
			return err
		}
	}
	return f.finish(suite.Verdict, suite, func(style report.Style) string { return suite.Text(style, f.verbose) })
}

func (f *testFlags) printSuggestions(args []string) error {
	path, flow := args[0], strings.Join(args[1:], "")
	if strings.HasSuffix(flow, ".flow") {
		path, flow = flow, path
	}
	model, err := f.load(path)
	if err != nil {
		return err
	}
	text, err := model.Suggest(standalone.Interruptible(), flow, f.search)
	if err = f.done(err); err != nil {
		return err
	}
	return printAddition(text)
}
