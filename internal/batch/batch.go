// Package batch does a command's work on every model that some files, folders and sweeps of -D stand for, and sums up.
package batch

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

// Command is one call of check, run, test or audit.
type Command struct {
	// Source has no Path, and a value in its Defines may be a list with commas.
	Source   verify.Source
	Search   verify.Options
	Output   *standalone.Output
	Progress *standalone.ProgressLine

	// Load returns no model if there is an error.
	Load func(verify.Source) (*verify.Model, diag.List)
	// Work is nil if loading is all. In a batch it is called for several models at once, and may be cut short and
	// called again.
	Work func(context.Context, *verify.Model, verify.Options) (Outcome, error)
	// Scenarios, if set, is a pattern. A batch skips the models in which it matches no scenario.
	Scenarios string

	// SARIF and JUnit name files to write, or are empty. Version is fgc's own.
	SARIF, JUnit string
	Version      string
}

// IsSingle reports whether a call is for one file under one setting, and so prints that model's report alone.
func IsSingle(paths []string, defines map[string]string) bool {
	return len(paths) == 1 && !isFolder(paths[0]) && !isSweep(defines)
}

// Execute does the work, prints the results, and returns what ends the command with its exit status.
func (c *Command) Execute(paths []string) error {
	if IsSingle(paths, c.Source.Defines) {
		return c.single(job{path: paths[0], defines: c.Source.Defines})
	}
	var cache fileCache
	c.Source.Read = cache.read
	c.Source.Parser = cache.parse
	p, err := c.plan(paths)
	if err != nil {
		return err
	}
	printer := &printer{Command: c, shown: map[string]bool{}}
	results := c.runAll(standalone.Interruptible(), p.jobs, printer.show)
	writeErr := errors.Join(c.writeJUnit(results, p.sources), c.annotate(results, p.sources))

	// Checking files that are named and well formed prints nothing, as a compiler does.
	allNamed := !slices.ContainsFunc(paths, isFolder) && !isSweep(c.Source.Defines)
	silent := c.Work == nil && allNamed && worst(results) == report.Pass
	if c.Output.JSON || !silent {
		printer.summarise(results, p.skipped)
	}
	if writeErr != nil {
		return writeErr
	}
	return cli.ExitWith(exitStatus(results, c.Output.Strict), printer.err)
}

func (c *Command) single(j job) error {
	r, model := c.load(j)
	results := []*result{r}
	if model != nil && c.Work != nil {
		cli.PrintWarnings(c.Output, r.warnings)
		r.record(c.Work(standalone.Interruptible(), model, c.Search))
		c.Progress.Clear()
	}
	sources := sourcesOf(j, model)
	if r.Verdict != badInput {
		if err := c.writeJUnit(results, sources); err != nil {
			return err
		}
	}
	var printErr error
	if r.err == nil {
		printErr = c.printAlone(r)
	}
	if err := errors.Join(r.err, c.annotate(results, sources)); err != nil {
		return err
	}
	return cli.ExitWith(exitStatus(results, c.Output.Strict), printErr)
}

func (c *Command) printAlone(r *result) error {
	switch {
	case r.refusals != nil:
		return cli.PrintDiagnostics(c.Output, r.refusals)
	case c.Work == nil:
		return cli.PrintDiagnostics(c.Output, r.warnings)
	case c.Output.JSON:
		return cli.PrintJSON(r.Report)
	}
	return cli.PrintText(r.Text(r.style(c.Output.Style(os.Stdout))))
}
