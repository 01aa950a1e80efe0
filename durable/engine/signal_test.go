package engine_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
)

func TestASignalWithARequestKeyCountsOnce(t *testing.T) {
	dir := t.TempDir()
	m := load(dir, "credit.flow", `state { credit: 0..3 }
action Credit(n: 1..3) when credit + n <= 3 { credit += n }`)
	e := open(t, dir, handling(succeed))
	credit := func(key, input string) (*engine.Signalled, error) {
		signal := engine.Signal{Model: m, Instance: "shop", Create: true, Action: "Credit", Input: []byte(input), Key: key}
		return e.Signal(background, signal)
	}
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { must(credit("first", `{"n": 1}`)) })
	}
	all.Wait()
	if _, err := credit("first", `{"n": 2}`); !errors.Is(err, durable.ErrBadInput) {
		t.Errorf("with another input: %v", err)
	}
	// A signal that is refused does not use up its key.
	if _, err := credit("second", `{"n": 3}`); !errors.Is(err, durable.ErrRefused) {
		t.Errorf("past the guard: %v", err)
	}
	// The guard is false for the repeat, which is no reason to refuse it.
	for _, repeated := range []bool{false, true} {
		if got := must(credit("second", `{"n":2}`)); got.Repeated != repeated || string(got.State["credit"]) != "3" {
			t.Errorf("got %+v, want credit 3 and repeated %v", got, repeated)
		}
	}
	verifies(t, e)
}
