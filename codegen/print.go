package codegen

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/optimise"
)

// Lowered is the stage of a program before any pass of the optimiser.
const Lowered = "lowered"

var pipelines = []optimise.Pipeline{optimise.Interpreter, optimise.Compiler}

// Stages lists the stages at which a program can be printed: Lowered, then each pass of the optimiser.
func Stages() []string {
	stages := []string{Lowered}
	for _, pipeline := range pipelines {
		for _, pass := range pipeline {
			stages = append(stages, pass.Name)
		}
	}
	return stages
}

// PrintIR returns the program's IR at one of the Stages, as text for people to read.
func (p *Program) PrintIR(stage string) (string, error) {
	if stage == Lowered {
		return ir.Print(p.lowered), nil
	}
	for _, pipeline := range pipelines {
		for i, pass := range pipeline {
			if pass.Name == stage {
				program := pipeline[:i+1].Run(p.lowered)
				return ir.Print(program), nil
			}
		}
	}
	return "", fmt.Errorf("there is no stage %q; want one of %s", stage, strings.Join(Stages(), ", "))
}
