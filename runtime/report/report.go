// Package report turns what a search found into plain data, which it prints as text or as JSON.
package report

import (
	"encoding/json"
	"io"
)

// Version is the `schema` of every report. Keys may be added without changing it.
const Version = 1

// Verdict sums up a search.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	PassWithGaps Verdict = "pass_with_gaps"
	Fail         Verdict = "fail"
	Incomplete   Verdict = "incomplete"
)

// The exit statuses of fgc and of a standalone explorer.
const (
	ExitPass = iota
	ExitFail
	ExitBadInput
	ExitIncomplete
)

// ExitStatus is the verdict's exit status. Under strict, gaps fail.
func (v Verdict) ExitStatus(strict bool) int {
	switch {
	case v == Pass, v == PassWithGaps && !strict:
		return ExitPass
	case v == Incomplete:
		return ExitIncomplete
	default:
		return ExitFail
	}
}

// Report is all that is known after one search. But for Effort, it is the same on each engine and at any number
// of threads, unless time, memory or an interrupt stopped the search.
type Report struct {
	Schema      int     `json:"schema"`
	Model       string  `json:"model"`
	Hash        string  `json:"hash,omitempty"`
	Verdict     Verdict `json:"verdict"`
	States      int64   `json:"states"`
	IdleStates  int64   `json:"idle_states"`
	Transitions int64   `json:"transitions"`
	Depth       int     `json:"depth"`
	// Stopped says why the search ended before it had seen every state: one of the Stopped constants.
	Stopped string `json:"stopped,omitempty"`
	// Cut says that a finding ended some path, so that what lies beyond it was not explored.
	Cut bool `json:"cut,omitempty"`
	// CutOff has, after a cut, the code that was not reached. It is no gap, since the cut may be the cause.
	CutOff []Place `json:"cut_off,omitempty"`

	Findings    []Finding    `json:"findings"`
	Properties  []Property   `json:"properties"`
	NotJudged   []Property   `json:"not_judged"`
	Gaps        []Gap        `json:"gaps"`
	Bounds      Bounds       `json:"bounds"`
	Assumptions []Assumption `json:"assumptions"`
	// Instances says, in a sentence each, which state execution would keep for each key or run, and once for all.
	Instances []string `json:"instances,omitempty"`
	// Symmetry says that states which differ only by a renaming of identities were counted once.
	Symmetry   bool   `json:"symmetry"`
	NoSymmetry string `json:"no_symmetry,omitempty"`
	// Largest has, after a cap or an interrupt, the parts of the state that took the most values.
	Largest []Spread `json:"largest,omitempty"`
	Effort  *Effort  `json:"effort,omitempty"`
}

// Why a search stopped.
const (
	StoppedAtFirst   = "first_finding"
	StoppedByStates  = "state_cap"
	StoppedByTime    = "time_cap"
	StoppedByMemory  = "memory_cap"
	StoppedInterrupt = "interrupted"
)

// Place is a place in the source. File is relative to the root file's folder.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Finding is a failed check, and the trace that shows how it fails.
type Finding struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Message string `json:"message"`
	Place
	// Instance is the failing arguments of a property, such as "(Order1)", and Condition is its expression.
	Instance  string `json:"instance,omitempty"`
	Condition string `json:"condition,omitempty"`

	// Initial is the state in which the trace starts, and is absent if there is no trace. Initially has the fields
	// in which that differs from other initial states.
	Initial   json.RawMessage `json:"initial,omitempty"`
	Initially []Setting       `json:"initially,omitempty"`
	Trace     []Step          `json:"trace"`
	// Observed has the fields that the check reads, where the trace ends.
	Observed []Setting `json:"observed,omitempty"`
	// Causes has the parts of the condition that make it false.
	Causes []Cause `json:"causes,omitempty"`
	// Waits has the runs in flight there, for the findings that are about progress. Waiting has each as a sentence.
	Waits   []Wait   `json:"waits,omitempty"`
	Waiting []string `json:"waiting,omitempty"`
	// Cycle leads from the end of the trace back to it.
	Cycle []Step `json:"cycle,omitempty"`
	// Exits are steps that are possible on the cycle, or where the path stops, and that no fairness constraint forces.
	Exits []string `json:"exits,omitempty"`
	Trap  *Trap    `json:"trap,omitempty"`
	Hints []string `json:"hints,omitempty"`
	// Starved says which cap on runs keeps a fair flow from starting on the path.
	Starved string `json:"starved,omitempty"`
	// Untried has what might remove the finding. Only a report made without the compiler has any left.
	Untried []Remedy `json:"untried,omitempty"`
}

// Trap is a set of states that no step leaves, crashes aside. It lies Distance steps past the end of the trace.
type Trap struct {
	States   int        `json:"states"`
	Distance int        `json:"distance"`
	Movers   []string   `json:"movers"` // those that can still move there
	Sample   [][]string `json:"sample"` // some of its states, each as its fields and runs
}

// The kinds of step. StepOmitted stands for the start of a trace that is too long to keep, or for the middle of
// a very long path that never reaches an `eventually`.
const (
	StepAction  = "action"
	StepStart   = "start"
	StepCall    = "call"
	StepOmitted = "omitted"
)

// Step is one step of a trace. Mover names the action or flow that takes it.
type Step struct {
	Kind  string          `json:"kind"`
	Mover string          `json:"mover"`
	Run   int             `json:"run,omitempty"` // counts the runs of one flow, from 1
	Args  json.RawMessage `json:"args,omitempty"`
	// Input is an action or a start as it is written in a scenario.
	Input     string          `json:"input,omitempty"`
	Block     string          `json:"block,omitempty"`
	BlockArgs json.RawMessage `json:"block_args,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	// Text says what the transition did, such as "IsNew(Order1) -> true".
	Text string `json:"text"`
	Place
	Changes []Change `json:"changes,omitempty"`
	Marks   []string `json:"marks,omitempty"`
	Failed  string   `json:"failed,omitempty"`
	Caught  []string `json:"caught,omitempty"`
	Crash   string   `json:"crash,omitempty"`   // the policy by which the run goes on
	Aborted string   `json:"aborted,omitempty"` // "budget", or "law" and its name
	Ends    bool     `json:"ends,omitempty"`    // the run is over
	Omitted int      `json:"omitted,omitempty"`
	// State is the fields after the step, under Options.States.
	State json.RawMessage `json:"state,omitempty"`
}

// Change is a part of the state that a step changed, formatted as in a trace.
type Change struct {
	Path string `json:"path"`
	From string `json:"from"`
	To   string `json:"to"`
	// Added and Removed are the elements by which a set or bag differs, or a list that has only grown or shrunk.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// What is known about a property.
const (
	Holds     = "holds"
	Fails     = "fails"
	Unrefuted = "unrefuted" // true in all that was explored, which is not everything
	NotJudged = "not_judged"
)

// Property is a property and what is known about it.
type Property struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Condition string `json:"condition"`
	Status    string `json:"status"`
	// RestsOn has the bounds that must run out for it to hold.
	RestsOn []Reliance `json:"rests_on,omitempty"`
	Place
}

// Gap is a reason to trust a pass less.
type Gap struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Message string `json:"message"`
	Place
}

// Bounds is how much of the world the search covered.
type Bounds struct {
	Constants   []Setting `json:"constants"`
	IDs         []Setting `json:"ids"`
	Concurrency int       `json:"concurrency"`
	Crashes     int       `json:"crashes"`
	Serial      bool      `json:"serial"`
	Limits      []Setting `json:"limits"`
}

// Setting is a name and its value as text.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Assumption is an intent's `assume`.
type Assumption struct {
	Text    string `json:"text"`
	Because string `json:"because,omitempty"`
	Unless  string `json:"unless,omitempty"`
}

// Effort is what a search cost.
type Effort struct {
	Engine  string  `json:"engine"`
	Threads int     `json:"threads"`
	Seconds float64 `json:"seconds"`
	Memory  int64   `json:"memory_bytes"`
}

// WriteJSON prints a report of any kind as one indented object.
func WriteJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
