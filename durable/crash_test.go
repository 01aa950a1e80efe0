package durable_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/fgc/fgc/durable"
)

func paying(t *testing.T, bound int, clause string) *host {
	h := newHost(t, fmt.Sprintf(`crashes %d
state { charged: bool world, done: bool }
extern block Charge() -> bool { let again = charged; charged = true; return again }
extern block Ship() { done = true }
flow F() limit 2 concurrency 1 %s { Charge(); Ship() }`, bound, clause))
	h.apply(start("a", "", ""))
	return h
}

func TestALostCallIsRepeatedOnlyAsFarAsWasChecked(t *testing.T) {
	for _, clause := range []string{"", "on crash resume"} {
		h := paying(t, 2, clause)
		stale := h.in.Run("a").Lost()
		h.crash("a")
		h.calling("a", "Charge a-1 2")
		h.refuses(stale, durable.ErrStale, "")
		// Only the lost attempt explains this reply.
		h.reply("a", `{"output": true}`)
		h.crash("a")
		h.calling("a", "Ship a-2 2")
		h.crash("a")
		h.is("a", durable.Frozen, "checked with `crashes 2`, and this is crash 3")
		h.calling("a", "nothing")
	}
	for _, h := range []*host{paying(t, 0, "on crash resume"), paying(t, 2, "on crash restart"), paying(t, 2, "on crash drop")} {
		h.crash("a")
		h.is("a", durable.Frozen, "the call is not repeated")
		h.refuses(durable.Event{Kind: durable.Resume, Run: "a"}, durable.ErrRefused, "the key a-1")
		h.refuses(durable.Event{Kind: durable.Resume, Run: "a", Reply: replyOf(`{"output": true}`)}, durable.ErrBadInput, "no outcome")
		h.apply(durable.Event{Kind: durable.Resume, Run: "a", Retry: true})
		if h.calling("a", "Charge a-1 2"); h.in.OffModel {
			t.Error("a call that did not happen is no repeat")
		}
	}
}

func TestALostCallIsNotRepeatedIfTheStateCouldMissItsEffect(t *testing.T) {
	for _, c := range []struct {
		block   string
		repeats bool
	}{
		{"extern block Sell() when out < 1 patient { out += 1 }", false},
		{"extern block Sell() when out < 2 patient { out += 1 }", false},
		{"extern block Sell() when out < 2 patient { out = 1 }", true},
		{"extern block Sell() -> 0..3 when out < 2 patient { out += 1; return out }", true},
		{"extern block Sell() { out += 1 }", true},
	} {
		h := newHost(t, "crashes 1\nstate { out: 0..3 }\nflow F() limit 1 on crash resume { Sell() }\n"+c.block)
		h.apply(start("a", "", ""))
		h.crash("a")
		if c.repeats {
			h.calling("a", "Sell a-1 2")
			continue
		}
		h.is("a", durable.Frozen, "whether it has already changed out")
		h.apply(answer("a", "1.1", `{}`))
		h.holds("out", "1")
	}
}

func TestTheFailureOfARepeatDoesNotHideTheLostAttempt(t *testing.T) {
	h := newHost(t, `crashes 1
state { paid: bool }
block Paid() -> bool { return paid }
extern block Charge() { either { paid = true } or { fail declined } }
flow F() concurrency 1 on crash resume { if !Paid() { try { Charge() } catch declined {} } }`)
	h.apply(start("a", "", ""))
	h.crash("a")
	h.reply("a", `{"fail": "declined"}`)
	h.is("a", durable.Frozen, "may have changed paid")
	h.apply(answer("a", "1.2", `{}`))
	h.holds("paid", "true")
}

func TestAnErrorIsNeverRetriedUnasked(t *testing.T) {
	failing := func(err error) durable.Handler {
		return func(context.Context, *durable.Call) (durable.Reply, error) { return durable.Reply{}, err }
	}
	h := paying(t, 2, "")
	h.answer("a", failing(durable.NotMade(errors.New("no route"))))
	h.is("a", durable.Frozen, "no route")
	h.apply(durable.Event{Kind: durable.Resume, Run: "a"})
	h.calling("a", "Charge a-1 2")
	h.answer("a", failing(errors.New("reset")))
	h.is("a", durable.Frozen, "reset")
	h.refuses(durable.Event{Kind: durable.Resume, Run: "a"}, durable.ErrRefused, "say what became")
}

func TestRetryingAnAnsweredCallLeavesTheModel(t *testing.T) {
	h := paying(t, 0, "")
	h.reply("a", `{"output": 7}`)
	h.apply(durable.Event{Kind: durable.Resume, Run: "a", Retry: true})
	h.logged("frozen resumed off_model call")
}

func TestCancellingIsADrop(t *testing.T) {
	for _, c := range []struct {
		bound  int
		clause string
		off    bool
	}{{1, "", false}, {1, "on crash drop", false}, {1, "on crash resume", true}, {0, "", true}} {
		h := paying(t, c.bound, c.clause)
		h.apply(start("b", "", ""))
		h.apply(start("c", "", ""))
		h.apply(durable.Event{Kind: durable.Cancel, Run: "c"})
		if h.is("c", durable.Cancelled, ""); h.in.OffModel {
			t.Error("a run that had not begun was not in the model")
		}
		h.apply(durable.Event{Kind: durable.Cancel, Run: "a"})
		h.calling("a", "Charge a-1 1")
		h.reply("a", `{"output": false}`)
		h.is("a", durable.Cancelled, "")
		h.calling("b", "Charge b-1 1")
		if h.in.OffModel != c.off {
			t.Errorf("%+v: off the model is %v", c, h.in.OffModel)
		}
		h.refuses(durable.Event{Kind: durable.Cancel, Run: "a"}, durable.ErrRefused, "has ended")
	}
}

func TestARunIsNotDroppedWhileItsCallMayHaveWritten(t *testing.T) {
	for done, answer := range map[string]durable.Event{"true": answer("a", "2.1", `{}`), "false": retry("a", "2.1")} {
		h := newHost(t, `crashes 0
state { done: bool }
extern block Log() {}
extern block Ship() when !done patient { done = true }
flow F() limit 2 { Log(); Ship(); Log() }`)
		h.apply(start("a", "", ""))
		h.reply("a", `{}`)
		h.crash("a")
		h.apply(durable.Event{Kind: durable.Cancel, Run: "a"})
		h.is("a", durable.Frozen, "what became of its call of Ship")
		h.apply(start("b", "", ""))
		h.reply("b", `{}`)
		h.calling("b", "nothing")
		h.apply(answer)
		h.is("a", durable.Cancelled, "")
		h.holds("done", done)
		if shipping := h.in.Run("b").Calling(); shipping != (done == "false") {
			t.Errorf("with done = %s, the second run is shipping: %v", done, shipping)
		}
	}
}

func TestOffTheModelNoCallIsMadeThatCouldBreakAnInvariant(t *testing.T) {
	const model = `crashes 0
state { charges: 0..3 world, paid: bool }
extern block Charge() { either { fail declined } or { charges += 1 } }
block Paid() -> bool { return paid }
block Record() { paid = true }
flow F() limit 2 concurrency 1 { if !Paid() { try { Charge(); Record() } catch declined {} } }
invariant Once: charges <= 1`
	h := newHost(t, model)
	h.apply(start("a", "", ""))
	h.crash("a")
	h.apply(durable.Event{Kind: durable.Cancel, Run: "a"})
	h.is("a", durable.Cancelled, "")
	h.apply(start("b", "", ""))
	h.is("b", durable.Frozen, "invariant Once")

	h = newHost(t, model)
	h.apply(start("a", "", ""))
	h.reply("a", `{"fail": "nonsense"}`)
	h.refuses(retry("a", "1.1"), durable.ErrRefused, "could break invariant Once")
}

func TestOffTheModelContractsAreStillEnforced(t *testing.T) {
	for want, use := range map[string]string{
		"requires Use":  "extern block Use() requires holders == 1 {}",
		"invariant One": "extern block Use() { used = holders }\ninvariant One: used <= 1",
	} {
		h := newHost(t, `crashes 0
state { holders: 0..3, used: 0..3 }
block Take() { holders += 1 }
block Give() { holders -= 1 }
flow F() concurrency 1 { Take(); Use(); Give() }
`+use)
		h.apply(start("a", "", ""))
		h.crash("a")
		h.apply(durable.Event{Kind: durable.Cancel, Run: "a"})
		if h.in.Run("a") != nil {
			h.apply(retry("a", "1.1"))
		}
		h.apply(start("b", "", ""))
		h.is("b", durable.Frozen, want)
		if _, called := h.calls["b"]; called {
			t.Error("the effect came before the contract")
		}
	}
}
