package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
)

func TestOpeningRemovesOnlyTheLeasesThatHaveEnded(t *testing.T) {
	dir := t.TempDir()
	leases := filepath.Join(dir, ".fgc", "leases")
	e := open(t, dir, handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		must(0, os.WriteFile(filepath.Join(leases, "KILLED"), nil, 0o600))
		must(0, os.WriteFile(call.Lease, nil, 0o600)) // A command is about to lock it.
		defer func() { must(0, os.Remove(call.Lease)) }()
		if run := must(open(t, dir, engine.Options{}).Show(call.Run)); run.Status != durable.Running {
			t.Errorf("during its call the run is %s", run.Status)
		}
		return succeed(ctx, call)
	}))
	must(e.Start(background, load(dir, "pay.flow", pay), order("Pay", 1)))
	must(0, e.Close())
	if left := must(os.ReadDir(leases)); len(left) != 1 || left[0].Name() != "open" {
		t.Errorf("got the files %v", left)
	}
}

func TestARunThatIsWokenAsItParksIsWaitedFor(t *testing.T) {
	dir := t.TempDir()
	m := load(dir, "pay.flow", pay)
	shipping := make(chan struct{})
	approver := open(t, dir, handling(func(context.Context, *durable.Call) (durable.Reply, error) {
		close(shipping)
		time.Sleep(50 * time.Millisecond)
		return durable.Reply{}, nil
	}))
	var approving sync.WaitGroup
	defer approving.Wait()
	request := order("Deliver", 1)
	request.Accepted = func(id string) {
		approving.Go(func() { must(approver.Signal(background, engine.Signal{Run: id, Input: request.Input})) })
		<-shipping
	}
	if run := must(open(t, dir, handling(succeed)).Start(background, m, request)); run.Status != durable.Completed {
		t.Errorf("got %+v", run.Run)
	}
}
