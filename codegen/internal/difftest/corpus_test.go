package difftest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/fgc/fgc/internal/flowtest"
)

// The models under testdata once told an engine from the oracle, or reach what the generator seldom does.
func TestKeptModelsAgreeWithTheOracle(t *testing.T) {
	for _, file := range flowtest.Files(t, "testdata") {
		t.Run(filepath.Base(file.Name), func(t *testing.T) {
			seen := tally{}
			if err := compare(file.Text, 10_000, seen); err != nil || seen["too large"] > 0 {
				t.Error(err, seen)
			}
		})
	}
}

// The generator's sequences seldom pass a word. These have cells on both sides of each boundary between words.
func TestWideSequencesAgreeWithTheOracle(t *testing.T) {
	for _, shape := range []struct{ bits, cells int }{{7, 10}, {15, 5}, {16, 9}, {21, 7}, {32, 5}, {40, 4}, {33, 9}, {62, 2}} {
		for _, kind := range []struct{ name, add, guard string }{{"bag", "add", "true"}, {"list", "push", "k > 0"}} {
			source := fmt.Sprintf(`model Wide
const Top = %d
const Cells = %d
state { before: 0..4, items: %s[0..Top, Cells], after: bool = true }
action Add(k: 0..2) when len(items) < Cells && %s { items.%s(if k == 2 { Top } else { k * (Top / 3) }) }
action Remove(x in items) { items.remove(x) }
action RemoveAbsent() { items.remove(5) }
invariant Untouched: before == 0 && after && !(5 in items)
`, uint64(1)<<shape.bits-1, shape.cells, kind.name, kind.guard, kind.add)
			seen := tally{}
			if err := compare(source, 10_000, seen); err != nil || seen["too large"] > 0 {
				t.Error(kind.name, shape, err, seen)
			}
		}
	}
}
