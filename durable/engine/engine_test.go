package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

var background = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(dir, name, text string) *compile.Model {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		panic(err)
	}
	return must(compile.Load(path, compile.Settings{}))
}

// handling gives one handler to every extern block of these tests.
func handling(handler durable.Handler) engine.Options {
	options := engine.Options{Handlers: bind.Registry{}, Relaxed: true}
	for _, block := range []string{"Charge", "Ship", "Fetch"} {
		options.Handlers.Handle(block, handler)
	}
	return options
}

func succeed(context.Context, *durable.Call) (durable.Reply, error) {
	return durable.Reply{Output: json.RawMessage(`{"receipt": 7}`)}, nil
}

func open(t *testing.T, dir string, options engine.Options) *engine.Engine {
	t.Helper()
	e, err := engine.Open(filepath.Join(dir, ".fgc"), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func verifies(t *testing.T, e *engine.Engine) {
	t.Helper()
	all := must(e.VerifyAll(background))
	for _, v := range all {
		if v.Problem != "" {
			t.Errorf("%s: %s", v.Instance, v.Problem)
		}
	}
	if len(all) == 0 {
		t.Error("there is no log")
	}
}

const pay = `model Pay
id Order = 1
crashes 0
state { paid: bool, receipt: data, approved: bool, shipped: bool }
block IsPaid() -> bool { return paid }
extern block Charge(o: Order) writes paid, receipt { paid = true; receipt = any }
extern block Ship(o: Order) reads approved, receipt writes shipped when approved patient { shipped = true }
action Approve(o: Order) { approved = true }
flow Pay(o: Order) key o concurrency 1 { if !IsPaid() { Charge(o) } }
flow Deliver(o: Order) key o limit 1 { Ship(o) }
`

func order(flow string, n int) engine.Request {
	return engine.Request{Flow: flow, Input: fmt.Appendf(nil, `{"o": "order %d"}`, n)}
}

func TestARunThatFinishesWhileItIsListedIsNotInterrupted(t *testing.T) {
	dir := t.TempDir()
	m, lister, done := load(dir, "pay.flow", pay), open(t, dir, handling(succeed)), make(chan struct{})
	go func() {
		defer close(done)
		for i := range 100 {
			e := must(engine.Open(filepath.Join(dir, ".fgc"), handling(succeed)))
			must(e.Start(background, m, order("Pay", i)))
			e.Close()
		}
	}()
	for {
		select {
		case <-done:
			return
		default:
		}
		for _, run := range must(lister.Runs(engine.Filter{})) {
			if run.Status == engine.Interrupted {
				t.Errorf("run %s is listed as interrupted", run.ID)
			}
		}
	}
}

func TestARunIsAnnouncedBeforeItsFirstCall(t *testing.T) {
	dir, called := t.TempDir(), make(chan struct{})
	e := open(t, dir, handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		close(called)
		return succeed(ctx, call)
	}))
	request, announced := order("Pay", 1), 0
	request.Accepted = func(string) {
		select {
		case <-called:
		case <-time.After(50 * time.Millisecond):
			announced++
		}
	}
	if must(e.Start(background, load(dir, "pay.flow", pay), request)); announced != 1 {
		t.Errorf("it was announced in time %d times", announced)
	}
}

func TestAStoreHidesFromGit(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, engine.Options{})
	if got := string(must(os.ReadFile(filepath.Join(dir, ".fgc", ".gitignore")))); got != "/runs.db*\n/leases/\n" {
		t.Errorf("got %q", got)
	}
}

func TestManyEnginesShareOneStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b?#%é")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Skip("this system has no such names")
	}
	m := load(dir, "pay.flow", pay)
	var charges atomic.Int32
	options := handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		charges.Add(1)
		return succeed(ctx, call)
	})
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			e := open(t, dir, options)
			for i := range 20 {
				all.Go(func() {
					request := order("Pay", i%5)
					if i >= 15 {
						request.Key = fmt.Sprint("once ", i)
					}
					if outcome, err := e.Start(background, m, request); err != nil || outcome.Status != durable.Completed {
						t.Errorf("got %+v, %v", outcome, err)
					}
				})
			}
		})
	}
	all.Wait()
	e := open(t, dir, options)
	if runs := must(e.Runs(engine.Filter{})); charges.Load() != 5 || len(runs) != 4*15+5 {
		t.Errorf("%d runs charged 5 orders %d times", len(runs), charges.Load())
	}
	verifies(t, e)
	other := order("Pay", 9)
	other.Key = "once 15"
	if _, err := e.Start(background, m, other); !errors.Is(err, durable.ErrBadInput) {
		t.Errorf("a request key was taken for another input: %v", err)
	}
}

// gated is a handler that says when it is called, and returns when it is released.
func gated() (options engine.Options, called chan string, release chan struct{}) {
	called, release = make(chan string, 10), make(chan struct{})
	return handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		called <- call.Run
		select {
		case <-release:
			return succeed(ctx, call)
		case <-ctx.Done():
			return durable.Reply{Fail: "cut short"}, nil
		}
	}), called, release
}

func TestALiveCallIsLeftToItsMaker(t *testing.T) {
	dir := t.TempDir()
	m := load(dir, "pay.flow", strings.Replace(pay, "Charge(o) }", "Charge(o); Charge(o) }", 1))
	options, called, release := gated()
	maker := open(t, dir, options)
	options.Committed = func(_ string, entries []durable.Entry) {
		if entries[0].Kind == durable.EntryCancelling {
			close(release)
		}
	}
	other, done := open(t, dir, options), make(chan *engine.Outcome)
	go func() { done <- must(maker.Start(background, m, order("Pay", 1))) }()
	id := <-called
	if moved := must(other.Recover(background)); len(moved) > 0 || must(other.Show(id)).Status != durable.Running {
		t.Errorf("took up %v", moved)
	}
	cancelled := must(other.Cancel(background, id))
	if made := <-done; made.Status != durable.Cancelled || cancelled.Status != durable.Cancelled || string(cancelled.State["paid"]) != "true" || len(called) > 0 {
		t.Errorf("got %+v and %+v", made, cancelled)
	}
	verifies(t, other)
}

func TestAnInterruptedCallHasNoOutcome(t *testing.T) {
	dir := t.TempDir()
	options, called, _ := gated()
	e := open(t, dir, options)
	ctx, interrupt := context.WithCancel(background)
	go func() { <-called; interrupt() }()
	outcome := must(e.Start(ctx, load(dir, "pay.flow", pay), order("Pay", 1)))
	if listed := must(e.Runs(engine.Filter{Status: engine.Interrupted})); outcome.Status != engine.Interrupted || len(listed) != 1 {
		t.Fatalf("got %+v, and listed %v", outcome, listed)
	}
	if moved := must(e.Recover(background)); len(moved) != 1 || moved[0].Freeze != durable.Unknown || len(called) > 0 {
		t.Fatalf("got %+v", moved)
	}
	outcome = must(e.Resume(background, outcome.ID, engine.Answer{Reply: &durable.Reply{Output: []byte("8")}}))
	if outcome.Status != durable.Completed || string(outcome.State["receipt"]) != "8" {
		t.Errorf("got %+v", outcome)
	}
	verifies(t, e)
}

func TestAnEngineWithoutHandlersCanSignal(t *testing.T) {
	dir := t.TempDir()
	m, worker, approver := load(dir, "pay.flow", pay), open(t, dir, handling(succeed)), open(t, dir, engine.Options{})
	if _, err := approver.Start(background, m, order("Deliver", 1)); err == nil || !strings.Contains(err.Error(), "has no handler") {
		t.Errorf("got %v", err)
	}
	signal := engine.Signal{Model: m, Action: "Approve", Input: order("", 1).Input}
	if _, err := approver.Signal(background, signal); !errors.Is(err, engine.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	parked := must(worker.Start(background, m, order("Deliver", 1)))
	result := must(approver.Signal(background, signal))
	if parked.Status != durable.Parked || len(result.Runs) != 1 || result.Runs[0].Status != engine.Interrupted {
		t.Fatalf("got %+v, then %+v", parked, result)
	}
	if moved := must(worker.Recover(background)); len(moved) != 1 || moved[0].Status != durable.Completed {
		t.Errorf("got %+v", moved)
	}
	verifies(t, worker)
}

func TestARunStaysOnItsSource(t *testing.T) {
	dir := t.TempDir()
	first := load(dir, "pay.flow", pay)
	parked := must(open(t, dir, handling(succeed)).Start(background, first, order("Deliver", 1)))
	e := open(t, dir, handling(succeed))
	broken := load(dir, "pay.flow", pay+"invariant Never: !paid")
	if _, err := e.Start(background, broken, order("Pay", 2)); !strings.Contains(fmt.Sprint(err), "fails its check") {
		t.Errorf("got %v", err)
	}
	edited := load(dir, "pay.flow", strings.Replace(pay, "when approved", "", 1))
	if outcome := must(e.Start(background, edited, order("Deliver", 2))); outcome.Status != durable.Completed || outcome.Hash != edited.Hash {
		t.Errorf("a new instance got %+v", outcome)
	}
	if _, err := e.Start(background, edited, order("Pay", 1)); !errors.Is(err, durable.ErrRefused) {
		t.Errorf("the instance with a parked run gave %v", err)
	}
	if outcome := must(e.Show(parked.ID)); outcome.Hash != first.Hash || outcome.Status != durable.Parked {
		t.Errorf("the parked run became %+v", outcome)
	}
	if _, err := e.Start(background, load(dir, "other.flow", pay+"// another"), order("Pay", 1)); !strings.Contains(fmt.Sprint(err), "same name") {
		t.Errorf("got %v", err)
	}
	if runs := must(e.Runs(engine.Filter{Model: "Pay"})); len(runs) != 2 {
		t.Errorf("stored %d runs", len(runs))
	}
	verifies(t, e)
}

func Example() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	model := load(dir, "pay.flow", pay)

	handlers := bind.Registry{} // or steps.Registry(steps.Options{}), for the built-in steps too
	handlers.Handle("Ship", succeed)
	handlers.Handle("Charge", func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		fmt.Printf("charging %s\n", call.Args["o"])
		return durable.Reply{Output: json.RawMessage(`"receipt 1"`)}, nil
	})
	e := must(engine.Open(filepath.Join(dir, ".fgc"), engine.Options{Handlers: handlers}))
	defer e.Close()
	for range 2 {
		outcome := must(e.Start(context.Background(), model, engine.Request{Flow: "Pay", Input: []byte(`{"o": "17"}`)}))
		fmt.Printf("%s with %s\n", outcome.Status, outcome.State["receipt"])
	}
	// Output:
	// charging "17"
	// completed with "receipt 1"
	// completed with "receipt 1"
}
