package temporal

// The histories here were made by commit 7dfc037, and each has a run that is open.

import (
	"bytes"
	"os"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

func TestOpenRunsOfFormat1GoOn(t *testing.T) {
	for _, name := range []string{"parked", "frozen", "calling", "queued"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			instance := "Orders/" + name
			text := sure(os.ReadFile("testdata/format1-" + name + ".json"))
			events := sure(client.HistoryFromJSON(bytes.NewReader(text), client.HistoryJSONOptions{}))
			must(replay(events))
			old := newHistory(archive{histories: [2]*historypb.History{nil, events}}, nil, instance)
			a := audit{Verified: Verified{Instance: instance}}
			must(a.read(t.Context(), old))

			// A server takes no history from outside, so the instance goes on there as a restored one does.
			r := newRig(t, ClientOptions{})
			r.serve(WorkerOptions{LostAfter: 3 * time.Second, Handlers: handling(fulfil, "Charge", "Ship")})
			run := a.replay.Instance.Runs[0]
			b := sure(old.open(r.ctx, "")).beginning
			b.Carried = &carried{Instance: a.replay.Instance, Chain: a.replay.Chain, Runs: []runRow{{ID: run.ID}}}
			b.Follows = events.Events[0].GetWorkflowExecutionStartedEventAttributes().OriginalExecutionRunId
			sure(r.temporal.ExecuteWorkflow(r.ctx, client.StartWorkflowOptions{
				ID: instance, TaskQueue: r.options.TaskQueue,
				WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
			}, WorkflowType, pack(b).raw()))
			outcome := sure(r.Wait(r.ctx, instance, run.ID))
			if name == "frozen" {
				sure(r.Resume(r.ctx, instance, run.ID, host.Answer{Call: outcome.Call, Retry: true}))
			}
			if name != "queued" {
				input := pack(map[string]string{"o": name})
				sure(r.Signal(r.ctx, host.Signal{Instance: instance, Action: "Approve", Input: []byte(input)}))
			}
			r.expect(r.Wait(r.ctx, instance, run.ID))(durable.Completed, "")
			if v := sure(r.Verify(r.ctx, instance, a.Head)); v.Problem != "" {
				t.Errorf("%+v", v)
			}
		})
	}
}
