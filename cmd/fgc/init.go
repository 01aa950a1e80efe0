package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/authoring/templates"
	"github.com/fgc/fgc/runtime/report"
)

func init() { register(newInit) }

func newInit() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:     "init [TEMPLATE] [FILE]",
		Short:   "Start a model from a template",
		Long:    "Init writes a model that passes, and that holds a broken variant to learn from. It never replaces a file.",
		Example: "  fgc init --list\n  fgc init retry pay.flow",
		Args:    cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if list {
				var rows [][]report.Cell
				for _, t := range templates.All() {
					rows = append(rows, []report.Cell{{Text: t.Name}, {Text: t.Summary}})
				}
				_, err := fmt.Print(report.Style{}.Table("", rows))
				return err
			}
			if len(args) == 0 || len(args) == 1 && filepath.Ext(args[0]) == ".flow" {
				args = append([]string{templates.Default}, args...)
			}
			template, err := templates.Find(args[0])
			if err != nil {
				return err
			}
			path := append(args, template.Name+".flow")[1]
			if err := writeNew(path, template.Text); err != nil {
				return err
			}
			_, err = fmt.Printf("Wrote %s. Check it with `fgc run`, and see its broken variant with `fgc test -v`.\n", path)
			return err
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			for _, t := range templates.All() {
				names = append(names, cobra.CompletionWithDesc(t.Name, t.Summary))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the templates")
	return cmd
}

func writeNew(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; name another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
