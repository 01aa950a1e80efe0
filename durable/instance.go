package durable

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// Status says where a run stands.
type Status string

// The statuses. The last four are final.
const (
	Running   Status = "running"
	Waiting   Status = "waiting" // for the call of another run, which is in flight
	Parked    Status = "parked"  // until a guard becomes true
	Frozen    Status = "frozen"  // until it is resumed or cancelled
	Completed Status = "completed"
	Failed    Status = "failed"  // its flow's own code made the mark `failed` in its last step
	Aborted   Status = "aborted" // by a law, a budget or a limit
	Cancelled Status = "cancelled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s == Completed || s == Failed || s == Aborted || s == Cancelled }

// Freeze says why a run is frozen.
type Freeze string

// The causes.
const (
	Unknown      Freeze = "unknown"   // a call may or may not have had its effect
	InvalidReply Freeze = "junk"      // a reply is no outcome of its block
	NotSent      Freeze = "not_made"  // a call certainly had no effect
	OverBudget   Freeze = "budget"    // the run has used up DefaultBudget
	Repeat       Freeze = "repeat"    // its next call may do again what the run that it retries has done
	Violation    Freeze = "violation" // its next step would break a contract or an invariant
)

// Instance is one durable copy of a model's state, with the runs that have not ended. It is plain data that a host
// stores as JSON, and it is never changed once Apply has returned it. The zero Instance is one that has yet to begin.
type Instance struct {
	// Layout identifies how the states are packed, which may change with fgc's version: see Program.Reads.
	Layout string `json:"layout"`
	// Began is the version of the rules under which it was created, and is left out for the first.
	Began Rules `json:"began,omitempty"`
	// Latest is likewise that of its latest event.
	Latest Rules `json:"latest,omitempty"`
	// Home is that of its first event, and its By has the routes of later ones too. An instance of format 1 has none.
	Home *Home `json:"home,omitempty"`
	// NoRunYet says that it has had nothing but signals.
	NoRunYet bool `json:"no_run_yet,omitempty"`
	// Seq is the number of entries in its log.
	Seq int `json:"seq"`
	// States is the candidate states: all that the model may be in. They differ only in what execution does not track.
	States [][]uint64 `json:"states"`
	Runs   []Run      `json:"runs,omitempty"`
	// Signals wait, in order, for calls that they conflict with.
	Signals []Queued `json:"signals,omitempty"`
	// Given is the values that the fields which start as `any` were given.
	Given map[string]json.RawMessage `json:"given,omitempty"`
	// Names has, by type, the string of each identity that is taken.
	Names map[string]map[uint64]string `json:"names,omitempty"`
	// Payloads is the data that is still in use, by handle. A handle is never used twice, and Handles is the last.
	Payloads map[uint64]Payload `json:"payloads,omitempty"`
	Handles  uint64             `json:"handles,omitempty"`
	Crashes  int                `json:"crashes,omitempty"`
	// OffModel says that something has happened which the check did not explore.
	OffModel bool `json:"off_model,omitempty"`
	// Retired says that the state has been given up, and that the next start creates the instance again.
	Retired bool `json:"retired,omitempty"`
}

// Run is a run of a flow.
type Run struct {
	ID     string `json:"id"`
	Flow   string `json:"flow"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Freeze Freeze `json:"freeze,omitempty"`
	// Packed is the flow's arguments until the run has Begun, and then its program counter and locals, packed as in
	// the state.
	Packed []uint64 `json:"packed"`
	Begun  bool     `json:"begun,omitempty"`
	// Input is the run's input for as long as it waits for an identity, and has nothing Packed.
	Input json.RawMessage `json:"input,omitempty"`
	// Spent counts its steps against DefaultBudget, and Calls its calls of extern blocks.
	Spent int `json:"spent,omitempty"`
	Calls int `json:"calls,omitempty"`
	// Intents has each call from its intent until its result. A flow makes one at a time. It is a list, of which each
	// element is complete in itself, so that a run can be stored while it waits for several things.
	Intents []Intent `json:"intents,omitempty"`
	// Unclear has the idempotency key of each effect that may have come about unreported, by a digest of the effect.
	Unclear map[string]string `json:"unclear,omitempty"`
	// Answered says that an attempt with no result has been answered or repeated, so that an answer must name its call.
	Answered bool `json:"answered,omitempty"`
	// Made has the calls of a run that this one retries, which it has yet to come to. It is replaced whole.
	Made []*Made `json:"made,omitempty"`
	// Asked names the blocks among those of which it has been frozen as a Repeat. It is replaced whole.
	Asked []string `json:"asked,omitempty"`
	// Failure describes the last failure, until an extern block succeeds.
	Failure string `json:"failure,omitempty"`
	// Env is that of the event which started it. It is nil only if that was under rules which kept none.
	Env []string `json:"env,omitzero"`
	// Cancelling says that the run is to be dropped when the outcome of its call is known.
	Cancelling bool `json:"cancelling,omitempty"`
}

// Queued is a signal that waits. Seq is that of the entry which says so.
type Queued struct {
	Seq   int   `json:"seq"`
	Event Event `json:"event"`
}

// admitted reports whether the run's arguments have their identities.
func (r *Run) admitted() bool { return r.Input == nil }

func (r *Run) setStatus(status Status, reason string) {
	r.Status = status
	r.Reason = reason
}

// thaw makes a run Running, whether or not it was frozen.
func (r *Run) thaw() {
	r.setStatus(Running, "")
	r.Freeze = ""
	if r.pending() {
		r.Intent().Freeze = ""
	}
}

// Run is the run with an id, or nil if it has ended or never was.
func (in *Instance) Run(id string) *Run {
	if i := slices.IndexFunc(in.Runs, func(r Run) bool { return r.ID == id }); i >= 0 {
		return &in.Runs[i]
	}
	return nil
}

// remove takes a run out of the list, which moves those after it.
func (in *Instance) remove(id string) {
	in.Runs = slices.DeleteFunc(in.Runs, func(r Run) bool { return r.ID == id })
}

// Ready reports whether Proceed has something to do.
func (in *Instance) Ready() bool {
	return slices.ContainsFunc(in.Runs, func(r Run) bool { return r.Status == Running && !r.Calling() })
}

// Busy reports whether some run is Running, so that the instance will change with no event from outside.
func (in *Instance) Busy() bool {
	return slices.ContainsFunc(in.Runs, func(r Run) bool { return r.Status == Running })
}

// clone copies what a turn changes in place. Names, Given and Unclear are replaced whole.
func (in *Instance) clone() *Instance {
	c := *in
	c.Runs = slices.Clone(in.Runs)
	for i := range c.Runs {
		c.Runs[i].Intents = slices.Clone(c.Runs[i].Intents)
	}
	c.Signals = slices.Clone(in.Signals)
	c.Payloads = map[uint64]Payload{}
	maps.Copy(c.Payloads, in.Payloads)
	return &c
}

// Reads reports whether the program packs states as the instance has them. If not, rebuild it with a Replay.
func (p *Program) Reads(in *Instance) bool { return in.Seq == 0 || in.Layout == p.layout }

// Values is an instance's fields as JSON, `world` ones aside.
func (p *Program) Values(in *Instance) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for i, field := range p.Fields {
		if !p.isWorld(i) {
			values[field.Name] = p.value(in, i)
		}
	}
	return values
}

// value is a field as handlers and people see it. Under the first rules an empty array has no payload.
func (p *Program) value(in *Instance, field int) json.RawMessage {
	text := p.Fields[field].In(in.current()).AppendJSON(nil, codec{Instance: in})
	if string(text) == "null" && slices.Contains(p.facts.Arrays, field) {
		return json.RawMessage("[]")
	}
	return text
}

// packed is a run's arguments until it has begun, and then its value in the state.
func (p *Program) packed(run *Run) machine.Value {
	transition := p.transitionNamed(run.Flow)
	if run.Begun {
		return machine.Value{Type: p.RunType(transition), Words: run.Packed}
	}
	return machine.Value{Type: p.Transitions[transition].Params, Words: run.Packed}
}

// blockOf is the index of the block at which a run stands.
func (p *Program) blockOf(run *Run) int {
	if !run.Begun {
		panic("durable: a run that has not begun stands at no block")
	}
	pc := p.ProgramCounterOf(p.transitionNamed(run.Flow), p.packed(run))
	return p.ProgramCounters[pc].Block
}

func (p *Program) blockName(run *Run) string { return p.Blocks[p.blockOf(run)].Name }
