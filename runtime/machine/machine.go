// Package machine is where the compiler and the runtime meet: the routines that step a model, and the schema
// that says what their bits mean.
package machine

// Machine is a model that can be stepped. It is immutable; each goroutine brings its own Worker.
type Machine struct {
	*Schema
	// Routines has nil for those that the model does not need.
	Routines [RoutineCount]Routine
	// Registers is the first content of a worker's Reg, at least Schema.SharedWords long.
	Registers []uint64
}

// Routine runs once for each state in states, Schema.Words words apiece, with Worker.At set to its index.
// It appends to the worker's buffers and never empties them.
type Routine func(w *Worker, states []uint64)

// RoutineID names a routine.
type RoutineID int

// The routines that a search calls yield bare states, tags, sites and coverage.
const (
	// Init is given one state of zeros, and emits the initial states. Only a scenario's `given` raises anything.
	Init RoutineID = iota
	// Expand checks a state and emits its successors, adding to RegIdle and RegTransitions.
	// Without Schema.Graph it may leave out a successor that equals the state, and it judges resting states itself.
	// With it, it keeps them all, tags each, and closes the state with a TagEnd.
	Expand
	// Rest, with Schema.Graph, is called on resting states. It raises `settled` findings. It tags the `stuck` site
	// of each flow that has a run waiting, then a TagEnd: a site that every state of a resting set tags is a finding.
	Rest
	// Judge gives each state one tag, of TagPremise and TagTarget, for the goal or eventually
	// Schema.Properties[RegAsk] with the arguments at RegArgs. A property with no `leadsto` always has its premise.
	Judge
	// Sign, with Schema.Symmetry, emits one word for each identity, type after type. Renaming the identities in a
	// state moves their words and changes none.
	Sign
	// Permute emits the state with its identities renamed: the k-th, counted as for Sign, gets the index
	// Reg[RegArgs+k] within its type.
	Permute

	// The rest are for traces, conformance and execution. They write only notes, and never apply symmetry.

	// Steps notes every outcome of every step, in the order in which Expand emits them.
	Steps
	// Start notes the outcomes of the action, or the start of the flow, Schema.Transitions[RegAsk] with the arguments at
	// RegArgs. There are none where it is not possible.
	Start
	// Advance notes the outcomes of the pending call of the run at index Reg[RegArgs] in the Runs of
	// Schema.Transitions[RegAsk]. There are none where the run must wait.
	Advance
	// Inspect notes what is wrong with a state, taken as resting: a EventViolation for each failing instance of a property.
	Inspect

	RoutineCount
)

// The words of Worker.Reg that a caller reads or sets. Routines overwrite RegArgs and what follows, except that
// Judge and Permute leave their input alone.
const (
	RegIdle        = iota // states with no run in flight
	RegTransitions        // outcomes that have a successor
	RegFlags              // the routines' own
	RegAsk
	RegArgs
)

// The tags of Expand and Rest.
const (
	TagEnd  = 1 << 31 // closes a state; only the next two flags come with it
	TagCut  = 1 << 0  // an invariant is false or faults here, so the state has no successors and no other check
	TagLeak = 1 << 1  // an owed step raises a finding here without a crash, so the state is not resting

	TagCrash = 1 << 30 // the step ends in a crash
	TagFair  = 1 << 29 // a run's call, or a fair action or flow
	// TagKey masks who owes the step. Equal keys are the same run value, or the same transition with the same arguments,
	// in any state, and different keys are not. A key of 0 did not fit: ask Steps.
	TagKey = TagFair - 1
)

// The tags of Judge.
const (
	TagPremise = 1 << iota
	TagTarget
)

// EventKind says what a note records. A note is a header word, kind | id<<8 | words<<40, and then its value.
type EventKind uint8

// The notes. An outcome runs from a EventBegin to a EventEnd; one that meets another EventBegin, or the end of the notes,
// was abandoned and is no outcome.
const (
	EventBegin     EventKind = iota // id: the transition; value: its arguments
	EventRun                        // id: the run's position; value: the run before the step
	EventCall                       // id: the same; value: the block's arguments
	EventResult                     // value: the block's result
	EventMark                       // id: a mark made
	EventFail                       // id: the mark of a `fail`, which gets a EventMark too
	EventReturned                   // the block is over; later notes come from the flow's own code
	EventCaught                     // id: the mark of a failure that a catch took
	EventCrash                      // id: the CrashPolicy
	EventLaw                        // id: the law; value: 1 if it held, and 0 if it aborted the run
	EventAbort                      // the run was aborted by its budget
	EventPark                       // id: the run's new position; value: the run after the step, if it goes on
	EventCovered                    // id: a point covered
	EventInstance                   // id: the property that the next raises are about; value: its arguments
	EventDetail                     // value: the int64 that the next raise's message speaks of
	EventViolation                  // id: the site
	EventEnd                        // value: the next state; after a raise that Cuts, the state as far as the step got
	EventAppend                     // only in an executor's machine; id: a field of type data; value: an Append's handles
)

// CrashPolicy is how a run goes on after a crash.
type CrashPolicy uint8

// The policies.
const (
	NoCrash CrashPolicy = iota
	Drop
	Restart
	Resume
)

func (p CrashPolicy) String() string { return [...]string{"", "drop", "restart", "resume"}[p] }
