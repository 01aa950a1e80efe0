package irtest

import (
	"fmt"
	"math/rand/v2"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Observe calls each routine of a Random program on the same few states, and describes all that it did.
func Observe(m *machine.Machine) (observed string) {
	random := rand.New(rand.NewPCG(1, 2))
	states := make([]uint64, 24*m.Words)
	for i := range states {
		states[i] = random.Uint64() >> (random.IntN(3) * 29)
	}
	for _, routine := range m.Routines {
		if routine != nil {
			w := m.NewWorker()
			routine(w, states[:m.Words])
			routine(w, states[m.Words:])
			observed += fmt.Sprintf("out %x\ntags %x\nevents %x\ncover %v\nviolations %v\nreg %x\n",
				w.Out, w.Tags, w.Events, w.Cover, w.Violations, w.Reg)
		}
	}
	return observed
}

// Reference runs a program in the plainest way, one bit at a time, sharing no code with a back end.
func Reference(p *ir.Program) *machine.Machine {
	m := &machine.Machine{Schema: p.Schema, Registers: make([]uint64, p.Schema.SharedWords)}
	for id, f := range p.Routines {
		if f != nil {
			m.Routines[id] = func(w *machine.Worker, states []uint64) {
				for w.At = 0; w.At*m.Words < len(states); w.At++ {
					frame{Worker: w, state: states[w.At*m.Words:][:m.Words]}.call(f)
				}
			}
		}
	}
	return m
}

type frame struct {
	*machine.Worker
	state  []uint64
	locals map[*ir.Var][]uint64
}

func (f frame) call(callee *ir.Func) {
	f.locals = map[*ir.Var][]uint64{}
	f.run(callee.Body)
}

func (f frame) words(v *ir.Var) []uint64 {
	switch {
	case v == nil:
		return nil
	case v.Class == ir.State:
		return f.state
	case v.Class == ir.Shared:
		return f.Reg
	case f.locals[v] == nil:
		f.locals[v] = make([]uint64, v.Words)
	}
	return f.locals[v]
}

func (f frame) value(e *ir.Expr) (n uint64) {
	if e == nil {
		return 0
	}
	x := f.value(e.X)
	switch e.Op { //nolint:exhaustive // Apply knows the rest.
	case ir.Const:
		return uint64(e.Lo)
	case ir.Load:
		words := f.words(e.Var)
		for i := range uint64(e.Width) {
			n |= words[(x+i)/64%uint64(len(words))] >> ((x + i) % 64) & 1 << i
		}
		return n
	case ir.Select:
		if x == 1 {
			return f.value(e.Y)
		}
		return f.value(e.Z)
	default:
		return ir.Apply(e.Op, x, f.value(e.Y))
	}
}

// run returns the label of a Break that leaves body, or nil.
func (f frame) run(body []*ir.Stmt) *ir.Label {
	for _, s := range body {
		label := f.step(s, f.value(s.X), f.value(s.Y))
		if label != nil && (s.Kind == ir.Break || label != s.Label) {
			return label
		}
	}
	return nil
}

func (f frame) step(s *ir.Stmt, x, y uint64) (left *ir.Label) {
	words := f.words(s.Var)
	switch s.Kind {
	case ir.Store:
		for i := range uint64(s.Width) {
			words[(x+i)/64] = words[(x+i)/64]&^(1<<((x+i)%64)) | y>>i&1<<((x+i)%64)
		}
	case ir.Clear:
		clear(words)
	case ir.Copy:
		copy(words, f.words(s.Src))
	case ir.If:
		return f.run([][]*ir.Stmt{s.Else, s.Body}[x])
	case ir.Block:
		return f.run(s.Body)
	case ir.Loop:
		for left == nil {
			left = f.run(s.Body)
		}
	case ir.For:
		for ; int64(x) < int64(y) && left == nil; x++ {
			words[0] = x
			left = f.run(s.Body)
		}
	case ir.Break:
		return s.Label
	case ir.Call:
		f.call(s.Func)
	case ir.Explore:
		f.Choices[s.ID].Reset()
		for more := true; more && left == nil; more = f.Choices[s.ID].Next() {
			left = f.run(s.Body)
		}
	case ir.Resume:
		words[0] = f.Choices[s.ID].Resume()
	case ir.Keep:
		f.Choices[s.ID].Keep(x, y == 1)
	case ir.Emit:
		f.Out = append(f.Out, words[:len(words)*int(x)]...)
	case ir.Tag:
		f.Tags = append(f.Tags, uint32(x))
	case ir.Cover:
		if x == 1 {
			f.Cover[s.ID+int(y)] = 1
		}
	case ir.Violate:
		f.Violate(s.ID)
	case ir.Event:
		f.Event(s.Event, s.ID, words...)
	case ir.Poll:
		// Nothing that Observe looks at depends on it.
	case ir.Pause:
		panic("irtest: a program has a pause")
	}
	return left
}
