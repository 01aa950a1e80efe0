package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/machine"
)

func TestInterpreterPipelineKeepsBehaviour(t *testing.T) { keepsBehaviour(t, optimise.Interpreter) }

func TestCompilerPipelineKeepsBehaviour(t *testing.T) { keepsBehaviour(t, optimise.Compiler) }

func keepsBehaviour(t *testing.T, pipeline optimise.Pipeline) {
	t.Parallel()
	irtest.Agree(t, func(p *ir.Program) *machine.Machine {
		optimised, err := pipeline.RunVerified(p)
		if err != nil {
			t.Fatalf("%v\n%s", err, ir.Print(p))
		}
		return bytecode.New(optimised)
	})
}
