package temporal

import (
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

func TestASignalWithARequestKeyCountsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, ClientOptions{})
	r.serve(WorkerOptions{})
	m := fromText("state { credit: 0..3 }\naction Credit(n: 1..3) when credit + n <= 3 { credit += n }")
	credit := func(key, input string) (*host.Signalled, error) {
		signal := host.Signal{Model: m, Instance: r.unique, Create: true, Action: "Credit", Input: []byte(input), Key: key}
		return r.Signal(r.ctx, signal)
	}
	for _, repeated := range []bool{false, true} {
		if got := sure(credit("first", `{"n": 1}`)); got.Repeated != repeated || string(got.State["credit"]) != "1" {
			t.Errorf("got %s, want credit 1 and repeated %v", pack(got), repeated)
		}
	}
	r.refused(credit("first", `{"n": 2}`))(durable.ErrBadInput, "request key")
	sure(credit("second", `{"n": 2}`))
	if got := sure(credit("first", `{"n":1}`)); !got.Repeated || string(got.State["credit"]) != "3" {
		t.Errorf("got %s, want a repeat with credit 3", pack(got))
	}
}
