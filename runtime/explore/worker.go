package explore

import (
	"unsafe"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

// noState is where a raise by Init happened.
const noState = -1

// raise is a site raised at a state.
type raise struct{ site, state, depth int }

// batch is the states numbered from up to to, and what came of them. None of it counts until it is committed.
type batch struct {
	from, to          int
	tags              []uint32
	raises            []raise
	idle, transitions int64
	emitted           int  // words of successors
	divisible         bool // it can be taken again in parts
	flooded           bool // there were too many of them, and the batch was given up
	// The batch's buffers are charged to the budget for as many words as they have held.
	covered int
	charged int64
	stateset.Batch
}

// flood is the panic that gives up a batch with this many times the successors that it was sized for.
type flood struct{}

const floodFactor = 32

// worker is one thread's part of a search.
type worker struct {
	*machine.Worker
	search  *search
	filling *batch
	states  []uint64
	recent  stateset.Recent
	sifted  int // where the last batch that recent saw began
	ran     bool
	canon   *canonicaliser // nil without symmetry
	_       [padding]byte  // keeps the next worker off this one's cache lines
}

func (s *search) newWorker() *worker {
	w := &worker{Worker: newWorkerApart(s.Machine), search: s, canon: newCanonicaliser(s.Machine)}
	w.OnPoll = w.poll
	if w.canon != nil {
		w.canon.worker.OnPoll = w.poll
	}
	return w
}

// What a thread writes at every state must not share a cache line, or the pair that a processor fetches together,
// with what another thread uses. Small allocations made one after the other would.
const padding = 128

func newWorkerApart(m *machine.Machine) *machine.Worker {
	w := &apart([]machine.Worker{*m.NewWorker()})[0]
	w.Reg, w.Cover = apart(w.Reg), apart(w.Cover)
	return w
}

// apart copies a slice to memory with nothing else near it.
func apart[T any](slice []T) []T {
	margin := padding/int(unsafe.Sizeof(slice[0])) + 1
	padded := make([]T, len(slice)+2*margin)[margin:][:len(slice):len(slice)]
	copy(padded, slice)
	return padded
}

// poll abandons the work if the search has halted, or if the successors in hand outgrow the budget.
func (w *worker) poll() {
	if w.search.halted() {
		panic(abandoned{})
	}
	b := w.filling
	if len(w.Out) > floodFactor*w.search.batchWords && b.divisible {
		panic(flood{})
	}
	if len(w.Out) > b.covered {
		// A slice that grows leaves garbage of several times its size.
		const perWord = 4 * 8
		more := len(w.Out) + len(w.Out)/4 - b.covered
		bytes := int64(more*perWord + more/w.search.Words*stateset.Scratch)
		w.search.reserve(bytes)
		b.covered, b.charged = b.covered+more, b.charged+bytes
	}
}

// call runs Init or Expand on states, and leaves the output in b.
func (w *worker) call(routine machine.RoutineID, states []uint64, b *batch) {
	w.fill(b, func() { w.run(routine, states) })
}

// pollStates is how many states may pass with no poll. A routine polls only where one state is very much work.
const pollStates = 32

// run calls a routine on a few states at a time.
func (w *worker) run(routine machine.RoutineID, states []uint64) {
	most := pollStates * w.search.Words
	first := 0
	for ; len(states) > most; first, states = first+pollStates, states[most:] {
		w.runFrom(first, routine, states[:most])
		w.poll()
	}
	w.runFrom(first, routine, states)
}

// runFrom numbers what a routine raises as if so many states had come before, even if it is abandoned.
func (w *worker) runFrom(first int, routine machine.RoutineID, states []uint64) {
	earlier := len(w.Violations)
	defer func() {
		for i := earlier; i < len(w.Violations); i++ {
			w.Violations[i].At += first
		}
	}()
	w.search.Routines[routine](w.Worker, states)
}

// fill leaves in b the output of the routines that run calls.
func (w *worker) fill(b *batch, run func()) {
	w.Out = b.States[:0]
	w.Tags = b.tags[:0]
	w.filling = b
	w.Reg[machine.RegIdle] = 0
	w.Reg[machine.RegTransitions] = 0
	defer func() {
		b.raises = b.raises[:0]
		for _, raised := range w.Violations {
			b.raises = append(b.raises, raise{raised.Site, b.from + raised.At, w.search.depth})
		}
		w.ClearViolations()
		value := recover()
		b.flooded = value == (flood{})
		if b.flooded {
			copy(w.Reg, w.search.Registers)
		} else if value != nil {
			panic(value)
		}
	}()
	w.poll()
	run()
	w.poll()
	b.States = w.Out
	b.tags = w.Tags
	b.emitted = len(w.Out)
	b.idle = int64(w.Reg[machine.RegIdle])
	b.transitions = int64(w.Reg[machine.RegTransitions])
}

func (w *worker) sift(b *batch) {
	w.canon.apply(b.States)
	// A batch taken over from another thread may come before those that this one has seen.
	if b.from < w.sifted && !w.search.Graph {
		w.search.store.Sift(&b.Batch, nil)
		return
	}
	w.sifted = b.from
	w.search.store.Sift(&b.Batch, &w.recent)
}
