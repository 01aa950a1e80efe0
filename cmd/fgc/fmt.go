package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/grammar/format"
	"github.com/fgc/fgc/internal/atomicfile"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/report"
)

func init() { register(newFmt) }

type formatter struct {
	write, list, diff bool
	status            int
}

func newFmt() *cobra.Command {
	var f formatter
	cmd := &cobra.Command{
		Use:   "fmt [FILE or FOLDER]...",
		Short: "Format models",
		Long: `Fmt prints models in the one style. A folder stands for the .flow files under it, and no argument for
standard input. A file with a syntax error is reported and left as it is.

With -l or -d, and without -w, the exit status is 1 if any file would change.`,
		Example:           "  fgc fmt -w .\n  fgc fmt -d pay.flow",
		ValidArgsFunction: cobra.FixedCompletions([]string{"flow"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && f.write {
				return usageError(cmd, errors.New("-w needs a file or folder"))
			}
			if len(paths) == 0 {
				f.file("<stdin>", func(string) ([]byte, error) {
					return io.ReadAll(io.LimitReader(os.Stdin, grammar.MaxFileSize+1))
				})
			}
			for _, path := range paths {
				f.path(path)
			}
			return exitWith(f.status, nil)
		},
	}
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "rewrite the files")
	cmd.Flags().BoolVarP(&f.list, "list", "l", false, "list the files that are not formatted")
	cmd.Flags().BoolVarP(&f.diff, "diff", "d", false, "print the changes as a diff")
	return cmd
}

func (f *formatter) path(path string) {
	files := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		files, err = refactor.FindModels(path)
		f.check(err)
	}
	for _, file := range files {
		f.file(file, load.Disk)
	}
}

func (f *formatter) check(err error) bool {
	if err != nil {
		warn(err.Error())
		f.status = report.ExitBadInput
	}
	return err == nil
}

func (f *formatter) file(name string, read load.Reader) {
	content, err := read(name)
	if !f.check(err) {
		return
	}
	text, problems := format.Source(diag.NewFile(name, string(content)))
	switch {
	case problems.HasErrors():
		new(modelFlags).diagnosticsAsText(problems)
		f.status = report.ExitBadInput
	case !f.write && !f.list && !f.diff:
		_, err := fmt.Print(text)
		f.check(err)
	case text != string(content):
		f.changed(name, content, text)
	}
}

func (f *formatter) changed(name string, old []byte, text string) {
	if f.list {
		fmt.Println(report.Harmless(name))
	}
	if f.diff {
		fmt.Printf("%s", diff.Diff(name+".orig", old, name, []byte(text)))
	}
	if f.write {
		f.check(atomicfile.Rewrite(name, []byte(text)))
	} else {
		f.status = max(f.status, report.ExitFail)
	}
}
