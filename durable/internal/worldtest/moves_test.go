package worldtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
)

// orders has more strings than any model has identities.
var orders = []string{"A", "B", "C", "D", "E", "F", "G", "H"}

// climate says how often each kind of trouble comes. It differs by trial, as some faults need much of one kind and
// would be hidden by another.
type climate struct {
	// These are weights of moves.
	kills, signals, edits int
	// These are percentages.
	timeouts, resets, newOrders, signalsToRuns int
}

func randomClimate(d dice) climate {
	return climate{
		kills: pick(d, 0, 4, 15), signals: pick(d, 8, 20, 40), edits: pick(d, 0, 0, 1, 4),
		timeouts: pick(d, 20, 50), resets: pick(d, 0, 8, 30), newOrders: pick(d, 5, 15, 50),
		signalsToRuns: pick(d, 0, 10, 50),
	}
}

// move makes one random move.
func (t *trial) move() {
	if t.chance(t.newOrders) {
		t.hot = pick(t.dice, orders...)
	}
	moves := []struct {
		weight int
		play   func()
	}{
		{30 * min(len(t.inFlight), 3), t.advanceCall},
		{t.kills * min(len(t.inFlight), 2), t.kill},
		{12, func() { _ = t.start() }}, // A refusal is always safe.
		{t.signals * min(len(t.file().actions), 2) / 2, t.act},
		{30 * min(t.troubles, 1), t.attend},
		{2, t.attend},
		{4, t.deliverAgain},
		{t.edits, t.edit},
		{1, t.cancel},
	}
	total := 0
	for _, m := range moves {
		total += m.weight
	}
	drawn := t.IntN(total)
	for _, m := range moves {
		if drawn < m.weight {
			m.play()
			return
		}
		drawn -= m.weight
	}
}

// order draws an order for a flow or one of its actions, and returns it with the input that names it.
func (t *trial) order(f flow) (order string, input []byte) {
	if f.anonymous {
		return "", nil
	}
	order = pick(t.dice, t.hot, t.hot, pick(t.dice, orders...))
	return order, fmt.Appendf(nil, `{"o": %q}`, order)
}

// deliver sends something now, and keeps it to be sent again.
func (t *trial) deliver(send func()) {
	t.sent = append(t.sent, send)
	send()
}

// deliverAgain repeats one of the latest requests, signals and answers.
func (t *trial) deliverAgain() {
	t.note("again:")
	pick(t.dice, t.sent[max(0, len(t.sent)-6):]...)()
}

func (t *trial) requestKey() string { return fmt.Sprint("request ", len(t.sent)) }

func (t *trial) start() (err error) {
	f := pick(t.dice, t.file().flows...)
	order, input := t.order(f)
	request := engine.Request{Flow: f.name, Input: input, Key: t.requestKey()}
	t.deliver(func() {
		file := t.file()
		request.Accepted = func(id string) { t.accept(&run{model: file.model, id: id, order: order, flow: f.name}) }
		err = t.spawn(fmt.Sprintf("%s starts %s(%s)", request.Key, f.name, order), func(ctx context.Context) error {
			_, err := t.engine.Start(ctx, file.compiled, request)
			return err
		})
	})
	return err
}

func (t *trial) accept(r *run) {
	if t.runWith(r.id) != nil {
		return
	}
	r.number = len(t.runs) + 1
	if r.speaksOfOneRun() {
		r.order = fmt.Sprint("run ", r.number)
	}
	t.runs = append(t.runs, r)
	t.note("run %d is accepted", r.number)
}

// act has a person do something. It counts once, from when fgc has first taken its signal.
func (t *trial) act() {
	file := t.file()
	a := pick(t.dice, file.actions...)
	order, input := t.order(a.flow)
	signal := engine.Signal{Action: a.name, Input: input, Key: t.requestKey(), Create: t.chance(75)}
	address := "the file"
	if file.speaksOfOneRun() || t.chance(t.signalsToRuns) {
		to := pick(t.dice, t.runs...)
		signal.Run = to.id
		address = fmt.Sprint("run ", to.number)
		if file.speaksOfOneRun() {
			order = to.order
		}
	}
	if a.unobserved {
		t.note("%s(%s) happens", a.name, order)
		a.effect(t.about(file.model, order))
		return
	}
	taken := false
	t.deliver(func() {
		if signal.Run == "" {
			signal.Model = t.file().compiled
		}
		what := fmt.Sprintf("%s signals %s(%s) to %s", signal.Key, a.name, order, address)
		err := t.spawn(what, func(ctx context.Context) error {
			_, err := t.engine.Signal(ctx, signal)
			return err
		})
		if taken {
			t.tally["signals delivered again"]++
		} else if err == nil {
			taken = true
			a.effect(t.about(file.model, order))
		}
	})
}

// advanceCall lets a call arrive or return, or has the network fail it.
func (t *trial) advanceCall() {
	c := pick(t.dice, t.inFlight...)
	switch {
	case c.timesOut && t.chance(t.timeouts):
		t.end(c, "times out", result{reply: durable.Reply{Fail: "timeout", Unsure: true}})
	case t.chance(t.resets):
		t.end(c, "is cut off", result{err: errors.New("the connection was reset")})
	case c.reply != nil:
		t.end(c, "returns", result{reply: *c.reply})
	case t.chance(4):
		t.end(c, "is not made", result{err: durable.NotMade(errors.New("the connection was refused"))})
	default:
		t.arrive(c)
	}
}

func (t *trial) end(c *call, how string, r result) {
	t.note("%s %s", c, how)
	if r.err != nil || r.reply.Fail != "" {
		t.troubles++
	}
	t.inFlight = slices.DeleteFunc(t.inFlight, func(other *call) bool { return other == c })
	c.result <- r
}

// kill ends the process that is making some call, or now and then all of them. A call whose context has ended gets no
// result in the store and its lease ends, which is what the death of a process leaves.
func (t *trial) kill() {
	if t.chance(10) {
		t.note("every process is killed")
		t.close()
		t.open()
		return
	}
	c := pick(t.dice, t.inFlight...)
	if c.reply == nil && t.chance(40) {
		t.arrive(c)
	}
	c.ctx.Value(processKey{}).(*process).kill()
}

// attend has an operator look after a run that is interrupted or frozen.
func (t *trial) attend() {
	runs := t.listRuns()
	runs = slices.DeleteFunc(runs, func(r engine.Run) bool {
		return r.Status != engine.Interrupted && r.Status != durable.Frozen
	})
	if len(runs) == 0 {
		t.troubles = 0
		return
	}
	r := pick(t.dice, runs...)
	switch {
	case r.Status == engine.Interrupted && t.chance(50):
		_ = t.spawn("the operator recovers all runs", func(ctx context.Context) error {
			_, err := t.engine.Recover(ctx)
			return err
		})
	case t.runWith(r.ID).answerAgain != nil && t.chance(40):
		t.note("again:")
		t.runWith(r.ID).answerAgain()
	case r.Call != "":
		t.answer(r)
	default:
		_ = t.resume(r.ID, engine.Answer{})
		t.troubles = max(0, t.troubles-1) // A run that is off the model may stay frozen for good.
	}
}

func (t *trial) listRuns() []engine.Run {
	runs, err := t.engine.Runs(engine.Filter{})
	if err != nil {
		t.failf("%v", err)
	}
	slices.SortFunc(runs, func(a, b engine.Run) int { return t.runWith(a.ID).number - t.runWith(b.ID).number })
	return runs
}

// answer says truly what became of a call. It may no longer be true when it is delivered again.
func (t *trial) answer(r engine.Run) {
	id := callID{run: r.ID}
	if _, err := fmt.Sscanf(r.Call, "%d.", &id.number); err != nil {
		t.failf("the call %q has no number: %v", r.Call, err)
	}
	answer := engine.Answer{Call: only(t.chance(80), r.Call), Retry: true}
	if reply, wentThrough := t.replies[id]; wentThrough {
		answer.Retry = false
		answer.Reply = &reply
	}
	taken := false
	t.deliver(func() {
		err := t.resume(r.ID, answer)
		if taken {
			t.tally["answers delivered again"]++
		} else if err == nil {
			taken = true
			t.tally["answers"]++
		}
	})
	t.runWith(r.ID).answerAgain = t.sent[len(t.sent)-1]
}

func (t *trial) resume(id string, answer engine.Answer) error {
	what := fmt.Sprintf("run %d is resumed (call %q, reply %v, retry %t)",
		t.runWith(id).number, answer.Call, answer.Reply, answer.Retry)
	return t.spawn(what, func(ctx context.Context) error {
		_, err := t.engine.Resume(ctx, id, answer)
		return err
	})
}

func (t *trial) cancel() {
	r := pick(t.dice, t.runs...)
	_ = t.spawn(fmt.Sprintf("run %d is cancelled", r.number), func(ctx context.Context) error {
		_, err := t.engine.Cancel(ctx, r.id)
		return err
	})
}

// edit changes the file and starts a run of it, or takes the last edit back.
func (t *trial) edit() {
	undoes := len(t.versions) > 1 && t.chance(50)
	if !undoes && t.save(t.file().edited(t.dice)) {
		t.tally["edits"]++
		return
	}
	t.note("the last edit is undone")
	t.versions = t.versions[:len(t.versions)-1]
}
