package lower_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

func tryLoad(source string) (*verify.Model, diag.List) {
	return verify.Load(verify.Source{Path: "m.flow", Read: func(string) ([]byte, error) { return []byte(source), nil }})
}

func run(t *testing.T, source string) *report.Report {
	t.Helper()
	model, problems := tryLoad(source)
	if model == nil {
		t.Fatalf("%s: %s\n%s", problems[0].Span.Location(), problems[0].Message, source)
	}
	r, err := model.Run(t.Context(), verify.Options{Engine: verify.Interpreted})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLimits(t *testing.T) {
	doubling := "func f0() -> bool = up\nstate { up: bool }\ninvariant I: f40()\n"
	calls := "block B() {}\nproc P0() { B() }\nflow F() { P40() }\n"
	for i := 1; i <= 40; i++ {
		doubling += fmt.Sprintf("func f%d() -> bool = f%d() == f%d()\n", i, i-1, i-1)
		calls += fmt.Sprintf("proc P%d() { P%d(); P%d() }\n", i, i-1, i-1)
	}
	for source, want := range map[string]string{
		"state { s: set[1..100000] }":                                    "with s the state takes 100000 bits",
		"action A() { var s: set[1..100000] }":                           "set[1..100000] takes 100000 bits",
		"action A(x: 1..5000, y: 1..5000) {}":                            "too many combinations: 25000000",
		"action A(s: set[1..60]) {}":                                     "more than a trillion",
		"invariant I: forall x in 0..9223372036854775807: x >= 0":        "too many values",
		"block B() {}\nflow F(x: 1..9) concurrency 1000000 each { B() }": "with runs of F",
		"reachable R(x: 1..100000): x > 0":                               "the limit for a reachable",
		doubling:                                                         "statements",
		calls:                                                            "statements",
	} {
		model, problems := tryLoad(source)
		if model != nil || problems[0].Code != lower.TooLarge || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%.60q: got %v, want %q", source, problems, want)
		}
	}
}

func TestSymmetryIsLeftOutWhereOrderMatters(t *testing.T) {
	const world = `id W = 3
		state { a: set[W]; b: set[W]; n: 0..3; m: map[W]0..3; first: W?; log: list[W, 3]; hit: bool }
		action Join(w: W) { a.add(w) }
		action Loop() limit 1 { for w in a { %s } }`
	for body, symmetric := range map[string]bool{
		"b.add(w)":                           true,
		"if !(w in b) { m[w] += 1 }":         true,
		"n += 1":                             true,
		"hit = true":                         true,
		"either { b.add(w) } or {}":          true,
		"var k: 0..3 = m[w]; k = 1":          true,
		"for i in 0..1 { break }":            true,
		"if w in a { continue }; mark m1":    true,
		"if w in b { return }":               false,
		"assert !(w in b)":                   false,
		"choose v in b":                      false,
		"either when hit {} or when !hit {}": false,
		"b.add(w); b.clear()":                false,
		"first = w":                          false,
		"log.push(w)":                        false,
		"b.add(w); break":                    false,
		"if len(b) == 0 { b.add(w) }":        false,
		"m[w] = n; n += 1":                   false,
		"if !hit { b.add(w) }; hit = true":   false,
		"for v in W { m[v] = m[w] }":         false,
	} {
		if r := run(t, fmt.Sprintf(world, body)); r.Symmetry != symmetric {
			t.Errorf("%s: symmetry is %v (%s)", body, r.Symmetry, r.NoSymmetry)
		}
	}
}

func TestGaps(t *testing.T) {
	const world = "const On = false\nstate { n: 0..3 }\naction Up() when n < 1 { n += 1 }\ninvariant Low: n < 2\n"
	for addition, want := range map[string][]string{
		"":                              nil,
		"action A() when On { mark m }": nil,
		"action A() { if On && n == 3 { mark m } }":                                      nil,
		"block B() {}\nflow F() { if !On { return }; B() }":                              nil,
		"action A() when n == 3 { if n > 2 { n = 0 } }":                                  {"unreached_action A"},
		"action A() { if n == 3 { mark m } }":                                            {"unreached_branch A", "unreached_mark m"},
		"action A() { if n > 7 { n = 0 } }":                                              {"unreached_branch A"},
		"action A() { if n < 3 { return }; n = 0 }":                                      {"unreached_branch A"},
		"block B() {}\nflow F() { for i in 1..2 { B() } }":                               {"crashes_not_explored F"},
		"block B() {}\nflow F(b: bool) { if b { B() } else { B() } }":                    nil,
		"func f() -> bool = On && n == 3\naction A() { if f() { mark m } }":              nil,
		"func f() -> bool = On\naction A() when f() { mark m }":                          nil,
		"action A() { let on = On; if on { mark m } }":                                   nil,
		"func f() -> bool = false\naction A() { if f() { n = 0 } }":                      {"unreached_branch A"},
		"action A() { for i in 2..n { n = 0 } }":                                         {"unreached_branch A"},
		"crashes 0\nblock B() -> bool { return n == 3 }\nflow F() { while B() { B() } }": {"unreached_branch F"},
		"action A() { either\nwhen n == 0 {} or\nwhen n > 0 {} }":                        nil,
		"action A() { if n <= 3 { return }; mark m }":                                    {"unreached_mark m"},
		"block B() {}\nflow F() { while n2() > 3 { B() } }\nfunc n2() -> 0..3 = 1":       {"unreached_block B"},
		"action A() { if (if On { n == 0 } else { false }) { mark m } }":                 nil,
		"block B() {}\nproc P(on: bool) { if on { return }; B() }\nflow F() { P(!On) }":  nil,
		"block B() {}":                                           {"unreached_block B"},
		"block B() {}\nflow F() { B(); B() }":                    {"crashes_not_explored F"},
		"invariant I: n == 3 implies false":                      {"vacuous_premise I"},
		"block B() {}\nflow F() { B() }\nlaw No before B: n > 2": {"never_finishes F"},
	} {
		var got []string
		for _, gap := range run(t, world+addition).Gaps {
			got = append(got, gap.Kind+" "+gap.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", addition, got, want)
		}
	}
}

func TestRunsKeepOnlyLiveLocals(t *testing.T) {
	const flow = "concurrency 1\nblock Any() -> 0..9 { choose x in 0..9; return x }\nblock Use(x: 0..9) {}\nblock Nap() {}\nflow F() { let x = Any(); %s }"
	for rest, want := range map[string]int64{"Nap(); Nap()": 4, "Use(x); Nap()": 13, "Nap(); Use(x)": 22} {
		if got := run(t, fmt.Sprintf(flow, rest)).States; got != want {
			t.Errorf("%s: %d states, want %d", rest, got, want)
		}
	}
}

func TestWideValues(t *testing.T) {
	r := run(t, `
		type Big = -9223372036854775808..9223372036854775807
		record R { a: Big, b: 0..2 }
		state { pad: 0..4; rs: bag[R, 3]; maybe: R?; s: set[0..299]; l: list[(0..2)?, 30] }
		action Add(b: 0..2) when len(rs) < 3 { rs.add(R(a: -5 - b, b: b)); maybe = R(a: 1); maybe.b = b }
		action Drop(r in rs) { rs.remove(r); maybe = none; s = {299, 64}; l = [none, 2] }
		action Overflow(r in rs) when len(rs) == 3 { let x = r.a * 9223372036854775807 }
		invariant Sound: (forall r in rs: r.a == -5 - r.b) && (maybe == none || maybe.a == 1)
		invariant Sets: len(s) == len(l) && (len(s) == 0 || s - {64} == {299} && l[0] == none && l[1] == 2)`)
	if len(r.Findings) != 1 || r.Findings[0].Name != "Overflow" || len(r.Findings[0].Trace) != 4 {
		t.Errorf("got %+v, want only an overflow in 4 steps", r.Findings)
	}
}

func TestPropertiesOverMembers(t *testing.T) {
	r := run(t, `
		state { s: set[1..3]; spare: set[1..3]? }
		action Add(x: 1..3) when x == 1 || x - 1 in s { s.add(x) }
		settled Small(x in s): x < 3
		invariant Positive(x in s, y in 0..<x): y < x
		settled Faults(x in spare): true`)
	var got []string
	for _, f := range r.Findings {
		got = append(got, fmt.Sprint(f.Kind, " ", f.Name, " ", len(f.Trace)))
	}
	if slices.Sort(got); !slices.Equal(got, []string{"fault Faults 0", "settled Small 3"}) {
		t.Error(got)
	}
}

func TestAProcThatDefersKeepsAnOptionalResult(t *testing.T) {
	r := run(t, `
		type Small = 1..3
		block Nap() {}
		block Check(found: bool, x: Small?) { assert (x == none) != found }
		proc Find(found: bool) -> Small? { defer Nap(); if found { return 2 }; return none }
		flow F(found: bool) limit 1 { Check(found, Find(found)) }`)
	if len(r.Findings) > 0 {
		t.Errorf("got %+v, want no finding", r.Findings)
	}
}
