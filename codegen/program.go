// Package codegen compiles a checked model. A Program comes out, which gives the model's schema, a machine that steps
// it in process, or Go source.
//
// The phases are under internal: lower writes IR, optimise rewrites it, and bytecode and gogen are the two back ends.
package codegen

import (
	"sync"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Options say how a model is compiled for a search.
type Options struct {
	// NoSymmetry turns off symmetry reduction.
	NoSymmetry bool
}

// Program is a compiled model. It is safe for concurrent use.
type Program struct {
	// Schema says what the bits of a state mean.
	Schema *machine.Schema

	lowered   *ir.Program
	optimised func() *ir.Program
	fallback  func() *Program
}

// Compile compiles a model that has no errors, for a search. The program is nil if the model is past a limit of size.
func Compile(model *typecheck.Model, options Options) (*Program, diag.List) {
	return compile(model, lower.Options{NoSymmetry: options.NoSymmetry})
}

// CompileExecutable compiles a model for an executor. The model must have been checked with a DataWidth of
// machine.HandleWidth. The unobserved actions are those that may happen without the executor being told.
func CompileExecutable(model *typecheck.Model, unobserved []*typecheck.Behaviour) (*Program, diag.List) {
	return compile(model, lower.Options{Execution: &lower.Execution{Unobserved: unobserved}})
}

func compile(model *typecheck.Model, options lower.Options) (*Program, diag.List) {
	lowered, problems := lower.Lower(model, options)
	if problems.HasErrors() {
		return nil, problems
	}
	lowered.Schema.Hash = model.Hash()
	return &Program{
		Schema:    lowered.Schema,
		lowered:   lowered,
		optimised: sync.OnceValue(func() *ir.Program { return optimise.Program(lowered) }),
		fallback:  sync.OnceValue(func() *Program { return withoutSymmetry(model) }),
	}, problems
}

func withoutSymmetry(model *typecheck.Model) *Program {
	// This is a part of what has been compiled already, so it is within every limit.
	program, _ := Compile(model, Options{NoSymmetry: true})
	program.Schema.NoSymmetry = "whether something faults depends on the order of identities"
	return program
}

// Fallback is the program without symmetry, for a search that finds its reduction unsound and must be repeated.
// It is nil if that cannot happen.
func (p *Program) Fallback() *Program {
	if p.Schema.Symmetry == nil || !p.Schema.Symmetry.Fragile {
		return nil
	}
	return p.fallback()
}

// Machine steps the model in process. The first call optimises the program.
func (p *Program) Machine() *machine.Machine { return bytecode.New(p.optimised()) }

// UnoptimisedMachine is like Machine, for a job so short that optimising would take longer than it saves.
func (p *Program) UnoptimisedMachine() *machine.Machine { return bytecode.New(p.lowered) }

// Statement is a statement of the source that no constant switches off.
type Statement struct {
	diag.Span
	// Under is the coverage point that a search covers if it gets to the statement, or -1 if it always does.
	Under int
}

// Statements lists the model's statements, once for each time that they are inlined.
func (p *Program) Statements() []Statement {
	statements := make([]Statement, len(p.lowered.Statements))
	for i, statement := range p.lowered.Statements {
		statements[i] = Statement(statement)
	}
	return statements
}
