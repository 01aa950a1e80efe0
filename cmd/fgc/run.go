package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/batch"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/render/page"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

func init() { register(newRun) }

type runFlags struct {
	batchFlags
	html        htmlFlag
	asScenarios bool
}

func newRun() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run PATH...",
		Short: "Explore every path, and print the shortest that goes wrong",
		Long: `Run explores every path of a model and judges its properties. Each finding comes with a shortest trace.
Ctrl-C or a cap prints the findings so far, and never a pass.
With several files, a folder or a sweep such as -D N=2,3, it ends with a table of verdicts.

Exit status: 0 pass, 1 fail (or gaps under --strict), 2 a bad model or call, 3 incomplete.`,
		Example: "  fgc run pay.flow\n  fgc run pay.flow -D Orders=3 --crashes 1\n  fgc run pay.flow --as-scenarios >> pay.flow",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := flags.onlyForOne(cmd, paths, "html", "as-scenarios"); err != nil {
				return err
			}
			command := flags.command()
			command.Work = flags.explore
			return command.Execute(paths)
		},
	}
	flags.bindBatch(cmd)
	flags.bindSearch(cmd)
	flags.html.bind(cmd, &flags.modelFlags)
	cli.BindStandard(cmd, flags.search.BindReport)
	cmd.Flags().BoolVar(&flags.asScenarios, "as-scenarios", false, "print the findings as scenarios that expect them")
	cmd.MarkFlagsMutuallyExclusive("as-scenarios", "json")
	return cmd
}

func (f *runFlags) explore(ctx context.Context, model *verify.Model, options verify.Options) (batch.Outcome, error) {
	r, err := model.Run(ctx, options)
	if err != nil {
		return batch.Outcome{}, err
	}
	r.Instances = compile.Instances(model.Checked)
	outcome := batch.Outcome{Verdict: r.Verdict, Size: r.Size(), Report: r, Text: r.Text, Findings: r.Findings, Gaps: r.Gaps}
	err = f.html.write(page.Content{Model: model, Report: r})
	if err != nil || !f.asScenarios {
		return outcome, err
	}
	text, err := model.AsScenarios(ctx, r.Findings, options)
	if err != nil {
		return outcome, err
	}
	options.Warn(fmt.Sprintf("%s: %s", r.Verdict, r.Size()))
	outcome.Text = func(report.Style) string { return addition(text) }
	return outcome, nil
}

// addition is source that can be appended to a model, even to one with no final newline.
func addition(text string) string {
	if text == "" {
		return ""
	}
	return "\n" + text
}
