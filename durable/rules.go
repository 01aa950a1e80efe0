package durable

import "fmt"

// A log is verified by applying its events again, so an event must always give what it gave at first. Each therefore
// records the version of the rules under which it was applied. This file has a method for each rule that differs.

// Rules is a version of the rules of execution.
type Rules int

// The versions. A log leaves out the first.
const (
	FirstRules  Rules = 1
	NewestRules Rules = 2
)

// chooseRules returns the rules under which an event is applied, and leaves the event as the log is to hold it.
func (e *Event) chooseRules() (Rules, error) {
	switch {
	case e.Rules == 0:
		e.Rules = NewestRules
	case e.Rules == FirstRules:
		e.Rules = 0
		e.Call = 0
		return FirstRules, nil
	case e.Rules < 0 || e.Rules > NewestRules:
		return 0, fmt.Errorf("version %d of the rules of execution needs a newer fgc", e.Rules)
	}
	return e.Rules, nil
}

// Again returns an event from a log in the form in which Apply gives what it gave at first.
func (e Event) Again() Event {
	if e.Rules == 0 {
		e.Rules = FirstRules
	}
	return e
}

// numbersCalls says that entries have a call's number, as its key may be that of another call too.
func (r Rules) numbersCalls() bool { return r >= 2 }

// sharesKeys says that a call gets the key of an earlier one that may have had the same effect.
func (r Rules) sharesKeys() bool { return r >= 2 }

// namesAnswers says that an answer must be for the attempt at which its run stands, and that attempt have been made.
func (r Rules) namesAnswers() bool { return r >= 2 }

// ordersSignals says that nothing overtakes a queued signal that it conflicts with, and that a call which has not been
// made keeps nothing waiting.
func (r Rules) ordersSignals() bool { return r >= 2 }

// looksAhead says that the candidate states allow for every effect that a call may have had, and that off the model
// a step must be safe in all of them.
func (r Rules) looksAhead() bool { return r >= 2 }

// fillsArrays says that an empty `data append` field is [] also where a step copies it, and not null.
func (r Rules) fillsArrays() bool { return r >= 2 }

// withholdsArrays says that a handler is not sent a `data append` field onto which its block only pushes. It is asked
// of the rules under which an instance began, as the handlers of an older one may rely on the field.
func (r Rules) withholdsArrays() bool { return r >= 2 }

// reusesIdentities says that an identity which nothing holds can stand for another string, and that a run waits for one.
func (r Rules) reusesIdentities() bool { return r >= 2 }

// confinesRuns says that a run which starts keeps its environment, and reaches only the hosts that its model names.
func (r Rules) confinesRuns() bool { return r >= 2 }
