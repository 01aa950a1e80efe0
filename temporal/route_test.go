package temporal

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

func TestRunsAreSplitOnlyWhereNothingCanTell(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	text := "model M" + r.unique + `
id Order = 2
crashes 0
state { stopped: set[Order] }
block Stop(o: Order) { stopped.add(o) }
block Go(o: Order) when !(o in stopped) patient {}
action Halt(o: Order) { stopped.add(o) }
flow Cancel(o: Order) { Stop(o) }
flow Pay(o: Order) key o { Go(o) }
`
	request := func(flow, order string) host.Request {
		return host.Request{Flow: flow, Input: fmt.Appendf(nil, `{"o": %q}`, order)}
	}
	split := fromText(text)
	r.expect(r.Start(r.ctx, split, request("Cancel", "a")))(durable.Completed, "")
	parked := r.expect(r.Start(r.ctx, split, request("Pay", "a")))(durable.Parked, "")
	r.expect(r.Start(r.ctx, split, request("Pay", "b")))(durable.Completed, "")

	misdirected := host.Signal{Instance: InstanceOf(parked.Run), Action: "Halt", Input: []byte(`{"o": "b"}`)}
	r.refused(r.Signal(r.ctx, misdirected))(durable.ErrBadInput, "belongs to instance b")

	if _, err := r.Start(r.ctx, fromText(text+"serial"), request("Pay", "c")); !isA[*compile.BadModel](err) {
		t.Errorf("a run with an unsound key gave %v", err)
	}

	shared := fromText(strings.Replace(text, "key o ", "", 1) + "serial")
	r.eventually("both instances are listed", func() bool {
		return len(sure(census{r.Client}.all(r.ctx, shared))) == 2
	})
	_, err := r.Start(r.ctx, shared, request("Pay", "a"))
	if !errors.Is(err, durable.ErrRefused) || !strings.Contains(err.Error(), "--instance a`") {
		t.Errorf("a run that would miss the cancellation gave %v", err)
	}
	r.verified(InstanceOf(parked.Run), parked.Head)

	sure(r.Cancel(r.ctx, InstanceOf(parked.Run), parked.ID))
	sure(r.Migrate(r.ctx, shared, host.Migration{Retire: true}))
	r.expect(r.Start(r.ctx, shared, request("Pay", "a")))(durable.Completed, "")
}

func TestAnEditThatIsTakenBackForgetsNothing(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	text := "model M" + r.unique + `
id Order = 2
crashes 0
state { paid: set[Order], open: bool }
block Open() { open = true }
block Record(o: Order) { paid.add(o) }
flow Begin() { Open() }
flow Pay(o: Order) { Record(o) }
`
	split := fromText(text)
	pay := host.Request{Flow: "Pay", Input: []byte(`{"o": "a"}`)}
	r.expect(r.Start(r.ctx, split, host.Request{Flow: "Begin"}))(durable.Completed, "")
	paid := r.expect(r.Start(r.ctx, fromText(text+"serial"), pay))(durable.Completed, "")
	r.eventually("the shared instance is listed as out of place", func() bool {
		listed := sure(census{r.Client}.Instances(r.ctx, split))
		return len(listed) == 1 && !split.StillRoutes(listed[0].By)
	})
	_, err := r.Start(r.ctx, split, pay)
	if !errors.Is(err, durable.ErrRefused) || !strings.Contains(err.Error(), "--instance @shared") {
		t.Errorf("a run that would miss the payment gave %v", err)
	}
	r.verified(InstanceOf(paid.Run), paid.Head)

	must(r.temporal.TerminateWorkflow(r.ctx, workflowID(InstanceOf(paid.Run)), "", "test"))
	r.eventually("the termination is listed", func() bool {
		query := fmt.Sprintf("WorkflowId = %q AND ExecutionStatus = 'Terminated'", InstanceOf(paid.Run))
		return len(sure(r.list(r.ctx, query))) == 1
	})
	r.refused(r.Start(r.ctx, split, pay))(durable.ErrRefused, "--instance @shared")
}

func TestInstancesAreListedOnlyAfterAModelWasSplitInAnotherWay(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	text := "model M" + r.unique + `
id Order = 2
state { paid: set[Order] }
block Record(o: Order) { paid.add(o) }
flow Pay(o: Order) { Record(o) }
`
	split := fromText(text)
	for _, order := range []string{"a", "b", "c"} {
		r.expect(r.Start(r.ctx, split, host.Request{Input: fmt.Appendf(nil, `{"o": %q}`, order)}))(durable.Completed, "")
	}
	c := census{r.Client}
	r.eventually("one stands for the three", func() bool {
		return len(sure(c.all(r.ctx, split))) == 3 && len(sure(c.Instances(r.ctx, split))) == 1
	})
	if listed := sure(c.Instances(r.ctx, fromText(text+"serial"))); len(listed) != 3 {
		t.Errorf("a model that is split in another way was told of %v", listed)
	}
}

func TestARequestKeyHoldsWhenItsFlowGoesToAnotherInstance(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{Handlers: handling(fulfil, "Send")})
	text := "model M" + r.unique + "\ncrashes 0\nextern block Send(n: 0..1) {}\nflow Mail(n: 0..1) { Send(n) }\n"
	own := fromText(text)
	shared := fromText(text + "serial")
	for key, models := range map[string][2]*compile.Model{"to shared": {own, shared}, "to own": {shared, own}} {
		request := host.Request{Key: key, Input: []byte(`{"n": 0}`)}
		first := r.expect(r.Start(r.ctx, models[0], request))(durable.Completed, "")
		if isShared := first.Instance == durable.SharedName; isShared != (models[0] == shared) {
			t.Fatalf("%s: the first run went to %s", key, first.Instance)
		}
		if again := r.expect(r.Start(r.ctx, models[1], request))(durable.Completed, ""); again.ID != first.ID {
			t.Errorf("%s: run %s was started again as %s", key, first.ID, again.ID)
		}
		request.Input = []byte(`{"n": 1}`)
		r.refused(r.Start(r.ctx, models[1], request))(durable.ErrBadInput, "another flow or input")
	}
}
