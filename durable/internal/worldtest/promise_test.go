// Package worldtest tests the promise of execution: the properties of a model hold of all that fgc executes for it,
// taken together. It executes random models against a fake world, and evaluates their invariants on that world.
package worldtest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/fgc/fgc/durable"
)

var (
	firstSeed = flag.Int("first", 0, "the first seed")
	seedCount = flag.Int("seeds", defaultSeeds, "how many seeds to try")
)

const (
	defaultSeeds  = 30
	movesPerTrial = 120
)

// tally counts what the trials have exercised.
type tally map[string]int

// floors is the least that the default number of seeds must exercise. A test in which fgc refused everything would
// find no violation either.
var floors = tally{
	"answers":                            100,
	"answers delivered again":            50,
	"signals delivered again":            6,
	"calls killed":                       50,
	"calls of Charge":                    30,
	"calls of Sell":                      15,
	"calls of Ship":                      10,
	"calls of Export":                    2,
	"calls of Enter":                     7,
	"repeats that a key absorbed":        1,
	"edits":                              25,
	"log: migrated":                      4,
	"log: queued":                        15,
	"log: off_model":                     2,
	"orders served by a reused identity": 3,
	"refused: fails its check":           4,
	"refused: unsound-key":               5,
	"refused: world-guard":               1,
	"runs completed":                     125,
	"runs in a shared instance":          75,
	"runs in an instance of their own":   7,
	"runs in the instance of a key":      75,
}

func TestInvariantsHoldOfTheWorld(t *testing.T) {
	seeds := *seedCount
	if testing.Short() {
		seeds = 20
	}
	counts := tally{}
	for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { play(t, seed, counts) })
		})
		if !passed {
			t.Fatalf("to play it again, pass -first %d -seeds 1", seed)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[name], name)
	}
	for name, floor := range floors {
		if least := floor * (seeds / defaultSeeds); counts[name] < least {
			t.Errorf("%s: %d, want at least %d", name, counts[name], least)
		}
	}
}

func play(test *testing.T, seed int, counts tally) {
	t := &trial{
		T: test, dice: dice{rand.New(rand.NewPCG(uint64(seed), 15))}, world: newWorld(), tally: counts,
		dir: test.TempDir(), hot: orders[0], lostWith: map[callID]bool{},
	}
	t.climate = randomClimate(t.dice)
	t.open()
	defer t.close()
	// The author tries again until fgc accepts a model. What it has refused has left nothing in the store.
	for !t.save(randomDesign(t.dice)) {
		t.versions = nil
		t.sent = nil
		t.story = nil
	}
	if len(t.runs) == 0 {
		t.failf("the first start of a model that passed was refused")
	}
	for range movesPerTrial {
		t.settle()
		t.move()
	}
	t.settle()
	t.audit()
}

// audit verifies the logs, and counts how the runs were spread over instances.
func (t *trial) audit() {
	verdicts, err := t.engine.VerifyAll(t.Context())
	if err != nil {
		t.failf("%v", err)
	}
	for _, verdict := range verdicts {
		if verdict.Problem != "" {
			t.failf("the log of %s does not verify: %s", verdict.Instance, verdict.Problem)
		}
	}
	completed := map[string]bool{}
	for _, listed := range t.listRuns() {
		r := t.runWith(listed.ID)
		t.tally["runs "+string(listed.Status)]++
		switch listed.Instance {
		case durable.SharedName:
			t.tally["runs in a shared instance"]++
			if listed.Status == durable.Completed && r.order != "" {
				completed[r.order] = true
			}
		case r.id:
			t.tally["runs in an instance of their own"]++
		default:
			t.tally["runs in the instance of a key"]++
		}
	}
	t.tally["orders served by a reused identity"] += max(0, len(completed)-t.file().identities)
}
