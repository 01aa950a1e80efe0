// Package machine is the contract between the compiler and the runtime: the routines that step a model, and the
// schema that says what their bits mean.
//
// A state is a fixed number of words. A transition is an action or a flow. A run is one execution of a flow, and between
// steps it stands at a program counter, which is a call of a block. A step fires an action, starts a run, or makes a
// run's pending call and goes on to its next one. Each way in which a step can go is an outcome.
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

// The routines. Those that a search calls come first, and yield only states, tags, violations and coverage.
const (
	// Init is given one state of zeros, and emits the initial states. Only a scenario's `given` can violate a check.
	Init RoutineID = iota
	// Expand checks a state and emits its successors, adding to RegIdle and RegTransitions.
	// Without Schema.Graph it may leave out a successor that equals the state, and it judges resting states itself.
	// With it, it keeps them all, tags each, and closes the state with a TagEnd.
	Expand
	// Rest, with Schema.Graph, is called on resting states, and reports violations of `settled` properties. It tags
	// the `stuck` check site of each flow that has a run waiting, and then writes a TagEnd. A site that every state
	// of a resting set tags is a finding.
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

	// The rest are for traces, conformance and execution. They write only trace events, and never apply symmetry.

	// Steps records every outcome of every step, in the order in which Expand emits them.
	Steps
	// Start records the outcomes of firing the action, or starting the flow, Schema.Transitions[RegAsk] with the
	// arguments at RegArgs. There are none where it is not possible.
	Start
	// Advance records the outcomes of the pending call of the run at index Reg[RegArgs] in the Runs of
	// Schema.Transitions[RegAsk]. There are none where the run must wait.
	Advance
	// Inspect records what is wrong with a state, taken as resting: an EventViolation for each instance of a property
	// that fails.
	Inspect
	// Refusal records an EventNote for each note on why the guard of Schema.Blocks[RegAsk] is false, with the arguments
	// at RegArgs.
	Refusal

	RoutineCount
)

// The words of Worker.Reg that a caller reads or sets. Routines overwrite RegArgs and what follows, except that
// Judge and Permute leave their input alone.
const (
	RegIdle        = iota // states with no run in flight
	RegTransitions        // outcomes that have a successor
	RegFlags              // private to the routines
	RegAsk                // the transition or property that a routine is asked about
	RegArgs               // the first word of its arguments
)

// The tags of Expand and Rest.
const (
	TagEnd  = 1 << 31 // closes a state; only the next two flags come with it
	TagCut  = 1 << 0  // an invariant is false or faults here, so the state has no successors and no other check
	TagLeak = 1 << 1  // a fair step violates a check here without a crash, so the state is not resting

	TagCrash = 1 << 30 // the step ends in a crash
	TagFair  = 1 << 29 // a run's call, or a fair action or flow
	// TagKey masks the key of the step's fairness constraint. In any two states, keys are equal exactly when they
	// stand for the same run value, or the same transition with the same arguments. A key of 0 means that the real
	// one did not fit, and the caller must ask Steps.
	TagKey = TagFair - 1
)

// The tags of Judge.
const (
	TagPremise = 1 << iota
	TagTarget
	TagFault // the right side of a `leadsto` faults, and Worker.Violations says where
)

// EventKind says what a trace event records. In Worker.Events an event is a header word, kind | id<<8 | words<<40,
// followed by that many words of value.
type EventKind uint8

// The trace events. An outcome runs from an EventBegin to an EventEnd. One that meets another EventBegin, or the end
// of the events, was abandoned and is no outcome.
const (
	EventBegin     EventKind = iota // id: the transition; value: its arguments
	EventRun                        // id: the run's program counter; value: the run before the step
	EventCall                       // id: the same; value: the block's arguments
	EventResult                     // value: the block's result
	EventMark                       // id: a mark made
	EventFail                       // id: the mark of a `fail`, which gets an EventMark too
	EventReturned                   // the block is over; later events come from the flow's own code
	EventCaught                     // id: the mark of a failure that a catch took
	EventCrash                      // id: the CrashPolicy
	EventLaw                        // id: the law; value: 1 if it held, and 0 if it aborted the run
	EventAbort                      // the run was aborted by its budget
	EventPark                       // id: the run's new program counter; value: the run after the step, if it goes on
	EventCovered                    // id: a coverage point that was reached
	EventInstance                   // id: the property that the next violations are about; value: its arguments
	EventDetail                     // value: the int64 that the next violation's message speaks of
	EventViolation                  // id: the check site
	EventEnd                        // value: the next state; or, after a violation that Cuts, as far as the step got
	EventAppend                     // only in an executor's machine; id: a field of type data; value: an Append's handles
	EventNote                       // id: a note on why the condition of the next violation is false; value: the note's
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
