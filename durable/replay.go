package durable

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// ErrBadLog is wrapped by the errors of a Replay.
var ErrBadLog = errors.New("the audit log does not verify")

// Replay verifies an audit log a record at a time. It recomputes the chain, applies each Cause to the model again,
// and holds the entries that follow to those that the model gives. A log that was cut between two events, or rewritten
// as another path of the model by somebody with the key, shows only against a head that was kept elsewhere.
type Replay struct {
	// Instance and Chain are those of the records so far.
	Instance *Instance
	Chain    Chain
	// Statuses has every run so far.
	Statuses map[string]Status
	// Programs finds the other versions of the model that the instance has been on, by hash.
	Programs func(hash string) (*Program, error)

	// retriedAs has, for each run that was retried, the run that took its place.
	retriedAs map[string]string

	latest   stretch
	trusted  bool // the first records were left out
	program  *Program
	key      []byte
	seq      int     // the number of the last record
	expected []Entry // those that the last Cause gave, and that the log has yet to show
}

// NewReplay begins the replay of the instance with a name.
func (p *Program) NewReplay(name string, key []byte) *Replay {
	return &Replay{
		Instance: &Instance{}, Chain: NewChain(name, key), Statuses: map[string]Status{},
		retriedAs: map[string]string{}, program: p, key: key,
	}
}

// From takes the log on trust up to an instance and its chain, for a host that no longer has the records before.
func (r *Replay) From(in *Instance, chain Chain) {
	r.Instance = in
	r.Chain = chain
	r.seq = in.Seq
	r.trusted = true
}

func (r *Replay) fail(format string, args ...any) error {
	return kindError{ErrBadLog, fmt.Sprintf("entry %d ", r.seq) + fmt.Sprintf(format, args...)}
}

// Add takes the next record.
func (r *Replay) Add(record Record) error {
	r.seq++
	r.Chain.Head = link(r.key, r.Chain.Head, record.Body)
	if r.Chain.Head != record.Hash {
		return r.fail("breaks the chain: it was edited or moved, or one before it is missing")
	}
	entry, err := record.Entry()
	if err != nil {
		return r.fail("cannot be read: %v", err)
	}
	if len(r.expected) == 0 {
		if entry.Cause == nil {
			return r.fail("has no cause, and the model gives no further entry")
		}
		if err := r.changeProgram(entry); err != nil {
			return r.fail("is not possible: %v", err)
		}
		change, err := r.program.Apply(r.Instance, entry.Cause.Again())
		if err != nil {
			return r.fail("is not possible in the model: %v", err)
		}
		r.follow(r.Instance, entry.Cause.Again())
		r.Instance = change.Instance
		r.expected = change.Entries
		for _, run := range change.Runs {
			r.Statuses[run.ID] = run.Status
		}
	}
	want := r.expected[0]
	r.expected = r.expected[1:]
	if !want.Same(entry) {
		want.Cause = nil
		wanted, _ := Marshal(want)
		return r.fail("is not what the model gives, which is %.300s", wanted)
	}
	return nil
}

// changeProgram goes over to the model that the first entry, or that of a move, names.
func (r *Replay) changeProgram(entry Entry) (err error) {
	move := entry.Cause.Move
	if r.seq > 1 && move == nil {
		return nil
	}
	next := r.program
	if entry.Model != next.Hash && r.Programs != nil {
		if next, err = r.Programs(entry.Model); err != nil {
			return err
		}
	}
	if move != nil {
		err = r.checkMove(next, *entry.Cause)
	}
	r.program = next
	return err
}

// Program is the version of the model that the instance is on after the records so far.
func (r *Replay) Program() *Program { return r.program }

// Finish returns an error if the log is empty, or stops among the entries of one event.
func (r *Replay) Finish() error {
	if r.seq == 0 || len(r.expected) > 0 {
		r.seq++
		return r.fail("is missing: the log was cut")
	}
	return nil
}

// Same reports whether two entries are equal but for their wording, which may differ between versions of fgc.
// What a handler said is in the cause, and is compared.
func (e Entry) Same(other Entry) bool {
	e.Message = other.Message
	return sameJSON(e, other)
}

// Same reports whether two instances are equal but for the wording of their runs' reasons, and for what format 1
// did not store.
func (in *Instance) Same(other *Instance) bool {
	bare := func(in Instance) Instance {
		in.Runs = slices.Clone(in.Runs)
		for i := range in.Runs {
			in.Runs[i].Reason = ""
			in.Runs[i].Failure = ""
			if in.LacksKeys() {
				in.Runs[i].Unclear = nil
			}
		}
		return in
	}
	return sameJSON(bare(*in), bare(*other))
}

func sameJSON(a, b any) bool {
	one, err := Marshal(a)
	other, otherErr := Marshal(b)
	return err == nil && otherErr == nil && bytes.Equal(one, other)
}
