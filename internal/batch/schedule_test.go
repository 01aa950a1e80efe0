package batch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// TestModelsThatShareAFileRunSideBySide is also what takes the race detector through the shared trees and the
// schedule. The commands themselves are tested by the scripts of cmd/fgc.
func TestModelsThatShareAFileRunSideBySide(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	folder := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("shared.flow", "const N = 1\nstate { n: 0..N }\naction Up() when n < N { n += 1 }")
	var want []string
	for most := 1; most <= 4; most++ {
		name := fmt.Sprintf("m%d.flow", most)
		write(name, fmt.Sprintf("import \"shared.flow\"\ninvariant Low: n <= %d", most))
		for n := 1; n <= 3; n++ {
			want = append(want, fmt.Sprintf("%s N=%d %s", name, n, report.VerdictOf(n > most, false, false)))
		}
	}

	var cache fileCache
	c := &Command{Load: verify.Load}
	c.Source.Read = cache.read
	c.Source.Parser = cache.parse
	c.Source.Defines = map[string]string{"N": "1,2,3"}
	c.Search.Engine = verify.Interpreted
	c.Work = func(ctx context.Context, m *verify.Model, options verify.Options) (Outcome, error) {
		// One model outlasts its turn beside the others, so that it has to begin again alone.
		if _, shared := ctx.Deadline(); shared && filepath.Base(m.Source.Path) == "m2.flow" {
			<-ctx.Done()
			return Outcome{Verdict: report.Incomplete}, nil
		}
		r, err := m.Run(ctx, options)
		if err != nil {
			return Outcome{}, err
		}
		return Outcome{Verdict: r.Verdict}, nil
	}
	p, err := c.plan([]string{folder})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	c.runAll(t.Context(), p.jobs, func(r *result) {
		got = append(got, fmt.Sprintf("%s %s %s", filepath.Base(r.path), r.settings(), r.Verdict))
	})
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
