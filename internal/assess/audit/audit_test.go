package audit

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

func mustLoad(t *testing.T, text string) *verify.Model {
	t.Helper()
	m, problems := verify.Load(verify.Source{Path: "m.flow", Read: func(string) ([]byte, error) { return []byte(text), nil }})
	if m == nil {
		t.Fatal(problems.Err())
	}
	return m
}

func mustAudit(t *testing.T, text string, options Options) *Audit {
	t.Helper()
	a, err := Run(t.Context(), mustLoad(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *Audit) gapsOf(kind string) (names []string) {
	for _, gap := range a.Gaps {
		if gap.Kind == kind {
			names = append(names, gap.Name)
		}
	}
	return names
}

func TestUntestedProperties(t *testing.T) {
	const counter = "state { n: 0..9, other: bool }\naction Up() when n < 2 { n += 1 }\n"
	for name, c := range map[string]struct{ model, want string }{
		"true of the type":       {counter + "invariant A: n <= 2\ninvariant B: n >= 0", "B"},
		"never written":          {counter + "invariant A: !other", "A"},
		"a fault is no break":    {counter + "invariant A: 9 / (3 - n) > -99", "A"},
		"behind a stricter one":  {counter + "invariant A: n <= 2\ninvariant B: n <= 5", ""},
		"a goal behind a cut":    {counter + "invariant A: n <= 2\ngoal B: n <= 2", ""},
		"already failing":        {counter + "invariant A: n < 1", ""},
		"needs a dropped write":  {"state { a: bool, b: bool }\naction Both() { a = true; b = true }\ninvariant A: a implies b", ""},
		"needs a higher limit":   {"state { n: 0..3 }\naction Up() limit 1 { n += 1 }\ninvariant A: n <= 1", ""},
		"needs half a guard":     {"state { n: 0..3, k: 0..1 }\naction Up() when n < 1 && k == 0 { n += 1 }\ninvariant A: n <= 1", ""},
		"behind an assert":       {"state { n: 0..3 }\naction Up() when n < 1 { assert n == 0; n += 1 }\ninvariant A: n <= 1", ""},
		"behind a contract":      {"state { n: 0..3 }\nblock Up() when n < 1 patient ensures n == 1 { n += 1 }\nflow F() { Up() }\ninvariant A: n <= 1", ""},
		"guarded by a law":       {"state { n: 0..3 }\nblock Up() { n += 1 }\nlaw L before Up: n < 1\nflow F() { Up() }\ninvariant A: n <= 1", ""},
		"guarded by a match":     {"enum E { P, Q, R }\nenum F { P }\nstate { e: E? }\naction Go() { match e { none => { e = Q } Q => { e = R } else => {} } }\nstable A: e == R", ""},
		"guarded by a domain":    {"id U = 2\nstate { ok: set[U], did: set[U] }\naction Go(u in ok) { did.add(u) }\ninvariant A: did <= ok", ""},
		"guarded by a choice":    {"state { ok: set[0..2] = {1}, n: 0..2 }\naction Go() { choose k in ok; n = k }\ninvariant A: n < 2", ""},
		"guarded by a clamp":     {"state { n: 0..5 }\naction Up() { n = min(n + 1, 3) }\ninvariant A: n <= 3\ninvariant B: n <= 5", "B"},
		"needs a dropped mark":   {"action Go() { mark m }\nreachable A: saw(m)", ""},
		"past the small cap":     {"state { n: 0..9000 }\naction Up() when n < 8000 { n += 1 }\ninvariant A: n <= 8000", ""},
		"with Windows line ends": {"\uFEFF" + strings.ReplaceAll(counter+"invariant A: n <= 2\n", "\n", "\r\n"), ""},
	} {
		a := mustAudit(t, c.model, Options{})
		if got := strings.Join(a.gapsOf(GapUntestedProperty), " "); got != c.want {
			t.Errorf("%s: got %q untested, want %q\n%s", name, got, c.want, a.Text(report.Style{}))
		}
	}
}

func TestASpentBudgetTestsNothing(t *testing.T) {
	const model = "state { n: 0..9 }\naction Up() when n < 2 { n += 1 }\ninvariant A: n <= 2"
	a := mustAudit(t, model, Options{Budget: time.Nanosecond})
	if a.Mutation.Mutants != 0 || a.Mutation.Unfinished == 0 || len(a.gapsOf(GapUntestedProperty)) != 1 {
		t.Error(a.Text(report.Style{}))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if a, err := Run(ctx, mustLoad(t, model), Options{}); err != nil || a.Verdict != report.Incomplete {
		t.Errorf("interrupted: got %v and %v", a, err)
	}
}

const shop = `
state { charges: 0..3, source: 0..1, copy: 0..1, jobs: list[bool, 2], ticks: 0..3 }
extern block Charge() { if charges == 0 { charges += 1; mark charged } }
flow Pay() { Charge() }
action Update() { source = 1; copy = source }
action Enqueue() when len(jobs) == 0 { jobs.push(true) }
action Tick() when ticks == 0 { ticks += 1 }
func paid() -> 0..3 = charges
`

func TestRisksAreJudgedByWhatChecksRead(t *testing.T) {
	const risks = "\nintent { risk retry, side_effect, cache, queue, loop, module_boundary, conformance }"
	for checks, want := range map[string]string{
		"invariant RetrySideEffectCacheQueue: ticks <= 1":          "",
		"invariant A: charges <= 3":                                "",
		"invariant A: paid() <= 1":                                 "retry side_effect",
		"reachable A: saw(charged)":                                "retry side_effect",
		"invariant A: copy == source":                              "cache",
		"invariant A: len(jobs) <= 1":                              "queue",
		"goal A: ticks == 1":                                       "loop",
		"scenario S { Pay(); Pay() }":                              "",
		"scenario S { Pay(); expect charges == 1 }":                "side_effect",
		"scenario S { Pay(); Pay(); expect charges == 1 }":         "retry side_effect",
		"block B() requires charges <= 1 {}\nflow Other() { B() }": "retry side_effect module_boundary",
	} {
		var covered []string
		a := mustAudit(t, shop+checks+risks, Options{})
		for _, risk := range a.Risks {
			if !slices.Contains(a.gapsOf(GapUncoveredRisk), risk.Name) {
				covered = append(covered, risk.Name)
			}
		}
		if got := strings.Join(covered, " "); got != want {
			t.Errorf("%s: covers %q, want %q", checks, got, want)
		}
	}
}

func TestFailuresNeedACheckThatCanFail(t *testing.T) {
	a := mustAudit(t, shop+`
invariant Once: charges <= 1
scenario Idle { Pay() }
intent {
  failure "a" caught by Idle, Once
  failure "b" caught by Idle
  failure "c" caught by Charge
}`, Options{})
	if got := a.gapsOf(GapUncaughtFailure); !slices.Equal(got, []string{"b", "c"}) {
		t.Errorf("got %v, want b and c", got)
	}
}

func TestEvidenceCountsOnlyForThePresentHash(t *testing.T) {
	const model = shop + "intent { risk conformance }"
	hash := mustLoad(t, model).Schema.Hash
	for _, c := range []struct {
		evidence   Evidence
		confidence string
		verdict    report.Verdict
	}{
		{Evidence{Kind: KindConformance, Hash: hash, Passed: true}, ModelAndCode, report.PassWithGaps},
		{Evidence{Kind: KindConformance, Hash: hash, Passed: false}, ModelOnly, report.Fail},
		{Evidence{Kind: KindConformance, Hash: "old", Passed: true}, ModelOnly, report.PassWithGaps},
	} {
		a := mustAudit(t, model, Options{Evidence: []Evidence{c.evidence}})
		if covered := a.gapsOf(GapUncoveredRisk) == nil; a.Confidence != c.confidence || a.Verdict != c.verdict || covered != (c.confidence == ModelAndCode) {
			t.Errorf("%v:\n%s", c.evidence, a.Text(report.Style{}))
		}
	}
}
