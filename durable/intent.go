package durable

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// Intent is a call that has no result yet.
type Intent struct {
	// Call is its number among the calls of its run, from 1.
	Call int `json:"call"`
	// Key is its idempotency key, which other calls may have too.
	Key     string `json:"key"`
	Attempt int    `json:"attempt"`
	// Lost counts the earlier attempts that may have had their effect.
	Lost int `json:"lost,omitempty"`
	// Repeated says that it has been made again after an attempt that may have arrived, whatever a person said of that.
	Repeated bool `json:"repeated,omitempty"`
	// Due says that another attempt is allowed, and has not begun.
	Due bool `json:"due,omitempty"`
	// Freeze says why the latest attempt gave no result, until the run is resumed.
	Freeze Freeze `json:"freeze,omitempty"`
}

// name names the call's latest attempt: "3.2" is the second attempt at a run's third call.
func (i Intent) name() string { return fmt.Sprintf("%d.%d", i.Call, i.Attempt) }

// inFlight reports whether somebody is making the call, as far as the instance knows.
func (i Intent) inFlight() bool { return !i.Due && i.Freeze == "" }

// unsent reports whether the call has certainly had no effect so far.
func (i Intent) unsent() bool { return i.Lost == 0 && (i.Due || i.Freeze == NotSent) }

// Intent is the run's call that has no result, or nil.
func (r *Run) Intent() *Intent {
	if len(r.Intents) == 0 {
		return nil
	}
	return &r.Intents[0]
}

// Calling reports whether somebody is making a call of the run, as far as the instance knows.
func (r *Run) Calling() bool { return slices.ContainsFunc(r.Intents, Intent.inFlight) }

// pending reports whether the run has a call whose intent is logged, and whose result is not.
func (r *Run) pending() bool { return len(r.Intents) > 0 }

// due reports whether the run has a call of which another attempt is to begin.
func (r *Run) due() bool { return r.pending() && r.Intent().Due }

// inDoubt reports whether the run is frozen until a person says what became of its call.
func (r *Run) inDoubt() bool {
	return r.Status == Frozen && r.Freeze != NotSent && r.CallName() != ""
}

// CallName names the attempt that an answer would be about, and is empty unless a call may have been made.
func (r *Run) CallName() string {
	if !r.pending() || r.Intent().unsent() {
		return ""
	}
	return r.Intent().name()
}

// awaits reports whether a Report or a Lost is about an attempt that the run has in flight. A call that began under
// the first rules is reported without its number, and has a key of its own.
func (r *Run) awaits(event *Event) bool {
	return slices.ContainsFunc(r.Intents, func(i Intent) bool {
		sameCall := i.Key == event.Key && (event.Call == 0 || event.Call == i.Call)
		return sameCall && i.Attempt == event.Attempt && i.inFlight()
	})
}

// Key is the idempotency key of the run's call that has no result, and is empty if there is none.
func (r *Run) Key() string {
	if !r.pending() {
		return ""
	}
	return r.Intent().Key
}

// Lost is the event that says that whoever was making a run's call has died.
func (r *Run) Lost() Event {
	event := Event{Kind: Lost, Run: r.ID}
	if intent := r.Intent(); intent != nil {
		event.Call = intent.Call
		event.Key = intent.Key
		event.Attempt = intent.Attempt
	}
	return event
}

// ownKey is the idempotency key that a call of the run has if it shares none.
func (r *Run) ownKey(call int) string { return r.ID + "-" + strconv.Itoa(call) }

// UnmarshalJSON also reads a run of format 1, which has at most one intent, without a number or a key.
func (r *Run) UnmarshalJSON(text []byte) error {
	type plain Run
	var stored struct {
		plain
		Only *Intent `json:"intent"`
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*r = Run(stored.plain)
	if intent := stored.Only; intent != nil {
		intent.Call = r.Calls
		intent.Key = r.ownKey(r.Calls)
		intent.Freeze = r.Freeze
		r.Intents = []Intent{*intent}
	}
	return nil
}
