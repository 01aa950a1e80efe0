package dryrun_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/runs/dryrun"
)

func TestDryRunLeavesLoops(t *testing.T) {
	m, err := compile.Read("m.flow", compile.Settings{}, func(string) ([]byte, error) {
		return []byte(`state { log: data append }
extern block Score() -> 0..3 { choose n in 0..3; return n }
law Good after Score: result > 1
extern block More() -> bool { log.push(any); either { fail busy } or { return true } or { return false } }
flow F() limit 1 { Score(); try { while More() {} } catch { mark failed } }`), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	again := durable.Reply{Output: []byte("true"), Data: map[string]json.RawMessage{"log": []byte("1")}}
	for _, c := range []struct {
		mocks  []durable.Reply
		status durable.Status
		log    string
	}{
		{nil, durable.Completed, "[{},{}]"},
		{[]durable.Reply{again, again, {Fail: "busy", Message: "no"}}, durable.Failed, `[1,1,"no"]`},
		{[]durable.Reply{again}, host.Interrupted, ""},
	} {
		outcome, err := dryrun.Script{Mocks: map[string][]durable.Reply{"More": c.mocks}}.Play(context.Background(), m)
		if err != nil {
			t.Fatal(err)
		}
		if log := string(outcome.State["log"]); outcome.Status != c.status || c.log != "" && log != c.log {
			t.Errorf("got %s with %.40s, want %s with %s", outcome.Status, log, c.status, c.log)
		}
	}
}
