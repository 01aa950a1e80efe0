package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func init() { register(newDiff) }

type diffCommand struct {
	modelFlags
	base     string
	markdown bool
}

func newDiff() *cobra.Command {
	var c diffCommand
	cmd := &cobra.Command{
		Use:   "diff {OLD NEW | --base REV [PATH...]}",
		Short: "Say what a change does to the checks, and show what it hides",
		Long: `Diff lists the checks that a change removes or alters, the bounds that it lowers and the assumptions that it adds. It
runs the old checks against the new behaviour, and shows each failure that the change hides.

Exit status: 0 no weakening, 1 a weakening, 2 a bad model or call, 3 undecided.`,
		Example: "  fgc diff old.flow pay.flow\n  fgc diff --base origin/main --markdown",
		RunE:    c.run,
	}
	c.bindEngine(cmd)
	c.bindOutput(cmd)
	cmd.Flags().StringVar(&c.base, "base", "", "compare with the git revision `REV`")
	cmd.Flags().BoolVar(&c.markdown, "markdown", false, "print Markdown for a pull request")
	cmd.Flags().Lookup("strict").Usage = "exit with status 1 on an undecided result too"
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

func (c *diffCommand) run(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("base") {
		if len(args) != 2 {
			return usageError(cmd, errors.New("want two files or two folders, or else --base"))
		}
		pairs, err := compare.OnDisk(args[0], args[1])
		if err != nil {
			return err
		}
		return c.review(pairs, nil)
	}
	if len(args) == 0 {
		args = []string{"."}
	}
	revision, err := compare.OpenRevision(c.base, args[0])
	if err != nil {
		return err
	}
	defer revision.Close()
	return c.review(revision.Pairs(args))
}

// review compares the pairs and prints the result. A bad path makes it invalid.
func (c *diffCommand) review(pairs []compare.Pair, badPaths error) error {
	if badPaths != nil && len(pairs) == 0 {
		return badPaths
	}
	review := compare.Pairs(standalone.Interruptible(), pairs, c.search)
	c.progress.Clear()
	if badPaths != nil {
		warn(badPaths.Error())
		review.Verdict = compare.Invalid
	}
	status := review.Verdict.ExitStatus()
	if c.output.Strict && review.Verdict == compare.Undecided {
		status = report.ExitFail
	}
	switch {
	case c.markdown:
		return exitWith(status, cli.PrintText(review.Markdown()))
	case c.output.JSON:
		return exitWith(status, cli.PrintJSON(review))
	}
	return exitWith(status, cli.PrintText(review.Text(c.output.Style(os.Stdout))))
}
