package durable_test

import (
	"context"
	"errors"
	"testing"

	"github.com/fgc/fgc/durable"
)

func answer(run, call, reply string) durable.Event {
	return durable.Event{Kind: durable.Resume, Run: run, Answers: call, Reply: replyOf(reply)}
}

func retry(run, call string) durable.Event {
	return durable.Event{Kind: durable.Resume, Run: run, Answers: call, Retry: true}
}

func notMade(context.Context, *durable.Call) (durable.Reply, error) {
	return durable.Reply{}, durable.NotMade(errors.New("no route"))
}

func TestAnAnswerThatIsRepeatedAnswersNothingElse(t *testing.T) {
	const timeout = `{"fail": "timeout"}`
	for _, first := range []durable.Event{
		answer("a", "1.1", timeout), answer("a", "", timeout), retry("a", "1.1"), retry("a", ""),
	} {
		h := newHost(t, `crashes 0
extern block Send() { either { fail timeout } or {} }
flow F() limit 1 { for i in 1..2 { try { Send(); return } catch {} } }`)
		h.apply(start("a", "", ""))
		h.crash("a")
		h.apply(first)
		h.crash("a")
		run := h.in.Run("a")
		if run.Key() != "a-1" {
			t.Errorf("the key is %s", run.Key())
		}
		h.refuses(first, durable.ErrRefused, "stands at call "+run.CallName())
		h.apply(answer("a", run.CallName(), `{}`))
		h.is("a", durable.Completed, "")
	}
}

func TestAnUnnamedAnswerIsRefusedOnceALostCallHasBeenRepeated(t *testing.T) {
	h := paying(t, 1, "")
	h.crash("a")
	h.reply("a", `{"output": false}`)
	h.crash("a")
	h.refuses(answer("a", "", `{}`), durable.ErrRefused, "must name its call")
}

func TestACallThatWasNeverMadeHasNoReply(t *testing.T) {
	h := paying(t, 0, "")
	h.answer("a", notMade)
	for _, call := range []string{"", "1.1"} {
		h.refuses(answer("a", call, `{"output": false}`), durable.ErrRefused, "never made")
	}
}
