// Package temporal executes checked flows on Temporal. It is a host of package durable, as package engine is, and
// takes the same models, handlers and requests.
//
// An instance is a workflow whose id is its name. An event from outside is an update, a call of an extern block is
// an activity with one attempt, and status is a query. The audit log is kept in the history, as side effects.
package temporal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// The names that Temporal knows.
const (
	// DefaultTaskQueue is the task queue of clients and workers that name none.
	DefaultTaskQueue = "fgc"
	// WorkflowType is the type of every instance's workflow.
	WorkflowType = "fgc.instance"

	callActivity  = "fgc.call"
	pauseActivity = "fgc.pause"
	eventUpdate   = "fgc.event"
	statusQuery   = "fgc.status"
)

// The limits, in bytes of JSON. By default Temporal takes 2 MiB in a payload and 4 MiB in a message, and one message
// may answer ten updates, each with a copy of its request.
const (
	// MaxInput bounds what a client sends: a model's source, or an input with its reply.
	MaxInput = 256 << 10
	// MaxPayload bounds a call, a handler's reply, and the state of an instance.
	MaxPayload = 1 << 20
)

// format is the version of what this file puts in a history. Those from oldestFormat on replay.
const format, oldestFormat = 2, 1

// workflowID is an instance's name in printable ASCII, as the SDK sends it in a header.
func workflowID(instance string) string {
	var id []byte
	for _, b := range []byte(instance) {
		if b <= ' ' || b > '~' || b == '%' {
			id = fmt.Appendf(id, "%%%02X", b)
		} else {
			id = append(id, b)
		}
	}
	return string(id)
}

func instanceNamed(workflowID string) string {
	name, _ := url.PathUnescape(workflowID) // an id that is not ours has no name
	return name
}

// beginning is the input of a workflow.
type beginning struct {
	Format int            `json:"format"`
	Hash   string         `json:"hash"`
	Source compile.Source `json:"source"`
	// Single says that the instance was made for one run, and closes when it has none.
	Single        bool `json:"single,omitempty"`
	ContinueAfter int  `json:"continue_after,omitempty"`
	// Carried is set when the workflow has continued as new.
	Carried *carried `json:"carried,omitempty"`
	// Follows is the execution that this one restores.
	Follows string `json:"follows,omitempty"`
}

// carried is all that an instance remembers.
type carried struct {
	Instance *durable.Instance `json:"instance"`
	Chain    durable.Chain     `json:"chain"`
	// Runs has those that are open and the last that ended, oldest first.
	Runs     []runRow   `json:"runs"`
	Receipts []*receipt `json:"receipts"`
	Keys     usedKeys   `json:"keys,omitempty"`
}

type runRow struct {
	ID      string         `json:"id"`
	Flow    string         `json:"flow"`
	Status  durable.Status `json:"status"`
	Reason  string         `json:"reason,omitempty"`
	Digest  string         `json:"digest,omitempty"` // of its request, if that had a key
	Hash    string         `json:"hash,omitempty"`   // of its source, if the instance has moved to another since
	Started time.Time      `json:"started"`
	Updated time.Time      `json:"updated"`
}

// receipt is what came of a command.
type receipt struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Digest is set for a signal with a request key, and Sender is the id of the update that brought it first.
	Digest string `json:"digest,omitempty"`
	Sender string `json:"sender,omitempty"`
	// Queued is the entry at which a signal was queued, for as long as it waits.
	Queued  int      `json:"queued,omitempty"`
	Refusal string   `json:"refusal,omitempty"`
	Moved   []string `json:"moved,omitempty"`
}

// command is the argument of an update.
type command struct {
	// ID tells a repeat, as Temporal forgets the ids of updates when a workflow continues as new.
	ID     string        `json:"id"`
	Event  durable.Event `json:"event"`
	Digest string        `json:"digest,omitempty"`
	// Sender is the id of the update, where ID comes from a signal's request key.
	Sender string `json:"sender,omitempty"`
	// Hash is that of the sender's model, if it has one.
	Hash string `json:"hash,omitempty"`
	// Source comes with a Migrate event, and is the one with that Hash.
	Source *compile.Source `json:"source,omitempty"`
	// Create lets a signal begin a retired instance again.
	Create bool `json:"create,omitempty"`
	// Exact has the hash tested again when the command is applied. Commands of format 1 ran whatever the instance was on.
	Exact bool `json:"exact,omitempty"`
}

// question asks about a run, about what came of a command, or with neither about every run.
type question struct {
	Run     string `json:"run,omitempty"`
	Command string `json:"command,omitempty"`
	// Version asks for the instance's source and state instead.
	Version bool `json:"version,omitempty"`
	// Whole asks for the beginning with which the instance would continue as new.
	Whole bool `json:"whole,omitempty"`
}

// status answers a question or a command.
type status struct {
	Runs []host.Run `json:"runs"`
	host.Standing
	Replies []durable.Reply `json:"replies,omitempty"`
	Receipt receipt         `json:"receipt,omitzero"`
	Digest  string          `json:"digest,omitempty"`
	// Hash is that of the source that the instance is on.
	Hash    string   `json:"hash,omitempty"`
	Version *version `json:"version,omitempty"`
	// Reset says that the workflow was reset, and so has no true answer.
	Reset bool `json:"reset,omitempty"`
	// Final says that there is no more to wait for.
	Final bool `json:"final"`
}

// page is a stretch of the audit log, with the chain after it.
type page struct {
	Records []record      `json:"records"`
	Chain   durable.Chain `json:"chain"`
	// More says that the next page has further entries of the same events.
	More bool `json:"more,omitempty"`
}

type record struct {
	Entry json.RawMessage `json:"entry"`
	Hash  string          `json:"hash"`
}

func (r record) stored() durable.Record { return durable.Record{Body: r.Entry, Hash: r.Hash} }

// order is the input of an activity. Source is the digest by which a worker knows the model.
type order struct {
	Source string       `json:"source"`
	Call   durable.Call `json:"call"`
	// Execution is the one that scheduled the call.
	Execution string        `json:"execution,omitempty"`
	Timeout   time.Duration `json:"timeout,omitempty"`
}

// packed is a value as JSON. The SDK's own encoder would escape <, > and & in payloads, and so change their digests.
type packed []byte

func pack(value any) packed {
	text, err := durable.Marshal(value)
	if err != nil {
		panic(err) // payloads are validated where they come in
	}
	return text
}

func (p packed) raw() converter.RawValue {
	encoding := map[string][]byte{converter.MetadataEncoding: []byte(converter.MetadataEncodingJSON)}
	return converter.NewRawValue(&commonpb.Payload{Metadata: encoding, Data: p})
}

func (p packed) within(what string, limit int) error {
	if len(p) <= limit {
		return nil
	}
	return failure(durable.ErrBadInput, "%s is %d KiB, and the limit on Temporal is %d KiB: "+
		"keep large data elsewhere and pass a reference",
		what, (len(p)+1023)>>10, limit>>10)
}

type kindError struct {
	kind    error
	message string
}

func (e kindError) Error() string { return e.message }
func (e kindError) Unwrap() error { return e.kind }

func failure(kind error, format string, args ...any) error {
	return kindError{kind, fmt.Sprintf(format, args...)}
}

// kinds has the errors that keep their identity on the way to a client, by the type that Temporal gives them.
var kinds = map[string]error{
	"fgc.bad_input": durable.ErrBadInput, "fgc.refused": durable.ErrRefused,
	"fgc.stale": durable.ErrStale, "fgc.other_source": errOtherSource,
}

// exported gives an error a type that survives the way to a client, where imported restores its kind.
func exported(err error) error {
	for name, kind := range kinds {
		if errors.Is(err, kind) {
			return sdk.NewNonRetryableApplicationError(err.Error(), name, nil)
		}
	}
	return err
}

func imported(err error) error {
	if sent, ok := errors.AsType[*sdk.ApplicationError](err); ok {
		return kindError{cmp.Or(kinds[sent.Type()], err), sent.Message()}
	}
	return err
}
