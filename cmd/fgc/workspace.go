package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// ability is a command's call of the service that `fgc mcp` also serves.
type ability func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error)

// onWorkspace makes a command that prints an ability's reply: as text, or as the JSON that the tool gives.
func onWorkspace(use, short string, args cobra.PositionalArgs, call ability) *cobra.Command {
	var options agent.Options
	out := cli.NewPrinter()
	cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, args []string) error {
		options.Dir = cmp.Or(options.Dir, workspace.Find())
		s, err := agent.Open(options)
		if err != nil {
			return err
		}
		defer s.Close()
		reply, err := call(agent.WithProgress(standalone.Interruptible(), out.Progress.Show), s, args)
		if err != nil {
			return printFailure(out, s.Explain(err))
		}
		status := report.ExitPass
		switch judged := reply.(type) {
		case *agent.Check:
			status = judged.ExitStatus()
		case *agent.Proposal:
			status = judged.ExitStatus()
		}
		return out.Finish(os.Stdout, status, reply, func(report.Style) string { return reply.String() })
	}}
	cmd.Flags().BoolVar(&out.JSON, "json", false, "print JSON")
	cmd.Flags().Func("workspace", "the workspace is `DIR` (default the nearest that has been used, or the current folder)", flagvalue.Name(&options.Dir))
	bindHandlers(cmd, &options.Elsewhere)
	return cmd
}

func printFailure(out *cli.Printer, failure *agent.Failure) error {
	status := report.ExitBadInput
	if failure.Check != nil {
		status = failure.Check.ExitStatus()
	} else if failure.Code == workspace.VersionConflict {
		status = report.ExitFail
	}
	defer warn(fmt.Sprintf("%s [%s]", failure.Message, failure.Code))
	return out.Finish(os.Stderr, status, failure, func(report.Style) string { return failure.Check.String() })
}

func bindHandlers(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringSliceVar(into, "handler", nil, "accept bindings to the handler `NAME`, which a Go program registers")
}

func bindBudget(cmd *cobra.Command, budget *agent.Budget) {
	maxTimeUsage := fmt.Sprintf("explore for at most `DURATION` (default %ds)", agent.DefaultSeconds)
	cmd.Flags().Func("max-time", maxTimeUsage, func(text string) error {
		limit, err := time.ParseDuration(text)
		budget.Seconds = limit.Seconds()
		if err != nil || limit <= 0 {
			return errors.New("want a positive duration such as 30s")
		}
		return nil
	})
}

func bindSaving(cmd *cobra.Command, saving *agent.Saving) {
	bindBudget(cmd, &saving.Budget)
	cmd.Flags().StringVarP(&saving.Message, "message", "m", "", "say `WHY`, for the history")
	cmd.Flags().BoolVar(&saving.AcceptIncomplete, "accept-incomplete", false, "save even if the search does not finish")
}

func bindBeginning(cmd *cobra.Command, beginning *agent.Beginning) {
	bindText(cmd, &beginning.Text)
	cmd.Flags().StringVar(&beginning.Template, "template", "", "start from the template `NAME`")
}

func bindText(cmd *cobra.Command, into *string) {
	cmd.Flags().Func("from", "take the text from `FILE`, or - for standard input", func(path string) error {
		read := load.Disk
		if path == "-" {
			read = func(string) ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, load.MaxBytes+1)) }
		}
		text, err := read(path)
		*into = string(text)
		if err == nil && len(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark))) == 0 {
			err = errors.New("it is empty")
		}
		return err
	})
}

// parseOperations reads a list of operations, or one: JSON, @FILE or - for standard input.
func parseOperations(argument string) (operations []edit.Operation, err error) {
	var raw json.RawMessage
	err = flagvalue.JSON(&raw)(argument)
	if err == nil {
		raw = bytes.TrimSpace(raw)
		if raw[0] != '[' {
			raw = fmt.Appendf(nil, "[%s]", raw)
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&operations)
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is && wrong.Type.Kind() == reflect.String {
		err = fmt.Errorf("`%s` must be a string, in quotes", wrong.Field)
	}
	if err != nil {
		return nil, workspace.Errorf(workspace.BadRequest, "the operations: %v", err)
	}
	return operations, nil
}

// flowAt takes a path from the current folder, as a shell does, and not from the workspace.
func flowAt(path string) agent.FlowPath {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return agent.FlowPath{Path: path}
}
