package explore

import "time"

// Options bounds and observes a search. The zero value explores everything, on all cores, within the memory
// that is free.
type Options struct {
	Threads int // 0 for one on each core
	// First stops the search as soon as it has a finding, and reports only that one.
	First bool
	// MaxStates stops the search once it has stored more states than this, at a point that does not depend on Threads.
	MaxStates int64
	MaxTime   time.Duration
	MaxMemory int64 // in bytes; 0 for three quarters of what is free
	// Progress is called some ten times a second, from one goroutine at a time, and never by a short search.
	Progress func(Progress)
	// KeepGraph fills in Result.Drawing. It costs a few hundred bytes a step, so set MaxStates too.
	KeepGraph bool
	// Stress is for testing the search itself. It makes a model of a few dozen states take the paths that otherwise
	// need millions: every round is shared among Threads in tiny batches, the tables start tiny and grow, and states
	// are evicted at the first chance. It changes the speed and Result.Work, and nothing else.
	Stress bool
}

// Progress is how far a search has come.
type Progress struct {
	States, Transitions int64
	Queued              int64 // states not yet expanded
	Depth               int
	Memory              int64 // bytes held by the search
	Elapsed             time.Duration
	Judging             bool // all states are known, and the graph properties are being judged
}
