package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/render/page"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newRun) }

func newRun() *cobra.Command {
	var flags modelFlags
	var html htmlFlag
	var asScenarios bool
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Explore every path, and print the shortest that goes wrong",
		Long: `Run explores every path of a model and judges its properties. Each finding comes with a shortest trace.
Ctrl-C or a cap prints the findings so far, and never a pass.

Exit status: 0 pass, 1 fail (or gaps under --strict), 2 a bad model or call, 3 incomplete.`,
		Example: "  fgc run pay.flow\n  fgc run pay.flow -D Orders=3 --crashes 1\n  fgc run pay.flow --as-scenarios >> pay.flow",
		RunE: func(_ *cobra.Command, args []string) error {
			model, err := flags.load(args[0])
			if err != nil {
				return err
			}
			ctx := standalone.Interruptible()
			r, err := model.Run(ctx, flags.search)
			if err = flags.done(err); err != nil {
				return err
			}
			r.Instances = compile.Instances(model.Checked)
			if err := html.write(page.Content{Model: model, Report: r}); err != nil {
				return err
			}
			if !asScenarios {
				return flags.finish(r.Verdict, r, r.Text)
			}
			text, err := model.AsScenarios(ctx, r.Findings, flags.search)
			if err = flags.done(err); err != nil {
				return err
			}
			warn(fmt.Sprintf("%s: %s", r.Verdict, r.Size()))
			return exitWith(r.Verdict.ExitStatus(flags.output.Strict), printAddition(text))
		},
	}
	flags.bindSource(cmd)
	flags.bindSearch(cmd)
	flags.bindOutput(cmd)
	html.bind(cmd, &flags)
	cli.BindStandard(cmd, flags.search.BindReport)
	cmd.Flags().BoolVar(&asScenarios, "as-scenarios", false, "print the findings as scenarios that expect them")
	cmd.MarkFlagsMutuallyExclusive("as-scenarios", "json")
	return cmd
}

// printAddition prints source that can be appended to a model, even to one with no final newline.
func printAddition(text string) (err error) {
	if text != "" {
		_, err = fmt.Print("\n" + text)
	}
	return err
}
