package temporal

import (
	"context"
	"crypto/rand"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

// reset goes back to the nth workflow task of a history.
func (r *rig) reset(instance string, h *historypb.History, nth int) {
	var tasks []int64
	for _, event := range h.Events {
		if event.GetWorkflowTaskCompletedEventAttributes() != nil {
			tasks = append(tasks, event.EventId)
		}
	}
	base := h.Events[0].GetWorkflowExecutionStartedEventAttributes().OriginalExecutionRunId
	sure(r.temporal.ResetWorkflowExecution(r.ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: "default", Reason: "test", RequestId: rand.Text(), WorkflowTaskFinishEventId: tasks[nth],
		WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflowID(instance), RunId: base},
	}))
}

func TestAResetRepeatsNothing(t *testing.T) {
	r := newRig(t, ClientOptions{})
	var calls atomic.Int32
	r.serve(WorkerOptions{Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		calls.Add(1)
		return fulfil(ctx, call)
	}, "Charge", "Ship")})
	m := load(orders)
	request := r.order()
	request.Key = "once"
	run := r.expect(r.Start(r.ctx, m, request))(durable.Parked, "")
	instance := InstanceOf(run.Run)
	first := r.histories(instance)[0]
	approve := host.Signal{Model: m, Action: "Approve", Input: request.Input}
	// The second round goes back to an earlier execution than the one that it ends.
	for nth := range 2 {
		r.reset(instance, first, nth)
		r.refused(r.Signal(r.ctx, approve))(durable.ErrRefused, "was reset")
		r.refused(r.Status(r.ctx, instance, run.ID))(durable.ErrRefused, "was reset")
		if v := sure(r.Verify(r.ctx, instance, "")); !strings.Contains(v.Problem, "was reset") {
			t.Fatalf("%+v", v)
		}
		time.Sleep(2 * time.Second) // The visibility store lags.
		must(r.Restore(r.ctx, instance))
		if nth == 0 {
			r.expect(r.Start(r.ctx, m, request))(durable.Parked, "")
			sure(r.Signal(r.ctx, approve))
		}
		r.expect(r.Wait(r.ctx, instance, run.ID))(durable.Completed, "")
		r.verified(instance, run.Head)
	}
	r.refused(nil, r.Restore(r.ctx, instance))(durable.ErrRefused, "neither")
	if calls.Load() != 2 {
		t.Errorf("%d calls were made", calls.Load())
	}
}

func TestATerminatedInstanceIsRestoredWithItsCallLost(t *testing.T) {
	r := newRig(t, ClientOptions{})
	charge := &slowToStop{began: make(chan struct{})}
	r.serve(WorkerOptions{LostAfter: 3 * time.Second, Handlers: handling(charge.handle, "Charge", "Ship")})
	run := sure(r.Submit(r.ctx, load(orders), r.order()))
	instance := InstanceOf(run.Run)
	<-charge.began
	must(r.temporal.TerminateWorkflow(r.ctx, workflowID(instance), "", "test"))
	r.refused(r.Wait(r.ctx, instance, run.ID))(durable.ErrRefused, "restore")
	must(r.Restore(r.ctx, instance))
	r.expect(r.Wait(r.ctx, instance, run.ID))(durable.Parked, "")
	r.verified(instance, "")
	if charge.overlapped.Load() {
		t.Error("the call was repeated while it still ran")
	}
}

func TestAResetAcrossAContinuationRepeatsNothing(t *testing.T) {
	r := newRig(t, ClientOptions{ContinueAfter: 50})
	var calls atomic.Int32
	r.serve(WorkerOptions{Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		calls.Add(1)
		return step(ctx, call)
	}, "Step")})
	m := load(stepsFlow)
	request := countdown{Left: 16}.request()
	request.Instance = r.unique
	request.Key = "once"
	run := r.expect(r.Start(r.ctx, m, request))(durable.Completed, "")
	instance := InstanceOf(run.Run)
	all := r.histories(instance)
	if len(all) < 3 {
		t.Fatalf("only %d executions", len(all))
	}
	for _, execution := range all[:2] {
		r.reset(instance, execution, 2)
		r.refused(r.Start(r.ctx, m, request))(durable.ErrRefused, "was reset")
		r.eventually("the instance is restored", func() bool { return r.Restore(r.ctx, instance) == nil })
		r.expect(r.Start(r.ctx, m, request))(durable.Completed, "")
		r.verified(instance, run.Head)
	}
	if calls.Load() != 16 {
		t.Errorf("%d calls were made", calls.Load())
	}
}

func TestADeletedInstanceBeginsAgainOnlyOnceItIsRetired(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{Handlers: handling(fulfil, "Charge", "Ship")})
	m := load(orders)
	instance := InstanceOf(r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "").Run)
	for _, format1 := range []bool{false, true} {
		if format1 {
			must(r.temporal.TerminateWorkflow(r.ctx, begunID(instance), "", "format 1 has no marker"))
			sure(r.Migrate(r.ctx, m, host.Migration{Instance: r.unique}))
		}
		sure(r.temporal.WorkflowService().DeleteWorkflowExecution(r.ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflowID(instance)},
		}))
		r.eventually("the workflow is gone", func() bool { return sure(r.isLost(r.ctx, instance)) })
		r.refused(r.Start(r.ctx, m, r.order()))(durable.ErrRefused, "has deleted the workflow")
		sure(r.Migrate(r.ctx, m, host.Migration{Instance: r.unique, Retire: true}))
		r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "")
	}
}

func TestAStartThatNoWorkerHasSeen(t *testing.T) {
	r := newRig(t, ClientOptions{})
	ctx, interrupt := context.WithCancel(r.ctx)
	instance := "Orders/" + r.unique
	go func() {
		defer interrupt()
		for ctx.Err() == nil && r.temporal.TerminateWorkflow(ctx, instance, "", "test") != nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	if _, err := r.Start(ctx, load(orders), r.order()); err == nil || !strings.Contains(err.Error(), instance) {
		t.Fatal(err)
	}
	r.serve(WorkerOptions{})
	r.eventually("the instance is listed", func() bool {
		runs := sure(r.Runs(r.ctx, host.Filter{}))
		return len(runs) == 1 && runs[0].Status == host.Interrupted
	})
}

func TestARequestKeyOutlastsItsReceipt(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	m := fromText("model Lamp\nstate { lit: bool }\naction Flip() { lit = !lit }\n")
	flip := func(key string) (*host.Signalled, error) {
		return r.Signal(r.ctx, host.Signal{Model: m, Instance: r.unique, Action: "Flip", Create: true, Key: key})
	}
	sure(flip("first"))
	for range rememberedSignals + 1 {
		sure(flip(rand.Text()))
	}
	r.refused(flip("first"))(durable.ErrRefused, "has served this request key")
}
