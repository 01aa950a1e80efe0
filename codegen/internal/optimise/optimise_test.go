package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/machine"
)

func TestProgramKeepsBehaviour(t *testing.T) {
	irtest.Agree(t, func(p *ir.Program) *machine.Machine { return bytecode.New(optimise.Program(p)) })
}

func TestForCompilerKeepsBehaviour(t *testing.T) {
	irtest.Agree(t, func(p *ir.Program) *machine.Machine { return bytecode.New(optimise.ForCompiler(p)) })
}
