package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newAudit) }

func newAudit() *cobra.Command {
	var flags modelFlags
	var html htmlFlag
	var options audit.Options
	var folder string
	cmd := &cobra.Command{
		Use:   "audit FILE",
		Short: "Run and test a model, and ask how much its pass is worth",
		Long: `Audit explores a model, plays its scenarios, and holds its checks against its intent. It then makes mistakes on
purpose, weakening guards, dropping writes and flipping conditions, and reports each property that none of them breaks.`,
		Example: "  fgc audit pay.flow\n  fgc audit pay.flow --strict --budget 2m",
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Budget <= 0 {
				return usageError(cmd, errors.New("--budget wants a positive duration such as 30s"))
			}
			model, err := flags.load(args[0])
			if err != nil {
				return err
			}
			options.Options = flags.search
			if folder != "" {
				if options.Evidence, err = evidence.Read(folder, model.Schema.Model); err != nil {
					return err
				}
			}
			a, err := audit.Run(standalone.Interruptible(), model, options)
			if err = flags.done(err); err != nil {
				return err
			}
			if err := html.writeAudit(model, a); err != nil {
				return err
			}
			return flags.finish(a.Verdict, a, a.Text)
		},
	}
	flags.bindSource(cmd)
	flags.bindSearch(cmd)
	flags.bindOutput(cmd)
	html.bind(cmd, &flags)
	cmd.Flags().DurationVar(&options.Budget, "budget", audit.DefaultBudget, "explore mutants for at most `DURATION`")
	cmd.Flags().StringVar(&folder, "evidence", "", "weigh the conformance and inventory results in `FOLDER`")
	return cmd
}
