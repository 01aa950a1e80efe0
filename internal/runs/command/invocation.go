package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/runs/runtext"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// invocation holds one command's host, and the values of the flags that several commands have.
type invocation struct {
	Program
	cmd      *cobra.Command
	host     Host
	printer  *cli.Printer
	settings compile.Settings
	check    compile.CheckOptions
	// modelDir is the folder of the model that was loaded, under which a counterexample's places are printed.
	modelDir string
}

// action is the body of a command.
type action func(ctx context.Context, args []string) error

// newInvocation declares the flags that every command has, and has the command print its usage errors like any other.
func (p Program) newInvocation(cmd *cobra.Command, access Access) *invocation {
	in := &invocation{Program: p, cmd: cmd, host: p.NewHost(cmd, access), printer: cli.NewPrinter()}
	cli.BindStandard(cmd, in.printer.Bind)
	cli.CompleteFlag(cmd, "color", "auto", "always", "never")
	cobra.CheckErr(cmd.Flags().MarkHidden("strict"))
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		// Parsing stops at the bad flag, which may come before --json.
		in.printer.JSON = in.printer.JSON || slices.Contains(os.Args, "--json")
		return in.fail(cli.UsageError(cmd, err))
	})
	return in
}

// bindModel declares the flags that change what a model means, and those that cap its check.
func (in *invocation) bindModel() {
	settings := &in.settings
	cli.BindSettings(in.cmd, &settings.Defines, &settings.Concurrency, &settings.Crashes, &settings.Serial)
	cli.BindStandard(in.cmd, in.check.BindCaps)
	in.check.Progress = in.printer.Progress.Show
	in.check.Status = in.printer.Progress.Say
}

// define completes the command with the test of its arguments and its body.
func (in *invocation) define(accepts cobra.PositionalArgs, body action) *cobra.Command {
	in.cmd.Args = func(cmd *cobra.Command, args []string) error {
		if in.printer.Strict {
			return in.fail(in.usageError("--strict is for checking: run `fgc run --strict` first"))
		}
		if err := accepts(cmd, args); err != nil {
			return in.fail(err)
		}
		return in.fail(cmd.ValidateFlagGroups())
	}
	in.cmd.RunE = func(_ *cobra.Command, args []string) error {
		cli.SurviveClosedPipes()
		return in.fail(body(standalone.Interruptible(), args))
	}
	return in.cmd
}

// errStoppedWaiting is the error of a command that was interrupted while workers had its run.
var errStoppedWaiting = errors.New("stopped waiting: what was accepted goes on")

// onHost returns an action that runs body while the host is open.
func (in *invocation) onHost(body action) action {
	return func(ctx context.Context, args []string) error {
		err := in.host.Open(ctx, Options{Check: in.check, Printer: in.printer})
		if err != nil {
			return err
		}
		defer in.host.Close()
		err = body(ctx, args)
		_, printed := errors.AsType[cli.ExitStatus](err)
		if errors.Is(err, host.ErrUnconfirmed) {
			return fmt.Errorf("%w; %s", errStoppedWaiting, err.Error())
		}
		if err != nil && !printed && in.Workers && ctx.Err() != nil {
			return errStoppedWaiting
		}
		return err
	}
}

// load compiles the model at path, and prints its warnings.
func (in *invocation) load(path string) (*compile.Model, error) {
	in.modelDir = filepath.Dir(path)
	model, err := compile.Load(path, in.settings)
	if err != nil {
		return nil, err
	}
	cli.PrintWarnings(&in.printer.Output, model.Warnings)
	return model, nil
}

// fail prints an error, as JSON too, and returns what ends the command with the status of its kind. It passes on nil,
// and the status of a command that has printed its result.
func (in *invocation) fail(err error) error {
	in.printer.Progress.Clear()
	if _, printed := errors.AsType[cli.ExitStatus](err); printed || err == nil {
		return err
	}
	if bad, ok := errors.AsType[*compile.BadModel](err); ok {
		printErr := cli.PrintDiagnostics(&in.printer.Output, bad.Diagnostics)
		return cli.ExitWith(report.ExitBadInput, printErr)
	}
	failure := struct {
		Error string         `json:"error"`
		Check *report.Report `json:"check,omitempty"`
	}{Error: err.Error()}
	status := report.ExitBadInput
	notPassed, failedCheck := errors.AsType[*compile.NotPassed](err)
	switch {
	case failedCheck:
		failure.Check = notPassed.Report
		status = notPassed.Report.Verdict.ExitStatus(false)
	case errors.Is(err, durable.ErrRefused):
		status = report.ExitFail
	case errors.Is(err, errStoppedWaiting):
		status = report.ExitIncomplete
	}
	defer in.warn(failure.Error)
	return in.printer.Finish(os.Stderr, status, failure, func(style report.Style) string {
		if failure.Check == nil {
			return ""
		}
		style.Dir = in.modelDir
		return failure.Check.Text(style)
	})
}

// Fail prints the error of a command that only this program has, as the shared commands print theirs.
func (p Program) Fail(printer *cli.Printer, err error) error {
	in := invocation{Program: p, printer: printer}
	return in.fail(err)
}

func (in *invocation) warn(message string) { cli.Warn(in.Name, message) }

// printID prints a run's id before its first call, so that a person has it even if the command is killed.
func (in *invocation) printID(id string) {
	in.printer.Progress.Clear()
	if !in.printer.JSON {
		style := in.printer.Style(os.Stderr)
		fmt.Fprintln(os.Stderr, style.Paint(report.Dim, "run "+id))
	}
}

func (in *invocation) usageError(message string) error {
	return cli.UsageError(in.cmd, errors.New(message))
}

// summaryFile is where a command that drives runs says what came of them.
func (in *invocation) summaryFile() *os.File {
	if in.Workers {
		return os.Stdout
	}
	return os.Stderr
}

func (in *invocation) formatter(style report.Style) runtext.Formatter {
	return runtext.Formatter{Style: style, ManagementPath: in.ManagementPath, ByInstance: in.ByInstance}
}

func (in *invocation) printOutcome(to *os.File, status int, outcome *host.Outcome) error {
	return in.printer.Finish(to, status, outcome, func(style report.Style) string {
		return in.formatter(style).Outcome(outcome)
	})
}

func (in *invocation) printRuns(to *os.File, status int, runs []host.Run, text func(report.Style) string) error {
	result := struct {
		Runs []host.Run `json:"runs"`
	}{append([]host.Run{}, runs...)} // No runs are [], not null.
	return in.printer.Finish(to, status, result, text)
}
