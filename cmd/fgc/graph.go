package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/render/draw"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newGraph) }

func newGraph() *cobra.Command {
	var flags modelFlags
	var flow, finding, output string
	var trace, states bool
	format := draw.Mermaid
	cmd := &cobra.Command{
		Use:   "graph FILE",
		Short: "Draw a flow, a trace or the states",
		Long: `Graph draws the blocks and branches of a model's flows. With --trace it draws a counterexample, which can also
be a sequence diagram or ITF. With --states it draws every state and step, with the findings marked.`,
		Example: `  fgc graph pay.flow --flow Pay
  fgc graph pay.flow --finding ChargedOnce --format sequence
  fgc graph pay.flow --states --format dot | dot -Tsvg > states.svg`,
		RunE: func(_ *cobra.Command, args []string) error {
			flags.source.NoReduce = flags.source.NoReduce || states
			model, err := flags.load(args[0])
			if err != nil {
				return err
			}
			var text string
			switch {
			case states:
				text, err = draw.States(standalone.Interruptible(), model, format, flags.search)
			case trace, finding != "", flow == "" && (format == draw.Sequence || format == draw.ITF):
				text, err = draw.Counterexample(standalone.Interruptible(), model, finding, format, flags.search)
			default:
				text, err = draw.Flows(model.Checked, flow, format)
			}
			if err = flags.done(err); err != nil {
				return err
			}
			if output != "" {
				return model.WriteOutput(output, []byte(text))
			}
			_, err = fmt.Print(text)
			return err
		},
	}
	flags.bindSource(cmd)
	flags.bindSearch(cmd)
	cmd.Flags().StringVar(&flow, "flow", "", "draw only the flow or proc `NAME`")
	cmd.Flags().BoolVar(&trace, "trace", false, "draw the trace of the first finding")
	cmd.Flags().StringVar(&finding, "finding", "", "draw the trace of the finding `NAME`, or KIND:NAME")
	cmd.Flags().BoolVar(&states, "states", false, "draw the state graph")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, not to standard output")
	const formatUsage = "write `FORMAT`: mermaid or dot, and for a trace sequence or itf (default mermaid)"
	cmd.Flags().Func("format", formatUsage, func(name string) (err error) {
		format, err = draw.ParseFormat(name)
		return err
	})
	cli.CompleteFlag(cmd, "format", string(draw.Mermaid), string(draw.DOT), string(draw.Sequence), string(draw.ITF))
	cmd.MarkFlagsMutuallyExclusive("flow", "trace", "states")
	cmd.MarkFlagsMutuallyExclusive("flow", "finding", "states")
	return cmd
}
