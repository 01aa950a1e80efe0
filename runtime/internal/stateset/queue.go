package stateset

import (
	"math"
	"slices"
	"unsafe"

	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

// A state's last word is read as eight bytes, so each page has this many to spare.
const pageSlack = 8

// Queue numbers states in the order in which they were found, and keeps each in the fewest whole bytes.
// Between calls of extend, goroutines may read, or may write different states.
type Queue struct {
	budget      *Budget
	loops       *loops
	words, size int    // of a state
	lastMask    uint64 // the bytes of a state's last word that are its own
	overrun     int    // how many states the rest of that word reaches into
	pageSize    int
	perPage     int
	reciprocal  uint64 // of perPage, scaled by 2^64
	pages       []unsafe.Pointer
	first       *Block // the first page starts small and grows
	len, cap    int
}

func newQueue(budget *Budget, width int) Queue {
	q := Queue{budget: budget, words: machine.WordsFor(width), size: max(1, (width+7)/8)}
	q.loops = loopsFor(q.words)
	q.lastMask = machine.Ones(8 * (q.size - 8*(q.words-1)))
	q.overrun = (8*q.words - 1) / q.size
	q.pageSize = (16*q.size/hugePage + 1) * hugePage
	q.perPage = (q.pageSize - pageSlack) / q.size
	q.reciprocal = math.MaxUint64/uint64(q.perPage) + 1
	return q
}

// Len is the number of states.
func (q *Queue) Len() int { return q.len }

// extend adds count states, which the caller must then write, or reports that they do not fit.
func (q *Queue) extend(count int, pool *workerpool.Pool) bool {
	for q.len+count > q.cap {
		if !q.grow(pool) {
			return false
		}
	}
	q.len += count
	return true
}

func (q *Queue) grow(pool *workerpool.Pool) bool {
	if q.cap < q.perPage {
		count := min(q.perPage, max(4*q.cap, 2048/q.size, 1))
		size := count*q.size + pageSlack
		if count == q.perPage {
			size = q.pageSize
		}
		page := q.budget.Alloc(size)
		if page == nil {
			return false
		}
		if q.first != nil {
			copy(page.Bytes, q.first.Bytes[:q.len*q.size])
			q.budget.Free(q.first)
		}
		q.first, q.pages, q.cap = page, append(q.pages[:0], start(page.Bytes)), count
		return true
	}
	// Pages come several at a time, since a process may have only so many mappings.
	count := max(1+len(q.pages)/32, min(pool.Size(), len(q.pages)))
	slab := q.budget.Alloc(count * q.pageSize)
	if slab == nil {
		return false
	}
	// A huge page can take a millisecond to fault in, which is better spent by all threads at once than waiting.
	pool.Run(count, func(_, page int) { slab.Bytes[page*q.pageSize] = 0 })
	for page := range slices.Chunk(slab.Bytes, q.pageSize) {
		q.pages, q.cap = append(q.pages, start(page)), q.cap+q.perPage
	}
	return true
}

// at is the address of a state, and how many states its page has from there on.
func (q *Queue) at(index int) (address unsafe.Pointer, room int) {
	page := int(scale(uint64(index), q.reciprocal))
	index -= page * q.perPage
	return unsafe.Add(q.pages[page], index*q.size), q.perPage - index
}

// Read appends the states numbered from up to to.
func (q *Queue) Read(buffer []uint64, from, to int) []uint64 {
	if from < 0 || to > q.len {
		panic("store: no such state")
	}
	words, size := q.words, q.size
	buffer = slices.Grow(buffer, (to-from)*words)
	for from < to {
		p, room := q.at(from)
		count := min(room, to-from)
		out := buffer[len(buffer) : len(buffer)+count*words]
		q.loops.unpack(out, p, size, q.lastMask, words)
		buffer = buffer[:len(buffer)+len(out)]
		from = from + count
	}
	return buffer
}

// write sets left states from the one numbered index on.
func (q *Queue) write(index, left int, states []uint64) {
	words, size := q.words, q.size
	for left > 0 {
		p, room := q.at(index)
		count := min(room, left)
		// A whole word runs over into the next state, which is written next. Only the last few must not, since
		// another goroutine may own what follows.
		whole := max(0, count-q.overrun)
		q.loops.pack(p, size, states[:whole*words], words)
		for i := whole; i < count; i++ {
			for at := range size {
				*(*byte)(unsafe.Add(p, i*size+at)) = byte(states[i*words+at/8] >> (8 * (at % 8)))
			}
		}
		states = states[count*words:]
		index = index + count
		left = left - count
	}
}
