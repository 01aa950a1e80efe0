package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/internal/batch"
	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/verify"
)

func init() { register(newAudit) }

type auditFlags struct {
	batchFlags
	html     htmlFlag
	budget   time.Duration
	evidence string
}

func newAudit() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Run and test a model, and ask how much its pass is worth",
		Long: `Audit explores a model, plays its scenarios, and holds its checks against its intent. It then makes mistakes on
purpose, weakening guards, dropping writes and flipping conditions, and reports each property that none of them breaks.`,
		Example: "  fgc audit pay.flow\n  fgc audit pay.flow --strict --budget 2m",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if flags.budget <= 0 {
				return usageError(cmd, errors.New("--budget wants a positive duration such as 30s"))
			}
			if err := flags.onlyForOne(cmd, paths, "html"); err != nil {
				return err
			}
			command := flags.command()
			command.Work = flags.audit
			return command.Execute(paths)
		},
	}
	flags.bindBatch(cmd)
	flags.bindSearch(cmd)
	flags.html.bind(cmd, &flags.modelFlags)
	cmd.Flags().DurationVar(&flags.budget, "budget", audit.DefaultBudget, "explore mutants for at most `DURATION`")
	cmd.Flags().StringVar(&flags.evidence, "evidence", "", "weigh the conformance and inventory results in `FOLDER`")
	return cmd
}

func (f *auditFlags) audit(ctx context.Context, model *verify.Model, search verify.Options) (batch.Outcome, error) {
	options := audit.Options{Options: search, Budget: f.budget}
	if f.evidence != "" {
		var err error
		options.Evidence, err = evidence.Read(f.evidence, model.Schema.Model)
		if err != nil {
			return batch.Outcome{}, err
		}
	}
	a, err := audit.Run(ctx, model, options)
	if err != nil {
		return batch.Outcome{}, err
	}
	outcome := batch.Outcome{
		Verdict: a.Verdict, Size: a.Totals(), Report: a, Text: a.Text,
		Findings: a.Findings, Scenarios: a.Scenarios, Gaps: a.Gaps,
	}
	return outcome, f.html.writeAudit(model, a)
}
