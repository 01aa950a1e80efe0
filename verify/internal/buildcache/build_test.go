package buildcache

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

const lamps = `id Lamp = 3
state { on: set[Lamp] }
action Light(l: Lamp) { on.add(l) }
invariant Few: len(on) <= 3
`

func compiled(t testing.TB, path, source string, options codegen.Options) *codegen.Program {
	t.Helper()
	checked, problems := load.Model(path, typecheck.Options{}, func(string) ([]byte, error) { return []byte(source), nil })
	if checked == nil {
		t.Fatal(problems.Err())
	}
	program, problems := codegen.Compile(checked, options)
	if program == nil {
		t.Fatal(problems.Err())
	}
	return program
}

// emptyCache returns the folder of explorers in a new cache.
func emptyCache(t *testing.T) string {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	root := filepath.Join(t.TempDir(), "my cäche")
	t.Setenv(cacheVariable, root)
	return filepath.Join(root, cacheFormat)
}

func namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func wantStates(t *testing.T, explorer, count string) {
	t.Helper()
	if output, err := exec.Command(explorer).CombinedOutput(); err != nil || !strings.Contains(string(output), count+" states") {
		t.Errorf("want %s states, got %v:\n%s", count, err, output)
	}
}

func TestBuildsAtOnceWhateverTheEnvironment(t *testing.T) {
	folder, model := emptyCache(t), compiled(t, "m.flow", lamps, codegen.Options{})
	for name, value := range map[string]string{
		"GOFLAGS": "-mod=vendor -race", "GOOS": "plan9", "GOARCH": "386", "GOWORK": filepath.Join(folder, "go.work"), "GO111MODULE": "off",
	} {
		t.Setenv(name, value)
	}
	if _, ok := Cached(model.Schema); ok {
		t.Fatal("an empty cache has an explorer")
	}
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if path, err := Build(t.Context(), model); err != nil {
				t.Error(err)
			} else {
				wantStates(t, path, "4")
			}
		})
	}
	runs.Wait()
	if path, ok := Cached(model.Schema); !ok || !slices.Equal(namesIn(folder), []string{filepath.Base(path)}) {
		t.Errorf("the cache holds %q, and Cached gives %q", namesIn(folder), path)
	}
}

func TestKeysDiffer(t *testing.T) {
	emptyCache(t)
	paths := map[string]bool{}
	for i, model := range []*codegen.Program{
		compiled(t, "m.flow", lamps, codegen.Options{}),
		compiled(t, "m.flow", lamps, codegen.Options{NoSymmetry: true}),
		compiled(t, "other.flow", lamps, codegen.Options{}),
		compiled(t, "m.flow", strings.Replace(lamps, "on.add", "on.remove", 1), codegen.Options{}),
	} {
		path, err := cachePath(model.Schema)
		if err != nil || paths[path] {
			t.Errorf("model %d has the key of another: %v", i, err)
		}
		paths[path] = true
	}
}

func TestInstallWithFallback(t *testing.T) {
	folder, model := emptyCache(t), compiled(t, "m.flow", lamps, codegen.Options{})
	model.Schema.Symmetry.Fragile = true
	t.Chdir(t.TempDir())
	name := "my explorer" + executableSuffix()
	if err := Install(t.Context(), model, name); err != nil {
		t.Fatal(err)
	}
	wantStates(t, "."+string(filepath.Separator)+name, "4")
	if !slices.Equal(namesIn("."), []string{name}) || len(namesIn(folder)) > 0 {
		t.Errorf("written: %q; cached: %q", namesIn("."), namesIn(folder))
	}
	for path, want := range map[string]string{".": "not a regular file", filepath.Join("missing", "x"): "cannot write in missing"} {
		if err := Install(t.Context(), model, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("installing at %s: got %v, want %q", path, err, want)
		}
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	folder, model := emptyCache(t), compiled(t, "m.flow", lamps, codegen.Options{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(cancelled, model); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled build gave %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Build(t.Context(), model); !errors.Is(err, ErrNoToolchain) {
		t.Errorf("a build without Go gave %v", err)
	}
	if left := namesIn(folder); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestTrim(t *testing.T) {
	folder := t.TempDir()
	for name, age := range map[string]time.Duration{
		"starting": 0, "recent": 2 * time.Minute, "old": time.Hour, "older": 2 * time.Hour,
		workPrefix + "busy": time.Minute, workPrefix + "killed": 2 * time.Hour,
	} {
		path := filepath.Join(folder, name)
		var err error
		if strings.HasPrefix(name, workPrefix) {
			err = os.Mkdir(path, 0o700)
		} else {
			err = os.WriteFile(path, make([]byte, 10), 0o600)
		}
		if err = errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		limit int64
		want  []string
	}{{25, []string{workPrefix + "busy", "recent", "starting"}}, {0, []string{workPrefix + "busy", "starting"}}} {
		if trim(folder, c.limit); !slices.Equal(namesIn(folder), c.want) {
			t.Errorf("within %d bytes kept %q, want %q", c.limit, namesIn(folder), c.want)
		}
	}
}

// TestWhatTheGoCommandIsAskedFor uses a go command that only says what it was given.
func TestWhatTheGoCommandIsAskedFor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	const script = `#!/bin/sh
[ "$1" = env ] && echo "$INSTALLED" && exit
echo "for $GOOS/$GOARCH" && cat go.mod && echo end && exit 1
`
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "go"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("GOOS", "darwin")
	t.Setenv("GOARCH", "arm64")
	model := compiled(t, "m.flow", lamps, codegen.Options{})
	for installed, want := range map[string]string{
		"go1.22.2":            "toolchain " + releaseOf(runtime.Version()) + "\nend",
		"go1.26.1 X:nodwarf5": "go " + oldestGo + "\nend",
	} {
		t.Setenv("INSTALLED", installed)
		err := Install(t.Context(), model, filepath.Join(folder, "explorer"))
		if err == nil || !strings.Contains(err.Error(), "for darwin/arm64") || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", installed, err, want)
		}
	}
}
