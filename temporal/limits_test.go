package temporal

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
)

func TestALongInstanceContinuesAsNewAndKeepsItsChain(t *testing.T) {
	t.Parallel()
	key := []byte("key")
	r, m := newRig(t, ClientOptions{ContinueAfter: 50, AuditKey: key}), load(stepsFlow)
	var made sync.Map
	r.serve(WorkerOptions{AuditKey: key, Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		if _, repeated := made.LoadOrStore(call.Key, true); repeated {
			t.Errorf("call %s was repeated", call.Key)
		}
		return step(ctx, call)
	}, "Step")})
	request := countdown{Left: 1}.request()
	request.Instance, request.Key = r.unique, "first"
	first := r.expect(r.Start(r.ctx, m, request))(durable.Completed, "")
	instance := InstanceOf(first.Run)

	// Runs arrive while others are under way, and while the workflow continues.
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for range 3 {
				outcome, err := r.Start(r.ctx, m, engine.Request{Instance: r.unique, Input: countdown{Left: 4}.request().Input})
				if err != nil || outcome.Status != durable.Completed {
					t.Errorf("%+v, %v", outcome, err)
				}
			}
		})
	}
	group.Wait()
	r.expect(r.Start(r.ctx, m, engine.Request{Instance: r.unique, Input: countdown{Left: 20}.request().Input}))(durable.Completed, "")
	last := r.expect(r.Start(r.ctx, m, request))(durable.Completed, "")
	if runs := sure(r.RunsOf(r.ctx, instance)); last.ID != first.ID || len(runs) != 11 {
		t.Errorf("the request key was forgotten, or a run was: %s", pack(runs))
	}
	if executions := r.replays(instance); executions < 3 {
		t.Fatalf("only %d executions", executions)
	}
	whole := r.verified(instance, first.Head)
	if calls := strings.Count(spell(r.entries(instance), "-"), `"kind":"call"`); whole.Head != last.Head || calls != 1+9*4+20 {
		t.Errorf("%d calls; %+v", calls, whole)
	}
}

func TestASlowCallHoldsUpOtherRunsOnlyWhenTheHistoryIsOverdue(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(stepsFlow)
	release := make(chan struct{})
	r.serve(WorkerOptions{Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		if len(call.Args["value"]) < 100 {
			<-release
		}
		return step(ctx, call)
	}, "Step")})
	submit := func(c countdown) *engine.Outcome {
		return r.expect(r.Submit(r.ctx, m, engine.Request{Instance: r.unique, Input: c.request().Input}))(durable.Running, "")
	}
	slow, busy := submit(countdown{Left: 1}), submit(countdown{Left: 28, Padding: strings.Repeat("x", 250<<10)})
	instance := InstanceOf(slow.Run)
	r.eventually("the history is overdue, and only the slow call is in flight", func() bool {
		described := sure(r.temporal.DescribeWorkflow(r.ctx, instance, "")).RawResponse
		return described.WorkflowExecutionInfo.HistorySizeBytes >= overdueBytes && sure(r.Status(r.ctx, instance, busy.ID)).Key == ""
	})
	r.expect(r.Status(r.ctx, instance, busy.ID))(durable.Running, "")
	close(release)
	r.expect(r.Wait(r.ctx, instance, slow.ID))(durable.Completed, "")
	r.verified(instance, r.expect(r.Wait(r.ctx, instance, busy.ID))(durable.Completed, "").Head)
}

func TestLargePayloads(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	m := fromText(`
state { a: data, b: data }
crashes 0
extern block First(task: data) writes a { a = any }
extern block Second(task: data) writes b { b = any }
extern block Twice(x: data, y: data) {}
block Held() -> data reads a { return a }
flow Work(input: data) limit 1 {
  First(input)
  Second(input)
  let x = Held()
  Twice(x, x)
}`)
	r.serve(WorkerOptions{Handlers: handling(func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		var kib map[string]int
		if call.Block == "Twice" {
			return durable.Reply{}, nil
		}
		must(json.Unmarshal(call.Args["task"], &kib))
		return durable.Reply{Output: json.RawMessage(pack(strings.Repeat("<", kib[call.Block]<<10)))}, nil
	}, "First", "Second", "Twice")})
	start := func(first, second int) (*engine.Outcome, error) {
		return r.Start(r.ctx, m, engine.Request{Input: fmt.Appendf(nil, `{"First": %d, "Second": %d}`, first, second)})
	}

	r.refused(r.Start(r.ctx, m, countdown{Padding: strings.Repeat("x", MaxInput)}.request()))(durable.ErrBadInput, "the input is 257 KiB, and the limit on Temporal is 256 KiB")
	r.refused(r.Start(r.ctx, fromText("flow F() limit 1 {}\n//"+strings.Repeat("x", MaxInput)), engine.Request{}))(durable.ErrBadInput, "the model's source")
	r.expect(start(5000, 1))(durable.Frozen, "the reply is 5001 KiB, and the limit on Temporal is 1024 KiB")
	r.expect(start(600, 600))(durable.Frozen, "the instance's state is 1201 KiB")
	if run := r.expect(start(600, 1))(durable.Frozen, "the call is 1201 KiB"); run.Freeze != durable.NotSent {
		t.Errorf("frozen as %s", run.Freeze)
	}
	done := r.expect(start(1, 1000))(durable.Completed, "")
	if len(done.State["b"]) != 1000<<10+2 {
		t.Errorf("%d bytes came back", len(done.State["b"]))
	}
	r.verified(InstanceOf(done.Run), done.Head)
}

func TestAStateThatIsTooLargeToShowSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	m := fromText(`
state { a: data, b: data, c: data, done: bool }
crashes 0
extern block Fetch() writes a { a = any }
block Copy() reads a writes b, c, done { b = a; c = a; done = true }
flow Work() limit 1 { Fetch(); Copy() }`)
	r.serve(WorkerOptions{Handlers: handling(func(context.Context, *durable.Call) (durable.Reply, error) {
		return durable.Reply{Output: json.RawMessage(pack(strings.Repeat("x", 800_000-2)))}, nil
	}, "Fetch")})
	state := r.expect(r.Start(r.ctx, m, engine.Request{}))(durable.Completed, "").State
	if string(state["c"]) != `{"$omitted_bytes":800000}` || string(state["done"]) != "true" {
		t.Errorf("%.200s", pack(state))
	}
}

// One signal frees calls that together are past the 4 MiB of a message to Temporal.
func TestManyLargeCallsAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	m := fromText(`
state { page: data, open: bool }
crashes 0
concurrency 8
action Open() when !open { page = any; open = true }
block Page() -> data reads page, open when open patient { return page }
extern block Use(a: data, b: data, c: data) {}
flow Work() limit 8 {
  let p = Page()
  Use(p, p, p)
}`)
	r.serve(WorkerOptions{Handlers: handling(fulfil, "Use")})
	for range 8 {
		r.expect(r.Start(r.ctx, m, engine.Request{Instance: r.unique}))(durable.Parked, "")
	}
	page := &durable.Reply{Output: json.RawMessage(pack(strings.Repeat("x", 250<<10)))}
	signalled := sure(r.Signal(r.ctx, engine.Signal{Model: m, Instance: r.unique, Action: "Open", Reply: page}))
	if strings.Count(string(pack(signalled.Runs)), `"completed"`) != 8 {
		t.Errorf("%s", pack(signalled.Runs))
	}
	r.verified(m.Model+"/"+r.unique, signalled.Head)
	r.replays(m.Model + "/" + r.unique)
}

func TestALongLoopWithoutCallsIsSpreadOverTasks(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	m := fromText(`
state { n: 0..12000 }
crashes 0
block Count() -> bool writes n { n += 1; return n < 12000 }
flow Work() limit 1 { while Count() {} }`)
	r.serve(WorkerOptions{})
	done := r.expect(r.Start(r.ctx, m, engine.Request{}))(durable.Completed, "")
	all := r.histories(InstanceOf(done.Run))
	if v := r.verified(InstanceOf(done.Run), done.Head); v.Entries < 12000 || !strings.Contains(all[0].String(), pauseActivity) {
		t.Errorf("%+v", v)
	}
}

func TestTheAuditKey(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	keyed := r.serve(WorkerOptions{AuditKey: []byte("one"), Handlers: handling(fulfil, "Charge", "Ship")})
	parked := r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "")
	if v := sure(r.Verify(r.ctx, InstanceOf(parked.Run), "")); !strings.Contains(v.Problem, "none is set") {
		t.Errorf("%+v", v)
	}
	keyed.Stop()
	r.serve(WorkerOptions{AuditKey: []byte("two")})
	r.refused(r.Cancel(r.ctx, InstanceOf(parked.Run), parked.ID))(durable.ErrRefused, "another audit key")
	if now := r.expect(r.Status(r.ctx, InstanceOf(parked.Run), parked.ID))(durable.Parked, ""); now.Head != parked.Head {
		t.Errorf("a replay under another key changed the head from %s to %s", parked.Head, now.Head)
	}
}

func TestAFloodOfSignalsDuringOneCallLeavesRoomToCancel(t *testing.T) {
	r := newRig(t, ClientOptions{})
	release := make(chan struct{})
	r.serve(WorkerOptions{Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		<-release
		return fulfil(ctx, call)
	}, "Charge", "Ship")})
	run := sure(r.Submit(r.ctx, load(orders, "when charged && !approved", ""), r.order()))
	instance := InstanceOf(run.Run)
	approve := engine.Signal{Instance: instance, Action: "Approve", Input: r.order().Input}
	for range fullUpdates - 1 {
		sure(r.Signal(r.ctx, approve))
	}
	r.refused(r.Signal(r.ctx, approve))(durable.ErrRefused, "is full")
	time.AfterFunc(time.Second, func() { close(release) })
	r.expect(r.Cancel(r.ctx, instance, run.ID))(durable.Cancelled, "")
}
