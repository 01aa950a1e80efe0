package engine_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// gathering holds an early version of its array across later pushes, and across a stop at Await.
const gathering = `model Gather
crashes 0
state { log: data append, last: data, early: data, go: bool }
extern block Fetch() { log.push(any); last = any }
block Log() -> data { return log }
block Await() when go patient {}
block Keep(d: data) { early = d }
action Go() { go = true }
flow Gather() limit 1 {
  Fetch(); Fetch(); Fetch()
  let held = Log()
  Fetch(); Await(); Fetch(); Keep(held); Fetch()
}
`

// gather runs that model with elements of a size, up to Await. It returns the run, and the elements that it will get.
func gather(t *testing.T, dir string, size int) (e *engine.Engine, id string, elements []string) {
	t.Helper()
	for i := range 6 {
		elements = append(elements, fmt.Sprintf(`"%0*d"`, size, i))
	}
	e = open(t, dir, handling(func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		return durable.Reply{Output: json.RawMessage(elements[call.Number-1])}, nil
	}))
	return e, must(e.Start(background, load(dir, "gather.flow", gathering), engine.Request{})).ID, elements
}

func TestEachElementOfAnArrayIsStoredOnce(t *testing.T) {
	for _, size := range []int{1, 50, 70, 1000} {
		dir := t.TempDir()
		e, id, elements := gather(t, dir, size)
		must(e.Signal(background, engine.Signal{Run: id}))
		state := must(e.Show(id)).State
		if string(state["log"]) != "["+strings.Join(elements, ",")+"]" ||
			string(state["early"]) != "["+strings.Join(elements[:3], ",")+"]" {
			t.Errorf("size %d: got %s and %s", size, state["log"], state["early"])
		}
		verifies(t, e)
		withDatabase(dir, func(db *sql.DB) {
			var stored int
			must(0, db.QueryRow("SELECT coalesce(sum(length(body)), 0) FROM payloads").Scan(&stored))
			if stored > len(state["log"])+len(state["last"]) {
				t.Errorf("size %d: the payloads take %d bytes", size, stored)
			}
		})
	}
}

func TestAnArrayThatLacksAnElementIsDamage(t *testing.T) {
	for _, damage := range []string{
		"DELETE FROM payloads",
		"DELETE FROM payloads WHERE key = (SELECT min(key) FROM payloads)",
		"UPDATE payloads SET previous = 0",
		"UPDATE payloads SET previous = (SELECT min(key) & 0xffffffff FROM payloads) WHERE previous > 0",
	} {
		dir := t.TempDir()
		e, id, _ := gather(t, dir, 1000)
		withDatabase(dir, statements(damage))
		if _, err := e.Show(id); !errors.Is(err, sqlite.ErrDamaged) {
			t.Errorf("%s: got %v", damage, err)
		}
	}
}

func TestAnArrayThatIsRebuiltFromTheLogGrowsOn(t *testing.T) {
	dir := t.TempDir()
	e, id, elements := gather(t, dir, 1000)
	withDatabase(dir, func(db *sql.DB) { editSnapshot(db, `"layout":"`, `"layout":"older `) })
	must(e.Signal(background, engine.Signal{Run: id}))
	if got := must(e.Show(id)).State["log"]; string(got) != "["+strings.Join(elements, ",")+"]" {
		t.Errorf("got %s", got)
	}
	verifies(t, e)
}
