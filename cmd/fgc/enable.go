package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/cli/flagvalue"
)

func init() {
	register(newEnable)
	register(newDisable)
	register(newConnections)
}

func newEnable() *cobra.Command {
	var request agent.EnableRequest
	cmd := onWorkspace("enable FILE", "Let agents execute a flow as it is now", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath = flowAt(args[0])
			return s.Enable(ctx, request)
		})
	cmd.Long = `Enable lets agents execute a flow through 'fgc mcp --allow execute', until the flow or an import changes. It checks the
flow, and lists the calls that it makes and what has been done to its checks since it was last enabled.
It is for people: read the flow first.`
	cmd.Flags().Func("version", "only if it is at the `VERSION` that you have read", flagvalue.Name(&request.Version))
	bindBudget(cmd, &request.Budget)
	return cmd
}

func newDisable() *cobra.Command {
	return onWorkspace("disable FILE", "Stop agents from executing a flow, or going on with its runs", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.Disable(ctx, flowAt(args[0]))
		})
}

func newConnections() *cobra.Command {
	return onWorkspace("connections FILE [FLOW]", "List the connections that a flow needs, each connected or missing",
		between(1, 2, "a file, and perhaps a flow"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			target := agent.Target{Path: flowAt(args[0]).Path}
			return s.Connections(ctx, agent.ConnectionsRequest{Target: target, Flow: strings.Join(args[1:], "")})
		})
}
