package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/lsp"
)

func init() { register(newLSP) }

func newLSP() *cobra.Command {
	var options lsp.Options
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server, for an editor",
		Long: `Lsp speaks the Language Server Protocol on standard input and output. It reports errors as you type, and
explores each open model in the background. The caps apply to each such search.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			options.Version = version()
			err := lsp.Serve(os.Stdin, os.Stdout, options)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitStatus(1)
			}
			return err
		},
	}
	flags := cmd.Flags()
	cli.BindStandard(cmd, options.Budget.BindCaps)
	flags.Lookup("threads").Usage = "search on `N` threads (default: half the cores)"
	flags.Lookup("max-time").Usage = "stop, incomplete, after a `DURATION` (default 2s)"
	flags.Lookup("max-memory").Usage = "stop, incomplete, at a `SIZE` (default 256M)"
	flags.BoolVar(&options.NoLive, "no-live", false, "report syntax and type errors only")
	flags.Bool("stdio", true, "accepted because some editors pass it")
	return cmd
}
