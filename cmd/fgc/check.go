package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/report"
)

func init() { register(newCheck) }

func newCheck() *cobra.Command {
	var flags modelFlags
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Report syntax and type errors, without exploring",
		Long: `Check reports every syntax and type error in models and their scenarios, and any limit that they pass.
In a model with bindings it also reports what would stop it from executing, as far as that is known without a search.
It prints nothing for a model that is well formed. With --strict, a warning gives exit status 1.`,
		Example: "  fgc check pay.flow\n  fgc check --json models/*.flow",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("want at least one .flow file"))
			}
			var all diag.List
			for _, flags.source.Path = range paths {
				model, problems := compile.Validate(flags.source)
				all = append(all, problems...)
				// Reading a YAML file has warned of its steps already.
				if model != nil && !flowmind.IsYAML(flags.source.Path) {
					all = append(all, binding.NotBuiltIn(model.Checked)...)
				}
			}
			status := report.ExitPass
			if all.HasErrors() {
				status = report.ExitBadInput
			} else if flags.output.Strict && len(all) > 0 {
				status = report.ExitFail
			}
			return exitWith(status, flags.printDiagnostics(all.Sorted()))
		},
		Args: cobra.ArbitraryArgs,
	}
	flags.bindSource(cmd)
	flags.bindOutput(cmd)
	return cmd
}
