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
		return len(sure(census{r.Client}.Instances(r.ctx, shared))) == 2
	})
	_, err := r.Start(r.ctx, shared, request("Pay", "a"))
	if !errors.Is(err, durable.ErrRefused) || !strings.Contains(err.Error(), "--instance a`") {
		t.Errorf("a run that would miss the cancellation gave %v", err)
	}
	r.verified(InstanceOf(parked.Run), parked.Head)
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
}
