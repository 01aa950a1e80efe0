package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/sdk/worker"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// editor is a rig with a file that a test edits. The first call of Ship fails.
type editor struct {
	*rig
	path, text string
	mutex      sync.Mutex
	calls      []string
}

func newEditor(t *testing.T, options ClientOptions, text string) *editor {
	e := &editor{rig: newRig(t, options), path: filepath.Join(t.TempDir(), "shop.flow")}
	e.text = "model Shop" + e.unique + "\n" + text
	return e
}

func (e *editor) handlers() WorkerOptions {
	options := WorkerOptions{Handlers: bind.Registry{}}
	for _, block := range []string{"Charge", "Ship"} {
		options.Handlers.Handle(block, func(_ context.Context, call *durable.Call) (reply durable.Reply, _ error) {
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.calls = append(e.calls, call.Block)
			if strings.Join(e.calls, " ") == "Charge Ship" {
				reply.Fail = "down"
			}
			return reply, nil
		})
	}
	return options
}

func (e *editor) edit(pairs ...string) *compile.Model {
	e.text = strings.NewReplacer(pairs...).Replace(e.text)
	must(os.WriteFile(e.path, []byte(e.text), 0o600))
	return sure(compile.Load(e.path, compile.Settings{}))
}

func (e *editor) called(want string) {
	e.t.Helper()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if got := strings.Join(e.calls, " "); got != want {
		e.t.Fatalf("the calls were %q, want %q", got, want)
	}
}

func TestAnInstanceMovesToAnEditedModel(t *testing.T) {
	t.Parallel()
	e := newEditor(t, ClientOptions{ContinueAfter: 50}, `id Order = 1
crashes 0
state { charges: 0..9 }
extern block Charge(o: Order) { charges += 1 }
flow Pay(o: Order) key o limit 5 { Charge(o) }
`)
	// The worker that makes the calls never sees the workflow, and has to find each source in its history.
	e.serve(WorkerOptions{Worker: worker.Options{LocalActivityWorkerOnly: true}})
	calls := e.handlers()
	calls.Worker.DisableWorkflowWorker = true
	e.serve(calls)
	first := e.expect(e.Start(e.ctx, e.edit(), e.order()))(durable.Completed, "")
	instance := first.FullInstance()
	m := e.edit("0..9", "0..20")
	second := e.expect(e.Start(e.ctx, m, e.order()))(durable.Completed, "")
	if second.Hash != m.Hash || string(second.State["charges"]) != "2" || sure(e.Status(e.ctx, instance, first.ID)).Hash != first.Hash {
		t.Fatalf("got %s", pack(second))
	}

	m = e.edit("charges", "paid")
	e.refused(e.Start(e.ctx, m, e.order()))(durable.ErrRefused, `"paid" is new`)
	migration := host.Migration{Instance: e.unique, Values: map[string]json.RawMessage{"paid": []byte("19")}}
	_, err := e.Migrate(e.ctx, m, migration)
	if _, failed := errors.AsType[*compile.NotPassed](err); !failed {
		t.Fatalf("a state that overflows gave %v", err)
	}
	migration.Values["paid"] = []byte("2")
	sure(e.Migrate(e.ctx, m, migration))
	for range 3 {
		e.expect(e.Start(e.ctx, m, e.order()))(durable.Completed, "")
	}
	e.refused(e.Start(e.ctx, m, e.order()))(durable.ErrRefused, "limit")

	sure(e.Migrate(e.ctx, m, host.Migration{Instance: e.unique, Retire: true}))
	fresh := e.expect(e.Start(e.ctx, e.edit("paid", "taken"), e.order()))(durable.Completed, "")
	if string(fresh.State["taken"]) != "1" {
		t.Errorf("got %s", pack(fresh))
	}
	e.verified(instance, first.Head)
	if e.replays(instance) < 2 {
		t.Error("the workflow never continued as new")
	}
}

func TestARunIsRetriedOnAMendedModel(t *testing.T) {
	t.Parallel()
	const keyed = `id Order = 1
crashes 0
state { charges: 0..2 }
extern block Charge(o: Order) { charges += 1 }
extern block Ship(o: Order) { either { } or { fail down } }
flow Buy(o: Order) key o limit 1 { Charge(o); try { Ship(o) } catch down { mark failed } }
invariant Once: charges <= 1
`
	alone := strings.NewReplacer("id Order = 1\n", "", "o: Order", "o: data", " key o", "").Replace(keyed)
	for name, text := range map[string]string{"keyed": keyed, "alone": alone} {
		t.Run(name, func(t *testing.T) {
			e := newEditor(t, ClientOptions{}, text)
			e.serve(e.handlers())
			failed := e.expect(e.Start(e.ctx, e.edit(), e.order()))(durable.Failed, "down")
			m := e.edit("crashes 0", "crashes 0 // mended")
			retry := host.Retry{Run: failed.ID}
			outcome := e.expect(e.Retry(e.ctx, m, failed.FullInstance(), retry))(durable.Completed, "")
			if outcome.Hash != m.Hash || string(outcome.State["charges"]) != "1" {
				t.Errorf("got %s", pack(outcome))
			}
			e.refused(e.Retry(e.ctx, m, failed.FullInstance(), retry))(durable.ErrRefused, "cannot be retried")
			e.called("Charge Ship Ship")
			e.verified(outcome.FullInstance(), "")
			e.replays(outcome.FullInstance())

			sure(e.Migrate(e.ctx, m, host.Migration{Instance: failed.Instance, Retire: true}))
		})
	}
}

func TestARequestKeyLeadsToTheRetry(t *testing.T) {
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	text := "model M" + r.unique + `
const Allowed = false
block Go() {}
law Gate before Go: Allowed
flow Work() limit 1 { Go() }
`
	mended := fromText(strings.Replace(text, "false", "true", 1))
	for _, instance := range []string{"", "named"} {
		request := host.Request{Instance: instance, Key: "delivery"}
		first := r.expect(r.Start(r.ctx, fromText(text), request))(durable.Aborted, "Gate")
		retried := r.expect(r.Retry(r.ctx, mended, InstanceOf(first.Run), host.Retry{Run: first.ID}))(durable.Completed, "")
		if joined := r.expect(r.Start(r.ctx, mended, request))(durable.Completed, ""); joined.ID != retried.ID {
			t.Errorf("instance %q: the request joins run %s, not %s", instance, joined.ID, retried.ID)
		}
	}
}
