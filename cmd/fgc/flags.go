package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

// modelFlags is what the commands that take a model share. Each binds the groups of flags that it has a use for.
type modelFlags struct {
	source   verify.Source
	search   verify.Options
	output   standalone.Output
	progress *standalone.ProgressLine
}

// bindSource declares the flags that change what a model means, and makes the command take one .flow file.
func (f *modelFlags) bindSource(cmd *cobra.Command) {
	cli.BindSettings(cmd, &f.source.Defines, &f.source.Concurrency, &f.source.Crashes, &f.source.Serial)
	if cmd.Args == nil {
		cmd.Args = oneFile
	}
}

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, fmt.Errorf("want one .flow file, got %s", report.Count(len(args), "argument")))
	}
	return nil
}

func (f *modelFlags) bindNoReduce(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.source.NoReduce, "no-reduce", false, "keep every permutation of identities")
}

func (f *modelFlags) bindSearch(cmd *cobra.Command) {
	f.bindNoReduce(cmd)
	f.bindEngine(cmd)
}

// bindEngine declares the flags that choose an engine and cap a search, and shows its progress.
func (f *modelFlags) bindEngine(cmd *cobra.Command) {
	cli.BindStandard(cmd, f.search.BindCaps)
	const usage = "step the model with `ENGINE`: auto, compiled or interpreted (default auto)"
	cmd.Flags().Func("engine", usage, func(name string) (err error) {
		f.search.Engine, err = verify.ParseEngine(name)
		return err
	})
	cli.CompleteFlag(cmd, "engine", string(verify.Auto), string(verify.Compiled), string(verify.Interpreted))
	f.progress = standalone.NewProgressLine(os.Stderr)
	f.search.Progress = f.progress.Show
	f.search.Status = f.progress.Say
	f.search.Warn = func(message string) {
		f.progress.Clear()
		warn(message)
	}
}

// bindOutput declares --json, --strict and --color.
func (f *modelFlags) bindOutput(cmd *cobra.Command) {
	cli.BindStandard(cmd, f.output.Bind)
	cli.CompleteFlag(cmd, "color", "auto", "always", "never")
}

// load loads the model at path and prints its warnings. If it has errors, they are printed and the command must end.
func (f *modelFlags) load(path string) (*verify.Model, error) {
	f.source.Path = path
	model, problems := verify.Load(f.source)
	if model == nil {
		return nil, exitWith(report.ExitBadInput, f.printDiagnostics(problems))
	}
	f.diagnosticsAsText(problems)
	return model, nil
}

// done clears the progress line after a search, and turns its error into what the command returns.
func (f *modelFlags) done(err error) error {
	f.progress.Clear()
	if bad, ok := errors.AsType[*verify.BadModel](err); ok {
		return exitWith(report.ExitBadInput, f.printDiagnostics(bad.Diagnostics))
	}
	return err
}

// printDiagnostics prints text on standard error, or JSON on standard output.
func (f *modelFlags) printDiagnostics(problems diag.List) error {
	return cli.PrintDiagnostics(&f.output, problems)
}

func (f *modelFlags) diagnosticsAsText(problems diag.List) { cli.PrintWarnings(&f.output, problems) }

// finish prints a report, and ends the command with its verdict's status.
func (f *modelFlags) finish(verdict report.Verdict, data any, text func(report.Style) string) error {
	return exitWith(verdict.ExitStatus(f.output.Strict), f.output.Print(data, f.source.Dir(), text))
}
