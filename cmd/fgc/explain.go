package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/authoring/explain"
	"github.com/fgc/fgc/runtime/report"
)

func init() { register(newExplain) }

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:     "explain [CODE]",
		Short:   "Explain a diagnostic's code, or list them all",
		Example: "  fgc explain not-owner",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return diagnosticCodes(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listCodes()
			}
			if entry, ok := explain.Lookup(args[0]); ok {
				_, err := fmt.Print(entry.Text())
				return err
			}
			if near := diag.Nearest(args[0], diagnosticCodes()); near != "" {
				return fmt.Errorf("there is no code %q; did you mean %s?", args[0], near)
			}
			return fmt.Errorf("there is no code %q; 'fgc explain' lists them all", args[0])
		},
	}
}

func diagnosticCodes() (codes []string) {
	for _, entry := range explain.All() {
		codes = append(codes, string(entry.Code))
	}
	return codes
}

func listCodes() error {
	var rows [][]report.Cell
	for _, entry := range explain.All() {
		rows = append(rows, []report.Cell{{Text: string(entry.Code)}, {Text: entry.Summary}})
	}
	_, err := fmt.Print(report.Style{}.Table("", rows))
	return err
}
