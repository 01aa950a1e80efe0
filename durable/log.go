package durable

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
)

// EntryKind says what an entry of the audit log records.
type EntryKind string

// The kinds of entry.
const (
	EntryCreated    EntryKind = "created"          // the instance, with its Model, and the given fields as Writes
	EntryStarted    EntryKind = "started"          // a run of the flow Name was accepted
	EntryBegun      EntryKind = "begun"            // and has taken its first step in the model
	EntryCall       EntryKind = "call"             // the intent to call the extern block Name
	EntryStep       EntryKind = "step"             // the block Name has run
	EntryLawPassed  EntryKind = "law_passed"       // the law Name held
	EntryLawFailed  EntryKind = "law_failed"       // or did not
	EntryCaught     EntryKind = "error_caught"     // a catch took the failure Name
	EntryBudget     EntryKind = "budget_exhausted" // the flow's own, or DefaultBudget
	EntryParked     EntryKind = "parked"
	EntryQueued     EntryKind = "queued"    // the action Name waits for a call
	EntrySignalled  EntryKind = "signalled" // it has been fired
	EntryRefused    EntryKind = "refused"   // it was queued, and then not possible
	EntryLost       EntryKind = "lost"      // the process died between a call's intent and its result
	EntryFrozen     EntryKind = "frozen"    // Name is the Freeze
	EntryResumed    EntryKind = "resumed"
	EntryContinued  EntryKind = "continued"  // a Proceed
	EntryCancelling EntryKind = "cancelling" // the run is dropped when its call returns
	EntryCancelled  EntryKind = "cancelled"
	EntryOffModel   EntryKind = "off_model" // what follows was not explored
	EntryMigrated   EntryKind = "migrated"  // to the Model, with the values that were given as Writes
	EntryRetired    EntryKind = "retired"   // the next start creates the instance again
	EntryRetried    EntryKind = "retried"   // the run takes the place of the run Name
	EntryReused     EntryKind = "reused"    // a call of the block Name is taken from that run's log
	EntryEnded      EntryKind = "ended"     // the last entry of every run, with its Status
)

// Entry is an entry of an instance's audit log. In Args, Output and Writes a long payload is its digest, as the
// Cause that brought it holds it whole.
type Entry struct {
	Seq     int                        `json:"seq"`
	Kind    EntryKind                  `json:"kind"`
	Run     string                     `json:"run,omitempty"`
	Name    string                     `json:"name,omitempty"`
	Model   string                     `json:"model,omitempty"`
	Call    int                        `json:"call,omitempty"` // the number of a call among those of its run
	Key     string                     `json:"key,omitempty"`
	Attempt int                        `json:"attempt,omitempty"`
	Queued  int                        `json:"queued,omitempty"` // the Seq at which a signal was queued
	Args    json.RawMessage            `json:"args,omitempty"`
	Output  json.RawMessage            `json:"output,omitempty"`
	Fail    string                     `json:"fail,omitempty"`
	Marks   []string                   `json:"marks,omitempty"`
	Writes  map[string]json.RawMessage `json:"writes,omitempty"`
	Status  Status                     `json:"status,omitempty"`
	Message string                     `json:"message,omitempty"`
	// Cause is the event that led to this entry, and to those up to the next Cause.
	Cause *Event `json:"cause,omitempty"`
}

// Record is an entry as it is stored: its JSON, byte for byte, and the head of the chain after it.
type Record struct {
	Body []byte
	Hash string
}

// Entry decodes a record.
func (r Record) Entry() (entry Entry, err error) {
	err = json.Unmarshal(r.Body, &entry)
	return entry, err
}

// Chain is the end of an audit log. Each hash is SHA-256, or HMAC-SHA-256 under a key, of the previous hash in
// hexadecimal, a newline and the entry's JSON.
type Chain struct {
	Head string `json:"head"`
	// KeyCheck tells the key from others, and is empty if there is none.
	KeyCheck string `json:"key_check,omitempty"`
}

// NewChain begins the log of the instance with a name. The key may be empty.
func NewChain(name string, key []byte) Chain {
	return Chain{Head: link(key, "fgc audit log 1", []byte(name)), KeyCheck: keyCheck(key)}
}

// link is the hash that follows another in a chain.
func link(key []byte, previous string, body []byte) string {
	digest := sha256.New()
	if len(key) > 0 {
		digest = hmac.New(sha256.New, key)
	}
	digest.Write([]byte(previous + "\n"))
	digest.Write(body)
	return hex.EncodeToString(digest.Sum(nil))
}

func keyCheck(key []byte) string {
	if len(key) == 0 {
		return ""
	}
	return link(key, "fgc audit key", nil)[:16]
}

// Takes returns an error unless the chain was begun with the key.
func (c Chain) Takes(key []byte) error {
	switch {
	case c.KeyCheck == keyCheck(key):
		return nil
	case c.KeyCheck == "":
		return errors.New("an audit key is set, and the instance's log has none")
	case len(key) == 0:
		return errors.New("the instance's log has an audit key, and none is set")
	}
	return errors.New("the instance's log has another audit key than the one that is set")
}

// Seal returns entries as records, and the chain after them.
func (c Chain) Seal(key []byte, entries []Entry) ([]Record, Chain, error) {
	if err := c.Takes(key); err != nil {
		return nil, c, err
	}
	records := make([]Record, len(entries))
	for i := range entries {
		body, err := Marshal(&entries[i])
		if err != nil {
			return nil, c, err
		}
		c.Head = link(key, c.Head, body)
		records[i] = Record{body, c.Head}
	}
	return records, c, nil
}
