package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/learn"
	"github.com/fgc/fgc/internal/cli"
)

func init() {
	register(newCatalog)
	register(newReference)
}

func newCatalog() *cobra.Command {
	var kind string
	cmd := onWorkspace("catalog [QUERY]", "Search the constructs, steps, edit operations, templates and errors",
		cobra.ArbitraryArgs,
		func(ctx context.Context, s *agent.Service, words []string) (fmt.Stringer, error) {
			return s.Catalog(ctx, agent.CatalogRequest{Query: strings.Join(words, " "), Kind: kind})
		})
	cmd.Example = "  fgc catalog\n  fgc catalog http_get\n  fgc catalog wait for approval"
	cmd.Flags().StringVar(&kind, "kind", "", "search only entries of one `KIND`: "+strings.Join(learn.Kinds(), ", "))
	cli.CompleteFlag(cmd, "kind", learn.Kinds()...)
	return cmd
}

func newReference() *cobra.Command {
	return onWorkspace("reference [SECTION]", "Print the language reference", cobra.MaximumNArgs(1),
		func(ctx context.Context, s *agent.Service, args []string) (fmt.Stringer, error) {
			return s.Reference(ctx, agent.ReferenceRequest{Section: strings.Join(args, "")})
		})
}
