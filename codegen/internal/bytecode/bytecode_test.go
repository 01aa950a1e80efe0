package bytecode_test

import (
	"sync"
	"testing"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/runtime/machine"
)

func TestRandomPrograms(t *testing.T) { irtest.Agree(t, bytecode.New) }

func TestFirstCallsAtOnce(t *testing.T) {
	p := irtest.Random(7)
	m, want := bytecode.New(p), irtest.Observe(irtest.Reference(p))
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			if irtest.Observe(m) != want {
				t.Error("a goroutine saw another's registers")
			}
		})
	}
	workers.Wait()
}

func TestPollCanAbandonAnEndlessLoop(t *testing.T) {
	p := &ir.Program{Schema: &machine.Schema{Words: 1}}
	p.Routines[machine.Expand] = &ir.Func{Body: []*ir.Stmt{{Kind: ir.Loop, Body: []*ir.Stmt{{Kind: ir.Poll}}}}}
	m := bytecode.New(p)
	w := m.NewWorker()
	w.OnPoll = func() { panic("stop") }
	defer func() {
		if reason := recover(); reason != "stop" {
			t.Errorf("recovered %v", reason)
		}
	}()
	m.Routines[machine.Expand](w, []uint64{0})
}
