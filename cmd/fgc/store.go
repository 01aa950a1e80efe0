package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/flagvalue"
	service "github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// storeFlags is what the commands that execute flows share.
type storeFlags struct {
	modelFlags
	dir     string
	verbose bool
}

func (f *storeFlags) bindStore(cmd *cobra.Command) {
	f.progress = standalone.NewProgressLine(os.Stderr)
	f.bindOutput(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("strict"))
	cmd.Flags().Func("store", "keep runs in `DIR` (default $FGC_STORE, or the nearest .fgc)", flagvalue.Name(&f.dir))
}

// bindModel declares the flags that change what a model means, and those that cap its check.
func (f *storeFlags) bindModel(cmd *cobra.Command) {
	f.bindSource(cmd)
	bindStandard(cmd, f.search.BindCaps)
	f.search.Progress = f.progress.Show
	f.search.Status = f.progress.Say
}

func (f *storeFlags) bindVerbose(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print each entry of the audit log as it is committed")
}

func (f *storeFlags) service() service.Service {
	s := service.Service{Dir: f.dir, Options: engine.Options{Check: f.search}, Notice: warn}
	if f.output.JSON {
		s.Stdout = os.Stderr
	}
	if f.verbose {
		s.Committed = func(_ string, entries []durable.Entry) {
			fmt.Fprint(os.Stderr, service.EntriesText(f.output.Style(os.Stderr), entries))
		}
	}
	return s
}

func (f *storeFlags) compile(path string) (*compile.Model, error) {
	f.source.Path = path
	o := f.source.Options
	model, err := compile.Load(path, compile.Settings{Defines: o.Defines, Concurrency: o.Concurrency, Crashes: o.Crashes, Serial: o.Serial})
	if err == nil {
		f.diagnosticsAsText(model.Warnings)
	}
	return model, err
}

// run prints the errors of a command, as JSON too, and gives each kind its exit status.
func (f *storeFlags) run(command func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if f.output.Strict {
			return usageError(cmd, errors.New("--strict is for checking: run `fgc run --strict` first"))
		}
		err := f.done(command(cmd, args))
		if _, printed := errors.AsType[exitStatus](err); printed || err == nil {
			return err
		}
		status := report.ExitBadInput
		failure := struct {
			Error string         `json:"error"`
			Check *report.Report `json:"check,omitempty"`
		}{Error: err.Error()}
		if notPassed, ok := errors.AsType[*compile.NotPassed](err); ok {
			status, failure.Check = notPassed.Report.Verdict.ExitStatus(false), notPassed.Report
		} else if errors.Is(err, durable.ErrRefused) {
			status = report.ExitFail
		}
		defer warn(failure.Error)
		return f.print(os.Stderr, status, failure, func(s report.Style) string {
			s.Dir = f.source.Dir()
			if failure.Check != nil {
				return failure.Check.Text(s)
			}
			return ""
		})
	}
}

// print writes a struct as JSON on standard output with the version of its schema, or else text to a file.
func (f *storeFlags) print(to *os.File, status int, data any, text func(report.Style) string) error {
	f.progress.Clear()
	if !f.output.JSON {
		_, err := io.WriteString(to, text(f.output.Style(to)))
		return exitWith(status, err)
	}
	object, err := durable.Marshal(data)
	if err == nil {
		err = report.WriteJSON(os.Stdout, json.RawMessage(fmt.Appendf(nil, `{"schema":%d,%s`, report.Version, object[1:])))
	}
	return exitWith(status, err)
}

func (f *storeFlags) printOutcome(to *os.File, status int, outcome *engine.Outcome) error {
	return f.print(to, status, outcome, func(s report.Style) string { return service.OutcomeText(s, outcome) })
}
