package audit

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fgc/fgc/runtime/report"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".flow")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantGaps checks the names of a model's gaps of one kind.
func wantGaps(t *testing.T, name, model, kind, want string) *Audit {
	t.Helper()
	a := mustAudit(t, model, Options{})
	if got := strings.Join(a.gapsOf(kind), ", "); got != want || !a.searchPassed() {
		t.Errorf("%s: got %q for %s, want %q\n%s", name, got, kind, want, a.Text(report.Style{}))
	}
	return a
}

func TestHastyModelsFailAStrictAudit(t *testing.T) {
	for name, c := range map[string]struct{ kind, want, shows string }{
		"cap_is_the_limit":      {GapFailsPastBound, "concurrency, crashes", "Worker#3  Claim(Job3)"},
		"one_order":             {GapFailsPastBound, "Order", "With `-D Order=2`"},
		"serial_against_intent": {GapExcludedRisk, "crashes, serial", "With `serial` removed"},
		"clamped":               {GapUnseenRepeat, "Charge", "charges[Order1]: 1 -> 2"},
	} {
		a := wantGaps(t, name, sample(t, name), c.kind, c.want)
		if text := a.Text(report.Style{}); a.Verdict != report.PassWithGaps || !strings.Contains(text, c.shows) {
			t.Errorf("%s should show %q:\n%s", name, c.shows, text)
		}
	}
}

func TestAModelThatDoesNothingFailsAStrictAudit(t *testing.T) {
	if a := mustAudit(t, sample(t, "does_nothing"), Options{}); a.Verdict != report.PassWithGaps {
		t.Error(a.Text(report.Style{}))
	}
}

func TestEachBoundIsRaised(t *testing.T) {
	const up = "block Up() { n += 1 }\nblock Down() { n -= 1 }\n"
	for name, c := range map[string]struct{ model, want string }{
		"a limit": {"state { n: 0..3 }\naction Up() limit 1 { n += 1 }\ninvariant A: n <= 1", "Up limit fails"},
		"a flow's concurrency": {
			"state { n: 0..3 }\n" + up + "flow F() concurrency 1 on crash resume { Up(); Down() }\ninvariant A: n <= 1",
			"crashes holds, F concurrency fails",
		},
		"a constant, with all that it sizes": {
			"const N = 2\nconst M = N + 1\nid U = N\nstate { n: 0..M }\naction Up() limit N { n += 1 }\ninvariant A: n <= N",
			"N holds",
		},
		"a constant that is the concurrency": {
			"const N = 2\nconcurrency N\nstate { n: 0..9 }\n" + up + "flow F() on crash resume { Up(); Down() }\ninvariant A: n <= N",
			"crashes holds, N holds",
		},
		"no constant of the design": {"const K = 1\nstate { n: 0..3 }\naction Up() when n < K { n += 1 }\ninvariant A: n <= 1", ""},
		"a counter with no room":    {"state { n: 0..1 }\naction Up() limit 1 { n += 1 }\nstable A: n > 0", "Up limit holds"},
		"a list with no room": {
			"id U = 2\ntype Q = list[U, 2]\nstate { q: Q }\naction Put(u: U) when !(u in q) { q.push(u) }\ninvariant A: unique(q)",
			"U holds",
		},
		"a bug behind a full counter": {"state { n: 0..1 }\naction Up() limit 1 { n += 1 }\ninvariant A: n < 2", "Up limit fails"},
		"a counter that runs out":     {"state { n: 0..1 = 1 }\naction Take() limit 1 { n -= 1 }", "Take limit fails"},
		"a counter without end": {
			"state { n: 0..1, k: 0..2 }\naction Arm() limit 1 { k += 1 }\naction Up() when k == 2 { n += 1 }",
			"Arm limit overflows",
		},
		"a size that cannot compile": {"const N = 1\nstate { a: 0..N }\naction Go() { match a { 0 => {} 1 => {} } }", "N invalid"},
	} {
		a := mustAudit(t, c.model, Options{})
		var got []string
		for _, r := range a.Raised {
			got = append(got, r.Bound+" "+string(r.Status))
		}
		isGap := a.gapsOf(GapFailsPastBound) != nil
		if strings.Join(got, ", ") != c.want || isGap != strings.Contains(c.want, "fails") {
			t.Errorf("%s: got %q, want %q\n%s", name, got, c.want, a.Text(report.Style{}))
		}
	}
}

func TestWhatTheBudgetLeftIsAGap(t *testing.T) {
	a := mustAudit(t, sample(t, "one_order"), Options{Budget: time.Nanosecond})
	if a.Raised[0].Status != Unfinished || a.gapsOf(GapUnfinishedAudit) == nil {
		t.Error(a.Text(report.Style{}))
	}
}

func TestOnlyAnAdmissionOfTheBoundCoversIt(t *testing.T) {
	for entry, want := range map[string]string{
		`assume "there is only one order"`:          "",
		`blindspot "a second order"`:                "",
		`assume "there are many orders"`:            "Order",
		`assume "keys are one per order"`:           "Order",
		`assume "no more than one order"`:           "",
		`assume "each order is placed once"`:        "Order",
		`assume "one customer" unless "two orders"`: "Order",
	} {
		wantGaps(t, entry, sample(t, "one_order")+"intent { "+entry+" }", GapFailsPastBound, want)
	}
	for entry, want := range map[string]string{
		`assume "the process doesn't crash"`:          "serial",
		`assume "crashes do not go on for ever"`:      "crashes, serial",
		`assume "no charge is lost in a crash"`:       "crashes, serial",
		`assume "a crash does not corrupt the log"`:   "crashes, serial",
		`assume "the database is serializable"`:       "crashes, serial",
		`assume "no run is cut short by a crash"`:     "serial",
		`assume "there is no mutex"`:                  "crashes, serial",
		`blindspot "crashes"`:                         "serial",
		`assume "the log survives a crash"`:           "crashes, serial",
		`assume "payments are handled one at a time"`: "crashes",
	} {
		model := strings.Replace(sample(t, "serial_against_intent"), "intent {", "intent {\n"+entry, 1)
		wantGaps(t, entry, model, GapExcludedRisk, want)
		admitted := mustAudit(t, model, Options{}).gapsOf(GapFailsPastBound)
		slices.Sort(admitted)
		if got := strings.Join(admitted, ", "); got != want {
			t.Errorf("%s: fails past %q, want %q", entry, got, want)
		}
	}
}

func TestOnlyAnAdmissionOfItsEndCoversABoundThatRunsOut(t *testing.T) {
	const model = `
state { half: bool, done: bool }
fair action Work() when !done { if half { done = true } else { half = true } }
action Preempt() when half && !done limit 3 { half = false }
eventually Ends: done
`
	for entry, want := range map[string]string{
		`assume "Preempt will stop"`:               "",
		`assume "Preempt does not go on for ever"`: "",
		`blindspot "Preempt going on for ever"`:    "",
		`assume "Preempt can go on for ever"`:      "Ends",
		`assume "Preempt never stops"`:             "Ends",
	} {
		wantGaps(t, entry, model+"intent { "+entry+" }", GapRestsOnBound, want)
	}
}

func TestAClampIsFoundHoweverItIsWritten(t *testing.T) {
	const clamp = "charges[o] = min(charges[o] + 1, 1)"
	for body, want := range map[string]string{
		"if charges[o] < 1 { charges[o] += 1 }":                 "Charge",
		"charges[o] += 1; charges[o] = min(charges[o], 1)":      "Charge",
		"charges[o] += 1; if charges[o] > 1 { charges[o] = 1 }": "Charge",
		"charges[o] = min(charges[o], 0) + 1":                   "Charge",
		"let n = min(charges[o] + 1, 1); charges[o] = n":        "Charge",
		"charges[o] = bump(charges[o])":                         "Charge",
		"if charges[o] == 0 { charges[o] += 1 }":                "",
	} {
		model := strings.Replace(sample(t, "clamped"), clamp, body, 1) + "func bump(n: 0..2) -> 0..2 = min(n + 1, 1)"
		wantGaps(t, body, model, GapUnseenRepeat, want)
	}
	const noExcuse = `assume "Charge is not idempotent"`
	model := strings.Replace(sample(t, "clamped"), "intent {", "intent {\n"+noExcuse, 1)
	wantGaps(t, noExcuse, model, GapUnseenRepeat, "Charge")
}

func TestBoundsThatExcludeAThreat(t *testing.T) {
	const start = "id Order = 2\nid Worker = 1\nstate { n: bool }\nblock B() { n = !n }\n"
	for _, c := range []struct{ model, entry, want string }{
		{"flow F() { B() }", `adversary "a worker that dies"`, "crashes"},
		{"flow F() { B() }\naction Crash() { n = false }", `adversary "a crash"`, ""},
		{"flow F() concurrency 1 { B() }", `adversary "a race"`, "F"},
		{"flow F() concurrency 1 { B() }", `adversary "a trace of diesel"`, ""},
		{"flow F() concurrency 1 { B() }\naction A() { n = false }", `adversary "a race"`, ""},
		{"flow F(o: Order) concurrency 1 each { B() }", `adversary "a race"`, ""},
		{"flow F(o: Order) concurrency 1 each { B() }", `adversary "concurrent retries"`, "F"},
		{"flow F(o: Order) limit 1 each { B() }", `risk retry`, "F"},
		{"flow F(o: Order) limit 1 each { B() }", `failure "a seat is sold twice"`, ""},
		{"flow F() limit 1 { B() }", `failure "charged twice"`, "F"},
		{"flow F() limit 1 { for i in 1..2 { B() } }", `risk retry`, ""},
		{"crashes 1\nflow F() limit 1 on crash restart { B() }", `risk retry`, ""},
		{"flow F() { B() }", `adversary "two workers, and another order"`, "Worker"},
		{"flow F() { B() }", `adversary "a slow worker"`, ""},
	} {
		wantGaps(t, c.model+" "+c.entry, start+c.model+"\nintent { "+c.entry+" }", GapExcludedRisk, c.want)
	}
}

func TestRepeatsThatNoPropertySees(t *testing.T) {
	const pay = `
crashes 1
id Order = 2
state { paid: set[Order], n: 0..3, sent: bool, to: set[Order] }
block IsPaid(o: Order) -> bool { return o in paid }
block MarkPaid(o: Order) { paid.add(o) }
flow Pay(o: Order) on crash restart { if !IsPaid(o) { Charge(o); MarkPaid(o) } }
`
	const feared = "\nintent { risk retry }"
	for block, want := range map[string]string{
		"extern block Charge(o: Order) { sent = true }" + feared:                                           "Charge",
		"extern block Charge(o: Order) { to.add(o) }" + feared:                                             "Charge",
		"extern block Charge(o: Order) { to += {o} }" + feared:                                             "Charge",
		"extern block Charge(o: Order) { n = min(n + 1, 1) }" + feared:                                     "Charge",
		"extern block Charge(o: Order) { n = min(n + 1, 3) }\ninvariant A: n <= 3":                         "Charge",
		"extern block Charge(o: Order) { n = if n < 1 { n + 1 } else { n } }" + feared:                     "Charge",
		"extern block Charge(o: Order) { to = to | {o} }" + feared:                                         "Charge",
		"block Charge(o: Order) { to.add(o) }" + feared:                                                    "Charge",
		"extern block Charge(o: Order) { n = min(n + 1, 2) }" + feared:                                     "",
		"extern block Charge(o: Order) { to.add(o) }\nintent { risk side_effect }":                         "",
		"extern block Charge(o: Order) idempotent { to.add(o) }" + feared:                                  "",
		"extern block Charge(o: Order) key o { to.add(o) }" + feared:                                       "",
		"extern block Charge(o: Order) { if !(o in to) { to.add(o) } }" + feared:                           "",
		"extern block Charge(o: Order) { if !(o in to) { n += 1 }; to.add(o) }" + feared:                   "",
		"extern block Charge(o: Order) { to.add(o) }\nintent { blindspot \"a repeated charge\" }" + feared: "",
	} {
		wantGaps(t, block, pay+block, GapUnseenRepeat, want)
	}
}
