package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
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
	// Among several models, only some need have evidence.
	several             bool
	someHad, someLacked atomic.Bool
}

func newAudit() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Run and test a model, and ask how much its pass is worth",
		Long: `Audit explores a model, plays its scenarios, and holds its checks against its intent. It then makes mistakes on
purpose, weakening guards, dropping writes and flipping conditions, and reports each property that none of them breaks.
Last it raises each bound by one, and looks for effects that repeat where no property can see it.`,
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
			flags.several = !batch.IsSingle(paths, flags.source.Defines)
			err := command.Execute(paths)
			if flags.someLacked.Load() && !flags.someHad.Load() {
				return fmt.Errorf("%s has no evidence about any of these models", flags.evidence)
			}
			return err
		},
	}
	flags.bindBatch(cmd)
	flags.bindSearch(cmd)
	flags.html.bind(cmd, &flags.modelFlags)
	cmd.Flags().DurationVar(&flags.budget, "budget", audit.DefaultBudget, "explore mutants and raised bounds for at most `DURATION`")
	cmd.Flags().StringVar(&flags.evidence, "evidence", "", "weigh the conformance and inventory results in `FOLDER`")
	return cmd
}

func (f *auditFlags) audit(ctx context.Context, model *verify.Model, search verify.Options) (batch.Outcome, error) {
	results, err := f.evidenceAbout(model)
	if err != nil {
		return batch.Outcome{}, err
	}
	a, err := audit.Run(ctx, model, audit.Options{Options: search, Budget: f.budget, Evidence: results})
	if err != nil {
		return batch.Outcome{}, err
	}
	outcome := batch.Outcome{
		Verdict: a.Verdict, Size: a.Totals(), Report: a, Text: a.Text,
		Findings: a.Findings, Scenarios: a.Scenarios, Gaps: a.Gaps,
	}
	for _, e := range a.Evidence {
		if !e.Passed {
			outcome.Failure = "the code fails its " + e.Kind + " check: " + e.Summary
		}
	}
	return outcome, f.html.writeAudit(model, a)
}

func (f *auditFlags) evidenceAbout(model *verify.Model) ([]audit.Evidence, error) {
	if f.evidence == "" {
		return nil, nil
	}
	results, err := evidence.Read(f.evidence, model.Schema.Model)
	if f.several && errors.Is(err, evidence.ErrNone) {
		f.someLacked.Store(true)
		return nil, nil
	}
	f.someHad.Store(true)
	return results, err
}
