package temporal

// These tests need no server: they read the histories of one instance, before and after it continued as new.
// A change that makes them fail would strand the instances that are in flight.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
)

var recording = flag.Bool("record", false, "store the histories of the current format, on a server that has not had them")

const storedInstance = "Orders/stored"

func storedPath(format, execution int) string {
	return fmt.Sprintf("testdata/format%d-%d.json", format, execution)
}

func TestRecord(t *testing.T) {
	if !*recording {
		t.Skip("only with -record")
	}
	r, m := newRig(t, ClientOptions{ContinueAfter: 50}), load(orders)
	r.unique = "stored"
	r.serve(WorkerOptions{CallTimeout: time.Second, Handlers: handling(func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
		if call.Block == "Charge" && call.Attempt == 1 {
			<-ctx.Done()
			return durable.Reply{}, ctx.Err()
		} else if call.Block == "Ship" && call.Attempt < 5 {
			return durable.Reply{}, errors.New("the carrier is down")
		}
		return fulfil(ctx, call)
	}, "Charge", "Ship")})
	run := r.expect(r.Start(r.ctx, m, r.order()))(durable.Parked, "")
	sure(r.Signal(r.ctx, engine.Signal{Model: m, Action: "Approve", Input: r.order().Input}))
	retry := func() (*engine.Outcome, error) {
		frozen := sure(r.Status(r.ctx, storedInstance, run.ID))
		return r.Resume(r.ctx, storedInstance, run.ID, engine.Answer{Call: frozen.Call, Retry: true})
	}
	for range 3 {
		r.expect(retry())(durable.Frozen, "")
	}
	r.expect(retry())(durable.Completed, "")
	all := r.histories(storedInstance)
	host := sure(os.Hostname())
	for i, h := range all {
		must(os.WriteFile(storedPath(format, i), bytes.ReplaceAll(sure(protojson.Marshal(h)), []byte(host+":"), []byte("host:")), 0o644))
	}
}

// archive is a server that has only the stored histories.
type archive struct {
	client.Client
	histories [2]*historypb.History
}

func archiveOf(format int) (a archive) {
	for i := range a.histories {
		text := sure(os.ReadFile(storedPath(format, i)))
		a.histories[i] = sure(client.HistoryFromJSON(bytes.NewReader(text), client.HistoryJSONOptions{}))
	}
	return a
}

// stored edits the payloads of one of the executions of the oldest format.
func stored(edited int, replacements ...string) archive {
	a := archiveOf(oldestFormat)
	for _, event := range a.histories[edited].Events {
		payloads := slices.Concat(event.GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads(),
			event.GetMarkerRecordedEventAttributes().GetDetails()[sideEffectData].GetPayloads())
		for _, payload := range payloads {
			payload.Data = []byte(strings.NewReplacer(replacements...).Replace(string(payload.Data)))
		}
	}
	return a
}

func (a archive) GetWorkflowHistory(_ context.Context, _, id string, _ bool, _ enumspb.HistoryEventFilterType) client.HistoryEventIterator {
	if id == "" {
		return &events{a.histories[1].Events}
	} else if a.histories[0] == nil {
		return &events{}
	}
	return &events{a.histories[0].Events}
}

type events struct{ rest []*historypb.HistoryEvent }

func (e *events) HasNext() bool { return e.rest == nil || len(e.rest) > 0 }

func (e *events) Next() (next *historypb.HistoryEvent, _ error) {
	if e.rest == nil {
		return nil, serviceerror.NewNotFound("its retention has ended")
	}
	next, e.rest = e.rest[0], e.rest[1:]
	return next, nil
}

func (a archive) verify(head string) Verified {
	return sure(NewClient(a, ClientOptions{}).Verify(context.Background(), storedInstance, head))
}

func TestAStoredHistoryReplays(t *testing.T) {
	for version := oldestFormat; version <= format; version++ {
		a := archiveOf(version)
		for i, h := range a.histories {
			if err := replay(h); err != nil {
				t.Errorf("format %d, execution %d: %v", version, i, err)
			}
		}
		if v := a.verify(""); v.Problem != "" {
			t.Errorf("format %d: %+v", version, v)
		}
	}
	if err := replay(stored(0, "waits until", "is waiting for").histories[0]); err != nil {
		t.Errorf("with other wording: %v", err)
	}
	for message, replacements := range map[string][]string{
		"is not what the model gives": {`"charged":true`, `"charged":false`},
		"format 3":                    {`"format":1`, `"format":3`},
		"was checked":                 {`"source":{`, `"source":{"crashes":3,`},
	} {
		if err := replay(stored(0, replacements...).histories[0]); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: %v", replacements, err)
		}
	}
}

func TestVerifyFindsTampering(t *testing.T) {
	whole := stored(0).verify("")
	if whole.Problem != "" || whole.Entries < 20 {
		t.Fatalf("%+v", whole)
	}
	without := func(execution int, last bool) archive {
		a := stored(0)
		all := a.histories[execution].Events
		var markers []int
		for i, event := range all {
			if event.GetMarkerRecordedEventAttributes() != nil {
				markers = append(markers, i)
			}
		}
		gone := markers[1]
		if last {
			gone = markers[len(markers)-1]
		}
		a.histories[execution].Events = slices.Delete(all, gone, gone+1)
		return a
	}
	for name, c := range map[string]struct {
		archive
		problem string
	}{
		"an edited entry":       {stored(0, "paid", "owed"), "breaks the chain"},
		"a missing page":        {without(0, false), "breaks the chain"},
		"a cut execution":       {without(0, true), "continued with another"},
		"a cut tail":            {without(1, true), "no entry has the head"},
		"an edited carry":       {stored(1, `"crashes":1`, `"crashes":0`), "continued with another"},
		"a source that differs": {stored(1, `"source":{`, `"source":{"crashes":3,`), "was checked"},
	} {
		if v := c.verify(whole.Head); !strings.Contains(v.Problem, c.problem) {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestVerifySaysWhatRetentionHasDeleted(t *testing.T) {
	a := stored(0)
	whole, first := a.verify(""), ""
	must(NewClient(a, ClientOptions{}).Log(t.Context(), storedInstance, func(r durable.Record) error {
		first = cmp.Or(first, r.Hash)
		return nil
	}))
	a.histories[0] = nil
	if part := a.verify(whole.Head); part.Problem != "" || part.Missing == 0 || part.Missing >= whole.Entries || part.HeadAt != whole.Entries {
		t.Errorf("%+v, and with all executions %+v", part, whole)
	}
	if v := a.verify(first); !strings.Contains(v.Problem, "still has") {
		t.Errorf("a head that is gone: %+v", v)
	}
}
