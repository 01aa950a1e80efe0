package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/internal/flowtest"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

func TestEveryStageOfTheRepositorysModelsIsWellFormed(t *testing.T) {
	verified := 0
	for _, file := range flowtest.Files(t, "../../../bench", "../../../examples", "../difftest/testdata") {
		model, problems := load.Model(file.Name, typecheck.Options{}, nil)
		if problems.HasErrors() {
			continue // It is a part of another model.
		}
		verifyStages(t, file.Name, model, lower.Options{})
		verified++
	}
	if verified < 25 {
		t.Errorf("only %d models were verified", verified)
	}
}

func TestEveryStageOfAnExecutableModelIsWellFormed(t *testing.T) {
	const path = "../../../bench/models/checkout.flow"
	model, problems := load.Model(path, typecheck.Options{DataWidth: machine.HandleWidth}, nil)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	verifyStages(t, path, model, lower.Options{Execution: &lower.Execution{}})
}

func verifyStages(t *testing.T, name string, model *typecheck.Model, options lower.Options) {
	t.Helper()
	program, problems := lower.Lower(model, options)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	for _, pipeline := range []optimise.Pipeline{optimise.Interpreter, optimise.Compiler} {
		if _, err := pipeline.RunVerified(program); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadInputIsNotBlamedOnAPass(t *testing.T) {
	p := &ir.Program{Schema: &machine.Schema{Words: 1}}
	p.Routines[machine.Expand] = &ir.Func{Name: "f", Body: []*ir.Stmt{{Kind: ir.Tag}}}
	const want = `before optimising: func "f": tag: X is missing`
	if _, err := optimise.Compiler.RunVerified(p); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
