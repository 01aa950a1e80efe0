package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/machine"
)

func eachModel(b *testing.B, run func(*testing.B, *ir.Program)) {
	for _, name := range []string{"twophase", "leasequeue", "outbox", "checkout"} {
		program := lowered(b, "../../../bench/models/"+name+".flow", nil)
		b.Run(name, func(b *testing.B) { run(b, program) })
	}
}

func BenchmarkProgram(b *testing.B) {
	eachModel(b, func(b *testing.B, p *ir.Program) {
		for b.Loop() {
			optimise.Program(p)
		}
	})
}

// BenchmarkInterpret expands the first states of a breadth-first search.
func BenchmarkInterpret(b *testing.B) {
	eachModel(b, func(b *testing.B, p *ir.Program) {
		m := bytecode.New(optimise.Program(p))
		w := m.NewWorker()
		m.Routines[machine.Init](w, make([]uint64, m.Words))
		var states []uint64
		seen := map[[2]uint64]bool{}
		for at := 0; at < len(w.Out) && len(seen) < 3000; at += m.Words {
			var state [2]uint64
			if copy(state[:m.Words], w.Out[at:]); !seen[state] {
				seen[state], states = true, append(states, state[:m.Words]...)
				m.Routines[machine.Expand](w, state[:m.Words])
			}
		}
		for b.Loop() {
			w.Out = w.Out[:0]
			m.Routines[machine.Expand](w, states)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(seen)), "ns/state")
	})
}
