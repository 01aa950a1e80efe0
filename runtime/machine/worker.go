package machine

import "slices"

// Worker is one goroutine's registers and output.
type Worker struct {
	Reg    []uint64 // see RegIdle and those after it
	At     int      // the index, in its batch, of the state that a routine is working on
	Out    []uint64 // the states or signatures emitted
	Tags   []uint32 // see TagEnd and TagPremise
	Events []uint64 // trace events: see EventKind
	// Cover is not zero for each of Schema.CoveragePoints that has been reached.
	Cover []uint8
	// Violations has the first violation of each check site since ClearViolations.
	Violations []Violation
	// Choices is the stack of the step itself, and that of the second call that tests `idempotent`.
	Choices [2]Choices
	// OnPoll, if set, is called now and then during a long routine. It may panic to abandon it.
	OnPoll func()

	seen  []bool // by check site, whether it is in Violations
	polls uint32
}

// Violation says that the state with index At violated Schema.CheckSites[Site].
type Violation struct{ Site, At int }

// NewWorker makes a worker for the machine's routines.
func (m *Machine) NewWorker() *Worker {
	return &Worker{
		Reg:   slices.Clone(m.Registers),
		Cover: make([]uint8, len(m.CoveragePoints)),
		seen:  make([]bool, len(m.CheckSites)),
	}
}

// Violate records a violation of a check site at the current state.
//
//go:noinline
func (w *Worker) Violate(site int) {
	if !w.seen[site] {
		w.seen[site] = true
		w.Violations = append(w.Violations, Violation{site, w.At})
	}
}

// ClearViolations empties Violations, so that its check sites can be reported again.
func (w *Worker) ClearViolations() {
	for _, violation := range w.Violations {
		w.seen[violation.Site] = false
	}
	w.Violations = w.Violations[:0]
}

// Event appends a trace event. If it were inlined, that would be most of the work of compiling generated code.
//
//go:noinline
func (w *Worker) Event(kind EventKind, id int, value ...uint64) {
	header := uint64(kind) | uint64(id)<<8 | uint64(len(value))<<40
	w.Events = append(w.Events, header)
	w.Events = append(w.Events, value...)
}

// Poll gives a search the chance to stop inside a loop that may be very long.
func (w *Worker) Poll() {
	w.polls++
	if w.polls%4096 == 0 && w.OnPoll != nil {
		w.OnPoll()
	}
}

// Choices walks all outcomes of a step by running it again and again. Each run repeats the choices of the one
// before, up to the last that may have another candidate. Repeating a prefix is cheaper than saving and restoring
// locals, and keeps a step's code in one straight piece.
type Choices struct {
	stack []choice
	depth int
}

type choice struct {
	candidate uint64
	more      bool
}

// Reset prepares the first run.
func (c *Choices) Reset() { c.stack, c.depth = c.stack[:0], 0 }

// Resume enters the next choice, and returns the first candidate that has not been ruled out.
func (c *Choices) Resume() uint64 {
	if c.depth == len(c.stack) {
		c.stack = append(c.stack, choice{})
	}
	c.depth++
	return c.stack[c.depth-1].candidate
}

// Keep records the candidate taken at the choice last entered, and whether any come after it.
func (c *Choices) Keep(candidate uint64, more bool) { c.stack[c.depth-1] = choice{candidate, more} }

// Next prepares another run, if any choice has candidates left.
func (c *Choices) Next() bool {
	for top := c.depth - 1; top >= 0; top-- {
		if c.stack[top].more {
			c.stack[top] = choice{candidate: c.stack[top].candidate + 1}
			c.stack, c.depth = c.stack[:top+1], 0
			return true
		}
	}
	return false
}
