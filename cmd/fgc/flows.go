package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/cli/flagvalue"
)

func init() {
	register(func() *cobra.Command {
		cmd := newFlowsList("flows", "List, show, create, duplicate, save and watch the workspace's flows")
		cmd.AddCommand(newFlowsList("list", "List the flows, with their versions"),
			newFlowsShow(), newFlowsCreate(), newFlowsDuplicate(), newFlowsSave(), newFlowsWatch())
		return cmd
	})
}

func newFlowsList(use, short string) *cobra.Command {
	return onWorkspace(use, short, cobra.NoArgs, func(ctx context.Context, s *agent.Service, _ []string) (fmt.Stringer, error) {
		return s.ListFlows(ctx, agent.ListRequest{})
	})
}

func newFlowsShow() *cobra.Command {
	var request agent.GetRequest
	cmd := onWorkspace("show FILE [NAME]", "Print a flow or one declaration", between(1, 2, "a file, and perhaps a name"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath, request.Name = flowAt(args[0]), strings.Join(args[1:], "")
			return s.GetFlow(ctx, request)
		})
	cmd.Flags().Func("revision", "as it was at `VERSION`", flagvalue.Name(&request.Revision))
	return cmd
}

func newFlowsCreate() *cobra.Command {
	var request agent.CreateRequest
	cmd := onWorkspace("create FILE", "Save a new flow, if it passes its check", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath = flowAt(args[0])
			return s.CreateFlow(ctx, request)
		})
	bindBeginning(cmd, &request.Beginning)
	bindSaving(cmd, &request.Saving)
	return cmd
}

func newFlowsDuplicate() *cobra.Command {
	var saving agent.Saving
	cmd := onWorkspace("duplicate FILE COPY", "Save a copy of a flow", between(2, 2, "a file and its copy's path"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.DuplicateFlow(ctx, agent.DuplicateRequest{FlowPath: flowAt(args[0]), To: flowAt(args[1]).Path, Saving: saving})
		})
	bindSaving(cmd, &saving)
	return cmd
}

func newFlowsSave() *cobra.Command {
	var request agent.SaveRequest
	cmd := onWorkspace("save FILE --base VERSION --from FILE", "Replace a flow's text, if it passes its check", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath = flowAt(args[0])
			return s.Save(ctx, request)
		})
	cmd.Flags().StringVar(&request.Base, "base", "", "the `VERSION` that the change started from")
	bindText(cmd, &request.Text)
	bindSaving(cmd, &request.Saving)
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	return cmd
}

func newFlowsWatch() *cobra.Command {
	cmd := onWorkspace("watch", "Print a line of JSON for each flow, and then for each change", cobra.NoArgs,
		func(ctx context.Context, s *agent.Service, _ []string) (_ fmt.Stringer, err error) {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			notify := func(event workspace.Event) {
				if err = json.NewEncoder(os.Stdout).Encode(event); err != nil {
					stop()
				}
			}
			s.Workspace.Watch(notify)(ctx)
			return &agent.Text{}, err
		})
	cobra.CheckErr(cmd.Flags().MarkHidden("json"))
	return cmd
}
