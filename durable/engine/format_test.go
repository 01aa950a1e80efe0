package engine_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/engine"
)

// releasedStore unpacks a store that testdata/format1/make.sh made, and returns the folder that holds its .fgc.
func releasedStore(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	packed := must(os.ReadFile(filepath.Join("testdata", "format1", name+".db.gz")))
	content := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
	must(0, os.Mkdir(filepath.Dir(database(dir)), 0o700))
	must(0, os.WriteFile(database(dir), content, 0o600))
	return dir
}

// commands stands in for the commands of the released stores, and notes each call.
type commands struct {
	sync.Mutex
	calls []string
}

func (c *commands) options(auditKey string) engine.Options {
	options := engine.Options{Handlers: bind.Registry{}, AuditKey: []byte(auditKey), Relaxed: true}
	options.Handlers.Handle("command", func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		c.Lock()
		defer c.Unlock()
		c.calls = append(c.calls, fmt.Sprintf("%s %s attempt %d", call.Block, call.Key, call.Attempt))
		return durable.Reply{Output: json.RawMessage(`"new"`)}, nil
	})
	return options
}

// standings lists and shows every run, oldest first.
func standings(t *testing.T, e *engine.Engine) (lines []string) {
	t.Helper()
	for _, run := range slices.Backward(must(e.Runs(engine.Filter{}))) {
		shown := must(e.Show(run.ID))
		if shown.Status != run.Status || len(shown.Entries) == 0 {
			t.Errorf("run %+v is shown as %s, with %d entries", run, shown.Status, len(shown.Entries))
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(run.Flow, run.Request, run.Status, run.Freeze)), " "))
	}
	return lines
}

var releasedRuns = []string{
	"Sell sell completed completed",
	"Sell sell failed failed",
	"Sell sell parked parked",
	"Sell sell cancelled cancelled",
	"Sell sell unknown frozen unknown",
	"Sell sell junk frozen junk",
	"Sell sell queued frozen unknown",
	"Sell sell interrupted interrupted",
	"Get completed",
	"Get interrupted",
	"Get frozen not_made",
	"Enter cancelled",
	"Enter frozen violation",
}

// takeToItsEnd does what a person would about each thing that stops a run of the released stores.
func takeToItsEnd(e *engine.Engine, id string) *engine.Outcome {
	for range 5 {
		run := must(e.Show(id))
		switch {
		case run.Status.Ended():
			return run
		case run.Status == durable.Parked:
			input := fmt.Appendf(nil, `{"o": %q}`, run.Instance)
			must(e.Signal(background, engine.Signal{Run: id, Action: "Approve", Input: input}))
		case run.Freeze == durable.Violation:
			must(e.Cancel(background, id))
		case run.Freeze == durable.InvalidReply:
			must(e.Resume(background, id, engine.Answer{Reply: &durable.Reply{Output: json.RawMessage(`"by hand"`)}}))
		default:
			must(e.Resume(background, id, engine.Answer{Retry: run.Freeze == durable.Unknown}))
		}
	}
	panic("run " + id + " does not end")
}

func TestTheRunsOfAFormat1StoreGoOn(t *testing.T) {
	var world commands
	e := open(t, releasedStore(t, "plain"), world.options(""))
	verifies(t, e)
	if got := standings(t, e); !slices.Equal(got, releasedRuns) {
		t.Fatalf("got %q", got)
	}

	long := `"` + strings.Repeat("long ", 80) + `"`
	want := []struct {
		status durable.Status
		data   string
		// calls has the block, number and attempt of each call that is left to make.
		calls []string
	}{
		{durable.Completed, `[{"ok":true},` + long + `,{"ok":true}]`, nil},
		{durable.Failed, `[]`, nil},
		{durable.Completed, `[{"ok":true},{"a":"<b>"},` + long + `,"new"]`, []string{"Ship -2 attempt 1"}},
		{durable.Cancelled, `[{"ok":true}]`, nil},
		{durable.Completed, `["new","new"]`, []string{"Charge -1 attempt 2", "Ship -2 attempt 1"}},
		{durable.Completed, `["by hand","new"]`, []string{"Ship -2 attempt 1"}},
		{durable.Completed, `["first",` + long + `,"new","new"]`, []string{"Charge -1 attempt 2", "Ship -2 attempt 1"}},
		{durable.Completed, `["new","new"]`, []string{"Charge -1 attempt 2", "Ship -2 attempt 1"}},
		{durable.Completed, `{"ok":true}`, nil},
		{durable.Completed, `"new"`, []string{"Fetch -1 attempt 2"}},
		{durable.Completed, `"new"`, []string{"Fetch -1 attempt 2"}},
		{durable.Cancelled, ``, nil},
		{durable.Cancelled, ``, nil},
	}
	runs := must(e.Runs(engine.Filter{}))
	slices.Reverse(runs)
	for i, run := range runs {
		world.calls = nil
		ended := takeToItsEnd(e, run.ID)
		data := string(ended.State["notes"]) + string(ended.State["page"])
		calls := strings.ReplaceAll(fmt.Sprint(world.calls), run.ID, "")
		if ended.Status != want[i].status || data != want[i].data || calls != fmt.Sprint(want[i].calls) {
			t.Errorf("%s: got %s with %s, after the calls %s", releasedRuns[i], ended.Status, data, calls)
		}
	}
	verifies(t, e)
}

func TestARequestKeyOfFormat1StillJoinsItsRun(t *testing.T) {
	var world commands
	dir := releasedStore(t, "plain")
	e := open(t, dir, world.options(""))
	m := load(dir, "shop.flow", string(must(os.ReadFile("testdata/format1/shop.flow"))))
	runs := must(e.Runs(engine.Filter{}))
	joined := must(e.Start(background, m, engine.Request{Input: []byte(`{"o": "completed"}`), Key: "sell completed"}))
	if joined.ID != runs[len(runs)-1].ID || len(world.calls) > 0 {
		t.Errorf("got run %s, and the calls %q", joined.ID, world.calls)
	}
}

func TestAFormat1StoreWithAnAuditKeyGoesOn(t *testing.T) {
	var world commands
	e := open(t, releasedStore(t, "keyed"), world.options("secret"))
	verifies(t, e)
	for _, run := range must(e.Runs(engine.Filter{})) {
		if ended := takeToItsEnd(e, run.ID); ended.Status != durable.Completed {
			t.Errorf("got %+v", ended.Run)
		}
	}
	if len(world.calls) != 1 {
		t.Errorf("got the calls %q", world.calls)
	}
	verifies(t, e)
}

func formatOf(db *sql.DB) (version int) {
	must(0, db.QueryRow("PRAGMA user_version").Scan(&version))
	return version
}

func TestAStoreIsNotMigratedUnderAnOlderProgram(t *testing.T) {
	dir := releasedStore(t, "plain")
	withDatabase(dir, func(older *sql.DB) {
		formatOf(older) // This opens the connection.
		_, err := engine.Open(filepath.Dir(database(dir)), engine.Options{})
		if !strings.Contains(fmt.Sprint(err), "has it open") || formatOf(older) != 1 {
			t.Errorf("got %v, and format %d", err, formatOf(older))
		}
	})
	open(t, dir, engine.Options{})
	withDatabase(dir, func(db *sql.DB) {
		if formatOf(db) != 2 {
			t.Errorf("got format %d", formatOf(db))
		}
	})
}

func TestAMigrationThatFailsLeavesFormat1(t *testing.T) {
	dir := releasedStore(t, "plain")
	withDatabase(dir, statements("CREATE INDEX wakeups_by_due ON runs (flow)"))
	before := must(os.ReadFile(database(dir)))
	_, err := engine.Open(filepath.Dir(database(dir)), engine.Options{})
	if err == nil || !bytes.Equal(before, must(os.ReadFile(database(dir)))) {
		t.Errorf("got %v, or the file was changed", err)
	}
}
