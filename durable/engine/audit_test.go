package engine_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

func database(dir string) string { return filepath.Join(dir, ".fgc", sqlite.File) }

func withDatabase(dir string, use func(*sql.DB)) {
	db := must(sql.Open("sqlite", database(dir)))
	defer db.Close()
	use(db)
}

func statements(text string) func(*sql.DB) { return func(db *sql.DB) { must(db.Exec(text)) } }

// editSnapshot changes the only instance's snapshot, and mends its checksum.
func editSnapshot(db *sql.DB, old, replacement string) {
	var body []byte
	must(0, db.QueryRow("SELECT snapshot FROM instances").Scan(&body))
	if !bytes.Contains(body, []byte(old)) {
		panic("the snapshot lacks " + old)
	}
	body = bytes.Replace(body, []byte(old), []byte(replacement), 1)
	must(db.Exec("UPDATE instances SET snapshot = ?, crc = ?", body, crc32.ChecksumIEEE(body)))
}

// rehashed edits the entries as somebody would who knows the format and has no key.
func rehashed(old, replacement string) func(*sql.DB) {
	return func(db *sql.DB) {
		var was string
		head := durable.NewChain("Pay/order 1", nil).Head
		for seq := 1; ; seq++ {
			var body []byte
			if db.QueryRow("SELECT body, hash FROM entries WHERE key & 255 = ?", seq).Scan(&body, &was) != nil {
				break
			}
			body = bytes.ReplaceAll(body, []byte(old), []byte(replacement))
			head = fmt.Sprintf("%x", sha256.Sum256(append([]byte(head+"\n"), body...)))
			must(db.Exec("UPDATE entries SET body = ?, hash = ? WHERE key & 255 = ?", body, head, seq))
		}
		editSnapshot(db, was, head)
	}
}

func TestATamperedLogIsCaught(t *testing.T) {
	const swap = "UPDATE entries SET key = key & 255 WHERE key & 255 IN (3, 4); UPDATE entries SET key = (1 << 32) + 7 - key WHERE key < 255"
	backdated := rehashed(`"at":"2`, `"at":"1`)
	for name, c := range map[string]struct {
		tamper    func(*sql.DB)
		key, head bool
		want      string
	}{
		"untouched":           {func(*sql.DB) {}, true, true, ""},
		"edited":              {statements(`UPDATE entries SET body = replace(body, 'false', 'true')`), false, false, "entry 4 breaks the chain"},
		"reordered":           {statements(swap), false, false, "entry 3 breaks the chain"},
		"a hole":              {statements("DELETE FROM entries WHERE key & 255 = 2"), false, false, "entry 2 breaks the chain"},
		"cut inside an event": {statements("DELETE FROM entries WHERE key & 255 > 6"), false, false, "entry 7 is missing"},
		"cut between events":  {statements("DELETE FROM entries WHERE key & 255 > 5"), false, false, "it was cut"},
		"emptied":             {statements("DELETE FROM entries"), false, false, "entry 1 is missing"},
		"rehashed output":     {rehashed(`"output":false`, `"output":true`), false, false, "entry 4 is not what the model gives"},
		"rehashed reply":      {rehashed(`{"receipt":7}`, `{"receipt":8}`), false, false, "stored state is not"},
		"rehashed, with head": {backdated, false, true, "no entry has the head"},
		"rehashed, with key":  {backdated, true, false, "entry 1 breaks the chain"},
		"a run's status":      {statements("UPDATE runs SET status = 'aborted'"), false, false, "stored runs are not"},
		"the state":           {func(db *sql.DB) { editSnapshot(db, `"states":[[`, `"states":[[1`) }, false, false, "stored state is not"},
		"a payload":           {statements(`UPDATE instances SET snapshot = replace(snapshot, ':7}', ':8}')`), false, false, "fails its checksum"},
		"the source":          {statements(`UPDATE models SET source = replace(source, '"files"', '"crashes":1,"files"')`), false, false, "does not have its hash"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, options, head := t.TempDir(), handling(succeed), ""
			if c.key {
				options.AuditKey = []byte("secret")
			}
			outcome := must(open(t, dir, options).Start(background, load(dir, "pay.flow", pay), order("Pay", 1)))
			if withDatabase(dir, c.tamper); c.head {
				head = outcome.Head
			}
			if got := must(open(t, dir, options).Verify(outcome.ID, head)).Problem; (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAKeyedInstanceNeedsItsKey(t *testing.T) {
	dir, keyed := t.TempDir(), handling(succeed)
	keyed.AuditKey = []byte("secret")
	m, with, without := load(dir, "pay.flow", pay), open(t, dir, keyed), open(t, dir, handling(succeed))
	first, second := must(with.Start(background, m, order("Pay", 1))), must(without.Start(background, m, order("Pay", 2)))
	if _, err := without.Start(background, m, order("Pay", 1)); !strings.Contains(fmt.Sprint(err), "has an audit key") {
		t.Errorf("got %v", err)
	}
	if must(without.Verify(first.ID, "")).Problem == "" || must(with.Verify(second.ID, "")).Problem == "" {
		t.Error("a log verifies without its own key")
	}
}

func TestADamagedStoreIsLeftAlone(t *testing.T) {
	overwrite := func(from int) func(string) {
		return func(dir string) {
			content := must(os.ReadFile(database(dir)))
			copy(content[from:], bytes.Repeat([]byte("junk"), len(content)))
			must(0, os.WriteFile(database(dir), content, 0o600))
		}
	}
	run := func(text string) func(string) { return func(dir string) { withDatabase(dir, statements(text)) } }
	for name, c := range map[string]struct {
		damage func(dir string)
		want   string
	}{
		"header":    {overwrite(0), "is damaged"},
		"pages":     {overwrite(4096), "is damaged"},
		"truncated": {func(dir string) { must(0, os.Truncate(database(dir), 5000)) }, "is damaged"},
		"emptied":   {func(dir string) { must(0, os.Truncate(database(dir), 0)) }, "is damaged"},
		"snapshot":  {run(`UPDATE instances SET snapshot = replace(snapshot, '[[', '[[1')`), "is damaged"},
		"newer":     {run("PRAGMA user_version = 99"), "use a newer fgc"},
		"foreign":   {run("PRAGMA application_id = 1"), "other program's"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			m, e := load(dir, "pay.flow", pay), open(t, dir, handling(succeed))
			must(e.Start(background, m, order("Pay", 1)))
			must(0, e.Close())
			c.damage(dir)
			before := must(os.ReadFile(database(dir)))
			e, err := engine.Open(filepath.Join(dir, ".fgc"), handling(succeed))
			if err == nil {
				_, err = e.Start(background, m, order("Pay", 1))
				e.Close()
			}
			if !strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, sqlite.ErrDamaged) != (c.want == "is damaged") {
				t.Errorf("got %v", err)
			}
			if !bytes.Equal(before, must(os.ReadFile(database(dir)))) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestAStateThatIsPackedAnotherWayIsRebuiltFromTheLog(t *testing.T) {
	dir := t.TempDir()
	m, e := load(dir, "pay.flow", pay), open(t, dir, handling(succeed))
	must(e.Start(background, m, order("Pay", 1)))
	parked := must(e.Start(background, m, order("Deliver", 1)))
	withDatabase(dir, func(db *sql.DB) {
		editSnapshot(db, `"layout":"`, `"layout":"older `)
		editSnapshot(db, `"states":[[`, `"states":[[0],[`)
	})
	result := must(e.Signal(background, engine.Signal{Run: parked.ID, Input: order("", 1).Input}))
	if result.Runs[0].Status != durable.Completed || string(result.State["receipt"]) != `{"receipt":7}` {
		t.Errorf("got %+v", result)
	}
	verifies(t, e)
}
