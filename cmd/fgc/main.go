// Command fgc checks workflows: it explores every path of a .flow model and prints the shortest that goes wrong.
//
// Each command is a file that calls register from its init, and holds only flags and printing.
package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/cli"
)

var commands []func() *cobra.Command

// register adds a command. Its constructor is not called until main runs.
func register(constructor func() *cobra.Command) { commands = append(commands, constructor) }

// Nearly every command uses these, so they have short names here.
type exitStatus = cli.ExitStatus

var (
	exitWith   = cli.ExitWith
	usageError = cli.UsageError
	between    = cli.Between
)

func main() { os.Exit(cli.Execute(newRoot())) }

// warn prints a message on standard error.
func warn(message string) { cli.Warn("fgc", message) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "fgc",
		Short: "Check a workflow on every path",
		Long: `fgc explores every path of a workflow written in a .flow file, with its retries, overlaps and crashes,
and prints the shortest that goes wrong. To begin: fgc init && fgc run starter.flow

Exit status: 0 pass, 1 fail, 2 a bad model or call, 3 incomplete.`,
		Version: version(),
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	for _, constructor := range commands {
		root.AddCommand(constructor())
	}
	groupHelp(root)
	return root
}

// groupHelp sorts the commands in the help by what they are for.
func groupHelp(root *cobra.Command) {
	for _, group := range [][2]string{
		{"Write a model:", "init check fmt explain reference catalog import lsp"},
		{"Check it:", "run test audit diff graph"},
		{"Hold code against it:", "build replay inventory"},
		{"Execute it:", "exec signal runs connections"},
		{"Work with agents:", "mcp skill edit draft flows history rollback enable disable log"},
	} {
		root.AddGroup(&cobra.Group{ID: group[0], Title: group[0]})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group[1]), cmd.Name()) {
				cmd.GroupID = group[0]
			}
		}
	}
}

// group is a command that only holds others. Left to cobra, a misspelt one would print the help and succeed.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(members...)
	return cmd
}
