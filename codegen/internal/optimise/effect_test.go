package optimise_test

import (
	"testing"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

func lowered(t testing.TB, path string, read load.Reader) *ir.Program {
	t.Helper()
	model, problems := load.Model(path, typecheck.Options{}, read)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	program, problems := lower.Lower(model, lower.Options{})
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return program
}

func census(f *ir.Func, counts map[ir.Kind]int) map[ir.Kind]int {
	ir.Walk(f.Body, func(s *ir.Stmt) {
		counts[s.Kind]++
		if s.Kind == ir.Call {
			census(s.Func, counts)
		}
	})
	return counts
}

func TestWhatIsLeftOfExpand(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		want   map[ir.Kind]int
	}{
		"a guard removes the range check behind it": {
			"state { n: 0..5 }\naction Up() when n < 5 { n += 1 }",
			map[ir.Kind]int{ir.Violate: 0, ir.If: 0, ir.Emit: 1},
		},
		"a weaker guard does not": {
			"state { n: 0..5 }\naction Up() when n > 0 { n += 1 }",
			map[ir.Kind]int{ir.Violate: 1},
		},
		"a guard on a length removes the checks of push and pop": {
			"state { q: list[0..2, 3] }\naction Put() when len(q) < 3 { q.push(1) }\naction Take() when len(q) > 0 { q.pop() }",
			map[ir.Kind]int{ir.Violate: 0},
		},
		"a small loop becomes straight code": {
			"state { m: map[1..6]0..3 }\naction Set(k: 1..6) when m[k] == 0 { m[k] = 2 }",
			map[ir.Kind]int{ir.For: 0, ir.If: 0, ir.Call: 0, ir.Cover: 1, ir.Emit: 6},
		},
		"a small choice needs no stack": {
			"state { n: 0..3, b: bool }\naction Step() { either { b = !b } or when n < 3 { n += 1 } }",
			map[ir.Kind]int{ir.Explore: 0, ir.Resume: 0, ir.For: 0, ir.Emit: 2},
		},
		"many outcomes can be stopped": {
			"state { n: 0..19 }\naction Step() {\n choose a in 0..4\n choose b in 0..3\n n = a * 4 + b\n}",
			map[ir.Kind]int{ir.Explore: 0, ir.Poll: 20},
		},
		"a large loop stays": {
			"state { s: set[1..500] }\naction Add(k: 1..500) { s.add(k) }",
			map[ir.Kind]int{ir.For: 1, ir.Emit: 1},
		},
	} {
		program := lowered(t, "m.flow", func(string) ([]byte, error) { return []byte(c.source), nil })
		got := census(optimise.ForCompiler(program).Routines[machine.Expand], map[ir.Kind]int{})
		for kind, want := range c.want {
			if got[kind] != want {
				t.Errorf("%s: %d statements of kind %s, want %d", name, got[kind], kind, want)
			}
		}
	}
}

// Each turn moves a value one place along, so each sweep for dead stores finds one more that is needed.
func TestLongChainThroughALoop(t *testing.T) {
	zero, state := ir.Int(0), &ir.Var{Class: ir.State, Words: 1}
	chain := []*ir.Var{{Words: 1}}
	body := []*ir.Stmt{{Kind: ir.Clear, Var: chain[0]}}
	loop := &ir.Stmt{Kind: ir.For, Var: &ir.Var{Words: 1}, X: zero, Y: ir.Int(100), Body: []*ir.Stmt{{Kind: ir.Emit, Var: chain[0], X: ir.Int(1)}}}
	for i := range 20 {
		chain = append(chain, &ir.Var{Words: 1})
		body = append(body, &ir.Stmt{Kind: ir.Clear, Var: chain[i+1]})
		loop.Body = append(loop.Body, &ir.Stmt{Kind: ir.Copy, Var: chain[i], Src: chain[i+1]})
	}
	loop.Body = append(loop.Body, &ir.Stmt{Kind: ir.Copy, Var: chain[20], Src: state})
	p := &ir.Program{Schema: &machine.Schema{Words: 1}}
	p.Routines[machine.Expand] = &ir.Func{Body: append(body, loop)}
	if irtest.Observe(bytecode.New(optimise.Program(p))) != irtest.Observe(irtest.Reference(p)) {
		t.Error("a store that a later turn reads was dropped")
	}
}

func TestManyTestsOfOneWordAreSkippedTogether(t *testing.T) {
	const source = `state { m: map[1..20]0..9; busy: 0..2 }
		action Take(k: 1..20) when m[k] == 0 && busy < 2 { m[k] = 5; busy += 1 }
		action Free(k: 1..20) when m[k] == 5 { m[k] = 0; busy -= 1 }`
	plain := lowered(t, "m.flow", func(string) ([]byte, error) { return []byte(source), nil })
	for _, p := range []*ir.Program{plain, optimise.Program(plain), optimise.ForCompiler(plain)} {
		if result := explore.Run(t.Context(), bytecode.New(p), explore.Options{}); result.States != 1+20+190 || result.Transitions != 2*(20+2*190) {
			t.Errorf("got %d states and %d transitions", result.States, result.Transitions)
		}
	}
}
