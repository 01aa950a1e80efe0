package durable_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
)

// keysAfter gives a run's calls their replies in turn, and returns the key of each call, with that of the next.
func keysAfter(h *host, run string, replies ...string) string {
	h.Helper()
	keys := []string{h.calls[run].Key}
	for _, reply := range replies {
		h.reply(run, reply)
		keys = append(keys, h.calls[run].Key)
	}
	return strings.Join(keys, " ")
}

func TestAKeyIsKeptUntilItsEffectHasPlainlyComeAbout(t *testing.T) {
	const reset, declined, ok = `{"fail": "reset"}`, `{"fail": "declined"}`, `{}`
	for _, c := range []struct {
		replies []string
		want    string
	}{
		{[]string{ok, declined, declined}, "a-1 a-2 a-3 a-4"},
		{[]string{reset, reset, ok}, "a-1 a-1 a-1 a-4"},
		{[]string{reset, declined, reset}, "a-1 a-1 a-1 a-1"},
		{[]string{ok, reset, ok}, "a-1 a-2 a-2 a-4"},
		{[]string{`{"fail": "timeout"}`}, "a-1 a-1"},
	} {
		for _, write := range []string{"sent = true", "log.add(true)", "if !sent { for i in 0..1 { sent = true } }"} {
			h := newHost(t, `crashes 0
state { sent: bool world, log: set[bool] world }
extern block Send() {
  either { fail declined } or { fail timeout } or {}
  `+write+`
  either { fail reset } or {}
}
flow F() limit 1 { for i in 1..4 { try { Send() } catch {} } }`)
			h.apply(start("a", "", ""))
			if got := keysAfter(h, "a", c.replies...); got != c.want {
				t.Errorf("with %s, after %v the keys are %s, want %s", write, c.replies, got, c.want)
			}
		}
	}
}

func TestAnEffectIsItsBlockAndTheValuesOfItsArguments(t *testing.T) {
	h := newHost(t, `crashes 0
extern block Make() -> data { return any }
extern block Send(body: data) { either { fail timeout } or {} }
flow F() limit 1 { for i in 1..3 { try { Make() |> Send } catch {} } }`)
	h.apply(start("a", "", ""))
	const timeout = `{"fail": "timeout"}`
	got := keysAfter(h, "a",
		`{"output": {"x": 1, "y": 2}}`, timeout, `{"output": {"x": 2}}`, timeout, `{"output": {"y": 2, "x": 1}}`)
	if want := "a-1 a-2 a-3 a-4 a-5 a-2"; got != want {
		t.Errorf("the keys are %s, want %s", got, want)
	}
}

func TestAResultThatHidesTheEffectKeepsTheKey(t *testing.T) {
	h := newHost(t, `crashes 0
state { sent: bool world }
extern block Send() -> bool {
  either { return false } or { sent = true; return false } or { sent = true; return true }
}
flow F() limit 1 { for i in 1..3 { let ok = Send() } }`)
	h.apply(start("a", "", ""))
	if got := keysAfter(h, "a", `{"output": false}`, `{"output": true}`); got != "a-1 a-1 a-3" {
		t.Errorf("the keys are %s", got)
	}
}

func TestACleanFailureOfARepeatKeepsTheKeyOfTheLostCall(t *testing.T) {
	h := newHost(t, `crashes 1
extern block Send() { either { fail busy } or {} }
flow F() limit 1 { for i in 1..2 { try { Send() } catch {} } }`)
	h.apply(start("a", "", ""))
	h.crash("a")
	late := h.in.Run("a").Lost()
	h.reply("a", `{"fail": "busy"}`)
	h.calling("a", "Send a-1 1")
	late.Attempt = 1
	h.refuses(late, durable.ErrStale, "")
}

func TestABlocksKeyIsTheSameForEveryRunAndInstance(t *testing.T) {
	const model = `id Order = 2
crashes 0
extern block Charge(o: Order, n: 0..1) key o {}
extern block Refund(o: Order) key o {}
flow F(o: Order, n: 0..1) { Charge(o, n); Refund(o) }`
	h, other := newHost(t, model), newHost(t, model)
	h.apply(start("a", "", `{"o": "é\r\n", "n": 0}`))
	other.apply(start("b", "", `{"o": "B", "n": 0}`))
	other.apply(start("c", "", `{"o": "é\r\n", "n": 1}`))
	key := h.calls["a"].Key
	h.reply("a", `{}`)
	if other.calls["c"].Key != key || other.calls["b"].Key == key || h.calls["a"].Key == key {
		t.Errorf("the first key is %s, and the calls are %v and %v", key, h.calls, other.calls)
	}
	if !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(key) {
		t.Errorf("the key is %q", key)
	}
}

func TestAnUnclearCallUnderTheFirstRulesGivesItsKeyToLaterOnes(t *testing.T) {
	h := newHost(t, `crashes 0
state { again: bool }
extern block Send() { either { fail timeout } or {} }
block Wait() when again patient {}
action Go() { again = true }
flow F() limit 1 { try { Send() } catch { Wait(); try { Send() } catch {} } }`)
	first := start("a", "", "")
	first.Rules = durable.FirstRules
	h.apply(first)
	h.apply(durable.Event{
		Kind: durable.Report, Rules: durable.FirstRules, Run: "a", Key: "a-1", Attempt: 1, Reply: replyOf(`{"fail": "timeout"}`),
	})
	if !h.in.LacksKeys() {
		t.Error("a host is not told to rebuild the instance")
	}
	h.apply(signal("Go", ""))
	h.calling("a", "Send a-1 1")
	if h.in.LacksKeys() {
		t.Error("a host is told to rebuild the instance a second time")
	}
}
