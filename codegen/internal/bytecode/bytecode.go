// Package bytecode runs a program in process.
//
// Each routine is translated, when it is first called, to instructions over one flat frame of words. The frame holds
// the shared registers, the current state, every constant and every Func's locals, so an operand is always an index
// and no instruction has addressing modes. Funcs never recurse, which is why their locals need no stack.
package bytecode

import (
	"slices"
	"sync"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// New returns a machine that interprets the program. It translates nothing until a routine is called.
func New(program *ir.Program) *machine.Machine {
	m := &machine.Machine{Schema: program.Schema, Registers: make([]uint64, program.Schema.SharedWords)}
	for id, f := range program.Routines {
		if f != nil {
			compiled := sync.OnceValue(func() *routine { return compile(program.Schema, f) })
			m.Routines[id] = func(w *machine.Worker, states []uint64) { compiled().call(w, states) }
		}
	}
	return m
}

// routine is the translation of one routine. Its frame starts with the shared registers, and the state follows them.
type routine struct {
	code []instruction
	// firstFrame is what a new frame holds: the constants, and zeros elsewhere.
	firstFrame              []uint64
	sharedWords, stateWords int
	frames                  sync.Pool
}

// cacheLineWords keeps the frames of two goroutines off each other's cache lines.
const cacheLineWords = 16

// call runs the routine on each of the states.
func (r *routine) call(w *machine.Worker, states []uint64) {
	frame, ok := r.frames.Get().(*[]uint64)
	if !ok {
		frame = new(slices.Concat(r.firstFrame, make([]uint64, cacheLineWords)))
	}
	shared := (*frame)[:r.sharedWords]
	state := (*frame)[r.sharedWords:][:r.stateWords]
	copy(shared, w.Reg)
	for at := 0; len(states) > 0; at++ {
		w.At = at
		copied := copy(state, states)
		states = states[copied:]
		for pc := uint32(0); ; pc++ {
			pc = run(r.code, *frame, w, pc)
			if r.code[pc].op == opHalt {
				break
			}
			r.code[pc].perform(*frame, w)
		}
	}
	copy(w.Reg, shared)
	r.frames.Put(frame)
}
