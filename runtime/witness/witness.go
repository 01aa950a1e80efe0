// Package witness describes the failures that take the whole state graph to see: a resting set, the trap of a goal, and
// the lasso of an eventually.
package witness

import "github.com/fgc/fgc/runtime/machine"

// Finding is a failure that takes the whole graph to see.
type Finding struct {
	// Site is the check site that fails at rest (settled, stuck, or a fault in a settled), or that of a fault on the
	// right of a `leadsto`. It is -1 for a goal or eventually that fails.
	Site int
	// Property is the goal or eventually, with its failing arguments, and -1 for a failure at rest.
	Property int
	Args     machine.Value
	// State is the number of the first state that shows it. The caller traces the way there.
	State int
	// Resting is the number of states in the resting set, for a failure at rest.
	Resting int
	Trap    *Trap  // of a goal
	Lasso   *Lasso // of an eventually
}

// Trap says why a goal fails from a state.
type Trap struct {
	// Needs is set where only `within` fails: the target is this many steps away, and there is no trap.
	Needs int
	// The nearest trap is a set of Size states that no step leaves, crashes aside. State is its first, Distance steps
	// on. Under symmetry it stands for all its renamings, and Size counts those once.
	Size, Distance int
	State          []uint64
	// Transitions are those that can still move there, ascending. There are none at a dead end.
	Transitions []int
}

// Lasso is a fair path from a finding's State on which the target is never true.
type Lasso struct {
	// Path leads to End, where the path stops if there is no Cycle. Cycle leads from End back to End.
	Path, Cycle []Step
	End         []uint64
	// Exits are steps that leave the cycle, or that are possible where the path stops: a few, the most useful first.
	Exits []Exit
}

// Step is the outcome with the index Outcome among those that the Steps routine gives for the state From.
type Step struct {
	From    []uint64
	Outcome int
}

// Exit is a step that the path never takes, and the declarations that together would rule the path out.
type Exit struct {
	Step
	// At is the step of the Cycle instead of which it is possible, or 0 where the path stops.
	At int
	// Escapes says that every fair path reaches the target after this step.
	Escapes bool
	// FairTransition is the action or flow to declare `fair`, or -1 if the step is owed already.
	FairTransition int
	// NeedsMark says that a `fair mark` is needed: the step is possible only now and then, or the cycle takes another
	// of its outcomes. FairMark is a mark that would do, or -1 if the outcome must first be given one.
	NeedsMark bool
	FairMark  int
}
