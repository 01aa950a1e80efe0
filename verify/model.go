// Package verify checks, explores and tests models. The command line, the language server and the MCP server all
// call it. It prints nothing, and is safe for concurrent use.
package verify

import (
	"path/filepath"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// Source says which model to load, and how.
type Source struct {
	Path   string
	Read   load.Reader // nil for the disk
	Parser load.Parser
	typecheck.Options
	// NoReduce turns off symmetry.
	NoReduce bool
}

// Dir is the folder to which the places in a report are relative.
func (s Source) Dir() string { return filepath.Dir(s.Path) }

// Model is a checked and compiled model. It holds its sources, so nothing is read again.
type Model struct {
	Source  Source
	Checked *typecheck.Model
	*codegen.Program
}

// BadModel is the error of a model that cannot be used.
type BadModel struct{ Diagnostics diag.List }

func (e *BadModel) Error() string { return e.Diagnostics.Err().Error() }

// Load reads, checks and lowers a model. The model is nil if the diagnostics have an error.
func Load(source Source) (*Model, diag.List) {
	checked, problems := source.Parser.Model(source.Path, source.Options, source.Read)
	return Lower(source, checked, problems)
}

// Lower is the rest of Load, for a caller that has loaded and checked the source itself.
func Lower(source Source, checked *typecheck.Model, problems diag.List) (*Model, diag.List) {
	if problems.HasErrors() {
		return nil, problems
	}
	program, more := codegen.Compile(checked, codegen.Options{NoSymmetry: source.NoReduce})
	problems = append(problems, more...).Sorted()
	if problems.HasErrors() {
		return nil, problems
	}
	return &Model{Source: source, Checked: checked, Program: program}, problems
}

// Variant is the model made of other files, or under other options.
func (m *Model) Variant(files []*ast.File, options typecheck.Options) (*Model, diag.List) {
	source := m.Source
	source.Options = options
	checked, problems := typecheck.Check(files, options)
	return Lower(source, checked, problems)
}

// Scenario is the model that plays one of the scenarios.
func (m *Model) Scenario(name string) (*Model, diag.List) {
	options := m.Source.Options
	options.Scenario = name
	// Where no constant or bound changes, the scenario was checked in full with the model.
	i := slices.IndexFunc(m.Checked.Scenarios, func(s *typecheck.Scenario) bool { return s.Name == name })
	if i >= 0 && len(m.Checked.Scenarios[i].Decl.With) == 0 && len(options.Defines) == 0 && m.Checked.Scenario == nil {
		source, checked := m.Source, *m.Checked
		source.Options = options
		checked.Scenario = m.Checked.Scenarios[i]
		return Lower(source, &checked, nil)
	}
	return m.Variant(m.Checked.Files, options)
}

// ScenarioErrors lists the errors that show only under a scenario's `with`, or only when a scenario is lowered.
func (m *Model) ScenarioErrors() (problems diag.List) {
	for _, scenario := range m.Checked.Scenarios {
		if played, more := m.Scenario(scenario.Name); played == nil {
			problems = append(problems, underScenario(scenario, more)...)
		}
	}
	return problems
}

// underScenario keeps the errors, and says of each that lies outside the scenario that it is the cause.
func underScenario(scenario *typecheck.Scenario, problems diag.List) (errors diag.List) {
	span := scenario.Decl.Span
	for _, d := range problems {
		if d.Span.File != span.File || d.Span.Start < span.Start || d.Span.End > span.End {
			d.Notes = append(d.Notes, diag.Note{Span: scenario.Ident.Span, Message: "this is so only in scenario " + scenario.Name})
		}
		if d.Severity == diag.Error {
			errors = append(errors, d)
		}
	}
	return errors
}
