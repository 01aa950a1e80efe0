package difftest

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
)

var (
	firstSeed    = flag.Uint64("first", 0, "the first seed")
	seedCount    = flag.Uint64("seeds", 0, "how many models to generate; 0 for a quick run")
	mostStates   = flag.Int("states", 600, "skip a model with more states than this")
	mostFailures = flag.Int("failures", 1, "stop after this many kinds of failure")
	shrink       = flag.Bool("shrink", true, "cut a failing model down")
)

// quickSeeds is how many models a plain `go test` compares.
const quickSeeds = 400

func TestMain(m *testing.M) {
	// Little is live at any time, so by default a quarter of the time would go on collecting garbage.
	debug.SetGCPercent(500)
	// A crash or a timeout in any goroutine then shows the seed, which is a label.
	_ = os.Setenv("GODEBUG", os.Getenv("GODEBUG")+",tracebacklabels=1")
	os.Exit(m.Run())
}

func seeds(quick uint64) (all []uint64) {
	count := *seedCount
	if count == 0 && testing.Short() {
		count = quick / 10
	} else if count == 0 {
		count = quick
	}
	for i := range count {
		all = append(all, *firstSeed+i)
	}
	return all
}

func TestGeneratedModelsAgreeWithTheOracle(t *testing.T) {
	seen := tally{}
	failures := map[string]int{}
	all := seeds(quickSeeds)
	for _, seed := range all {
		source := Generate(seed)
		pprof.SetGoroutineLabels(pprof.WithLabels(t.Context(), pprof.Labels("seed", fmt.Sprint(seed))))
		err := compare(source, *mostStates, seen)
		if err == nil {
			continue
		}
		class := classOf(err)
		failures[class]++
		if failures[class] == 1 {
			t.Errorf("seed %d: %s", seed, shrunk(source, err))
		}
		if len(failures) == *mostFailures {
			break
		}
	}
	t.Log(seen, failures)
	if !t.Failed() && len(all) >= quickSeeds {
		seen.checkFloors(t, len(all))
	}
}

// shrunk reports a mismatch on as small a model as shows it.
func shrunk(source string, found error) string {
	class := classOf(found)
	// Dropping a declaration can bring these about by itself.
	unshrinkable := strings.HasPrefix(class, illTyped) || strings.HasPrefix(class, notLowered) || class == importsDiffer
	if !*shrink || unshrinkable {
		return fmt.Sprintf("%v\n%s", found, source)
	}
	source = Shrink(source, func(smaller string) bool {
		err := compare(smaller, *mostStates, tally{})
		if classOf(err) != class {
			return false
		}
		found = err
		return true
	})
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return fmt.Sprintf("%v\n%s", found, strings.Join(lines, "\n"))
}
