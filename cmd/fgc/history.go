package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
)

func init() {
	register(newHistory)
	register(newRollback)
}

func newHistory() *cobra.Command {
	return onWorkspace("history FILE", "List a flow's last revisions, newest first", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.History(ctx, flowAt(args[0]))
		})
}

func newRollback() *cobra.Command {
	var request agent.RollbackRequest
	cmd := onWorkspace("rollback FILE VERSION --base VERSION", "Save an old revision as the newest",
		between(2, 2, "a file and a version"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath, request.To = flowAt(args[0]), args[1]
			return s.Rollback(ctx, request)
		})
	cmd.Flags().StringVar(&request.Base, "base", "", "the current `VERSION`; none for a flow that was deleted")
	bindSaving(cmd, &request.Saving)
	return cmd
}
