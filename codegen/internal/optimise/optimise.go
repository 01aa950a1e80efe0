// Package optimise rewrites a program to do the same in less time. The result emits the same states, tags, trace events
// and violations in the same order, and leaves the same coverage and shared registers.
//
// Each back end has a Pipeline of named passes, which this file lists. Most passes are runs of one rewriter with
// different settings, and take each Func through the steps that rewriter.go lists.
package optimise

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Pass is one rewriting of a whole program.
type Pass struct {
	// Name is what `fgc build --print-ir` and the verifier's errors call the pass.
	Name string
	run  func(*job, *ir.Program) *ir.Program
	// verify checks what the pass promises of its result.
	verify func(*ir.Program) error
}

// Pipeline is a list of passes, of which each takes the result of the one before. None changes its input.
type Pipeline []Pass

// Interpreter prepares a lowered program for the bytecode interpreter.
var Interpreter = Pipeline{
	{"interpreter", (*job).interpreter, ir.Verify},
}

// Compiler prepares a lowered program for Go's compiler.
var Compiler = Pipeline{
	{"choices", (*job).choices, ir.Verify},
	{"unroll", (*job).unroll, ir.Verify},
	{"simplify", (*job).simplify, ir.Verify},
	{"flatten", (*job).flatten, ir.VerifyForCompiler},
}

// Program runs the Interpreter pipeline.
func Program(p *ir.Program) *ir.Program { return Interpreter.Run(p) }

// ForCompiler runs the Compiler pipeline. Its result passes ir.VerifyForCompiler.
func ForCompiler(p *ir.Program) *ir.Program { return Compiler.Run(p) }

// Run applies the passes to a program.
func (passes Pipeline) Run(p *ir.Program) *ir.Program {
	for _, pass := range passes {
		p = pass.run(&job{}, p)
	}
	return p
}

// RunVerified is like Run, for tests. It verifies its input, the result of every pass, and each Func after every step
// within a pass. An error names the first stage whose result is bad.
func (passes Pipeline) RunVerified(p *ir.Program) (*ir.Program, error) {
	if err := ir.Verify(p); err != nil {
		return nil, fmt.Errorf("before optimising: %w", err)
	}
	for _, pass := range passes {
		j := &job{verifyWith: p.Schema}
		p = pass.run(j, p)
		if j.err != nil {
			return nil, fmt.Errorf("in the pass %s: %w", pass.Name, j.err)
		}
		if err := pass.verify(p); err != nil {
			return nil, fmt.Errorf("after the pass %s: %w", pass.Name, err)
		}
	}
	return p, nil
}

// job is one run of a pass.
type job struct {
	// verifyWith is the program's schema if each step is to be verified, and otherwise nil.
	verifyWith *machine.Schema
	// err is the first thing that the verifier found.
	err error
}

// Limits on the growth from unrolling, in nodes of IR.
const (
	programGrowth  = 20000 // for all loops together
	loopGrowth     = 6000  // for one loop nest
	compilerGrowth = 3     // multiplies both, since only a long search is compiled
)

// interpreter unrolls and simplifies the hot routines. It leaves the others alone, since a small model would spend
// longer on optimising them than on running them.
func (j *job) interpreter(p *ir.Program) *ir.Program {
	hot := j.rewriter(settings{unrollBudget: programGrowth, loopGrowth: loopGrowth})
	return mapRoutines(p, hot.function, unchanged)
}

// choices turns small choices into loops for the next pass to unroll. An interpreter gains nothing from that.
// Like the other passes that trade size for speed, it skips a scenario, whose search is short.
func (j *job) choices(p *ir.Program) *ir.Program {
	if p.Scripted {
		return p
	}
	return mapRoutines(p, ir.FuncRewriter(choicesToLoops), unchanged)
}

// unroll unrolls the short loops of the hot routines, which makes most offsets constant.
func (j *job) unroll(p *ir.Program) *ir.Program {
	if p.Scripted {
		return p
	}
	hot := j.rewriter(settings{unrollBudget: compilerGrowth * programGrowth, loopGrowth: compilerGrowth * loopGrowth})
	return mapRoutines(p, hot.function, unchanged)
}

// simplify rewrites every routine without making it larger, so that the next pass sees what each branch really costs.
func (j *job) simplify(p *ir.Program) *ir.Program {
	hot := j.rewriter(settings{})
	cold := j.rewriter(settings{})
	return mapRoutines(p, hot.function, cold.function)
}

// flatten inlines the calls of the hot routines and turns their short branches into arithmetic. In machine code a
// mispredicted branch costs more than a few needless operations.
func (j *job) flatten(p *ir.Program) *ir.Program {
	hot := j.rewriter(settings{branchFree: !p.Scripted})
	cold := j.rewriter(settings{})
	return mapRoutines(p, hot.function, cold.function)
}

// IsHot reports whether a search calls the routine for state after state.
func IsHot(id machine.RoutineID) bool { return id > machine.Init && id < machine.Steps }

// mapRoutines returns a copy of p with one function applied to each hot routine, and another to each of the rest.
func mapRoutines(p *ir.Program, hot, cold func(*ir.Func) *ir.Func) *ir.Program {
	result := *p
	for id, f := range p.Routines {
		switch {
		case f == nil:
		case IsHot(machine.RoutineID(id)):
			result.Routines[id] = hot(f)
		default:
			result.Routines[id] = cold(f)
		}
	}
	return &result
}

func unchanged(f *ir.Func) *ir.Func { return f }
