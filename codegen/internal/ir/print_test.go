package ir_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestPrintGolden(t *testing.T) {
	model, problems := load.Model("testdata/orders.flow", typecheck.Options{}, nil)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	program, _ := codegen.Compile(model, codegen.Options{})
	for _, stage := range []string{codegen.Lowered, "flatten"} {
		got, err := program.PrintIR(stage)
		if err != nil {
			t.Fatal(err)
		}
		path := "testdata/orders." + stage + ".ir"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; if that is intended, run this test with -update:\n%s", path, diff)
		}
	}
}

func TestPrintNamesSharedSubexpressions(t *testing.T) {
	// As a tree this has 2^60 leaves.
	e := ir.LoadWord(state, 0)
	for range 60 {
		e = ir.Binary(ir.Mul, e, e)
	}
	text := ir.Print(program(&ir.Stmt{Kind: ir.Tag, X: e}))
	if len(text) > 4000 || !strings.Contains(text, "let $2 = ") {
		t.Errorf("got %d bytes:\n%.1000s", len(text), text)
	}
}

func TestPrintTellsVariablesApart(t *testing.T) {
	first := &ir.Var{Name: "a b", Words: 1}
	second := &ir.Var{Name: "a\nb", Words: 1}
	text := ir.Print(program(ir.SetWord(first, ir.Int(1)), ir.SetWord(second, ir.LoadBits(first, ir.Int(4), 2))))
	if want := "  a_b = 1\n  a_b#2 = a_b[4 +: 2]\n"; !strings.Contains(text, want) {
		t.Errorf("got\n%s\nwant it to hold\n%s", text, want)
	}
}

// The random programs have every kind of statement, and awkward names.
func TestPrintGivesEachStatementALine(t *testing.T) {
	for seed := range uint64(50) {
		p := irtest.Random(seed)
		statements := 0
		for _, f := range p.Funcs() {
			ir.Walk(f.Body, func(*ir.Stmt) { statements++ })
		}
		_, code, _ := strings.Cut(ir.Print(p), "\n\n")
		lines := 0
		for line := range strings.Lines(code) {
			text := strings.TrimSpace(line)
			if strings.HasPrefix(line, " ") && !strings.HasPrefix(text, "}") && !strings.HasPrefix(text, "let $") {
				lines++
			}
		}
		if lines != statements {
			t.Errorf("program %d has %d statements, and %d were printed", seed, statements, lines)
		}
	}
}
