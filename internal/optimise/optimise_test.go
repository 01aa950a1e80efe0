package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/internal/eval"
	"github.com/fgc/fgc/internal/irtest"
	"github.com/fgc/fgc/internal/optimise"
	"github.com/fgc/fgc/ir"
	"github.com/fgc/fgc/runtime/machine"
)

func TestProgramKeepsBehaviour(t *testing.T) {
	irtest.Agree(t, func(p *ir.Program) *machine.Machine { return eval.New(optimise.Program(p)) })
}

func TestForCompilerKeepsBehaviour(t *testing.T) {
	irtest.Agree(t, func(p *ir.Program) *machine.Machine { return eval.New(optimise.ForCompiler(p)) })
}
