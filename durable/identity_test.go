package durable_test

import (
	"testing"

	"github.com/fgc/fgc/durable"
)

func order(name string) durable.Event { return start(name, "F", `{"o": "`+name+`"}`) }

func TestAnIdentityIsReusedOnlyIfNothingHoldsIt(t *testing.T) {
	for _, c := range []struct{ state, body, clause, holder string }{
		{"x: set[Order]", "x.add(o); x.remove(o)", "", ""},
		{"x: set[Order]", "x.add(o)", "", "the field x"},
		{"x: map[Order]0..2 = 2", "x[o] = 2", "", ""},
		{"x: map[Order]0..2 = 2", "x[o] = 0", "", "the field x"},
		{"x: list[Order, 2]", "if len(x) < 2 { x.push(o) }", "", "the field x"},
		{"x: map[Order]bool world", "either { x[o] = true } or {}", "", "the field x"},
		{"x: map[Order]bool = any world", "let seen = x[o]", "", ""},
		{"x: bool", "x = true", "", ""},
		{"x: bool", "", "limit 1 each", "the limit of F"},
	} {
		h := newHost(t, "id Order = 2\ncrashes 0\nstate { "+c.state+" }\nextern block B(o: Order) { "+c.body+" }\n"+
			"flow F(o: Order) "+c.clause+" { B(o) }")
		for _, name := range []string{"A", "B"} {
			h.apply(order(name))
			h.reply(name, `{}`)
		}
		if c.holder != "" {
			h.refuses(order("C"), durable.ErrBadInput, "held by "+c.holder)
			continue
		}
		h.apply(order("C"))
		if got := string(h.calls["C"].Args["o"]); got != `"C"` {
			t.Errorf("%+v: the third order is %s", c, got)
		}
	}
}

func TestTwoStringsOfOneInputNeverShareAnIdentity(t *testing.T) {
	h := newHost(t, `id Account = 2
crashes 0
extern block Move(from: Account, to: Account) {}
flow F(from: Account, to: Account) { Move(from, to) }`)
	for run, input := range []string{`{"from":"A","to":"B"}`, `{"from":"A","to":"C"}`, `{"from":"D","to":"A"}`} {
		id := marshal(run)
		h.apply(start(id, "", input))
		if got := marshal(h.calls[id].Args); got != input {
			t.Errorf("the call has %s, want %s", got, input)
		}
		h.reply(id, `{}`)
	}
}

func TestARunWaitsForAnIdentityThatAnotherMayFree(t *testing.T) {
	const model = `id Order = 1
crashes 0
state { kept: set[Order] }
extern block B(o: Order) -> bool { either { kept.add(o); return true } or { return false } }
action Note(o: Order) { kept.remove(o) }
flow F(o: Order, n: bool?) { let added = B(o) }`
	h := newHost(t, model)
	for _, name := range []string{"A", "B", "C"} {
		h.apply(order(name))
	}
	h.is("B", durable.Waiting, "id Order = 1")
	h.refuses(start("D", "", `{"o": "D", "n": 7}`), durable.ErrBadInput, "the input's n")
	h.refuses(signal("Note", `{"o": "B"}`), durable.ErrRefused, "send it again")
	h.reply("A", `{"output": false}`)
	h.calling("B", "B B-1 1")
	h.is("C", durable.Waiting, "id Order = 1")
	h.reply("B", `{"output": true}`)
	h.is("C", durable.Aborted, "held by the field kept")
	h.holds("kept", `["B"]`)
}

func TestASignalHoldsAnIdentityOnlyByWhatItLeaves(t *testing.T) {
	const model = `id Order = 1
crashes 0
state { ok: bool }
extern block Ship(o: Order) when ok patient {}
action Approve(o: Order) { ok = true }
action Revoke(o: Order) { ok = false }
flow F(o: Order) key o limit 1 { Ship(o) }`
	h := newHost(t, model)
	h.apply(signal("Revoke", `{"o": "typo"}`))
	h.apply(order("A"))
	h.is("A", durable.Parked, "waits until")

	// The approval is of that order alone, though the field does not name it.
	h = newHost(t, model)
	h.apply(signal("Approve", `{"o": "B"}`))
	h.refuses(order("A"), durable.ErrBadInput, "held by the field ok")

	// Sent by hand to the instance of A, it neither approves A nor keeps it out.
	h = newHost(t, model)
	mistyped, meant := signal("Approve", `{"o": "a"}`), order("A")
	mistyped.Home = &durable.Home{Name: "A", By: durable.ByHand}
	home, err := h.Route(meant, "")
	if err != nil {
		t.Fatal(err)
	}
	meant.Home = &home
	h.apply(mistyped)
	h.apply(meant)
	h.is("A", durable.Parked, "waits until")
}
