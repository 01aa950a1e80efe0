package durable

import "github.com/fgc/fgc/runtime/machine"

// An answer is a person's word on one attempt at one call. By the time that it arrives, or is sent a second time, the
// run may stand at another, even one with the same key. So it names the attempt. It may leave the name out only while
// there is no earlier attempt that it could be about.

// resume lets a frozen run go on, with what a person says became of its call.
func (t *turn) resume(run *Run) error {
	if err := t.checkAnswer(run); err != nil {
		return err
	}
	t.log(Entry{Kind: EntryResumed, Run: run.ID})
	if t.event.answers() {
		t.closeQuestion(run)
	}
	if t.event.Reply != nil {
		return t.takeReply(run)
	}
	if run.Cancelling {
		run.Intents = nil // No attempt at the call went through, and it is no longer wanted.
		t.drop(run)
		return nil
	}
	if run.Freeze == InvalidReply {
		if err := t.repeatAnswered(run); err != nil {
			return err
		}
	}
	if run.Freeze == OverBudget {
		run.Spent = 0
	}
	if run.inDoubt() {
		t.noteRepeat(run)
	}
	run.thaw()
	if run.pending() {
		run.Intent().Due = true
	}
	return nil
}

// answers reports whether a Resume says what became of a call.
func (e *Event) answers() bool { return e.Reply != nil || e.Retry }

// checkAnswer returns an error unless a Resume fits the run as it stands.
func (t *turn) checkAnswer(run *Run) error {
	event := t.event
	switch {
	case run.Status != Frozen && !run.due():
		return refuse("run %s is %s, not frozen", run.ID, run.Status)
	case event.Reply != nil && event.Retry:
		return badInput("a call either went through, with a reply, or is to be retried")
	case !event.answers() && run.inDoubt():
		return refuse("say what became of the call of %s with the key %s, which is call %s: "+
			"give its reply if it went through, or retry it if it did not", t.blockName(run), run.Key(), run.CallName())
	case !event.answers() && event.Answers == "":
		return nil
	case !run.pending():
		return refuse("run %s has no call to answer or retry", run.ID)
	case !t.rules.namesAnswers():
		return nil
	case event.Answers != "" && event.Answers != run.Intent().name():
		return refuse("the answer is for call %s, and run %s stands at call %s, of %s",
			event.Answers, run.ID, run.Intent().name(), t.blockName(run))
	case event.Reply != nil && run.Intent().unsent():
		return refuse("call %s, of %s, was never made, so it has no reply: resume the run to make it",
			run.Intent().name(), t.blockName(run))
	case event.Answers == "" && run.Answered:
		return refuse("run %s has been in doubt before, so an answer must name its call: it stands at call %s, of %s",
			run.ID, run.Intent().name(), t.blockName(run))
	}
	return nil
}

// closeQuestion records that an attempt which a person may have been asked about is over.
func (t *turn) closeQuestion(run *Run) {
	if t.rules.namesAnswers() {
		run.Answered = true
	}
}

// noteRepeat records that a call is made again although an attempt at it may have arrived.
func (t *turn) noteRepeat(run *Run) {
	if t.rules.sharesKeys() {
		run.Intent().Repeated = true
	}
}

// takeReply takes the step of a call with the reply that a person gives.
func (t *turn) takeReply(run *Run) error {
	id := run.ID
	if err := t.complete(run, t.event.Reply); err != nil {
		return badInput("%v", err)
	}
	t.dropIfCancelling(id)
	return nil
}

// repeatAnswered allows another attempt at a call whose handler answered, and which therefore had its effect.
func (t *turn) repeatAnswered(run *Run) error {
	t.in.Crashes++
	run.Intent().Lost++
	t.leaveModel(run, "a call that was answered is repeated", t.unexplored(run, machine.Resume))
	if risk := t.riskOfRepeat(run); risk != "" {
		return refuse("%s has answered, and to call it again could break %s: give its reply", t.blockName(run), risk)
	}
	return nil
}
