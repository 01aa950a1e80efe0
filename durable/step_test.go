package durable_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
)

func TestLawsEndARun(t *testing.T) {
	const model = `
state { score: 0..3, bumps: 0..1 }
extern block Test() -> 0..3 writes score { choose n in 0..3; score = n; return n }
block Bump() { bumps = 1 }
extern block Ship() {}
law NotZero after Test: result > 0
law NotOne after Bump: score != 1
law NotTwo before Ship: score != 2
flow F() limit 1 { Test(); Bump(); Ship() }`
	for score, want := range []struct{ reason, bumps, log string }{
		{"law NotZero is false after Test", "0", "call step law_failed ended"},
		{"law NotOne is false after Bump", "0", "law_passed step law_failed ended"},
		{"law NotTwo is false before Ship", "1", "step law_passed law_failed ended"},
	} {
		h := newHost(t, model)
		h.apply(start("a", "", ""))
		h.reply("a", fmt.Sprintf(`{"output": %d}`, score))
		h.is("a", durable.Aborted, want.reason)
		h.holds("score", fmt.Sprint(score))
		h.holds("bumps", want.bumps)
		h.logged(want.log)
		if h.calls["a"].Block != "Test" {
			t.Errorf("%s was called", h.calls["a"].Block)
		}
	}
}

func TestBudgets(t *testing.T) {
	const model = `extern block More() -> bool { either { return true } or { return false } }
flow F() limit 1 %s { while More() {} }`
	h := newHost(t, fmt.Sprintf(model, "budget 2 aborts"))
	h.apply(start("a", "F", ""))
	h.reply("a", `{"output": true}`)
	h.reply("a", `{"output": true}`)
	h.is("a", durable.Aborted, "budget")
	h.logged("step budget_exhausted ended")

	m, _ := read(fmt.Sprintf(model, ""))
	h = hostOf(t, m)
	h.apply(start("a", "F", ""))
	h.in.Runs[0].Spent = durable.DefaultBudget - 2
	h.reply("a", `{"output": true}`)
	h.calling("a", "More a-2 1")
	h.reply("a", `{"output": true}`)
	h.is("a", durable.Frozen, "no `budget`")
	h.apply(durable.Event{Kind: durable.Resume, Run: "a"})
	h.calling("a", "More a-3 1")
}

func TestALongStretchOfPlainStepsIsCommittedInParts(t *testing.T) {
	h := newHost(t, `state { n: 0..2500 }
block Count() -> bool { n += 1; return n < 2500 }
flow F() limit 1 { while Count() {} }`)
	h.apply(start("a", "", ""))
	parts := 1
	for ; h.in.Ready(); parts++ {
		h.apply(durable.Event{Kind: durable.Proceed})
	}
	if h.is("a", durable.Completed, ""); parts != 3 {
		t.Errorf("took %d events", parts)
	}
	h.refuses(durable.Event{Kind: durable.Proceed}, durable.ErrStale, "")
}

func TestParkingAndSignals(t *testing.T) {
	h := newHost(t, `state { open: bool, verdict: 0..2 }
action Open() when !open { open = true }
action Review() when verdict == 0 { either { verdict = 1; mark yes } or { verdict = 2; mark no } }
block Reviewed() -> bool patient { return verdict != 0 }
flow F() when open limit 1 { while !Reviewed() {} }`)
	h.apply(start("a", "", ""))
	h.is("a", durable.Parked, "cannot begin")
	h.apply(start("b", "", ""))
	h.refuses(start("c", "", `{"open": true}`), durable.ErrBadInput, `unknown field "open"`)
	h.refuses(start("c", "Open", ""), durable.ErrBadInput, "no flow called Open")
	h.apply(signal("Open", ""))
	h.is("a", durable.Parked, "changes nothing")
	h.is("b", durable.Aborted, "`limit`")
	h.refuses(start("c", "", ""), durable.ErrRefused, "`limit`")
	h.refuses(signal("Open", ""), durable.ErrRefused, "not possible now")
	h.refuses(signal("Review", ""), durable.ErrBadInput, "want the mark yes, or the mark no")
	h.apply(durable.Event{Kind: durable.Signal, Name: "Review", Reply: &durable.Reply{Mark: "no"}})
	h.holds("verdict", "2")
	h.is("a", durable.Completed, "")
}

const contended = `state { x: bool, y: bool, stop: bool }
extern block WriteX() -> bool reads stop writes x patient { x = true; return stop }
extern block WriteY() writes y { y = true }
block ReadX() -> bool { return x }
action Stop() when !stop { stop = true }
flow Loop() { while !WriteX() {} }
flow Other() { WriteY() }
flow Reader() { ReadX() }`

func TestConflictingStepsWaitForACall(t *testing.T) {
	h := newHost(t, contended)
	h.apply(start("a", "Loop", ""))
	h.apply(start("b", "Other", ""))
	h.calling("b", "WriteY b-1 1")
	h.apply(start("c", "Reader", ""))
	h.is("c", durable.Waiting, "WriteX by run a")
	h.crash("a")
	h.is("c", durable.Parked, "which is frozen")
	h.apply(durable.Event{Kind: durable.Resume, Run: "a", Reply: replyOf(`{"output": false}`)})
	h.is("c", durable.Completed, "")
	h.calling("a", "WriteX a-2 1")
}

func TestALoopOfCallsDoesNotStarveASignal(t *testing.T) {
	h := newHost(t, contended)
	h.apply(start("a", "Loop", ""))
	h.apply(signal("Stop", ""))
	h.apply(signal("Stop", ""))
	h.holds("stop", "false")
	h.reply("a", `{"output": false}`)
	h.logged("call queued queued step signalled refused call")
	h.reply("a", `{"output": true}`)
	h.is("a", durable.Completed, "")
}

func TestJunkFreezes(t *testing.T) {
	for reply, reason := range map[string]string{
		`{}`:                                 "the reply has no output",
		`{"output": 9}`:                      "got 9, want an integer in 0..3",
		`{"output": "1"}`:                    "want an integer",
		`{"output": 3}`:                      "no outcome of Ask has the output 3 here: want the output 1",
		`{"output": 2}`:                      "more than one way",
		`{"output": 1, "mark": "low"}`:       "no outcome of Ask has the output 1 with the mark low",
		`{"fail": "oops", "message": "why"}`: "the failure busy: why",
		`{"output": 1, "data": {"n": 1}}`:    "writes no data there",
	} {
		h := newHost(t, `state { n: 0..2 }
extern block Ask() -> 0..3 { either { return 1 } or { mark low; n = 1; return 2 } or { mark high; n = 2; return 2 } or { fail busy } }
flow F() limit 1 { try { Ask() } catch { mark failed } }`)
		h.apply(start("a", "", ""))
		h.reply("a", reply)
		h.is("a", durable.Frozen, reason)
		h.holds("n", "0")
		h.refuses(durable.Event{Kind: durable.Resume, Run: "a"}, durable.ErrRefused, "say what became")
		if got := marshal(h.Replies(h.in, "a")); got != `[{"output":1},{"output":2,"mark":"low"},{"output":2,"mark":"high"},{"fail":"busy"}]` {
			t.Errorf("the replies are %s", got)
		}
		h.apply(durable.Event{Kind: durable.Resume, Run: "a", Reply: replyOf(`{"fail": "busy", "message": "later"}`)})
		h.is("a", durable.Failed, "Ask failed with busy: later")
		h.logged("resumed step error_caught ended")
	}
}

func TestAReplyMustFitSomeWorld(t *testing.T) {
	const model = `state { charged: bool world, up: bool = true world }
%s
extern block Charge() { either { charged = true } or { charged = true; fail timeout } or { fail timeout } or { fail declined } }
extern block Lookup() -> bool { if !up { fail down }; return charged }
flow F() limit 1 { try { Charge() } catch {}; try { Lookup() } catch {} }`
	for _, c := range []struct {
		action, charge, lookup string
		want                   durable.Status
	}{
		{"", `{"fail": "timeout"}`, `{"output": true}`, durable.Completed},
		{"", `{"fail": "timeout"}`, `{"output": false}`, durable.Completed},
		{"", `{"fail": "declined"}`, `{"output": true}`, durable.Frozen},
		{"", `{}`, `{"output": false}`, durable.Frozen},
		{"", `{}`, `{"fail": "down"}`, durable.Frozen},
		{"action Outage() { up = false }", `{}`, `{"fail": "down"}`, durable.Completed},
	} {
		h := newHost(t, fmt.Sprintf(model, c.action))
		h.apply(start("a", "", ""))
		h.reply("a", c.charge)
		h.reply("a", c.lookup)
		h.is("a", c.want, "")
		if len(h.Values(h.in))+len(h.calls["a"].Fields) > 0 {
			t.Error("a world field shows")
		}
	}
}

func TestDataGoesWhereItsAnyIs(t *testing.T) {
	h := newHost(t, dataModel)
	big := `"` + strings.Repeat("é<", 200) + `"`
	h.apply(start("a", "", `{"q": [1.50, 1e400, "<&>"], "config": `+big+`}`))
	if call := h.calls["a"]; marshal(call.Args) != `{"q":[1.50,1e400,"<&>"]}` || marshal(call.Fields) != `{"config":`+big+`}` {
		t.Errorf("the call has %s and %s", marshal(call.Args), marshal(call.Fields))
	}
	h.reply("a", `{"output": {"ok": true, "head": null, "body": {"b": 2}}}`)
	h.holds("page", `{"ok":true,"head":null,"body":{"b":2}}`)
	h.reply("a", `{"output": "one"}`)
	h.reply("a", `{"data": {"last": "two", "log": 2}}`)
	h.holds("last", `"two"`)
	h.holds("log", `["one",2]`)
	h.reply("a", `{"data": {"page": {"ok": false, "head": "h", "body": "b"}}}`)
	h.holds("page", `{"ok":false,"head":"h","body":"b"}`)
	h.reply("a", `{}`)
	h.is("a", durable.Frozen, "the reply has none for it")
	h.apply(durable.Event{Kind: durable.Resume, Run: "a", Reply: replyOf(`{"fail": "error", "message": "no"}`)})
	h.holds("why", `"no"`)
	if len(h.in.Payloads) != 7 {
		t.Errorf("kept the payloads %s", marshal(h.in.Payloads))
	}
	if !strings.Contains(marshal(h.entries[0].Writes), `"$sha256"`) {
		t.Error("a long payload is repeated in the log")
	}
}

const dataModel = `record Page { ok: bool, head: data, body: data? }
state { config: data = any sealed, last: data, log: list[data, 2] append, page: Page, why: data }
extern block Fetch(q: data) -> Page reads config writes none { return Page(ok: true, head: any, body: any) }
extern block Note() writes last, log { last = any; log.push(any) }
extern block Both() writes page, why { either { page = Page(head: any, body: any) } or { why = any; fail error } }
block Keep(p: Page) { page = p }
flow F(q: data) limit 1 { Keep(Fetch(q)); Note(); Note(); try { Both(); Both() } catch {} }`

func TestAHandlerThatMisbehavesFreezesItsRun(t *testing.T) {
	for want, handler := range map[string]durable.Handler{
		"panicked: boom": func(context.Context, *durable.Call) (durable.Reply, error) { panic("boom") },
		"is not JSON": func(context.Context, *durable.Call) (durable.Reply, error) {
			return durable.Reply{Output: []byte("NaN")}, nil
		},
		"larger than": func(context.Context, *durable.Call) (durable.Reply, error) {
			return durable.Reply{Output: json.RawMessage(strings.Repeat("1", durable.MaxPayload+1))}, nil
		},
	} {
		h := newHost(t, "crashes 3\nextern block Get() -> data { return any }\nflow F() { Get() }")
		h.apply(start("a", "", ""))
		h.answer("a", handler)
		h.is("a", durable.Frozen, want)
	}
}

func TestAppendingToData(t *testing.T) {
	h := newHost(t, `crashes 1
state { log: data append, asked: bool world }
block Say(d: data) { log.push(d); log.push(d) }
extern block Ask() -> bool { let again = asked; asked = true; log.push(any); return again }
action Remark(d: data) { log.push(d) }
flow F(input: data) limit 1 on crash resume { Say(input); Ask() }`)
	h.apply(start("a", "", `{"q": []}`))
	h.holds("log", `[{"q":[]},{"q":[]}]`)
	h.apply(signal("Remark", `{"d": null}`))
	h.crash("a")
	h.reply("a", `{"output": true, "data": {"log": [1]}}`)
	h.holds("log", `[{"q":[]},{"q":[]},[1],null]`)
	if len(h.in.Payloads) != 1 {
		t.Errorf("kept the payloads %s", marshal(h.in.Payloads))
	}
	for _, body := range []string{"log = d", "log.clear()", "log.pop()", "plain.push(d)"} {
		if _, err := read("state { log: data append, plain: data }\naction A(d: data) { " + body + " }"); err == nil {
			t.Errorf("%s is allowed", body)
		}
	}
}
