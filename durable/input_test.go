package durable_test

import (
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
)

const shop = `id Order = 2
state { paid: map[Order]bool, cap: 1..3 = any sealed }
extern block Pay(o: Order) { paid[o] = true }
block IsPaid(o: Order) -> bool { return paid[o] }
action Refund(o: Order) { paid[o] = false }
action Audit() {}
flow Keyed(o: Order, body: data) key o concurrency 1 each { if !IsPaid(o) { Pay(o) } }
flow Loose(o: Order) concurrency 1 { IsPaid(o) }`

func TestIdentitiesAreStrings(t *testing.T) {
	h := newHost(t, shop)
	h.refuses(start("a", "Loose", `{"o": "x"}`), durable.ErrBadInput, "lacks cap")
	h.refuses(start("a", "Loose", `{"o": "x", "cap": 4}`), durable.ErrBadInput, "want an integer in 1..3")
	h.refuses(start("a", "Loose", `{"o": 1, "cap": 2}`), durable.ErrBadInput, "want a string for Order")
	h.refuses(start("a", "Loose", `{"o": "", "cap": 2}`), durable.ErrBadInput, "1 to 1024 bytes")
	h.refuses(start("a", "Loose", `{"o": `), durable.ErrBadInput, "not JSON")
	h.refuses(start("a", "Loose", "{\"o\": \"caf\xe9\", \"cap\": 2}"), durable.ErrBadInput, "not UTF-8")
	h.refuses(start("a", "Loose", `{"o": "\ud800", "cap": 2}`), durable.ErrBadInput, "not UTF-8")
	h.refuses(start("a", "Loose", `{"o": "x", "cap": 2, "o": "y"}`), durable.ErrBadInput, `"o" twice`)
	h.refuses(start("a", "Loose", `[]`), durable.ErrBadInput, "must be a JSON object")
	h.refuses(start("a", "", ``), durable.ErrBadInput, "name the flow")
	h.apply(start("a", "Keyed", `{"o": "Order2", "cap": 2, "body": 1}`))
	h.reply("a", `{}`)
	h.holds("paid", `{"Order1":false,"Order2":true}`)
	h.refuses(start("b", "Loose", `{"o": "x", "cap": 3}`), durable.ErrBadInput, "began with cap = 2")
	h.apply(start("b", "Keyed", `{"o": "größe \"7\"", "cap": 2, "body": 1}`))
	h.holds("paid", `{"größe \"7\"":false,"Order2":true}`)
	h.reply("b", `{}`)
	h.refuses(start("c", "Loose", `{"o": "Order1"}`), durable.ErrBadInput, "one Order too many")
}

func TestEachDoesNotTellPayloadsApart(t *testing.T) {
	h := newHost(t, shop)
	h.apply(start("a", "Keyed", `{"o": "x", "cap": 1, "body": 1}`))
	h.apply(start("b", "Keyed", `{"o": "x", "body": 2}`))
	h.is("b", durable.Waiting, "cannot begin")
	h.reply("a", `{}`)
	h.is("b", durable.Completed, "")
	if _, called := h.calls["b"]; called {
		t.Error("the order was paid twice")
	}
}

func TestRoute(t *testing.T) {
	m, err := read(`id Order = 2
id User = 2
state { paid: map[Order]bool, audited: bool }
extern block Pay(o: Order) { paid[o] = true }
action Refund(which: Order) { paid[which] = false }
action Audit() { audited = true }
action Nudge() {}
flow Keyed(o: Order, body: data) key o { Pay(o) }
flow Loose(o: Order) { Pay(o) }
flow Greet(u: User) key u {}
flow Free() {}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		event                 durable.Event
		byHand, want, refusal string
	}{
		{event: start("r", "Keyed", `{"o": "a/b", "body": 1}`), want: "a/b"},
		{event: start("r", "Keyed", `{"o": "a", "body": 1}`), byHand: "mine", want: "mine"},
		{event: start("r", "Keyed", `{"body": 1}`), refusal: "lacks o"},
		{event: start("r", "Loose", `{"o": "a"}`), want: "a"},
		{event: start("r", "Greet", `{"u": "a"}`), want: "@User:a"},
		{event: start("r", "Loose", `{"o": "@User:a"}`), want: "@Order:@User:a"},
		{event: start("r", "Free", ``), want: "r"},
		{event: start("r", "Free", ``), byHand: "\xff", refusal: "is UTF-8"},
		{event: signal("Refund", `{"which": "a/b"}`), want: "a/b"},
		{event: signal("Audit", ``), want: "@shared"},
		{event: signal("Nudge", ``), refusal: "name the run or the instance"},
	} {
		home, err := m.Route(c.event, c.byHand)
		right := err == nil && home.Name == c.want
		if c.refusal != "" {
			right = err != nil && strings.Contains(err.Error(), c.refusal)
		}
		if !right {
			t.Errorf("%s %s: got %q, %v; want %s%s", c.event.Name, c.event.Input, home.Name, err, c.want, c.refusal)
		}
	}
}
