package explore

import (
	"unsafe"

	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

// noState stands for the state of a violation in Init.
const noState = -1

// violation says that a check site failed in a state, which lies at some depth.
type violation struct{ site, state, depth int }

// batch is a stretch of the queue, and what came of expanding it. None of that counts until its round is committed.
type batch struct {
	from, to int // the states to expand are those from from up to, but not including, to

	tags         []uint32 // the tags of Expand, if the search keeps the graph
	violations   []violation
	idle         int64
	transitions  int64
	emittedWords int  // the size of the successors, before any duplicates were dropped
	flooded      bool // the batch had too many successors, and was given up

	// The buffers are charged to the budget for the most successors that they have held.
	chargedWords int
	chargedBytes int64

	stateset.Batch // the successors
}

func (b *batch) size() int { return b.to - b.from }

// flood is the panic that gives up a batch with floodFactor times the successors that it was sized for.
type flood struct{}

const floodFactor = 32

// worker is one thread's part of a search.
type worker struct {
	*machine.Worker
	search      *search
	filling     *batch   // the batch whose successors are in Out
	states      []uint64 // that batch's states, unpacked from the queue
	duplicates  stateset.DuplicateCache
	canon       *canonicaliser // nil without symmetry
	hasExpanded bool
	_           [padding]byte
}

func (s *search) newWorker() *worker {
	w := &worker{Worker: newPaddedWorker(s.Machine), search: s, canon: newCanonicaliser(s.Machine)}
	w.OnPoll = w.poll
	if w.canon != nil {
		w.canon.worker.OnPoll = w.poll
	}
	return w
}

// padding prevents false sharing. What a thread writes at every state must not share a cache line, or the pair of
// lines that a processor fetches together, with what another thread uses. Small allocations made in a row would.
const padding = 128

func newPaddedWorker(m *machine.Machine) *machine.Worker {
	alone := padded([]machine.Worker{*m.NewWorker()})
	w := &alone[0]
	w.Reg = padded(w.Reg)
	w.Cover = padded(w.Cover)
	return w
}

// padded copies a slice to memory with nothing else near it.
func padded[T any](slice []T) []T {
	margin := padding/int(unsafe.Sizeof(slice[0])) + 1
	end := margin + len(slice)
	middle := make([]T, end+margin)[margin:end:end]
	copy(middle, slice)
	return middle
}

// poll unwinds the running routine if the search has halted, or if its successors flood the batch or the budget.
func (w *worker) poll() {
	if w.search.halted() {
		panic(abandoned{})
	}
	b := w.filling
	// A batch of one state cannot be made smaller, so only the budget limits it.
	if len(w.Out) > floodFactor*w.search.tuning.batchWords && b.size() > 1 {
		panic(flood{})
	}
	if len(w.Out) > b.chargedWords {
		w.chargeBuffers(b)
	}
}

// chargeBuffers charges a batch for the successors so far, and a quarter more so that it is not done at every poll.
func (w *worker) chargeBuffers(b *batch) {
	// A slice that grows leaves garbage of several times its size.
	const bytesPerWord = 4 * 8
	words := len(w.Out) + len(w.Out)/4 - b.chargedWords
	states := words / w.search.Words
	bytes := int64(words*bytesPerWord + states*stateset.ScratchPerState)
	w.search.reserve(bytes)
	b.chargedWords += words
	b.chargedBytes += bytes
}

// fill runs Init or Expand on states, and leaves the output in b.
func (w *worker) fill(b *batch, routine machine.RoutineID, states []uint64) {
	w.Out = b.States[:0]
	w.Tags = b.tags[:0]
	w.filling = b
	w.Reg[machine.RegIdle] = 0
	w.Reg[machine.RegTransitions] = 0
	defer func() {
		w.moveViolations(b)
		value := recover()
		b.flooded = value == (flood{})
		if b.flooded {
			// The routine was left half way, with anything in its registers.
			copy(w.Reg, w.search.Registers)
		} else if value != nil {
			panic(value)
		}
	}()
	w.runPolling(routine, states)
	b.States = w.Out
	b.tags = w.Tags
	b.emittedWords = len(w.Out)
	b.idle = int64(w.Reg[machine.RegIdle])
	b.transitions = int64(w.Reg[machine.RegTransitions])
}

func (w *worker) moveViolations(b *batch) {
	b.violations = b.violations[:0]
	for _, v := range w.Violations {
		b.violations = append(b.violations, violation{site: v.Site, state: b.from + v.At, depth: w.search.depth})
	}
	w.ClearViolations()
}

// pollStates is how many states may pass with no poll. A routine itself polls only where one state is very much work.
const pollStates = 32

// runPolling calls a routine on a few states at a time, and polls before and after each call.
func (w *worker) runPolling(routine machine.RoutineID, states []uint64) {
	w.poll()
	for done := 0; len(states) > 0; done += pollStates {
		words := min(len(states), pollStates*w.search.Words)
		w.runChunk(routine, states[:words], done)
		states = states[words:]
		w.poll()
	}
}

// runChunk calls a routine on states that come after some others of the batch. It makes the index in each new
// violation count from the batch's start, even if the routine is unwound.
func (w *worker) runChunk(routine machine.RoutineID, states []uint64, statesBefore int) {
	known := len(w.Violations)
	defer func() {
		for i := known; i < len(w.Violations); i++ {
			w.Violations[i].At += statesBefore
		}
	}()
	w.search.Routines[routine](w.Worker, states)
}

// partition puts a batch's successors in canonical form, and makes them ready to be added to the set.
func (w *worker) partition(b *batch) {
	w.canon.apply(b.States)
	w.search.set.Partition(&b.Batch, b.from, &w.duplicates)
}
