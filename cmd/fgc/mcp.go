package main

import (
	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/mcp"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newMCP) }

func newMCP() *cobra.Command {
	var options mcp.Options
	var classes []string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve a coding agent's tools over standard input and output",
		Long: `Mcp serves the Model Context Protocol. Its tools learn, check, edit, keep and run the flows of one folder, which no
path leaves. Executing needs both the class execute and a flow that a person has enabled with 'fgc enable'.`,
		Example: "  claude mcp add fgc -- fgc mcp\n  codex mcp add fgc -- fgc mcp --allow read",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if len(classes) == 0 {
				classes = []string{""} // an empty --allow is an error, and never the default
			}
			for _, class := range classes {
				options.Allow = append(options.Allow, mcp.Class(class))
			}
			options.Version = version()
			return mcp.Serve(standalone.Interruptible(), options)
		},
	}
	cmd.Flags().StringSliceVar(&classes, "allow", []string{string(mcp.Read), string(mcp.Write)},
		"serve the tools of these `CLASSES`: read, write, execute")
	cmd.Flags().Func("workspace", "serve the flows under `DIR` (default the current folder)", flagvalue.Name(&options.Dir))
	bindHandlers(cmd, &options.Elsewhere)
	cli.CompleteFlag(cmd, "allow", "read", "read,write", "read,write,execute")
	return cmd
}
