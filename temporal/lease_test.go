package temporal

import (
	"context"
	"io"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/fgc/fgc/durable"
)

// cable drops what is written to it once it is cut, and closes nothing.
type cable struct {
	io.Writer
	cut *atomic.Bool
}

func (c cable) Write(p []byte) (int, error) {
	if c.cut.Load() {
		return len(p), nil
	}
	return c.Writer.Write(p)
}

// proxy forwards connections to the test's server until unplug is called.
func proxy(cut *atomic.Bool) (address string, unplug func()) {
	listener := sure(net.Listen("tcp", "127.0.0.1:0"))
	ctx, unplug := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far := sure(net.Dial("tcp", os.Getenv(serverVariable)))
			context.AfterFunc(ctx, func() {
				_ = near.Close()
				_ = far.Close()
			})
			go func() { _, _ = io.Copy(cable{far, cut}, near) }()
			go func() { _, _ = io.Copy(cable{near, cut}, far) }()
		}
	}()
	return listener.Addr().String(), unplug
}

// slowToStop is a handler whose first attempt runs until a while after it is cancelled.
type slowToStop struct {
	began               chan struct{}
	lingers             time.Duration
	running, overlapped atomic.Bool
}

func (s *slowToStop) handle(ctx context.Context, call *durable.Call) (durable.Reply, error) {
	if s.running.Swap(true) {
		s.overlapped.Store(true)
	}
	defer s.running.Store(false)
	if call.Attempt > 1 {
		return fulfil(ctx, call)
	}
	close(s.began)
	<-ctx.Done()
	time.Sleep(s.lingers)
	return durable.Reply{}, ctx.Err()
}

func TestACallStopsBeforeItIsRepeated(t *testing.T) {
	for _, cause := range []string{"cut off", "timeout", "stopping"} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, ClientOptions{})
			charge := &slowToStop{began: make(chan struct{}), lingers: 5 * time.Second}
			healthy := WorkerOptions{LostAfter: 4 * time.Second, Handlers: handling(charge.handle, "Charge", "Ship")}
			troubled := healthy
			troubled.Worker.WorkerStopTimeout = time.Millisecond
			if cause == "timeout" {
				troubled.CallTimeout = time.Second
			}
			var cut atomic.Bool
			address, unplug := proxy(&cut)
			defer unplug()
			remote := *r
			remote.Client = NewClient(sure(client.Dial(client.Options{HostPort: address, Logger: quiet})), r.options)
			t.Cleanup(remote.temporal.Close)
			if cause == "cut off" {
				charge.lingers = 0
			}
			first := remote.serve(troubled)
			// The open polls of a worker that is cut off may swallow repeats.
			run := sure(r.Submit(r.ctx, load(orders, "crashes 1", "crashes 5"), r.order()))
			<-charge.began
			r.serve(healthy)
			cut.Store(cause == "cut off")
			if cause == "stopping" {
				first.Stop()
			}
			r.expect(r.Wait(r.ctx, InstanceOf(run.Run), run.ID))(durable.Parked, "")
			if charge.overlapped.Load() {
				t.Error("the call was repeated while it still ran")
			}
		})
	}
}
