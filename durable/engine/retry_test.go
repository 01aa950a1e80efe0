package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

// mailing has no state, so none of its calls has an effect that the model can see.
const mailing = `id Order = 1
crashes 0
extern block Post(o: Order, n: 1..2) {}
extern block Ship(o: Order) { either {} or { fail down } or { fail timeout } }
flow Buy(o: Order) key o limit 1 {
  Post(o, 1)
  try { Ship(o) } catch { mark failed }
}
`

func TestARetryKeepsTheKeyOfAnUnclearCall(t *testing.T) {
	for reply, kept := range map[string]bool{
		`{"fail": "timeout"}`: true, `{"fail": "down", "unsure": true}`: true, `{"fail": "down"}`: false,
	} {
		w := newWorkshop(t, mailing)
		w.replies["Ship"] = reply
		run := w.run(durable.Failed)
		w.replies["Ship"] = `{"fail": "down"}`
		run = must(w.retry(run.ID, engine.Answer{}))
		must(w.retry(run.ID, engine.Answer{}))
		w.called("Post Ship Ship Ship")
		if (w.keys[1] == w.keys[2]) != kept || (w.keys[1] == w.keys[3]) != kept {
			t.Errorf("after %s the keys were %v", reply, w.keys)
		}
	}
}

func TestARetryAsksBeforeItDoesSomethingAgainInOtherWords(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"Post(o, 1)", "Post(o, 2)", "Post Ship Post Ship"},
		{"Post(", "Fetch(", "Post Ship Fetch Ship"},
	} {
		w := newWorkshop(t, mailing)
		w.replies["Ship"] = `{"fail": "down"}`
		run := w.run(durable.Failed)
		w.replies["Ship"] = ""
		w.edit(c.old, c.new)
		run, err := w.retry(run.ID, engine.Answer{})
		w.stands(run, err, durable.Frozen)
		w.called("Post Ship")
		run, err = w.Resume(background, run.ID, engine.Answer{})
		w.stands(run, err, durable.Completed)
		w.called(c.want)
	}
}

func TestARetryComputesAMendedFormulaAgain(t *testing.T) {
	text := strings.Replace(mailing, "  Post(o, 1)", "  if Large() { Post(o, 1) }", 1) +
		`extern block Large() -> bool via test(condition: "1 > 2") { either { return true } or { return false } }`
	w := newWorkshop(t, text)
	w.replies["Large"] = `{"output": false}`
	w.replies["Ship"] = `{"fail": "down"}`
	run := w.run(durable.Failed)
	run = must(w.retry(run.ID, engine.Answer{}))
	w.called("Large Ship Ship")
	w.replies["Large"] = `{"output": true}`
	w.edit("1 > 2", "2 > 1")
	must(w.retry(run.ID, engine.Answer{}))
	w.called("Large Ship Ship Large Post Ship")
}

func TestNoRunStartsWithAnArgumentThatItsCallWouldIgnore(t *testing.T) {
	var world commands
	dir := t.TempDir()
	e := open(t, dir, world.options(""))
	m := load(dir, "m.yaml", "entry: a\nnodes:\n- {id: a, step: command, args: {args: [clean], directory: build}}\n")
	_, err := e.Start(background, m, engine.Request{})
	if _, bad := errors.AsType[*compile.BadModel](err); !bad || !strings.Contains(err.Error(), "`directory`") {
		t.Errorf("got %v, after the calls %q", err, world.calls)
	}
}

func TestARequestKeyLeadsToTheRetry(t *testing.T) {
	w := newWorkshop(t, mailing)
	w.replies["Ship"] = `{"fail": "down"}`
	request := engine.Request{Input: []byte(`{"o": "a"}`), Key: "delivery"}
	failed := must(w.Start(background, w.model, request))
	w.replies["Ship"] = ""
	retried := must(w.retry(failed.ID, engine.Answer{}))
	if joined := must(w.Start(background, w.model, request)); joined.ID != retried.ID {
		t.Errorf("the request joins run %s, which is %s", joined.ID, joined.Status)
	}
}
