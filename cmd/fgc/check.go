package main

import (
	"github.com/spf13/cobra"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/verify"
)

func init() { register(newCheck) }

func newCheck() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Report syntax and type errors, without exploring",
		Long: `Check reports every syntax and type error in models and their scenarios, and any limit that they pass.
In a model with bindings it also reports what would stop it from executing, as far as that is known without a search.
It prints nothing for a model that is well formed. With --strict, a warning gives exit status 1.`,
		Example: "  fgc check pay.flow\n  fgc check --json models",
		RunE: func(_ *cobra.Command, paths []string) error {
			command := flags.command()
			command.Load = validate
			return command.Execute(paths)
		},
	}
	flags.bindBatch(cmd)
	return cmd
}

func validate(source verify.Source) (*verify.Model, diag.List) {
	model, problems := compile.Validate(source)
	// Reading a YAML file has warned of its steps already.
	if model != nil && !flowmind.IsYAML(source.Path) {
		problems = append(problems, binding.NotBuiltIn(model.Checked)...)
	}
	return model, problems.Sorted()
}
