// Package host has what every host of durable execution takes and returns: requests, signals and answers, and the
// descriptions of runs. Packages engine and temporal are such hosts. Neither needs the other's storage to use it.
package host

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/runtime/machine"
)

// KeyVariable is the environment variable from which the commands take the key of audit logs.
const KeyVariable = "FGC_AUDIT_KEY"

// Request asks for a run.
type Request struct {
	// Flow may be left out if the model has only one.
	Flow string
	// Input is a JSON object with the flow's parameters and, for a new instance, the fields that start as `any`.
	Input json.RawMessage
	// Instance names the instance by hand, among those of the model.
	Instance string
	// Key makes the request safe to repeat: a second one with the same key joins the first one's run.
	Key string
	// Fresh says that the model is meant to begin with no memory of what it may have done under another name.
	Fresh bool
	// Accepted, if set, is called with the run's id as soon as the run is stored.
	Accepted func(id string)
	// Notice, if set, is told which state each key gets its own copy of, before the first run that goes by a key.
	Notice func(string)
}

// Event returns the event that starts the requested run under the given id.
func (r Request) Event(id string) durable.Event {
	return durable.Event{Kind: durable.Start, Run: id, Name: r.Flow, Input: r.Input}
}

// Digest is equal for two requests that ask for the same run. Hosts store it, so its form must not change.
func (r Request) Digest(m *compile.Model) string {
	flow := r.Flow
	firstFlow := slices.IndexFunc(m.Transitions, func(t machine.Transition) bool { return t.Flow })
	if flow == "" && firstFlow >= 0 {
		flow = m.Transitions[firstFlow].Name
	}
	return digestOf(m.Model, flow, r.Instance, r.Input)
}

// Signal asks for an action to be fired, in the instance of a Run or else in an instance of a Model.
type Signal struct {
	Run   string
	Model *compile.Model
	// Instance names the instance by hand. It is needed only where each run has an instance of its own.
	Instance string
	// Create makes the instance if there is none.
	Create bool
	// Fresh is as for a Request.
	Fresh bool

	Action string
	Input  json.RawMessage
	// Reply says which way an action with a choice goes.
	Reply *durable.Reply
	// Key makes the signal safe to repeat: a second one with the same key only learns what came of the first.
	Key string
}

// Digest is equal for two signals that ask the same of the instance with a full name. Hosts store it, so its form must
// not change.
func (s Signal) Digest(instance string) string {
	reply, _ := json.Marshal(cmp.Or(s.Reply, &durable.Reply{})) // A reply that is not JSON is refused later.
	return digestOf(instance, s.Action, s.Input, json.RawMessage(reply))
}

// SignalKeyTaken is the error for a signal whose request key is that of a signal with another Digest.
func SignalKeyTaken(key string) error {
	return fmt.Errorf("%w: the request key %q belongs to a signal with another action, instance or input",
		durable.ErrBadInput, key)
}

// SignalNotStored explains the error of a signal whose instance was not found.
func SignalNotStored(notFound error) error {
	return fmt.Errorf("%w, and the signal is not stored: if it may come before its run, send it with --create", notFound)
}

// Event returns the event that fires the action.
func (s Signal) Event() durable.Event {
	return durable.Event{Kind: durable.Signal, Name: s.Action, Input: s.Input, Reply: s.Reply}
}

// Answer says what became of a frozen run's call: it went through with a Reply, or it did not and is to be made again.
type Answer struct {
	// Call is the run's Call as it was when the question arose. An answer for another is refused. It may be left out
	// the first time that a run is in doubt.
	Call  string
	Reply *durable.Reply
	Retry bool
}

// Event returns the event that resumes a run with this answer.
func (a Answer) Event(run string) durable.Event {
	return durable.Event{Kind: durable.Resume, Run: run, Answers: a.Call, Reply: a.Reply, Retry: a.Retry}
}

// NewID makes the id of a run. Ids sort by time, so that a store's index grows at its end.
func NewID() string {
	timestamp := strconv.FormatInt(time.Now().UnixMilli(), 36)
	return timestamp + strings.ToLower(rand.Text()[:10])
}

// Try returns the error that a new instance would give for a start or a signal. It stores nothing.
func Try(m *compile.Model, event durable.Event) error {
	event.Hold = true
	_, err := m.Apply(&durable.Instance{}, event)
	return err
}

// Bind finds the handlers of a model, by block. The error is a *compile.BadModel.
func Bind(m *compile.Model, registry bind.Registry) (map[string]durable.Handler, error) {
	handlers, problems := registry.Resolve(m.Checked)
	if problems.HasErrors() {
		return nil, &compile.BadModel{Diagnostics: problems}
	}
	return handlers, nil
}
