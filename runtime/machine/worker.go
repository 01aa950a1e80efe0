package machine

import "slices"

// Worker is one goroutine's registers and output.
type Worker struct {
	Reg    []uint64
	At     int
	Out    []uint64
	Tags   []uint32
	Events []uint64
	// Cover is not zero for each of Schema.Points that has been reached.
	Cover []uint8
	// Raised has each site at most once, the first time that it is raised. Forget clears it.
	Violations []Violation
	// Choices is the stack of the step itself, and that of the second call that tests `idempotent`.
	Choices [2]Choices
	// OnPoll, if set, is called now and then during a long routine. It may panic to abandon it.
	OnPoll func()

	seen  []bool
	polls uint32
}

// Raised says that the state with index At raised Schema.Sites[Site].
type Violation struct{ Site, At int }

// NewWorker makes a worker for the machine's routines.
func (m *Machine) NewWorker() *Worker {
	return &Worker{Reg: slices.Clone(m.Registers), Cover: make([]uint8, len(m.CoveragePoints)), seen: make([]bool, len(m.CheckSites))}
}

// Raise records a finding at the current state.
//
//go:noinline
func (w *Worker) Violate(site int) {
	if !w.seen[site] {
		w.seen[site] = true
		w.Violations = append(w.Violations, Violation{site, w.At})
	}
}

// Forget empties Raised, so that its sites can be raised again.
func (w *Worker) ClearViolations() {
	for _, raised := range w.Violations {
		w.seen[raised.Site] = false
	}
	w.Violations = w.Violations[:0]
}

// Note appends a note. Inlined, it would be most of what the compiler has to do for generated code.
//
//go:noinline
func (w *Worker) Event(kind EventKind, id int, value ...uint64) {
	w.Events = append(append(w.Events, uint64(kind)|uint64(id)<<8|uint64(len(value))<<40), value...)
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
