package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/load/flowmind"
)

func init() { register(newImport) }

func newImport() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "import FILE.yaml",
		Short: "Turn a FlowMind YAML flow into .flow",
		Long: `Import prints a FlowMind flow as a .flow model that checks and executes as the YAML does.
The YAML needs no importing to be used: check, run, graph and exec take it as it is.`,
		Example:           "  fgc import grade.yaml\n  fgc import grade.yaml -o grade.flow",
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) != 1 || !flowmind.IsYAML(paths[0]) {
				return usageError(cmd, errors.New("want one .yaml or .yml file"))
			}
			model, err := new(modelFlags).load(paths[0])
			if err != nil {
				return err
			}
			source, _ := flowmind.Import(model.Checked.Files[0].Source) // loading has printed the diagnostics
			if output == "" {
				_, err = fmt.Print(source)
				return err
			}
			return writeImported(output, source, force)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

func writeImported(path, source string, force bool) error {
	if flowmind.IsYAML(path) {
		return fmt.Errorf("%s would be read as YAML; name a .flow file", path)
	}
	if _, err := os.Lstat(path); !force && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists; pass --force to replace it", path)
	}
	return os.WriteFile(path, []byte(source), 0o666)
}
