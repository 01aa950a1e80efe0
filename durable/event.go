package durable

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// EventKind says what has happened.
type EventKind string

// The events, with the fields that each uses.
const (
	Start   EventKind = "start"   // Run, a new id; Name, a flow; Input
	Signal  EventKind = "signal"  // Name, an action; Input; Reply, if the action has a choice
	Report  EventKind = "report"  // Run, Call, Key, Attempt; and Reply, or else Error and Freeze
	Lost    EventKind = "lost"    // Run, Call, Key, Attempt: whoever was making the call has died
	Resume  EventKind = "resume"  // Run; and Answers, with Reply if that call went through or Retry if not
	Cancel  EventKind = "cancel"  // Run
	Migrate EventKind = "migrate" // Move; and for a retry Run, a new id, and what a Resume of the old run would have
	Retire  EventKind = "retire"  // nothing
	Proceed EventKind = "proceed" // nothing: the instance is Ready
)

// Event is something that happens to an instance.
type Event struct {
	Kind EventKind `json:"kind"`
	// Rules is the version of the rules to apply it under. A new event leaves it out, and gets the newest.
	// In a log none stands for the first: see Again.
	Rules Rules `json:"rules,omitempty"`
	// At goes into the log, and decides nothing.
	At      time.Time       `json:"at,omitzero"`
	Run     string          `json:"run,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Call    int             `json:"call,omitempty"`
	Key     string          `json:"key,omitempty"`
	Attempt int             `json:"attempt,omitempty"`
	Reply   *Reply          `json:"reply,omitempty"`
	Error   string          `json:"error,omitempty"`
	Freeze  Freeze          `json:"freeze,omitempty"`
	Retry   bool            `json:"retry,omitempty"`
	// Answers is the CallName of the attempt that a Resume is about.
	Answers string `json:"answers,omitempty"`
	// Home is where a Start or a Signal was routed. It is nil for a signal that was addressed to its instance.
	Home *Home `json:"home,omitempty"`
	// Env is what a Start keeps of the environment: see Call.Env.
	Env []string `json:"env,omitempty"`
	// Move is what a Migrate carries over.
	Move *Move `json:"move,omitempty"`
	// Hold begins no call, for a host that is stopping or lacks the handlers. It may leave the instance Ready.
	Hold bool `json:"hold,omitempty"`
}

// The errors of Apply wrap one of these. The instance is then as it was.
var (
	// ErrBadInput means that an event does not fit the model.
	ErrBadInput = errors.New("bad input")
	// ErrRefused means that an event is not possible now.
	ErrRefused = errors.New("refused")
	// ErrStale means that a Report, Lost or Proceed has been overtaken, and can be forgotten.
	ErrStale = errors.New("the call is no longer in flight")
)

// kindError is one of the errors above, under a message of its own.
type kindError struct {
	kind    error
	message string
}

func (e kindError) Error() string { return e.message }
func (e kindError) Unwrap() error { return e.kind }

func badInput(format string, args ...any) error {
	return kindError{ErrBadInput, fmt.Sprintf(format, args...)}
}

func refuse(format string, args ...any) error {
	return kindError{ErrRefused, fmt.Sprintf(format, args...)}
}

// Invoke makes a call, and returns the Report of how it went.
func Invoke(ctx context.Context, handler Handler, call Call) (report Event) {
	report = Event{Kind: Report, Run: call.Run, Call: call.Number, Key: call.Key, Attempt: call.Attempt}
	defer func() {
		if problem := recover(); problem != nil {
			report.Freeze = Unknown
			report.Error = fmt.Sprint("the handler panicked: ", problem)
		}
	}()
	if err := ctx.Err(); err != nil {
		return report.freezing(NotSent, NotMade(err))
	}
	reply, err := handler(ctx, &call)
	if errors.Is(err, ErrNotMade) {
		return report.freezing(NotSent, err)
	}
	if err != nil {
		return report.freezing(Unknown, err)
	}
	report.Reply, err = reply.checked()
	if err != nil {
		return report.freezing(InvalidReply, err)
	}
	return report
}

// freezing makes a Report say that its call has no reply.
func (e Event) freezing(cause Freeze, err error) Event {
	e.Freeze = cause
	e.Error = err.Error()
	return e
}

// CutShort reports whether a call has no outcome because its context ended, whatever its handler made of that.
// It is then lost, as in a crash.
func CutShort(ctx context.Context, report Event) bool {
	return ctx.Err() != nil && (report.Freeze == Unknown || report.Reply != nil && report.Reply.Fail != "")
}

// checked copies a reply into the form in which a log gives it back, so that a replay sees the same bytes.
func (r *Reply) checked() (*Reply, error) {
	if r == nil {
		return nil, nil
	}
	output, err := compact("the output", r.Output)
	if err != nil {
		return nil, err
	}
	size := len(r.Output) + len(r.Message)
	data := map[string]json.RawMessage{}
	for field, text := range r.Data {
		payload, err := compact("the data for "+field, text)
		if err != nil {
			return nil, err
		}
		if payload != nil {
			data[field] = payload
		}
		size += len(text)
	}
	if size > MaxPayload {
		return nil, badInput("the reply is larger than %d MiB", MaxPayload>>20)
	}
	c := *r
	c.Output = output
	c.Data = data
	c.Message = string([]rune(c.Message)) // Each byte that is not UTF-8 becomes U+FFFD, as it does in JSON.
	return &c, nil
}

// compact checks some JSON, and copies it without white space. No text gives nil.
func compact(what string, text json.RawMessage) (json.RawMessage, error) {
	if len(text) == 0 {
		return nil, nil
	}
	if len(text) > MaxPayload {
		return nil, badInput("%s is larger than %d MiB", what, MaxPayload>>20)
	}
	var out bytes.Buffer
	if err := json.Compact(&out, text); err != nil {
		return nil, badInput("%s is not JSON: %v", what, err)
	}
	return out.Bytes(), nil
}

// Marshal is json.Marshal without the escapes for HTML, which would change payloads. Store instances with it.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
