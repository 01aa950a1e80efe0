package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
)

func init() { register(newEdit) }

func newEdit() *cobra.Command {
	var request agent.SaveRequest
	var save bool
	cmd := onWorkspace("edit FILE OPERATIONS", "Propose or save changes to named declarations",
		between(2, 2, "a file and operations"),
		func(ctx context.Context, s *agent.Service, args []string) (_ fmt.Stringer, err error) {
			if request.Operations, err = parseOperations(args[1]); err != nil {
				return nil, err
			} else if request.FlowPath = flowAt(args[0]); save {
				return s.Save(ctx, request)
			}
			target := agent.Target{Path: request.Path}
			return s.Edit(ctx, agent.EditRequest{Target: target, Operations: request.Operations, Budget: request.Budget})
		})
	cmd.Long = `Edit makes all of a list of operations or none, keeping comments, and prints the diff with its verdict. The list is JSON,
@FILE or - for standard input. Nothing is saved without --save. 'fgc catalog --kind operation' lists the operations.`
	cmd.Example = `  fgc edit pay.flow '[{"op": "rename", "name": "Charge", "to": "Bill"}]'
  fgc edit pay.flow @fix.json --save --base 1f0c6a7be2d94a35`
	cmd.Flags().BoolVar(&save, "save", false, "save the change if it passes its check")
	cmd.Flags().StringVar(&request.Base, "base", "", "the `VERSION` that the change started from")
	cmd.MarkFlagsRequiredTogether("save", "base")
	bindSaving(cmd, &request.Saving)
	return cmd
}
