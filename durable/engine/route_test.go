package engine_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

const tickets = `model Tickets
id Buyer = 2
crashes 0
state { sold: set[Buyer] }
block Take(b: Buyer) -> bool { if len(sold) > 0 { return false }; sold.add(b); return true }
extern block Issue(b: Buyer) via command(args: ["issue"]) {}
flow Buy(b: Buyer) { if Take(b) { Issue(b) } }
invariant OneTicket: len(sold) <= 1
`

const stoppable = `model Stoppable
id Order = 1
crashes 0
state { stopped: bool }
block Stop() { stopped = true }
extern block Charge(o: Order) when !stopped patient via command(args: ["charge"]) {}
action Halt(which: Order) { stopped = true }
flow Cancel(o: Order) { Stop() }
flow Pay(o: Order) key o { Charge(o) }
`

func buy(buyer string) engine.Request {
	return engine.Request{Input: []byte(`{"b": "` + buyer + `"}`)}
}

func TestOneTicketIsSoldOnce(t *testing.T) {
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	keyed := load(dir, "m.flow", strings.Replace(tickets, "Buy(b: Buyer)", "Buy(b: Buyer) key b", 1))
	_, err := e.Start(background, keyed, buy("ann"))
	if _, bad := errors.AsType[*compile.BadModel](err); !bad {
		t.Errorf("a run of the keyed model gave %v", err)
	}
	m := load(dir, "m.flow", tickets)
	must(e.Start(background, m, buy("ann")))
	must(e.Start(background, m, buy("bob")))
	if len(world.calls) != 1 {
		t.Errorf("got the calls %q", world.calls)
	}
	verifies(t, e)
}

func TestACancellationReachesItsOrder(t *testing.T) {
	var world commands
	var notices []string
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	m := load(dir, "m.flow", stoppable)
	start := func(flow string, n int) *engine.Outcome {
		request := order(flow, n)
		request.Notice = func(text string) { notices = append(notices, text) }
		return must(e.Start(background, m, request))
	}
	start("Cancel", 1)
	stopped := start("Pay", 1)
	other := start("Pay", 2)
	if stopped.Status != durable.Parked || other.Status != durable.Completed || len(world.calls) != 1 {
		t.Errorf("got %s and %s, after the calls %q", stopped.Status, other.Status, world.calls)
	}
	if !slices.Equal(notices, []string{"each Order gets its own copy of stopped"}) {
		t.Errorf("got the notices %q", notices)
	}
	verifies(t, e)
}

func TestASignalIsNotTakenByTheInstanceOfAnotherKey(t *testing.T) {
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	run := must(e.Start(background, load(dir, "m.flow", stoppable), order("Pay", 1)))
	_, err := e.Signal(background, engine.Signal{Run: run.ID, Action: "Halt", Input: []byte(`{"which": "order 2"}`)})
	if err == nil || !strings.Contains(err.Error(), "belongs to instance order 2") {
		t.Errorf("got %v", err)
	}
	must(e.Signal(background, engine.Signal{Run: run.ID, Action: "Halt", Input: []byte(`{"which": "order 1"}`)}))
}

func TestAnEditThatChangesTheSplitForgetsNothing(t *testing.T) {
	const split = `model Once
id Order = 2
crashes 0
state { charged: set[Order] }
extern block Charge(o: Order) when !(o in charged) patient via command(args: ["charge"]) { charged.add(o) }
flow Pay(o: Order) { Charge(o) }
`
	const shared = split + "serial\n"
	for _, c := range []struct {
		before, after string
		order         int
		blames        string
	}{
		{split, shared, 2, "--instance 'order 1'"},
		{shared, split, 1, "--instance @shared"},
		{shared, split, 2, ""},
		{split, strings.Replace(split, "flow Pay", "flow Settle", 1), 2, ""},
		{shared, strings.Replace(split, "flow Pay", "flow Settle", 1), 2, "--instance @shared"},
	} {
		var world commands
		dir := t.TempDir()
		e := open(t, dir, world.options(""))
		must(e.Start(background, load(dir, "m.flow", c.before), order("", 1)))
		_, err := e.Start(background, load(dir, "m.flow", c.after), order("", c.order))
		if (err == nil) != (c.blames == "") || err != nil && !strings.Contains(err.Error(), c.blames) {
			t.Errorf("got %v, want %q, for order %d of\n%s", err, c.blames, c.order, c.after)
		}
	}
}

func TestAnEditThatIsTakenBackForgetsNothing(t *testing.T) {
	const split = `model Once
id Order = 2
crashes 0
state { charged: set[Order], open: bool }
extern block Charge(o: Order) when !(o in charged) patient via command(args: ["charge"]) { charged.add(o) }
block Open() { open = true }
flow Begin() { Open() }
flow Pay(o: Order) { Charge(o) }
`
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	must(e.Start(background, load(dir, "m.flow", split), engine.Request{Flow: "Begin"}))
	must(e.Start(background, load(dir, "m.flow", split+"serial\n"), order("Pay", 1)))
	_, err := e.Start(background, load(dir, "m.flow", split), order("Pay", 1))
	if err == nil || !strings.Contains(err.Error(), "--instance @shared") || len(world.calls) != 1 {
		t.Errorf("got %v, after the calls %q", err, world.calls)
	}
	verifies(t, e)
}

func TestAServiceSeesWhatAnotherVersionHasDoneMeanwhile(t *testing.T) {
	const split = `model Once
id Order = 2
crashes 0
state { charged: set[Order] }
extern block Charge(o: Order) when !(o in charged) patient via command(args: ["charge"]) { charged.add(o) }
flow Pay(o: Order) { Charge(o) }
`
	var world commands
	dir := t.TempDir()
	service := open(t, dir, world.options(""))
	other := open(t, dir, world.options(""))
	shared := load(dir, "m.flow", split+"serial\n")
	must(service.Start(background, shared, order("Pay", 1)))
	must(other.Start(background, load(dir, "m.flow", split), order("Pay", 2)))
	_, err := service.Start(background, shared, order("Pay", 2))
	if err == nil || len(world.calls) != 2 {
		t.Errorf("got %v, after the calls %q", err, world.calls)
	}
}

func TestAnInstanceWithNothingAstrayDoesNotSpeakForOneThatHadASignal(t *testing.T) {
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	m := load(dir, "m.flow", stoppable)
	for n := range 3 {
		must(e.Start(background, m, order("Pay", n)))
	}
	must(e.Signal(background, engine.Signal{Model: m, Action: "Halt", Input: []byte(`{"which": "order 1"}`)}))
	shared := load(dir, "m.flow", strings.Replace(stoppable, "key o ", "", 1))
	_, err := e.Start(background, shared, order("Pay", 1))
	if !errors.Is(err, durable.ErrRefused) || !strings.Contains(err.Error(), "'order 1'") {
		t.Errorf("got %v", err)
	}
}

func TestAnInstanceWhoseTwoKeysAreEqualDoesNotSpeakForOthers(t *testing.T) {
	const text = `model Once
id Order = 1
id Buyer = 1
crashes 0
extern block Charge(o: Order) via command(args: ["charge"]) {}
flow Pay(o: Order, b: Buyer) key b limit 1 { Charge(o) }
`
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	m := load(dir, "m.flow", text)
	must(e.Start(background, m, engine.Request{Input: []byte(`{"o": "1", "b": "1"}`)}))
	second := engine.Request{Input: []byte(`{"o": "7", "b": "2"}`)}
	must(e.Start(background, m, second))
	_, err := e.Start(background, load(dir, "m.flow", strings.Replace(text, "key b", "key o", 1)), second)
	if !errors.Is(err, durable.ErrRefused) {
		t.Errorf("got %v, after the calls %q", err, world.calls)
	}
}

func TestInstancesOfFormat1AreNotForgotten(t *testing.T) {
	for _, c := range []struct{ file, old, new, flow, input, blames string }{
		{"shop.flow", "", "", "Sell", `{"o": "new"}`, ""},
		{"shop.flow", "key o ", "", "Sell", `{"o": "new"}`, "no one instance has seen it all"},
		{"own.flow", "", "", "Get", `{}`, ""},
		{"own.flow", "limit 1", "limit 2", "Get", `{}`, "happened in Own/"},
		// The one instance of this model was named by hand, as a world of its own.
		{"door.flow", "", "", "Enter", `{}`, ""},
	} {
		var world commands
		dir := releasedStore(t, "plain")
		e := open(t, dir, world.options(""))
		text := string(must(os.ReadFile("testdata/format1/" + c.file)))
		m := load(dir, c.file, strings.Replace(text, c.old, c.new, 1))
		_, err := e.Start(background, m, engine.Request{Flow: c.flow, Input: []byte(c.input)})
		refused := errors.Is(err, durable.ErrRefused) && strings.Contains(err.Error(), c.blames) && len(world.calls) == 0
		if c.blames == "" && err != nil || c.blames != "" && !refused {
			t.Errorf("%+v: got %v, after the calls %q", c, err, world.calls)
		}
	}
}
