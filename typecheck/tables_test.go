package typecheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/typecheck"
)

func TestTypesAndValuesOfExpressions(t *testing.T) {
	const prelude = `const N = 3
enum A { X, Y }
enum B { Y, Z }
state { n: -2..5, b: bool, o: 0..3?, a: A, s: set[0..3], l: list[1..2, 4], g: bag[A, 2], m: map[A]0..2 }
`
	for source, want := range map[string]string{
		"N * 2 - 1":                     "5..5 = 5",
		"-7 / 2":                        "-3..-3 = -3",
		"min(N, 9, -1)":                 "-1..-1 = -1",
		"if N > 2 { 1 } else { 7 } + 1": "2..2 = 2",
		"if N > 2 { 1 } else { n }":     "-2..5",
		"1 / 0":                         "0..0",
		"n * n":                         "-10..25",
		"-n":                            "-5..2",
		"max(n, 0, 1)":                  "1..5",
		"o + 1":                         "1..4",
		"len(s) + len(l)":               "0..8",
		"sum x in l: x - 2":             "-4..0",
		"count x in 0..n: b":            "0..6",
		"count k in m: b":               "0..2",
		"if b { none } else { a }":      "A?",
		"if b { Y } else { Z }":         "B",
		"{Y, X}":                        "set[A]",
		"[n, 9]":                        "list[-2..9, 2]",
		"s | {7}":                       "set[0..7]; operands set[0..7]",
		"{} == s":                       "bool; operands set[0..3]",
		"{Y} == g":                      "bool; operands bag[A, 2]",
		"l == [0, 1, 1, 1, 1]":          "bool; operands list[0..2, 5]",
		"o == n":                        "bool; operands -2..5?",
		"Y == a":                        "bool; operands A",
		"X < A.Y":                       "bool = 1",
		"N >= 3 && N <= 3 && N != 4":    "bool = 1",
		"N < 3 || N > 3":                "bool = 0",
		"N == 2 implies false":          "bool = 1",
		"false && b":                    "bool",
		"N in {1, 3}":                   "bool = 1",
		"N in 0..<3":                    "bool = 0",
		"N in {1, n}":                   "bool",
	} {
		model := mustCheck(t, prelude+"block T() { let v = "+source+" }", typecheck.Options{})
		e := model.Behaviours[0].Decl.Body.Stmts[0].(*ast.Let).Value
		got := model.Types[e].String()
		if value, ok := model.Values[e]; ok {
			got += fmt.Sprint(" = ", value)
		}
		if binary, _ := e.(*ast.Binary); model.Operands[binary] != nil {
			got += "; operands " + model.Operands[binary].String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func names[T typecheck.Object](objects []T) (list []string) {
	for _, object := range objects {
		list = append(list, object.Declared().Name)
	}
	return list
}

func TestEffectsPassThroughCalls(t *testing.T) {
	model := mustCheck(t, `
flow F() { try { P() } catch late {} }
proc P() { try { defer Undo(); B() } catch lost, stuck {} }
block B() { if ready() { b = true; fail late }; fail lost }
block Undo() { n += 1; fail stuck }
law L before Undo: c
func ready() -> bool = a && saw(lost)
func asked() -> bool = saw(late)
state { a: bool, b: bool, c: bool, n: 0..1 }
scenario S { F(); expect asked() }
`, typecheck.Options{})
	show := func(e typecheck.Effects) string {
		return fmt.Sprint(names(e.Reads), names(e.Writes), names(e.Calls), names(e.Makes), names(e.Sees), names(e.Fails))
	}
	for i, want := range []string{
		"[a c n] [b n] [P B Undo] [late lost stuck] [lost] [stuck]",
		"[a c n] [b n] [B Undo] [late lost stuck] [lost] [late stuck]",
		"[a] [b] [] [late lost] [lost] [late lost]",
		"[c n] [n] [] [stuck] [] [stuck]",
	} {
		if got := show(model.Behaviours[i].Effects); got != want {
			t.Errorf("%s:\n got %s\nwant %s", model.Behaviours[i].Name, got, want)
		}
	}
	if sees := fmt.Sprint(names(model.Scenarios[0].Sees)); sees != "[late lost]" || model.Marks[0].Seen || !model.Marks[1].Seen {
		t.Errorf("the scenario sees %s; late is seen outside it: %v; lost: %v", sees, model.Marks[0].Seen, model.Marks[1].Seen)
	}
}

func TestInitialValuesFillMaps(t *testing.T) {
	model := mustCheck(t, "state { a: map[bool]map[bool]0..3 = 2, b: map[bool]set[bool] = {true}, c: map[bool]1..2 = {}, d: map[bool]bool = any }", typecheck.Options{})
	var got []string
	for _, field := range model.Fields {
		got = append(got, fmt.Sprint(field.InitDepth, field.Any))
	}
	if fmt.Sprint(got) != "[2 false 1 false 0 false 0 true]" {
		t.Errorf("got %v", got)
	}
}

func TestOverrides(t *testing.T) {
	const source = `enum Plan { Old, New }
const Twice = N * 2
const N = 2
const P = Old
const On = false
id Order = N
concurrency 3
flow Pay(o: Order) {}
scenario Grown with N = Twice + 1, P = New, crashes = N { Pay(Order(5)) }
scenario Second { Pay(Order(2)) }
`
	define := func(name, value string) typecheck.Options {
		return typecheck.Options{Defines: map[string]string{name: value}}
	}
	for want, opts := range map[string]typecheck.Options{
		"[4 2 0 0] 3 0 false":                      {},
		"[2 1 0 0] 3 0 false":                      define("N", "1"),
		"[4 2 1 0] 3 0 false":                      define("P", "Plan.New"),
		"[4 2 0 1] 3 0 false":                      define("On", "true"),
		"[4 2 0 0] 1 0 true":                       {Concurrency: new(1), Crashes: new(0)},
		"[10 5 1 0] 3 2 true":                      {Scenario: "Grown", Crashes: new(9)},
		"[14 7 1 0] 3 3 true":                      {Scenario: "Grown", Defines: map[string]string{"N": "3"}},
		"numbered from 1 to 1":                     {Scenario: "Second", Defines: map[string]string{"N": "1"}},
		"is 0, but must be at least 1":             define("N", "0"),
		`set N to "x": it takes a decimal integer`: define("N", "x"),
		`set P to "1": it takes one of Old, New`:   define("P", "1"),
		"fix: write `Twice`":                       define("twice", "1"),
		`no constant or id called "Pay"`:           define("Pay", "1"),
		`no scenario called "Third"`:               {Scenario: "Third"},
		"cannot set crashes to -1":                 {Crashes: new(-1)},
	} {
		model, problems := check(source, opts)
		got := problems.Text(false)
		if len(problems) == 0 {
			var values []int64
			for _, constant := range model.Consts {
				values = append(values, constant.Value)
			}
			got = fmt.Sprint(values, model.Concurrency, model.Crashes, model.CrashesStated)
		}
		if len(problems) > 1 || !strings.Contains(got, want) {
			t.Errorf("%+v: got %s, want %s", opts, got, want)
		}
	}
}

func TestNameComesFromTheFile(t *testing.T) {
	for path, want := range map[string]string{"a b/lock_order.flow": "LockOrder", "2pc.flow": "Model2pc", "été.flow": "Été", "-": "Model"} {
		file, _ := grammar.Parse(diag.NewFile(path, ""))
		if model, _ := typecheck.Check([]*ast.File{file}, typecheck.Options{}); model.Name != want {
			t.Errorf("%s: got %s, want %s", path, model.Name, want)
		}
	}
}

func TestNamesAreResolvedDespiteErrors(t *testing.T) {
	model, _ := check("state { n: 0..3 }\nblock B(x: Gone) { Missing(n); x.add(n); n = ); return n }\nlaw L after Lost: n > 0", typecheck.Options{})
	uses := 0
	for _, object := range model.Uses {
		if object == typecheck.Object(model.Fields[0]) {
			uses++
		}
	}
	if uses < 4 {
		t.Errorf("n has %d uses, want at least 4", uses)
	}
}

// BenchmarkCheck shows that the time for each line stays the same as a model grows.
func BenchmarkCheck(b *testing.B) {
	const part = `state { seen%[1]d: set[Order]; charges%[1]d: map[Order]0..2 }
block IsNew%[1]d(o: Order) -> bool reads seen%[1]d { return !(o in seen%[1]d) }
block Charge%[1]d(o: Order) {
  either { charges%[1]d[o] += 1; seen%[1]d.add(o) } or { fail timeout }
}
flow Pay%[1]d(o: Order) on crash restart {
  while IsNew%[1]d(o) {
    try { Charge%[1]d(o) } catch timeout {}
  } }
invariant Once%[1]d(o: Order): charges%[1]d[o] <= 1`
	for _, size := range []int{300, 3000, 30000} {
		file, _ := grammar.Parse(diag.NewFile("large.flow", "id Order = 2\n"+lines(size/10, part)))
		b.Run(fmt.Sprint(size, "lines"), func(b *testing.B) {
			for b.Loop() {
				if _, problems := typecheck.Check([]*ast.File{file}, typecheck.Options{}); len(problems) > 0 {
					b.Fatal(problems[0])
				}
			}
		})
	}
}
