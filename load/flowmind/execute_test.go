package flowmind_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/grammar/format"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// place is a vertex of a random flow. The state is one number, n. Its kinds are:
//
//	print   prints its index and n, and fails where n is a multiple of 7
//	count   adds 1 to n
//	branch  takes case i where n is a multiple of i+2
type place struct {
	kind          string
	next, onError int
	cases         []int
}

const end = -1

// randomFlow leans forwards, so that its flows have joins as well as loops.
func randomFlow(r *rand.Rand) []place {
	places := make([]place, 1+r.IntN(24))
	for i := range places {
		target := func() int {
			to := i + 1 + r.IntN(3)
			if r.IntN(12) == 0 {
				to = r.IntN(len(places) + 3)
			}
			if to >= len(places) {
				return end
			}
			return to
		}
		p := place{kind: []string{"print", "count", "branch"}[r.IntN(3)], next: target(), onError: end}
		if p.kind == "print" && r.IntN(3) > 0 {
			p.onError = target()
		}
		for p.kind == "branch" && r.IntN(4) > 0 && len(p.cases) < 3 {
			p.cases = append(p.cases, target())
		}
		places[i] = p
	}
	return places
}

func asYAML(places []place) string {
	id := func(i int) string {
		if i == end {
			return "null"
		}
		return fmt.Sprint("p", i)
	}
	var nodes, branches []string
	for i, p := range places {
		switch p.kind {
		case "print":
			nodes = append(nodes, fmt.Sprintf(`{id: p%d, step: print, args: {msg: "%[1]d:{{ n if n %% 7 else oops }}"}, next: %s, on_error: %s}`, i, id(p.next), id(p.onError)))
		case "count":
			nodes = append(nodes, fmt.Sprintf(`{id: p%d, step: python, args: {expr: n + 1, store_as: n}, next: %s}`, i, id(p.next)))
		default:
			var cases []string
			for j, to := range p.cases {
				cases = append(cases, fmt.Sprintf(`{when: n %% %d == 0, next: %s}`, j+2, id(to)))
			}
			branches = append(branches, fmt.Sprintf(`{id: p%d, cases: [%s], default: %s}`, i, strings.Join(cases, ", "), id(p.next)))
		}
	}
	return fmt.Sprintf("entry: p0\nnodes: [%s]\nbranches: [%s]\n", strings.Join(nodes, ",\n  "), strings.Join(branches, ",\n  "))
}

// walk follows the graph as FlowMind would. It gives no status for a run that goes on and on.
func walk(places []place, n int) (printed string, status durable.Status) {
	for at, steps := 0, 0; at != end; steps++ {
		p, next := places[at], places[at].next
		switch {
		case steps > 60:
			return "", ""
		case p.kind == "count":
			n++
		case p.kind == "print" && n%7 != 0:
			printed += fmt.Sprintf("%d:%d\n", at, n)
		case p.kind == "print":
			if next = p.onError; next == end {
				return printed, durable.Failed
			}
		}
		for i, to := range slices.Backward(p.cases) {
			if n%(i+2) == 0 {
				next = to
			}
		}
		at = next
	}
	return printed, durable.Completed
}

func TestRandomFlowsRunAsTheirGraphsSay(t *testing.T) {
	var printed bytes.Buffer
	e, err := engine.Open(t.TempDir(), engine.Options{Handlers: steps.Registry(steps.Options{}), Stdout: &printed, Relaxed: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	runs, traps := 0, 0
	for seed := range uint64(60) {
		places := randomFlow(rand.New(rand.NewPCG(seed, 0)))
		path, text := "random.yaml", asYAML(places)
		imported, warnings := flowmind.Import(diag.NewFile(path, text))
		if again, _ := format.Source(diag.NewFile("random.flow", imported)); again != imported {
			t.Errorf("seed %d: the import is not formatted", seed)
		}
		if seed%2 == 0 {
			path, text = "random.flow", imported
		}
		model, err := compile.Read(path, compile.Settings{}, func(string) ([]byte, error) { return []byte(text), nil })
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		trapped := slices.ContainsFunc(warnings, func(d diag.Diagnostic) bool { return d.Code == flowmind.EndlessLoop })
		if _, err := model.Check(t.Context(), compile.CheckOptions{}); trapped != (err != nil) {
			t.Fatalf("seed %d: the warnings are %v, and the search gives %v", seed, warnings, err)
		} else if trapped {
			traps++
			continue
		}
		for n := range 8 {
			want, status := walk(places, n)
			if status == "" {
				continue
			}
			printed.Reset()
			outcome, err := e.Start(t.Context(), model, engine.Request{Input: fmt.Appendf(nil, `{"n": %d}`, n)})
			if runs++; err != nil || outcome.Status != status || printed.String() != want {
				t.Fatalf("seed %d, n %d: got %q, %+v, %v; want %q, %s\n%s", seed, n, &printed, outcome, err, want, status, imported)
			}
		}
	}
	if runs < 250 || traps == 0 {
		t.Errorf("only %d runs and %d endless loops were tried", runs, traps)
	}
}

// Loops and long chains go through one `match`, which must not be copied whole for each call.
func TestAFlowOfManyBranchesCompiles(t *testing.T) {
	const branches = 500
	var places []place
	for i := range branches {
		here := 2 * i
		places = append(places,
			place{kind: "branch", cases: []int{here + 1}, next: here + 2},
			place{kind: "count", next: max(0, here-2), onError: end})
	}
	places = append(places, place{kind: "count", next: end, onError: end})
	read := func(string) ([]byte, error) { return []byte(asYAML(places)), nil }
	checked, problems := load.Model("f.yaml", typecheck.Options{}, read)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	if program, problems := codegen.Compile(checked, codegen.Options{}); program == nil {
		t.Fatal(problems)
	}
}
