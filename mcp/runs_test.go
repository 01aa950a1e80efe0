package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/internal/agents/agent"
)

const twoCalls = `crashes 0
id Order = 2
extern block Page(note: data) via page() {}
flow Alert(o: Order, note: data) key o { Page(note); Page(note) }
`

// paging serves a model that has been enabled, with a registered step.
func paging(t *testing.T, model string, page func(*durable.Call) error) (*client, *agent.Service) {
	step := Step{Step: catalog.Step{Name: "page", Summary: "Wakes whoever is on call."}, Bind: func(bind.Binding) (durable.Handler, diag.List) {
		return func(_ context.Context, call *durable.Call) (durable.Reply, error) { return durable.Reply{}, page(call) }, nil
	}}
	c := connect(t, Options{Steps: []Step{step}}, map[string]string{"m.flow": model})
	person := c.asPerson(step)
	c.enable(person)
	return c, person
}

var theFlow = agent.FlowPath{Path: "m.flow"}

func (c *client) enable(person *agent.Service) {
	_, err := person.Enable(c.Context(), agent.EnableRequest{FlowPath: theFlow})
	c.must(err)
}

func (c *client) disable(person *agent.Service) {
	_, err := person.Disable(c.Context(), theFlow)
	c.must(err)
}

func alert(key string) object {
	return object{"path": "m.flow", "request_key": key, "input": object{"o": "x", "note": json.RawMessage("12345678901234567891")}}
}

func TestRegisteredStepAndRetry(t *testing.T) {
	var notes []string
	c, _ := paging(t, twoCalls, func(call *durable.Call) error {
		if notes = append(notes, string(call.Args["note"])); len(notes) == 1 {
			return errors.New("the line went dead")
		}
		return nil
	})
	c.expect("catalog", object{"query": "on call"}, "Wakes whoever")
	run := object{"run": c.expect("start_run", alert("k"), `"frozen"`, "went dead")["id"]}
	c.expect("list_runs", object{"status": "frozen"}, run["run"].(string))
	c.expect("list_runs", object{"status": "frosty"}, `"bad_request"`)
	c.expect("resume_run", object{"run": run["run"], "reply": object{}}, `"bad_request"`)
	c.expect("resume_run", object{"run": run["run"], "retry": true}, `"completed"`)
	c.expect("get_run", run, `"completed"`, "Page")
	if len(notes) != 3 || notes[2] != "12345678901234567891" {
		t.Errorf("the calls had %q", notes)
	}
}

func TestARunOutlastsItsRequestAndStopsWhenDisabled(t *testing.T) {
	var calls atomic.Int32
	entered, release := make(chan bool, 2), make(chan bool)
	c, person := paging(t, twoCalls, func(*durable.Call) error {
		calls.Add(1)
		entered <- true
		<-release
		return nil
	})
	start := alert("k")
	start["seconds"] = 0.001
	c.reply("start_run", start)
	<-entered
	run := object{"run": c.expect("list_runs", nil, `"running"`)["runs"].([]any)[0].(object)["id"]}
	c.disable(person)
	close(release)
	for strings.Contains(c.reply("get_run", run), `"running"`) {
	}
	c.expect("get_run", run, `"frozen"`, "not enabled")
	c.expect("resume_run", run, `"disabled"`)
	c.expect("cancel_run", run, `"disabled"`)
	if calls.Load() != 1 {
		t.Errorf("%d calls were made", calls.Load())
	}
	c.enable(person)
	c.expect("resume_run", run, `"completed"`)
}

func TestANewRunIsOnTheSourceThatIsEnabled(t *testing.T) {
	calls := 0
	c, person := paging(t, twoCalls, func(*durable.Call) error { calls++; return nil })
	first := c.expect("start_run", alert("1"), `"completed"`)
	c.write("m.flow", twoCalls+"// edited\n")
	c.expect("start_run", alert("2"), `"disabled"`)
	c.enable(person)
	second := c.expect("start_run", alert("2"), `"completed"`)
	if calls != 4 || second["hash"] == first["hash"] {
		t.Errorf("%d calls were made, and the second run is %v", calls, second)
	}
}

func TestARetryNeedsTheMendedFlowEnabled(t *testing.T) {
	calls := 0
	c, person := paging(t, twoCalls, func(*durable.Call) error {
		calls++
		if calls == 2 {
			return durable.NotMade(errors.New("no line"))
		}
		return nil
	})
	retry := object{"run": c.expect("start_run", alert("1"), `"frozen"`)["id"], "path": "m.flow"}
	c.write("m.flow", twoCalls+"// mended\n")
	c.expect("resume_run", retry, `"disabled"`)
	c.enable(person)
	c.expect("resume_run", retry, `"completed"`, "reused")
	if calls != 3 {
		t.Errorf("%d calls were made", calls)
	}
}

func TestNoToolApproves(t *testing.T) {
	const model = `crashes 0
state { approved: bool }
action Approve() { approved = true }
block Await() when approved patient {}
extern block Page() via page() {}
flow Release() limit 1 { Await(); Page() }
`
	c, _ := paging(t, model, func(*durable.Call) error { t.Error("it was called"); return nil })
	c.expect("dry_run", object{"path": "m.flow", "signals": []object{{"action": "Approve"}}}, `"completed"`)
	c.expect("start_run", object{"path": "m.flow", "request_key": "1", "input": object{"approved": true}}, `"bad_request"`)
	c.expect("start_run", object{"path": "m.flow", "request_key": "2", "flow": "Approve"}, `"bad_request"`)
	run := c.expect("start_run", object{"path": "m.flow", "request_key": "3"}, `"parked"`, "only a person")
	c.expect("resume_run", object{"run": run["id"]}, "!completed")
	c.expect("cancel_run", object{"run": run["id"]}, `"status":"cancelled"`)
}

func TestConnectionsShowNoSecret(t *testing.T) {
	const model = `connection Shop { host: "shop.example", secret: "FGC_TEST_TOKEN" }
extern block Get() -> data via http_get(url: "https://shop.example/") using Shop { return any }
flow Look() { Get() }
`
	c := connect(t, Options{}, nil)
	c.expect("connections", object{"text": model}, `"connected":false`, "FGC_TEST_TOKEN")
	t.Setenv("FGC_TEST_TOKEN", "hunter2")
	c.expect("connections", object{"text": model, "flow": "Look"}, `"connected":true`, "!hunter2")
	c.expect("connections", object{"text": model, "flow": "Lok"}, `"not_found"`)
}
