package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

// workshop is a store, a file that a test edits, and a world that answers calls.
type workshop struct {
	*testing.T
	*engine.Engine
	dir   string
	text  string
	model *compile.Model

	mutex sync.Mutex
	calls []string
	keys  []string
	// replies has the reply of each block. "error" leaves the outcome unknown.
	replies map[string]string
}

func newWorkshop(t *testing.T, text string) *workshop {
	w := &workshop{T: t, dir: t.TempDir(), text: text, replies: map[string]string{}}
	options := engine.Options{Handlers: bind.Registry{}, Relaxed: true}
	for _, block := range []string{"Charge", "Ship", "Fetch", "Refund", "Post", "test"} {
		options.Handlers.Handle(block, w.handle)
	}
	w.Engine = open(t, w.dir, options)
	w.edit()
	t.Cleanup(func() { verifies(t, open(t, w.dir, options)) })
	return w
}

func (w *workshop) handle(_ context.Context, call *durable.Call) (reply durable.Reply, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.calls = append(w.calls, call.Block)
	w.keys = append(w.keys, call.Key)
	if text := w.replies[call.Block]; text != "" {
		err = json.Unmarshal([]byte(text), &reply)
	}
	return reply, err
}

// edit replaces pairs of texts in the file.
func (w *workshop) edit(pairs ...string) {
	w.text = strings.NewReplacer(pairs...).Replace(w.text)
	w.model = load(w.dir, "shop.flow", w.text)
}

func (w *workshop) start() (*engine.Outcome, error) {
	return w.Start(background, w.model, engine.Request{Input: []byte(`{"o": "a"}`)})
}

func (w *workshop) run(want durable.Status) *engine.Outcome {
	w.Helper()
	outcome, err := w.start()
	w.stands(outcome, err, want)
	return outcome
}

func (w *workshop) stands(outcome *engine.Outcome, err error, want durable.Status) {
	w.Helper()
	if err != nil || outcome.Status != want || outcome.Hash != w.model.Hash {
		w.Fatalf("got %+v, %v; want %s on the file as it is", outcome, err, want)
	}
}

func (w *workshop) refused(_ any, err error) func(string) {
	return func(cause string) {
		w.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			w.Fatalf("got %v, want an error about %q", err, cause)
		}
	}
}

func (w *workshop) called(want string) {
	w.Helper()
	if got := strings.Join(w.calls, " "); got != want {
		w.Fatalf("the calls were %q, want %q", got, want)
	}
}

func (w *workshop) migrate(values string, retire bool) ([]engine.Migrated, error) {
	migration := engine.Migration{Instance: "a", Retire: retire}
	if err := json.Unmarshal([]byte(values), &migration.Values); err != nil {
		w.Fatal(err)
	}
	return w.Migrate(background, w.model, migration)
}

const counted = `id Order = 1
crashes 0
enum Tier { Low, High }
state { charges: 0..3, tier: Tier, receipt: data }
extern block Charge(o: Order) { if charges < 3 { charges += 1 }; tier = High; receipt = any }
flow Pay(o: Order) key o limit 3 { Charge(o) }
`

func newCounted(t *testing.T) *workshop {
	w := newWorkshop(t, counted)
	w.replies["Charge"] = `{"output": {"n": 7}}`
	w.run(durable.Completed)
	return w
}

func TestStateIsCarriedOverByName(t *testing.T) {
	w := newCounted(t)
	first := must(w.Runs(engine.Filter{}))[0]
	w.edit("Low, High", "High, Middle, Low", "charges: 0..3, tier", "unused: bool, charges: 0..9, tier", "limit 3", "limit 2")
	must(w.migrate("null", false))
	state := must(w.Show(first.ID)).State
	if got := string(must(json.Marshal(state))); got != `{"charges":1,"receipt":{"n":7},"tier":"High","unused":false}` {
		t.Errorf("the state is %s", got)
	}
	w.edit("crashes 0", "crashes 1")
	w.run(durable.Completed)
	w.refused(w.start())("limit")
	if must(w.Show(first.ID)).Hash != first.Hash {
		t.Error("the first run is listed with a source that it did not have")
	}
}

func TestAMoveThatWouldForgetSomethingIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		edits         []string
		cause, values string
	}{
		"renamed field": {[]string{"charges", "paid"}, `"paid" is new, and may be a new name for "charges"`, `{"paid": 1}`},
		"renamed flow":  {[]string{"Pay(", "Buy("}, `"limit of Buy" is new`, `{"limit of Buy": 1}`},
		"new field":     {[]string{"tier: ", "paid: bool, tier: ", "tier = ", "paid = true; tier = "}, "Charge may have", `{"paid": true}`},
		"new input":     {[]string{"tier: ", "vip: bool = any, tier: "}, "starts as `any`", `{"vip": true}`},
		"new mark":      {[]string{"receipt = any }", "receipt = any; mark paid }\nreachable Paid: saw(paid)"}, "saw(paid)", `{"saw(paid)": true}`},
		"lost member":   {[]string{"High", "Top"}, "does not fit", `{"tier": "Top"}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCounted(t)
			w.edit(c.edits...)
			w.refused(w.start())(c.cause)
			w.called("Charge")
			must(w.migrate(c.values, false))
			if got := w.run(durable.Completed).State; string(got["charges"])+string(got["paid"]) == "1" {
				t.Errorf("the state is %s", got)
			}
		})
	}
}

func TestTheNewModelIsCheckedFromTheCarriedState(t *testing.T) {
	w := newCounted(t)
	// From its own start this model never charges twice, as it never charges with the tier High.
	w.edit("if charges < 3", "if tier == High && charges < 3", "tier = High; ", "", "limit 3 { Charge(o) }",
		"limit 3 { Charge(o) }\ninvariant Once: charges <= 1")
	_, err := w.start()
	if failed, ok := errors.AsType[*compile.NotPassed](err); !ok || !failed.Carried {
		t.Fatalf("got %v, want a failure from the instance's state", err)
	}
	w.edit("charges <= 1", "charges > 9")
	w.refused(w.start())("is not executed")
	w.called("Charge")

	w.edit("charges > 9", "charges <= 1")
	must(w.migrate("null", true))
	if got := w.run(durable.Completed).State["charges"]; string(got) != "0" {
		t.Errorf("a retired instance began again with %s charges", got)
	}
}

func TestEveryCandidateOfTheWorldIsCarriedOver(t *testing.T) {
	w := newWorkshop(t, `id Order = 1
crashes 0
state { taken: 0..2 world, tries: 0..2 }
extern block Charge(o: Order) { tries += 1; either { taken += 1 } or { } }
flow Pay(o: Order) key o limit 2 { Charge(o) }
`)
	w.run(durable.Completed)
	w.edit("either { taken += 1 } or { }", "", "flow", "invariant Never: taken == 0\nflow")
	w.refused(w.start())("Never")
}

const shop = `id Order = 1
crashes 0
state { page: data, charges: 0..2, approved: bool, shipped: bool }
extern block Fetch(o: Order) { page = any }
extern block Charge(o: Order, cents: 1..9) { charges += 1 }
extern block Refund(o: Order) { charges -= 1 }
extern block Ship(o: Order) when approved patient { either { shipped = true } or { fail down } }
action Approve(o: Order) when !approved { approved = true }
flow Buy(o: Order) key o limit 1 {
  Fetch(o)
  Charge(o, 5)
  try { Ship(o) } catch down { mark failed }
}
invariant Once: charges <= 1
`

// newShop plays a run up to its call of Ship, which has a reply.
func newShop(t *testing.T, text, shipped string) (w *workshop, run string) {
	w = newWorkshop(t, text)
	w.replies["Fetch"] = `{"output": "` + strings.Repeat("x", 300) + `"}`
	w.replies["Ship"] = shipped
	run = w.run(durable.Parked).ID
	w.edit("crashes 0", "crashes 0 // edited")
	w.refused(w.start())("is parked")
	signal := engine.Signal{Model: w.model, Action: "Approve", Input: []byte(`{"o": "a"}`)}
	if must(w.Signal(background, signal)).Hash == w.model.Hash {
		t.Error("a signal moved an instance with an open run")
	}
	return w, run
}

func (w *workshop) retry(run string, answer engine.Answer) (*engine.Outcome, error) {
	return w.Retry(background, w.model, engine.Retry{Run: run, Answer: answer})
}

func TestARetryRepeatsOnlyTheCallThatFailed(t *testing.T) {
	w, run := newShop(t, shop, `{"fail": "down"}`)
	second, err := w.retry(run, engine.Answer{})
	w.stands(second, err, durable.Failed)
	w.refused(w.retry(run, engine.Answer{}))("run " + second.ID + " has taken its place")

	w.replies["Ship"] = ""
	w.edit("Charge(o, 5)", "Charge(o, 6)")
	w.refused(w.retry(second.ID, engine.Answer{}))("it called Charge")
	w.edit("Charge(o, 6)", "Charge(o, 5)", "edited", "mended")
	third, err := w.retry(second.ID, engine.Answer{})
	w.stands(third, err, durable.Completed)
	w.called("Fetch Charge Ship Ship Ship")
	if string(third.State["charges"]) != "1" || len(third.State["page"]) != 302 {
		t.Errorf("the state is %s", third.State)
	}
	w.refused(w.start())("limit")
	w.refused(w.retry(third.ID, engine.Answer{}))("completed")
}

func TestARetryDoesNotGoPastWhatWasUndone(t *testing.T) {
	w, run := newShop(t, strings.Replace(shop, "mark failed", "Refund(o); mark failed", 1), `{"fail": "down"}`)
	w.replies["Ship"] = ""
	w.refused(w.retry(run, engine.Answer{}))("failed again")
	w.edit("Refund(o); ", "")
	w.refused(w.retry(run, engine.Answer{}))("it called Refund")
	w.called("Fetch Charge Ship Refund")
}

func TestAFailureThatTheMendedModelGivesAnEffectIsNotRepeated(t *testing.T) {
	w, run := newShop(t, shop, `{"fail": "down"}`)
	w.edit("{ fail down }", "{ shipped = true; fail down }")
	w.refused(w.retry(run, engine.Answer{}))("failed again")
	w.called("Fetch Charge Ship")
}

func TestARetryKeepsACallThatOnlyAPropertySees(t *testing.T) {
	text := strings.Replace(shop, "page = any", "page = any; mark fetched", 1) + "reachable Fetched: saw(fetched)\n"
	w, run := newShop(t, text, `{"fail": "down"}`)
	w.edit("  Fetch(o)\n", "", "mark failed }", "mark failed }\n  Fetch(o)")
	w.refused(w.retry(run, engine.Answer{}))("it called Fetch")
}

func TestStartsRaceToMoveAnInstance(t *testing.T) {
	w := newWorkshop(t, strings.Replace(counted, "limit 3", "limit 9", 1))
	w.replies["Charge"] = `{"output": 1}`
	w.run(durable.Completed)
	w.edit("0..3", "0..4")
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() {
			if outcome, err := w.start(); err != nil || outcome.Hash != w.model.Hash {
				t.Errorf("got %+v, %v", outcome, err)
			}
		})
	}
	starts.Wait()
	w.refused(w.start())("limit")
}

func TestAFrozenRunIsRetried(t *testing.T) {
	t.Run("a reply that the model lacked", func(t *testing.T) {
		w, run := newShop(t, shop, `{"mark": "late"}`)
		w.edit("{ shipped = true }", "{ shipped = true; mark late }")
		outcome, err := w.retry(run, engine.Answer{})
		w.stands(outcome, err, durable.Completed)
		w.called("Fetch Charge Ship")
		if status := must(w.Show(run)).Status; status != durable.Cancelled || outcome.OffModel {
			t.Errorf("the old run is %s, and the new one %+v", status, outcome)
		}
	})
	t.Run("a call that went through", func(t *testing.T) {
		w, run := newShop(t, shop, "error")
		w.refused(w.retry(run, engine.Answer{}))("say what became")
		outcome, err := w.retry(run, engine.Answer{Reply: &durable.Reply{}})
		w.stands(outcome, err, durable.Completed)
		w.called("Fetch Charge Ship")
	})
	t.Run("a call that did not", func(t *testing.T) {
		w, run := newShop(t, shop, "error")
		w.replies["Ship"] = ""
		outcome, err := w.retry(run, engine.Answer{Retry: true})
		w.stands(outcome, err, durable.Completed)
		w.called("Fetch Charge Ship Ship")
		if w.keys[2] != w.keys[3] {
			t.Errorf("the keys were %v", w.keys)
		}
	})
}

func TestARenamedFileKeepsItsInstances(t *testing.T) {
	w := newWorkshop(t, strings.Replace(counted, "limit 3", "limit 1", 1))
	w.replies["Charge"] = `{"output": 1}`
	w.run(durable.Completed)
	w.model = load(w.dir, "twin.flow", w.text+"// another text\nmodel Shop\n")
	w.refused(w.start())("belongs to")

	if err := os.Remove(filepath.Join(w.dir, "shop.flow")); err != nil {
		t.Fatal(err)
	}
	w.model = load(w.dir, "edited.flow", w.text+"// edited\n")
	w.refused(w.start())("model Shop")
	w.model = load(w.dir, "store.flow", w.text)
	w.refused(w.start())("limit")
	w.called("Charge")
}
