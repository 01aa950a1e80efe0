package durable

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// stretch is the part of a log from the start of the latest run on, from which a retry of that run is prepared.
type stretch struct {
	run string
	// before is the instance that the first event met.
	before *Instance
	events []Event
	// programs has the program that applied each event.
	programs []*Program
}

// follow notes an event that a Replay has applied to an instance. Only a run that has had the instance to itself can be
// retried, as going back to before it must undo nobody else's steps.
func (r *Replay) follow(before *Instance, event Event) {
	isRetry := event.Move != nil && event.Move.Redo != nil
	if isRetry {
		r.retriedAs[event.Move.Redo.Run] = event.Run
	}
	switch {
	case isRetry || event.Kind == Start && before.Idle():
		r.latest = stretch{run: event.Run, before: before}
	case event.Kind == Start || event.Kind == Retire || event.Move != nil && len(event.Move.Values) > 0:
		r.latest = stretch{}
	}
	if r.latest.run != "" {
		r.latest.events = append(r.latest.events, event)
		r.latest.programs = append(r.latest.programs, r.program)
	}
}

// Retry prepares the event that retries a run of the replayed instance on another program. The answer is a Resume
// that says what became of a call in doubt. The caller gives the event the new run's id.
func (r *Replay) Retry(next *Program, answer Event) (Event, error) {
	id := answer.Run
	status := r.Statuses[id]
	switch {
	case r.retriedAs[id] != "":
		return Event{}, refuse("it has been retried already, and run %s has taken its place", r.retriedAs[id])
	case status != Failed && status != Aborted && status != Frozen:
		return Event{}, refuse("it is %s, and only a run that is failed, aborted or frozen can be retried",
			cmp.Or(status, "too old"))
	case r.latest.run != id:
		return Event{}, refuse("another run or a migration has used its instance since it started")
	}
	p := r.latest.replay()
	if err := p.answer(r.program, r.Instance, answer); err != nil {
		return Event{}, err
	}
	p.markRepeats()
	p.move.Model = next.Hash
	p.move.Seq = r.Instance.Seq
	return Event{Kind: Migrate, Move: p.move, Reply: answer.Reply, Retry: answer.Retry, Answers: answer.Answers}, nil
}

// past collects what has happened in a stretch.
type past struct {
	move *Move
	// inherited is how many happenings come from a run that this one retried.
	inherited int
	// call is the run's latest, and invalid the reply to it that fitted no outcome.
	call    *Made
	invalid *Reply
	queued  map[int]Event
}

// replay applies the stretch's events again, as a log has only the digests of long arguments.
func (s stretch) replay() *past {
	p := &past{queued: map[int]Event{}}
	first := s.events[0]
	if first.Move == nil {
		redo := &Redo{Start: first, Names: s.before.Names, Payloads: s.before.Payloads, NoRunYet: s.before.NoRunYet}
		p.move = &Move{State: s.programs[0].carry(s.before), Redo: redo}
	} else {
		redo := *first.Move.Redo
		redo.Start.Env = first.Env
		redo.Past = slices.DeleteFunc(slices.Clone(redo.Past), func(h Happening) bool {
			return h.Call != nil && h.Call.Reply == nil
		})
		p.move = &Move{State: first.Move.State, Redo: &redo}
		p.inherited = len(redo.Past)
	}
	p.move.Redo.Run = s.run
	in := s.before
	for i, event := range s.events {
		change, err := s.programs[i].Apply(in, event)
		if err != nil {
			panic("durable: an event cannot be applied a second time: " + err.Error())
		}
		p.add(s.programs[i], in, change)
		in = change.Instance
	}
	return p
}

// add takes in what an event did to an instance.
func (p *past) add(program *Program, before *Instance, change *Change) {
	event := *change.Entries[0].Cause
	redo := p.move.Redo
	for _, q := range before.Signals {
		p.queued[q.Seq] = q.Event
	}
	if run := before.Run(redo.Run); run != nil && event.Reply != nil && event.Run == run.ID {
		p.invalid = event.Reply
		if slices.ContainsFunc(change.Entries, func(e Entry) bool { return e.Kind == EntryStep && e.Key == run.Key() }) {
			p.addCall(program, before, run, event.Reply)
		}
	}
	for _, entry := range change.Entries {
		if entry.Kind != EntrySignalled {
			continue
		}
		signal, wasQueued := p.queued[entry.Queued]
		if !wasQueued && event.Kind == Signal {
			signal = Event{Kind: Signal, Name: event.Name, Input: event.Input, Reply: event.Reply}
		}
		// The signals that a retry fired again are in its own past.
		if signal.Name != "" {
			redo.Past = append(redo.Past, Happening{Signal: &signal})
		}
	}
	for _, call := range change.Calls {
		p.call = madeOf(call)
		p.invalid = nil
	}
}

// addCall adds the run's pending call, with its reply if it has one.
func (p *past) addCall(program *Program, in *Instance, run *Run, reply *Reply) {
	if p.call == nil {
		return // It was answered from a log, and is in the past already.
	}
	made := p.call
	made.Reply = reply
	made.Lost = run.Intent().Lost
	t := program.newTurn(in, &Event{})
	defer t.release()
	made.Effect = t.mayHaveHadEffect(run, reply)
	t.describeOutcome(run, made)
	p.move.Redo.Past = append(p.move.Redo.Past, Happening{Call: made})
	p.call = nil
	p.invalid = nil
}

// mayHaveHadEffect reports whether a run's pending call may have changed something that a property can see. The reply
// is nil if a person says that its last attempt did not go through.
func (t *turn) mayHaveHadEffect(run *Run, reply *Reply) bool {
	intent := run.Intent()
	succeeded := reply != nil && reply.Fail == ""
	if succeeded || intent.Lost > 0 || reply != nil && intent.Repeated {
		return t.hasEffect(t.blockOf(run)) || t.makesSeenMark(run)
	}
	return reply != nil && t.failsWithEffect(run, reply)
}

// makesSeenMark reports whether a run's next call can succeed with a mark that `saw` asks about, if only in a property.
func (t *turn) makesSeenMark(run *Run) bool {
	isSeen := func(mark string) bool { return t.counter("saw("+mark+")").Type != nil }
	return slices.ContainsFunc(t.advances(t.candidates(), run), func(o *machine.Outcome) bool {
		return o.Failed < 0 && slices.ContainsFunc(t.blockMarks(o), isSeen)
	})
}

// answer adds the call at which a frozen run stands. A reply that fitted no outcome may fit one of the mended model.
func (p *past) answer(program *Program, in *Instance, answer Event) error {
	run := in.Run(answer.Run)
	if run == nil || !run.pending() {
		if answer.answers() {
			return refuse("it has no call to answer or make again")
		}
		return nil
	}
	reply, err := answer.Reply.checked()
	if err != nil {
		return err
	}
	if !answer.answers() && p.invalid != nil {
		p.addCall(program, in, run, p.invalid)
		return nil
	}
	t := program.newTurn(in, &answer)
	defer t.release()
	if err := t.checkAnswer(run); err != nil {
		return err
	}
	if answer.Retry && run.Freeze == InvalidReply && program.hasEffect(program.blockOf(run)) {
		return refuse("%s has answered, so it may have had its effect: give its reply", program.blockName(run))
	}
	p.addCall(program, in, run, reply)
	return nil
}

// markRepeats marks the failures that are to be made again. One that came before an effect stays as it was, as the
// effect may be what the flow did about it.
func (p *past) markRepeats() {
	for _, happening := range slices.Backward(p.move.Redo.Past[p.inherited:]) {
		made := happening.Call
		if made == nil {
			continue
		}
		if made.Effect {
			return
		}
		made.Again = made.Reply != nil && made.Reply.Fail != ""
	}
}

// checkMove returns an error unless a Migrate event carries what the log so far has led to.
func (r *Replay) checkMove(next *Program, event Event) error {
	want := r.program.MoveTo(next, r.Instance, nil)
	if redo := event.Move.Redo; redo != nil {
		if r.Instance.Seq == 0 || r.trusted && r.latest.run == "" {
			return nil // The run is in another log, or in a part of this one that is taken on trust.
		}
		answer := Event{Kind: Resume, Run: redo.Run, Reply: event.Reply, Retry: event.Retry, Answers: event.Answers}
		var err error
		if want, err = r.Retry(next, answer); err != nil {
			return err
		}
	}
	want.Move.Values = event.Move.Values
	if !sameJSON(want.Move, event.Move) {
		return refuse("it carries another state than the log has led to")
	}
	return nil
}
