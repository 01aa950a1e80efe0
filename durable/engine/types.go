package engine

import "github.com/fgc/fgc/durable/host"

// An engine takes and returns the same types as every other host. Package host describes them.
type (
	Request   = host.Request
	Signal    = host.Signal
	Answer    = host.Answer
	Filter    = host.Filter
	Run       = host.Run
	Standing  = host.Standing
	Outcome   = host.Outcome
	Signalled = host.Signalled
	Verified  = host.Verified
	Migration = host.Migration
	Migrated  = host.Migrated
	Retry     = host.Retry
)

// Interrupted is the status of a run that is stored as running, and that nobody is driving.
const Interrupted = host.Interrupted

// ErrNotFound is wrapped by the error for a run or an instance that the store does not have.
var ErrNotFound = host.ErrNotFound
