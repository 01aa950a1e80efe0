package durable_test

import (
	"testing"

	"github.com/fgc/fgc/durable"
)

func TestNothingOvertakesAQueuedSignal(t *testing.T) {
	h := newHost(t, `crashes 0
state { note: bool, hold: bool, other: bool }
extern block Slow() reads note {}
extern block Send() when !hold patient {}
action Release() { hold = false; note = true }
action Hold() { hold = true }
action Other() { other = true }
flow F() limit 1 { Slow() }
flow G() limit 1 { Send() }`)
	h.apply(start("f", "F", ""))
	h.crash("f")
	for _, action := range []string{"Release", "Hold", "Other"} {
		h.apply(signal(action, ""))
	}
	h.logged("queued queued signalled")
	h.apply(start("g", "G", ""))
	h.is("g", durable.Parked, "a signal that is queued")
	h.apply(answer("f", "1.1", `{}`))
	h.holds("hold", "true")
	h.is("g", durable.Parked, "waits until")
}

func TestASignalGoesBeforeACallThatWasNotMade(t *testing.T) {
	const rest = `
crashes 0
state { allowed: bool = true }
action Revoke() { allowed = false }
flow F() limit 1 { Ship() }`
	for ship, want := range map[string]durable.Status{
		"extern block Ship() when allowed patient {}":              durable.Parked,
		"extern block Ship() {}\nlaw Allowed before Ship: allowed": durable.Aborted,
	} {
		h := newHost(t, ship+rest)
		h.apply(start("a", "", ""))
		h.answer("a", notMade)
		h.apply(signal("Revoke", ""))
		h.holds("allowed", "false")
		h.apply(durable.Event{Kind: durable.Resume, Run: "a"})
		h.is("a", want, "")

		h = newHost(t, ship+rest)
		h.apply(start("a", "", ""))
		h.crash("a")
		h.apply(signal("Revoke", ""))
		h.holds("allowed", "true")
		h.apply(retry("a", "1.1"))
		h.is("a", want, "")
	}
}
