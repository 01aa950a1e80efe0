package machine

import "strings"

// Schema describes a machine to all that read its states and trace events. It is plain data.
type Schema struct {
	Model string
	Hash  string // of the sources, constants and bounds

	Bits, Words int     // of a state; the bits above Bits are zero
	SharedWords int     // of Worker.Reg that the routines and their callers share
	Fields      []Field // the model's own, in source order
	// Counters are the other parts of a state: "crashes", "saw(m)", "limit of A", "runs of F", "inputs".
	Counters []Field
	World    []int   // the Fields marked `world`
	Types    []Field // the declared enums, ids, records and aliases; Offset is unused

	Transitions     []Transition
	Blocks          []Block
	ProgramCounters []ProgramCounter
	Marks           []Mark
	Laws            []Law
	Properties      []Property
	CheckSites      []CheckSite
	CoveragePoints  []CoveragePoint
	Notes           []Note

	Bounds      Bounds
	Allowances  []Allowance
	Assumptions []Assumption
	Gaps        []Gap // those known before the search

	// Graph says that a search must keep the edges: for a goal or eventually, or to find the resting sets.
	Graph bool
	// Symmetry is nil where no reduction applies. NoSymmetry then says why, if the model has identities.
	Symmetry   *Symmetry
	NoSymmetry string
	// Scenario is set if the machine plays one.
	Scenario *Scenario
}

// Pos is a place in the source. File is relative to the root file's folder, with forward slashes.
type Pos struct {
	File         string
	Line, Column int
}

// Transition is an action or a flow.
type Transition struct {
	Name   string
	Pos    Pos
	Params *Type // a record with no name
	Flow   bool
	Fair   bool
	// Runs indexes Counters for a flow that can have runs in flight, and is -1 otherwise. That field is a bag of
	// unions. Variant i stands for ProgramCounters[FirstPC+i], and is a record of the flow's arguments followed by
	// the locals that are live there.
	Runs          int
	FirstPC       int
	Concurrency   int           // of a flow
	Each          bool          // Concurrency counts for each argument value
	OnCrash       []CrashPolicy // of a flow
	Key           []int         // the Params that choose an instance
	Reads, Writes []int         // Fields, through everything that it calls
}

// Block describes a block, whose call is one atomic step of a run.
type Block struct {
	Name            string
	Pos             Pos
	Params, Result  *Type // a record with no name; nil for no result
	Extern, Patient bool
	Guard           string // the text of its `when`
	Reads, Writes   []int  // Fields
}

// ProgramCounter is a call of a block at which a run can be.
type ProgramCounter struct {
	Transition, Block int
	Pos               Pos
}

// Mark describes a name that a step records with `mark` or `fail`.
type Mark struct {
	Name string
	Fair bool
}

// Law describes a condition that is tested before or after a block, and aborts the run if it is false.
type Law struct {
	Name   string
	Pos    Pos
	Block  int
	Before bool
}

// The kinds of property and of finding.
const (
	KindInvariant  = "invariant"
	KindSettled    = "settled"
	KindStable     = "stable"
	KindReachable  = "reachable"
	KindGoal       = "goal"
	KindEventually = "eventually"
	KindRequires   = "requires"
	KindEnsures    = "ensures"
	KindIdempotent = "idempotent"
	KindAssert     = "assert"
	KindFault      = "fault"
	KindDeadBranch = "dead_branch"
	KindUnhandled  = "unhandled"
	KindBudget     = "budget"
	KindStuck      = "stuck"
	// KindExpect is a scenario's own: an `expect` that is false, or an input that cannot be taken.
	KindExpect = "expect"
)

// Property describes a claim about the model. A scenario's `expect some` is one too: it has KindExpect, and is judged
// as `reachable` is.
type Property struct {
	Kind, Name string
	Text       string // its expression, on one line
	Pos        Pos
	Params     *Type // a record with no name
	LeadsTo    bool
	Within     int   // negative for no bound
	Reads      []int // Fields
	// Point is the first coverage point of a `reachable`. It has Params.Count of them, by the index of the arguments.
	Point int
}

// CheckSite is a place where a check can be violated. Violations with the same kind and name are one finding.
type CheckSite struct {
	Kind, Name string
	// Message is a sentence. A Detail placeholder in it stands for the EventDetail, if HasDetail is set.
	Message   string
	HasDetail bool
	Pos       Pos
	Property  int  // the one that it belongs to, or -1
	Step      bool // violated by a step, which ends the trace; otherwise by the state itself
	Cuts      bool // the outcome has no successor, or the state is not expanded
}

// Detail is the placeholder in a CheckSite's message.
const Detail = "{value}"

// CoveragePoint is something that the search should reach. If it does not, its Gap is reported, unless the point that
// it lies Under (or -1) was not reached either. A point whose gap has no Kind is never reported.
type CoveragePoint struct {
	Gap
	Under int
}

// Gap is a reason to trust a pass less.
type Gap struct {
	Kind, Name, Message string
	Pos                 Pos
}

// Bounds is how much of the world a search covers.
type Bounds struct {
	Constants            []Setting
	IDs                  []Setting // an id type, and its number of identities
	Concurrency, Crashes int
	Serial               bool
	Limits               []Setting // a transition, and its limit, concurrency and budget clauses
}

// Allowance is a bound that a path can use up: the crashes, or a transition's `limit`.
type Allowance struct {
	Counter int    // indexes Counters; it starts at zero, and nothing but the bound depends on it
	Owner   string // the transition, or empty for the crashes
	Clause  string // as a model would write it: "crashes 1", "limit 2 each"
}

// Setting is a name and its value as a model would write it.
type Setting struct{ Name, Value string }

// Assumption is an intent's `assume`.
type Assumption struct{ Text, Because, Unless string }

// Symmetry describes the identities that Sign and Permute work on.
type Symmetry struct {
	Sizes []int // the number of identities in each type
	// Separable says that swapping two identities with equal signatures leaves a state as it is.
	Separable bool
	// Fragile says that whether something faults can depend on the order of identities. The machine then reports a
	// fault if any order would, so a search that finds one must be repeated on a machine without symmetry.
	Fragile bool
}

// Scenario is what a scenario expects beyond its KindExpect sites and properties.
type Scenario struct {
	Name       string
	Pos        Pos
	Violations []string
	Review     []string
	Limitation []string
}

// IsUnreached reports whether a kind of gap is about code that never runs.
func IsUnreached(kind string) bool { return strings.HasPrefix(kind, "unreached_") }
