package host

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/fgc/fgc/durable"
)

// ErrNotFound is wrapped by the error for a run or an instance that a host does not have.
var ErrNotFound = errors.New("not found")

// Interrupted is the status of a run that is stored as running, and that nobody is driving.
const Interrupted durable.Status = "interrupted"

// Statuses lists every status that a run may be listed with.
func Statuses() []durable.Status {
	return []durable.Status{
		durable.Running, durable.Waiting, durable.Parked, Interrupted, durable.Frozen,
		durable.Completed, durable.Failed, durable.Aborted, durable.Cancelled,
	}
}

// UnderWay reports whether an instance has a run with the id that will go on with no new event from outside.
func UnderWay(instance *durable.Instance, id string) bool {
	run := instance.Run(id)
	return run != nil && (run.Status == durable.Running || run.Status == durable.Waiting)
}

// CommandEntry returns the entry that records a command itself. It is the first of the command's change, unless the
// command also created the instance.
func CommandEntry(change *durable.Change) durable.Entry {
	index := slices.IndexFunc(change.Entries, func(e durable.Entry) bool { return e.Kind != durable.EntryCreated })
	if index < 0 {
		panic("host: a command was applied and left no entry")
	}
	return change.Entries[index]
}

// Run describes a run.
type Run struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	// Hash identifies the source that the run began with.
	Hash     string         `json:"hash"`
	Instance string         `json:"instance"`
	Flow     string         `json:"flow"`
	Status   durable.Status `json:"status"`
	Reason   string         `json:"reason,omitempty"`
	Request  string         `json:"request_key,omitempty"`
	Started  time.Time      `json:"started,omitzero"`
	Updated  time.Time      `json:"updated,omitzero"`
	// Freeze says why the run is frozen.
	Freeze durable.Freeze `json:"freeze,omitempty"`
	// Call names the attempt at a call that has no result, for an Answer.
	Call string `json:"call,omitempty"`
	// Key is the idempotency key of that call.
	Key string `json:"key,omitempty"`
}

// FullInstance is the name of the run's instance among those of all models: "Model/name".
func (r Run) FullInstance() string { return r.Model + "/" + r.Instance }

// Standing describes an instance.
type Standing struct {
	// State has the instance's fields, except for `world` fields.
	State map[string]json.RawMessage `json:"state"`
	// Head is the last hash of the audit log. Kept elsewhere, it shows whether the log was cut or rewritten.
	Head     string `json:"head,omitempty"`
	OffModel bool   `json:"off_model,omitempty"`
}

// Outcome describes a run and its instance.
type Outcome struct {
	Run
	Standing
	// Others lists the other runs that went on because of this one.
	Others []Run `json:"others,omitempty"`
	// Replies lists the possible replies to a frozen call. Only Show sets it.
	Replies []durable.Reply `json:"replies,omitempty"`
	// Entries is the run's part of the log. Only Show sets it.
	Entries []durable.Entry `json:"entries,omitempty"`
}

// Signalled is the result of a signal.
type Signalled struct {
	Action string `json:"action"`
	// Hash identifies the source whose action it was. While an instance has open runs, that is theirs.
	Hash string `json:"hash,omitempty"`
	// Queued says that the action has not been fired yet, as it conflicts with a call that is frozen or interrupted.
	Queued bool `json:"queued,omitempty"`
	// Repeated says that a signal with the same request key came before, and that this one changed nothing.
	Repeated bool `json:"repeated,omitempty"`
	Standing
	// Runs lists the runs that went on.
	Runs []Run `json:"runs"`
}

// Filter picks runs. Its zero value picks all.
type Filter struct {
	Model string
	// Instance is a full name, "Model/name".
	Instance string
	Status   durable.Status
	// Limit, if it is positive, is the most runs to list.
	Limit int
}

// Matches reports whether a run meets all of the filter's conditions. The limit is left to the caller.
func (f Filter) Matches(run Run) bool {
	return (f.Model == "" || run.Model == f.Model) &&
		(f.Instance == "" || run.FullInstance() == f.Instance) &&
		(f.Status == "" || run.Status == f.Status)
}

// Verified is the verdict on one instance's audit log.
type Verified struct {
	// Instance is a full name, "Model/name".
	Instance string `json:"instance"`
	Entries  int    `json:"entries"`
	Head     string `json:"head,omitempty"`
	// HeadAt is the number of the entry whose hash is the head that was asked about.
	HeadAt   int  `json:"head_at,omitempty"`
	OffModel bool `json:"off_model,omitempty"`
	// Problem is empty if the log verifies.
	Problem string `json:"problem,omitempty"`
	// Missing counts the first entries, if the host no longer has them, as after Temporal's retention. The state and
	// the head that they led to are then taken on trust.
	Missing int `json:"missing,omitempty"`
}

// ErrUnconfirmed is the kind of error of a sender who stopped waiting before a worker had taken its request.
var ErrUnconfirmed = errors.New("the request may still take effect")
