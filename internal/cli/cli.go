// Package cli has what the command lines of fgc and fgc-temporal share: exit statuses, usage errors and printing.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/runtime/report"
)

// ExitStatus is the error of a command that has printed all that it has to say.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// ExitWith is what a command returns to end with a status, unless printing failed.
func ExitWith(status int, printErr error) error {
	if errors.Is(printErr, syscall.EPIPE) {
		printErr = nil // The reader has seen all that it wants.
	}
	if printErr != nil || status == report.ExitPass {
		return printErr
	}
	return ExitStatus(status)
}

// SurviveClosedPipes makes a write to a closed standard output or error fail, where it would end the process in the
// middle of a call. Ignoring the signal would do that too, but the programs that are started would inherit it.
func SurviveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// Execute runs a program's root command, prints its error if it has not done so itself, and returns the exit status.
func Execute(root *cobra.Command) int {
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetFlagErrorFunc(UsageError)
	err := root.Execute()
	if err == nil {
		return report.ExitPass
	}
	if status, ok := errors.AsType[ExitStatus](err); ok {
		return int(status)
	}
	Warn(root.Name(), err.Error())
	return report.ExitBadInput
}

// Warn prints a program's message on standard error, with no control character that a terminal would obey.
func Warn(program, message string) {
	message = strings.ReplaceAll(message, "\t", "  ")
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = report.Harmless(line)
	}
	fmt.Fprintln(os.Stderr, program+":", Defuse(strings.Join(lines, "\n")))
}

// UsageError adds to an error how the command is called.
func UsageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee '%s --help'", err, cmd.UseLine(), cmd.CommandPath())
}

// Between accepts from least to most arguments. Its error says what is wanted.
func Between(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return UsageError(cmd, fmt.Errorf("want %s, got %s", wanted, report.Count(len(args), "argument")))
		}
		return nil
	}
}

// BindStandard adds flags that a standalone explorer has too, and that are therefore declared without cobra.
func BindStandard(cmd *cobra.Command, bind func(*flag.FlagSet)) {
	var flags flag.FlagSet
	bind(&flags)
	cmd.Flags().AddGoFlagSet(&flags)
}

// CompleteFlag tells shells which values a flag takes.
func CompleteFlag(cmd *cobra.Command, name string, choices ...string) {
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// BindSettings declares the flags that change what a model means, and has shells complete the names of .flow files.
func BindSettings(cmd *cobra.Command, defines *map[string]string, concurrency, crashes **int, serial *bool) {
	flags := cmd.Flags()
	flags.FuncP("define", "D", "set a constant or an id's size, as `NAME=VALUE`; may be repeated", flagvalue.Define(defines))
	flags.Func("concurrency", "allow `N` runs of each flow in flight", flagvalue.Bound(concurrency))
	flags.Func("crashes", "allow `N` crashes on a path", flagvalue.Bound(crashes))
	flags.BoolVar(serial, "serial", false, "let no two runs overlap")
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"flow"}, cobra.ShellCompDirectiveFilterFileExt)
}
