//go:build linux

package engine_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/fgc/fgc/durable/engine"
)

// lockDown takes the right to write a folder from the calling test, until it ends.
func lockDown(t *testing.T, dir string) {
	t.Helper()
	setModes := func(mode fs.FileMode) {
		must(0, filepath.Walk(dir, func(path string, _ fs.FileInfo, _ error) error { return os.Chmod(path, mode) }))
	}
	must(0, os.Chmod(filepath.Dir(dir), 0o755))
	setModes(0o555)
	t.Cleanup(func() { setModes(0o700) })
	if os.Getuid() != 0 {
		return
	}
	// Modes do not bind root, so the test's own thread becomes nobody.
	runtime.LockOSThread()
	become := func(user uintptr) {
		if _, _, errno := syscall.RawSyscall(syscall.SYS_SETRESUID, user, user, 0); errno != 0 {
			t.Skip("cannot give up root's rights:", errno)
		}
	}
	become(65534)
	t.Cleanup(func() { become(0) })
}

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // A folder has none.
		files[entry.Name()] = string(content)
	}
	return files
}

func TestAReadOnlyStoreCanBeRead(t *testing.T) {
	// Each case has the files that a copy of a store has, and says whether the original was migrated and still open.
	for name, c := range map[string]struct {
		migrated, open bool
		suffixes       []string
	}{
		"format 1":        {false, false, []string{""}},
		"closed":          {true, false, []string{""}},
		"killed":          {true, true, []string{"", "-wal", "-shm"}},
		"without its shm": {true, true, []string{"", "-wal"}},
	} {
		t.Run(name, func(t *testing.T) {
			var world commands
			original := releasedStore(t, "plain")
			want := slices.Clone(releasedRuns)
			if c.migrated {
				e := open(t, original, world.options(""))
				must(e.Cancel(background, must(e.Runs(engine.Filter{}))[0].ID))
				want[len(want)-1] = "Enter cancelled"
				if !c.open {
					must(0, e.Close())
				}
			}
			dir := t.TempDir()
			store := filepath.Dir(database(dir))
			must(0, os.Mkdir(store, 0o700))
			for _, suffix := range c.suffixes {
				must(0, os.WriteFile(database(dir)+suffix, must(os.ReadFile(database(original)+suffix)), 0o600))
			}
			before := filesIn(store)
			lockDown(t, dir)

			e := open(t, dir, world.options(""))
			verifies(t, e)
			if got := standings(t, e); !slices.Equal(got, want) {
				t.Errorf("got %q", got)
			}
			_, err := e.Recover(background)
			if !strings.Contains(fmt.Sprint(err), "read-only") || len(world.calls) > 0 {
				t.Errorf("got %v, and the calls %q", err, world.calls)
			}
			must(0, e.Close())
			if !maps.Equal(before, filesIn(store)) {
				t.Error("the store was changed")
			}
		})
	}
}
