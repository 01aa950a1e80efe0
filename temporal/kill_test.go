package temporal

// The workers are this test binary again. Their calls go to a server in the test, which so sees every effect.

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
)

const workerVariable = "FGC_TEST_WORKER_QUEUE"

func TestMain(m *testing.M) {
	queue := os.Getenv(workerVariable)
	if queue == "" {
		os.Exit(m.Run())
	}
	must(NewWorker(dial(), WorkerOptions{
		TaskQueue: queue, Handlers: steps.Registry(steps.Options{}), LostAfter: 4 * time.Second,
		Worker: worker.Options{StickyScheduleToStartTimeout: time.Second},
	}).Start())
	// It ends with the test, however that ends.
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func spawn(queue string) (kill func()) {
	child := exec.Command(os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), workerVariable+"="+queue), os.Stderr
	sure(child.StdinPipe())
	must(child.Start())
	return func() {
		must(child.Process.Kill())
		_ = child.Wait()
	}
}

// effects is checked with one crash where calls may be repeated, and with none where they may not.
const effects = `model Effects
id Order = 1
state { done: 0..2, applied: set[1..2] world }
crashes %d
extern block Effect(o: Order, n: 1..2) writes applied via http_get(url: "%s/{{ o }}/{{ n }}") { applied.add(n) }
block Count(n: 1..2) { done = n }
flow Work(o: Order) key o limit 1 on crash resume { for n in 1..2 { Effect(o, n); Count(n) } }
invariant Counted: done <= len(applied)
`

// ledger has the idempotency keys with which each effect was asked for.
type ledger struct {
	sync.Mutex
	keys map[string][]string
	// every so many effects are followed by a kill before they are answered.
	every, seen int
	kill        chan chan struct{}
}

func (l *ledger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.Lock()
	l.keys[r.URL.Path] = append(l.keys[r.URL.Path], r.Header.Get("Idempotency-Key"))
	l.seen++
	fatal := l.seen%l.every == 0
	l.Unlock()
	if killed := make(chan struct{}); fatal {
		l.kill <- killed
		<-killed
	}
	fmt.Fprint(w, "{}")
}

func (l *ledger) of(order string, n int) []string {
	l.Lock()
	defer l.Unlock()
	return l.keys[fmt.Sprintf("/%s/%d", order, n)]
}

func TestTwoWorkersFinishWhileOneIsKilledAgainAndAgain(t *testing.T) {
	r := newRig(t, ClientOptions{})
	const instances = 500
	book := &ledger{keys: map[string][]string{}, every: 50, kill: make(chan chan struct{})}
	world := httptest.NewServer(book)
	defer spawn(r.options.TaskQueue)()
	kills := 0
	var killer sync.WaitGroup
	killer.Go(func() {
		kill := spawn(r.options.TaskQueue)
		for killed := range book.kill {
			kill()
			close(killed)
			kill, kills = spawn(r.options.TaskQueue), kills+1
		}
		kill()
	})
	stop := sync.OnceFunc(func() {
		world.Close()
		close(book.kill)
		killer.Wait()
	})
	defer stop()

	models := []*compile.Model{fromText(fmt.Sprintf(effects, 0, world.URL)), fromText(fmt.Sprintf(effects, 1, world.URL))}
	var frozen, repeated atomic.Int32
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(100)
	for i := range instances {
		group.Go(func() error {
			order, allowed := fmt.Sprint(r.unique, "-", i), i%2
			outcome, err := r.Start(ctx, models[allowed], engine.Request{Input: fmt.Appendf(nil, `{"o": %q}`, order)})
			for ; err == nil && outcome.Status == durable.Frozen; frozen.Add(1) {
				outcome, err = r.settle(ctx, outcome, book)
			}
			if err != nil || outcome.Status != durable.Completed {
				return fmt.Errorf("order %s: %s, %w", order, pack(outcome), err)
			}
			repeats := -2
			for n := 1; n <= 2; n++ {
				keys := book.of(order, n)
				if repeats += len(keys); !slices.Equal(slices.Compact(slices.Clone(keys)), []string{fmt.Sprint(outcome.ID, "-", n)}) {
					return fmt.Errorf("effect %d of order %s was asked for with the keys %q", n, order, keys)
				}
			}
			if repeated.Add(int32(repeats)); repeats > allowed {
				return fmt.Errorf("order %s had %d effects repeated, and the check allowed %d", order, repeats, allowed)
			}
			if v, err := r.Verify(ctx, InstanceOf(outcome.Run), outcome.Head); err != nil || v.Problem != "" || v.OffModel {
				return fmt.Errorf("order %s: %+v, %w", order, v, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	stop()
	t.Logf("%d instances, %d kills, %d effects repeated where the check allowed it, %d freezes", instances, kills, repeated.Load(), frozen.Load())
	if kills < 10 || frozen.Load() == 0 {
		t.Error("too little went wrong for the test to show anything")
	}
}

// settle does what an operator would: it looks whether a frozen call went through, and says so.
func (r *rig) settle(ctx context.Context, frozen *engine.Outcome, book *ledger) (*engine.Outcome, error) {
	answer := engine.Answer{Retry: true}
	if ordinal := int(frozen.Key[len(frozen.Key)-1] - '0'); len(book.of(frozen.Instance, ordinal)) > 0 {
		answer = engine.Answer{Reply: &durable.Reply{}}
	}
	answer.Call = frozen.Call
	return r.Resume(ctx, InstanceOf(frozen.Run), frozen.ID, answer)
}
