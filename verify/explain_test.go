package verify

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

func explained(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/explain/" + name + ".flow")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func firstFinding(t *testing.T, model string) *report.Finding {
	t.Helper()
	r := mustRun(t.Context(), t, mustLoad(t, model), Options{})
	if len(r.Findings) == 0 {
		t.Fatalf("no finding in %s", model)
	}
	return &r.Findings[0]
}

func TestAFindingNamesItsCause(t *testing.T) {
	const counter = "state { n: 0..3, m: map[1..2]0..3, q: list[1..2, 2] }\n"
	const stepping = counter + "action Up() { n = 1; m[2] = 3 }\n"
	for _, c := range []struct{ model, want string }{
		{
			explained(t, "which_part"),
			"Here for n = 3, `up[n] || load[n] == 0` in fine is false: up[3] = false, load[3] = 1",
		},
		{
			stepping + "invariant I: forall a in 1..2: forall b in 1..2: a < b implies m[a] >= m[b] && n < 2",
			"Here for a = 1, b = 2, `a < b` is true\nand for a = 1, b = 2, `m[a] >= m[b]` is false: m[1] = 0, m[2] = 3",
		},
		{stepping + "invariant I: !exists k in 1..2: m[k] == 3", "Here for k = 2, `m[k] == 3` is true: m[2] = 3"},
		{stepping + "stable S: n < 2 && m[2] == 0", "Here `m[2] == 0` is false: m[2] = 3"},
		{counter + "settled S(k: 1..2): m[k] >= k", "Here k = 1, m[1] = 0"},
		// A value that the condition never asks for may fault, and is left out.
		{counter + "invariant I: (len(q) > 0 && q[0] == 1) == true", "Here len(q) = 0, q = []"},
		{
			counter + "block B() ensures n <= 3 && n == old(n) + 1 { n = 2 }\nflow F() { B() }",
			"Here `n == old(n) + 1` is false: n = 2, old(n) = 0",
		},
		{counter + "block B(k: 1..2) requires m[k] > 0 {}\nflow F() { B(2) }", "Here k = 2, m[2] = 0"},
		{
			counter + "block B() -> 0..3 { return n }\nflow F() { let seen = B(); B(); assert seen > 0, \"empty\" }",
			"Here `seen > 0` is false: seen = 0",
		},
		{
			explained(t, "philosophers"),
			"Dine#1(0) is at Take(1) (line 8), which waits for `!(f in held)` with f = 1, held = {0, 1, 2}; " +
				"Dine#2 made that false in step 5\n",
		},
		{
			counter + "block B() when (if m[1] == 0 { n } else { 1 }) > 0 {}\nflow F() limit 1 { B() }",
			"F#1 is at B (line 3), which waits for `(if m[1] == 0 { n } else { 1 }) > 0` with m[1] = 0, n = 0",
		},
		{
			// The first conjunct was false for a while, but it is not what the run waits for.
			"state { a: bool = true, b: bool = true }\nblock Both() when a && b {}\n" +
				"block Take() { a = false }\nblock Swap() { a = true; b = false }\nflow F() limit 1 { Take(); Swap(); Both() }",
			"F#1 is at Both (line 5), which waits for `a && b`; `b` is false since step 3 by F#1",
		},
	} {
		got := strings.Join(firstFinding(t, c.model).Explanation(), "\n")
		// A want that ends in a new line is only the start of the explanation.
		startsRight := strings.HasSuffix(c.want, "\n") && strings.HasPrefix(got, c.want)
		if got != c.want && !startsRight {
			t.Errorf("%s\n got %s\nwant %s", c.model, got, c.want)
		}
	}
}

func TestARunKeepsNoLocalJustForAnExplanation(t *testing.T) {
	const model = "state { on: bool }\nblock Get() -> 0..3 { choose n in 0..3; return n }\n" +
		"block On() -> bool { return on }\nflow F() { let n = Get(); let b = On(); assert "
	folded := mustLoad(t, model+"n > 3 || b }")
	plain := mustLoad(t, model+"b }")
	if folded.Schema.Bits != plain.Schema.Bits {
		t.Errorf("a state has %d bits, and needs %d", folded.Schema.Bits, plain.Schema.Bits)
	}
}

func TestAdviceIsGivenOnlyIfItWorksAndHidesNoRace(t *testing.T) {
	const section = "crashes 0\nid Pod = 2\nstate { n: 0..4, in_: map[Pod]0..4 }\n" +
		"block In(p: Pod) { n += 1; in_[p] += 1 }\nblock Out(p: Pod) { n -= 1; in_[p] -= 1 }\n"
	const twoFlows = "invariant One: n <= 1\nflow G() limit 1 { choose p in Pod; In(p); Out(p) }\n"
	const once = "flow F(p: Pod) limit 1 { In(p); Out(p) }\n"
	const lossy = "state { sent: bool, got: bool }\naction Send() when !sent { sent = true }\n" +
		"action Deliver() when sent { either { got = true } or { sent = false } }\n"
	for _, c := range []struct{ name, model, want string }{
		{"followed already", explained(t, "hint_loops"), ""},
		{"the flow says that its runs overlap", explained(t, "hint_ignores_each"), ""},
		{"starved", explained(t, "cap_starves"), "declare `concurrency 1 each` on Handle."},
		{
			"the same arguments", section + "flow F(p: Pod) { In(p); Out(p) }\ninvariant One(p: Pod): in_[p] <= 1",
			"declare `concurrency 1 each` on F.",
		},
		{"other arguments race too", section + "flow F(p: Pod) { In(p); Out(p) }\ninvariant One: n <= 1", ""},
		{"two flows", section + twoFlows + once, "declare `serial`."},
		{
			"a risk", section + "flow F(p: Pod) { In(p); Out(p) }\ninvariant One(p: Pod): in_[p] <= 1\nintent { risk retry }",
			"",
		},
		{"an adversary", section + twoFlows + once + "intent { adversary \"two callers\" }", ""},
		{"an intent with no threat", section + twoFlows + once + "intent { boundary \"pods\" }", "declare `serial`."},
		{"the model says that runs overlap", section + twoFlows + once + "concurrency 2", ""},
		{"two flows, one with overlap", section + twoFlows + "flow F(p: Pod) concurrency 1 each limit 1 { In(p); Out(p) }", ""},
		{"at rest", lossy + "settled S: sent || got", "declare `fair action Send`."},
		{"at rest, and no step helps", "state { a: bool, b: bool }\naction A() { a = true }\nsettled S: b", ""},
		{
			"several declarations", lossy + "eventually Got: got",
			"declare `fair action Send` and declare `fair action Deliver` and put `mark m` after the `{` at m.flow:3:37 " +
				"and declare `fair mark m`.",
		},
		{
			"a crash", "crashes 1\nstate { n: 0..3 }\nblock Add() { n += 1 }\nflow F() limit 1 { Add() }\ninvariant I: n < 2",
			"declare `on crash resume` on F.",
		},
	} {
		finding := firstFinding(t, c.model)
		hints := strings.Join(finding.Hints, "\n")
		if c.want == "" && strings.Contains(hints, "declare") || !strings.Contains(hints, c.want) || finding.Untried != nil {
			t.Errorf("%s: want %q in\n%s", c.name, c.want, finding.Text(report.Style{}))
		}
	}
}

func TestNoTrialIsSpentOnAStartThatLeadsBack(t *testing.T) {
	m := mustLoad(t, "state { done: bool }\nblock Look() {}\nblock Do() { done = true }\n"+
		"flow Poll() { Look() }\nflow Work() { Look(); Do() }\nsettled Done: done")
	r, err := m.runEngine(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if remedies := r.Findings[0].Untried; len(remedies) != 1 || remedies[0].Declarations[0].Name != "Work" {
		t.Errorf("got %+v", remedies)
	}
}

func TestAStarvedFlowNamesTheCapWithoutTheCompiler(t *testing.T) {
	r, err := mustLoad(t, explained(t, "cap_starves")).runEngine(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	text := r.Text(report.Style{})
	namesCap := strings.Contains(text, "`concurrency 2`") && strings.Contains(text, "`concurrency 1 each`")
	if !namesCap || strings.Contains(text, "obliges") || strings.Contains(text, "declare") {
		t.Error(text)
	}
}

func TestACapNamesLocalsArgumentsAndBounds(t *testing.T) {
	m := mustLoad(t, `
id User = 3
crashes 1
state { n: 0..200 }
block Get() -> 0..200 { choose v in 0..200; return v }
block Put(v: 0..200) { n = v }
flow F(u: User, k: 0..5) limit 5 { let seen = Get(); Put(seen) }`)
	r := mustRun(t.Context(), t, m, Options{Options: standalone.Options{MaxStates: 5000}})
	got := map[string]string{}
	for _, spread := range r.Largest {
		got[spread.Name] = spread.Shrink
	}
	want := map[string]string{
		"local seen of F": "0..200", "argument k of F": "0..5", "argument u of F": "User, id User = 3",
		"runs of F": "concurrency 2", "limit of F": "limit 5", "crashes": "crashes 1",
	}
	delete(got, "n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if slices.ContainsFunc(r.Largest, func(s report.Spread) bool { return s.Values < 2 }) {
		t.Errorf("a part that never varies is listed: %v", r.Largest)
	}
}
