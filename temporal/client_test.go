package temporal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

const orders, stepsFlow = "testdata/orders.flow", "testdata/steps.flow"

func TestARunStaysOnItsSource(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	first := r.serve(WorkerOptions{Handlers: handling(fulfil, "Charge", "Ship")})
	parked := r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "waits until")
	first.Stop()
	r.serve(WorkerOptions{Handlers: handling(fulfil, "Charge", "Ship")})

	edited := load(orders, "  Ship(o)\n", "", "Approve(", "Allow(")
	r.refused(r.Signal(r.ctx, engine.Signal{Model: edited, Action: "Allow", Input: r.order().Input}))(durable.ErrBadInput, "no action called Allow")
	r.refused(r.Start(r.ctx, edited, r.order()))(durable.ErrRefused, "is parked")
	other := fromText("model Orders\nid Order = 1\nflow Fulfil(o: Order) key o limit 1 {}")
	r.refused(r.Start(r.ctx, other, r.order()))(durable.ErrBadInput, "belongs to testdata/orders.flow")

	signalled := sure(r.Signal(r.ctx, engine.Signal{Model: load(orders, "  Ship(o)\n", ""), Action: "Approve", Input: r.order().Input}))
	if run := signalled.Runs[0]; run.Status != durable.Completed || run.Hash != m.Hash || string(signalled.State["shipped"]) != "true" {
		t.Errorf("%s", pack(signalled))
	}
	r.verified(InstanceOf(parked.Run), parked.Head)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	r.serve(WorkerOptions{Handlers: handling(fulfil, "Charge", "Ship")})
	instance := "Orders/" + r.unique
	approve := engine.Signal{Instance: instance, Action: "Approve", Input: r.order().Input}

	if _, err := r.Start(r.ctx, load(orders, "implies charged", "implies !charged"), r.order()); !isA[*compile.NotPassed](err) {
		t.Fatalf("a model that fails its check: %v", err)
	}
	r.refused(r.Start(r.ctx, m, engine.Request{Instance: r.unique, Input: []byte(`{"p": 1}`)}))(durable.ErrBadInput, "unknown field")
	r.refused(r.Start(r.ctx, m, engine.Request{Instance: r.unique, Input: []byte(`{`)}))(durable.ErrBadInput, "not JSON")
	r.refused(r.Start(r.ctx, m, engine.Request{Instance: strings.Repeat("x", 1000)}))(durable.ErrBadInput, "at most 1000 bytes")
	r.refused(r.Signal(r.ctx, approve))(engine.ErrNotFound, instance)
	r.refused(r.Verify(r.ctx, instance, ""))(engine.ErrNotFound, instance)

	parked := r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "")
	before := r.verified(instance, "")
	r.refused(r.Start(r.ctx, m, r.order()))(durable.ErrRefused, "`limit`")
	r.refused(r.Submit(r.ctx, m, r.order()))(durable.ErrRefused, "`limit`")
	r.refused(r.Resume(r.ctx, instance, parked.ID, engine.Answer{}))(durable.ErrRefused, "not frozen")
	r.refused(r.Status(r.ctx, instance, "nobody"))(engine.ErrNotFound, "nobody")
	if after := r.verified(instance, ""); after != before {
		t.Errorf("refusals changed the log from %+v to %+v", before, after)
	}

	// Temporal's own cancellation changes nothing, and after termination the instance does not begin again.
	must(r.temporal.CancelWorkflow(r.ctx, instance, ""))
	r.expect(r.Status(r.ctx, instance, parked.ID))(durable.Parked, "")
	must(r.temporal.TerminateWorkflow(r.ctx, instance, "", "test"))
	r.refused(r.Start(r.ctx, m, r.order()))(durable.ErrRefused, "terminated")
	r.eventually("the run is listed as interrupted", func() bool { return len(sure(r.Runs(r.ctx, engine.Filter{Status: engine.Interrupted}))) == 1 })
}

func TestARequestKeyStartsOneRun(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(stepsFlow)
	var calls atomic.Int32
	r.serve(WorkerOptions{Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		calls.Add(1)
		return step(ctx, call)
	}, "Step")})
	for _, instance := range []string{"", r.unique} {
		request := countdown{Left: 2}.request()
		request.Key, request.Instance = r.unique, instance
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() {
				if outcome, err := r.Start(r.ctx, m, request); err != nil || outcome.Status != durable.Completed {
					t.Errorf("%+v, %v", outcome, err)
				}
			})
		}
		group.Wait()
		r.expect(r.Start(r.ctx, m, request))(durable.Completed, "")
		request.Input = countdown{Left: 3}.request().Input
		r.refused(r.Start(r.ctx, m, request))(durable.ErrBadInput, "another flow or input")
		if made := calls.Swap(0); made != 2 {
			t.Errorf("in instance %q: %d calls, want 2", instance, made)
		}
	}
}

func TestTemporalRepeatsNoCall(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	made := make(chan string, 10)
	r.serve(WorkerOptions{CallTimeout: 2 * time.Second, Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		made <- fmt.Sprint(call.Key, " ", call.Attempt)
		switch call.Attempt {
		case 1:
			return durable.Reply{}, errors.New("the line went dead")
		case 2:
			panic("a bug")
		}
		<-ctx.Done()
		return durable.Reply{}, ctx.Err()
	}, "Charge", "Ship")})

	run := r.expect(r.Start(r.ctx, m, r.order()))(durable.Frozen, "the line went dead")
	instance := InstanceOf(run.Run)
	r.refused(r.Resume(r.ctx, instance, run.ID, engine.Answer{}))(durable.ErrRefused, "say what became")
	r.expect(r.Resume(r.ctx, instance, run.ID, engine.Answer{Retry: true}))(durable.Frozen, "a bug")
	// The third attempt is lost, which the check allows once.
	r.expect(r.Resume(r.ctx, instance, run.ID, engine.Answer{Call: "1.2", Retry: true}))(durable.Frozen, "this is crash 2")
	r.refused(r.Resume(r.ctx, instance, run.ID, engine.Answer{Call: "1.2", Retry: true}))(durable.ErrRefused, "call 1.4")
	if signalled := sure(r.Signal(r.ctx, engine.Signal{Model: m, Action: "Approve", Input: r.order().Input})); !signalled.Queued {
		t.Errorf("the signal did not wait for the frozen call: %s", pack(signalled))
	}
	for attempt := 1; attempt <= 4; attempt++ {
		if got, want := <-made, fmt.Sprint(run.Key, " ", attempt); got != want {
			t.Errorf("call %s, want %s", got, want)
		}
	}
	shown := r.expect(r.Show(r.ctx, instance, run.ID))(durable.Frozen, "")
	if len(made) > 0 || len(shown.Replies) != 1 || shown.Entries[len(shown.Entries)-1].Kind != durable.EntryQueued {
		t.Errorf("%d more calls; %s", len(made), pack(shown))
	}
	r.expect(r.Resume(r.ctx, instance, run.ID, engine.Answer{Call: shown.Call, Reply: &shown.Replies[0]}))(durable.Frozen, "Ship: the line went dead")
	cancelling := r.expect(r.Cancel(r.ctx, instance, run.ID))(durable.Frozen, "what became of its call")
	r.expect(r.Resume(r.ctx, instance, run.ID, engine.Answer{Call: cancelling.Call, Retry: true}))(durable.Cancelled, "")
	r.verified(instance, "")
	r.replays(instance)
}

func TestASlowCallIsNotLostAndSignalsWaitForIt(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	r.serve(WorkerOptions{LostAfter: 3 * time.Second, Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		if call.Block == "Charge" {
			time.Sleep(5 * time.Second)
		}
		return fulfil(ctx, call)
	}, "Charge", "Ship")})
	run := r.expect(r.Submit(r.ctx, m, r.order()))(durable.Running, "")
	// More signals than may wait in an update, of which only the first is possible.
	var fired, refused atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			signalled, err := r.Signal(r.ctx, engine.Signal{Model: m, Action: "Approve", Input: r.order().Input})
			if errors.Is(err, durable.ErrRefused) {
				refused.Add(1)
			} else if err == nil && !signalled.Queued && signalled.Runs[0].Status == durable.Completed {
				fired.Add(1)
			} else {
				t.Errorf("%s, %v", pack(signalled), err)
			}
		})
	}
	group.Wait()
	if log := spell(r.entries(InstanceOf(run.Run)), run.ID); fired.Load() != 1 || refused.Load() != 7 || strings.Contains(log, `"lost"`) {
		t.Errorf("%d fired and %d refused:\n%s", fired.Load(), refused.Load(), log)
	}
	r.replays(InstanceOf(run.Run))
}

func TestAnotherWorkerMakesACallThatOneLacksTheHandlerFor(t *testing.T) {
	t.Parallel()
	r, m := newRig(t, ClientOptions{}), load(orders)
	lacking := r.serve(WorkerOptions{})
	run := r.expect(r.Start(r.ctx, m, r.order()))(durable.Frozen, "has no handler")
	lacking.Stop()
	// The worker that makes the call runs no workflow, so it must find the model by itself.
	r.serve(WorkerOptions{Worker: worker.Options{LocalActivityWorkerOnly: true}})
	r.serve(WorkerOptions{Worker: worker.Options{DisableWorkflowWorker: true}, Handlers: handling(fulfil, "Charge", "Ship")})
	r.expect(r.Resume(r.ctx, InstanceOf(run.Run), run.ID, engine.Answer{}))(durable.Parked, "")
}

// unavailable fails the first update-with-start until its deadline, as Temporal does once a start has been deduplicated.
type unavailable struct {
	client.Client
	failed bool
}

func (u *unavailable) UpdateWithStartWorkflow(ctx context.Context, options client.UpdateWithStartWorkflowOptions) (client.WorkflowUpdateHandle, error) {
	handle, err := u.Client.UpdateWithStartWorkflow(ctx, options)
	if u.failed {
		return handle, err
	}
	u.failed = true
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAStartThatHangsIsSentAgainAndRunsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{Handlers: handling(step, "Step")})
	done := r.expect(NewClient(&unavailable{Client: r.temporal}, r.options).Start(r.ctx, load(stepsFlow), countdown{Left: 1}.request()))(durable.Completed, "")
	if runs := sure(r.RunsOf(r.ctx, InstanceOf(done.Run))); len(runs) != 1 {
		t.Errorf("%s", pack(runs))
	}
}
