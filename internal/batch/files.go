package batch

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/batch/annotate"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// sourcesOf lists the files that an output must not replace. The model is nil if it did not load.
func sourcesOf(j job, model *verify.Model) []*ast.File {
	if model == nil {
		return []*ast.File{{Source: diag.NewFile(j.path, "")}}
	}
	return model.Checked.Files
}

func (c *Command) writeJUnit(results []*result, sources []*ast.File) error {
	if c.JUnit == "" {
		return nil
	}
	var suites []verify.JUnitSuite
	for _, r := range results {
		suite := verify.JUnitSuite{Name: r.title(), Path: r.path, Scenarios: r.Scenarios}
		played, ok := r.Report.(*report.Suite)
		if !ok {
			suite.Error = r.Size
		} else if len(results) == 1 {
			// Only among several does a model's name fail to tell it from the others.
			suite.Name = played.Model
		}
		suites = append(suites, suite)
	}
	xml, err := verify.JUnit(suites)
	if err != nil {
		return err
	}
	return verify.WriteOutput(c.JUnit, xml, sources)
}

// annotate writes the SARIF file if there is to be one, and under GitHub Actions the annotations.
func (c *Command) annotate(results []*result, sources []*ast.File) error {
	if c.SARIF == "" && !cli.UnderActions() {
		return nil
	}
	notes := annotate.NewNotes(c.Output.Strict)
	for _, r := range results {
		model := annotate.Model{Path: r.path, Settings: r.settings()}
		notes.AddDiagnostics(model, r.diagnostics())
		notes.AddResults(model, r.Findings, r.Scenarios, r.Gaps)
		switch {
		case r.err != nil:
			notes.AddProblem(model, "error", r.err.Error())
		case r.Failure != "":
			notes.AddProblem(model, "evidence", r.Failure)
		case r.Verdict == report.Incomplete:
			notes.AddProblem(model, "incomplete", "there is no verdict, since the work was stopped: "+r.Size)
		}
	}
	if cli.UnderActions() {
		// The runner reads both outputs, and standard output may be JSON.
		fmt.Fprint(os.Stderr, notes.Commands())
	}
	if c.SARIF == "" {
		return nil
	}
	// With the file's name forgotten, `--sarif *.yaml` would take the first model for it.
	if flowmind.IsYAML(c.SARIF) {
		return fmt.Errorf("%s may be a model, and would be overwritten; name another file", filepath.Clean(c.SARIF))
	}
	sarif, err := notes.SARIF(c.Version, worst(results) != badInput)
	if err != nil {
		return err
	}
	return verify.WriteOutput(c.SARIF, sarif, sources)
}
