package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/assess/inventory"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newInventory) }

func newInventory() *cobra.Command {
	var flags modelFlags
	var tags string
	cmd := &cobra.Command{
		Use:   "inventory MODEL [PACKAGE...]",
		Short: "List the Go code that writes a model's fields",
		Long: `Inventory finds every write to the Go fields that are tied to a model's, in ./... unless packages are named, and
fails on those that no block accounts for. Comments in the Go code make the ties:

  //fgc:field Pay.charges   on a struct's field or a variable
  //fgc:block Pay.Charge    above a function that is a block or action, or a part of one
  //fgc:init Pay            above a function that sets up the initial state`,
		Example: "  fgc inventory pay.flow ./internal/...",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("want a model"))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			model, err := flags.load(args[0])
			if err != nil {
				return err
			}
			patterns := args[1:]
			if len(patterns) == 0 {
				patterns = []string{"./..."}
			}
			v, err := inventory.Take(standalone.Interruptible(), model, patterns, tags)
			if err != nil {
				return err
			}
			if err := v.Evidence().Leave(strings.Join(patterns, " ") + " " + tags); err != nil {
				return err
			}
			return flags.finish(v.Verdict, v, v.Text)
		},
	}
	flags.bindSource(cmd)
	flags.bindOutput(cmd)
	cmd.Flags().StringVar(&tags, "tags", "", "load the packages with these build `TAGS`")
	return cmd
}
