package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
)

func init() {
	register(func() *cobra.Command {
		return group("draft", "Keep unsaved work on a flow, which may be broken",
			newDraftCreate(), newDraftList(), newDraftShow(), newDraftUpdate(), newDraftRun(), newDraftDelete(), newDraftPromote())
	})
}

var draftAndVersion = between(2, 2, "a draft and its version")

func newDraftCreate() *cobra.Command {
	var request agent.CreateDraftRequest
	cmd := onWorkspace("create FILE", "Start a draft of a flow, or of a new one", oneFile,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.FlowPath = flowAt(args[0])
			return s.CreateDraft(ctx, request)
		})
	bindBeginning(cmd, &request.Beginning)
	cmd.Flags().StringVar(&request.Base, "base", "", "the `VERSION` of the flow that the text started from")
	return cmd
}

func newDraftList() *cobra.Command {
	return onWorkspace("list", "List the drafts, with their versions", cobra.NoArgs,
		func(ctx context.Context, s *agent.Service, _ []string) (fmt.Stringer, error) {
			return s.ListDrafts(ctx, struct{}{})
		})
}

func newDraftShow() *cobra.Command {
	return onWorkspace("show DRAFT [NAME]", "Print a draft or one declaration", between(1, 2, "a draft, and perhaps a name"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.GetDraft(ctx, agent.GetDraftRequest{ID: args[0], Excerpt: agent.Excerpt{Name: strings.Join(args[1:], "")}})
		})
}

func newDraftUpdate() *cobra.Command {
	var request agent.UpdateDraftRequest
	cmd := onWorkspace("update DRAFT VERSION [OPERATIONS]", "Change a draft by operations, or replace its text",
		between(2, 3, "a draft, its version and perhaps operations"),
		func(ctx context.Context, s *agent.Service, args []string) (_ fmt.Stringer, err error) {
			request.ID, request.Version = args[0], args[1]
			if len(args) == 3 {
				if request.Operations, err = parseOperations(args[2]); err != nil {
					return nil, err
				}
			}
			return s.UpdateDraft(ctx, request)
		})
	bindText(cmd, &request.Text)
	cmd.Flags().Func("base", "the flow's newer `VERSION`, once the draft has its changes too", func(version string) error {
		request.Base = &version
		return nil
	})
	return cmd
}

func newDraftRun() *cobra.Command {
	var request agent.ExploreRequest
	cmd := onWorkspace("run DRAFT", "Explore a draft", between(1, 1, "a draft"),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.Draft = args[0]
			return s.Explore(ctx, request)
		})
	bindBudget(cmd, &request.Budget)
	cmd.Flags().StringVar(&request.Finding, "finding", "", "trace the finding `NAME`, and not the shortest")
	return cmd
}

func newDraftDelete() *cobra.Command {
	return onWorkspace("delete DRAFT VERSION", "Delete a draft", draftAndVersion,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.DeleteDraft(ctx, agent.DraftVersion{ID: args[0], Version: args[1]})
		})
}

func newDraftPromote() *cobra.Command {
	var request agent.PromoteRequest
	cmd := onWorkspace("promote DRAFT VERSION", "Save a draft as its flow, if that has not changed since", draftAndVersion,
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			request.ID, request.Version = args[0], args[1]
			return s.PromoteDraft(ctx, request)
		})
	bindSaving(cmd, &request.Saving)
	return cmd
}
