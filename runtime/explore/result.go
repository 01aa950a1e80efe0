package explore

import (
	"time"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// Stop says why a search ended.
type Stop uint8

// The reasons.
const (
	Exhausted    Stop = iota // every reachable state was explored
	FirstFinding             // Options.First
	StateCap
	TimeCap
	MemoryCap
	Cancelled // by the context
)

func (s Stop) String() string {
	return [...]string{"exhausted", "first finding", "state cap", "time cap", "memory cap", "cancelled"}[s]
}

// Result is what a search found. Unless time, memory or the context stopped it, only Threads, Elapsed, Memory and
// Work depend on the number of threads.
type Result struct {
	// With symmetry, the counts are of one state for each renaming of the identities.
	States, IdleStates, Transitions int64
	Depth                           int // the most steps on a shortest path to any state
	Stop                            Stop
	// Findings has each kind and name once, shortest trace first. Those with no trace come last.
	Findings []Finding
	// Covered says which of Schema.CoveragePoints were reached.
	Covered []bool
	// Cut says that a finding cut off a step or a state.
	Cut bool
	// Still says that no step changes a field, or a mark that `saw` asks about.
	Still bool
	// Reliances has the allowances that must run out for a property to hold, by property.
	// Neither it nor Still is worked out for a scenario, or after a stop or a cut.
	Reliances []Reliance
	// NotJudged has the Schema.Properties about which a stopped or cut search can say nothing: goals, eventuallys,
	// unmet reachables and `expect some`s, and settleds that need the whole graph.
	NotJudged []int
	// Sample has up to some thousands of states, spread over a search that a cap or the context stopped.
	Sample [][]uint64
	// RedoWithoutSymmetry says that something faulted under Symmetry.Fragile. The rest of the result then means
	// nothing, and the caller must search again on a machine without symmetry.
	RedoWithoutSymmetry bool
	// Drawing is set under Options.KeepGraph.
	Drawing *Drawing
	// Err says that the machine broke its contract, so that a trace could not be rebuilt. It is a bug in fgc.
	Err error

	Threads int
	Elapsed time.Duration
	Memory  int64 // the most bytes that the search held
	Work    Work
}

// Work says which of its mechanisms a search used, so that a test can tell what it has exercised. No report shows it.
type Work struct {
	Threads    int  // threads that expanded at least one state
	Growths    int  // times that the tables were replaced by larger ones
	Bitmap     bool // whether a bitmap took the place of the hash tables
	Evicted    int  // states that the tables dropped behind the sweep line
	Recoveries int  // times that the tables had to take the evicted states back
}

// Trace is a path from a real initial state. It is concrete: symmetry has renamed nothing in it.
type Trace struct {
	Initial []uint64
	Steps   []machine.Outcome
	// Skipped is how many steps at the start were left out because they did not fit in memory. If there are any,
	// Initial is the state after them.
	Skipped int
}

// Last is the state in which the trace ends.
func (t *Trace) Last() []uint64 {
	if len(t.Steps) == 0 {
		return t.Initial
	}
	return t.Steps[len(t.Steps)-1].Next
}

// Finding is a failed check.
type Finding struct {
	Kind, Name string
	// Property indexes Schema.Properties, or is -1.
	Property int
	// Violation has the check site, the property's arguments and the detail. Site is -1 for a goal, an eventually, a
	// reachable and an `expect some`, which have no check site; Args then names the first instance that fails.
	Violation machine.ViolationEvent
	// Trace is a shortest one, and includes the step that fails, if a step does. It is nil for a
	// reachable and an `expect some`, and for a violation in a scenario's `given`.
	Trace *Trace
	// Liveness is set if it took the whole graph to see: its State is the one in which Trace ends.
	Liveness *witness.Finding
}

// Drawing is the explored state graph.
type Drawing struct {
	States  [][]uint64 // in breadth-first order
	Initial int        // how many of States are initial
	Edges   []Edge
	// Marks has every state that fails a check without taking a step.
	Marks []Mark
}

// Edge is a step. To is -1 if a violation cut the step, or if the search stopped before it stored the successor.
type Edge struct {
	From, To int
	Outcome  machine.Outcome
}

// Mark says that Drawing.States[State] violates Schema.CheckSites[Site].
type Mark struct{ State, Site int }
