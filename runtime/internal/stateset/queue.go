package stateset

import (
	"math"
	"slices"
	"unsafe"

	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

const (
	// A state's last word is read as eight bytes, so each page has this many to spare.
	pageSlack = 8
	// A page is the fewest huge pages that have room for about this many states.
	minStatesPerPage = 16
	// The first page starts with this many bytes, and quadruples until it is whole.
	firstPageBytes = 2048
)

// Queue numbers states in the order in which they were found, and packs each into the fewest whole bytes. It is made
// of pages, so that growing copies nothing. Between calls of extend, goroutines may read, or write different states.
type Queue struct {
	budget *Budget
	loops  *loops

	words    int    // in a state
	size     int    // the bytes in a packed state
	lastMask uint64 // the bytes of a state's last word that are its own
	overrun  int    // how many following states the rest of that word reaches into

	pageSize   int    // in bytes
	perPage    int    // the states in a whole page
	reciprocal uint64 // 2^64/perPage, rounded up, to divide by multiplying
	pages      []unsafe.Pointer
	firstPage  *Block

	len, cap int // in states
}

func newQueue(budget *Budget, width int) Queue {
	q := Queue{budget: budget, words: machine.WordsFor(width), size: max(1, (width+7)/8)}
	q.loops = loopsFor(q.words)
	lastBytes := q.size - 8*(q.words-1)
	q.lastMask = machine.Ones(8 * lastBytes)
	q.overrun = (8*q.words - 1) / q.size
	q.pageSize = (minStatesPerPage*q.size/hugePage + 1) * hugePage
	q.perPage = (q.pageSize - pageSlack) / q.size
	q.reciprocal = math.MaxUint64/uint64(q.perPage) + 1
	return q
}

// Len is the number of states.
func (q *Queue) Len() int { return q.len }

// extend adds count states, which the caller must then write, or reports that they do not fit.
func (q *Queue) extend(count int, pool *workerpool.Pool) bool {
	for q.len+count > q.cap {
		var grown bool
		if q.cap < q.perPage {
			grown = q.growFirstPage()
		} else {
			grown = q.addPages(pool)
		}
		if !grown {
			return false
		}
	}
	q.len += count
	return true
}

// growFirstPage replaces the only page by a larger one. A small search thus never pays for a huge page.
func (q *Queue) growFirstPage() bool {
	states := max(4*q.cap, firstPageBytes/q.size, 1)
	bytes := states*q.size + pageSlack
	if states >= q.perPage {
		states = q.perPage
		bytes = q.pageSize
	}
	page := q.budget.Alloc(bytes)
	if page == nil {
		return false
	}
	if q.firstPage != nil {
		copy(page.Bytes, q.firstPage.Bytes[:q.len*q.size])
		q.budget.Free(q.firstPage)
	}
	q.firstPage = page
	q.pages = append(q.pages[:0], start(page.Bytes))
	q.cap = states
	return true
}

// addPages adds several pages in one block, since a process may have only so many mappings.
func (q *Queue) addPages(pool *workerpool.Pool) bool {
	count := max(1+len(q.pages)/32, min(pool.Size(), len(q.pages)))
	block := q.budget.Alloc(count * q.pageSize)
	if block == nil {
		return false
	}
	// A huge page can take a millisecond to fault in. All threads touch one now, so that none waits for another later.
	pool.Run(count, func(_, page int) { block.Bytes[page*q.pageSize] = 0 })
	for page := range slices.Chunk(block.Bytes, q.pageSize) {
		q.pages = append(q.pages, start(page))
		q.cap += q.perPage
	}
	return true
}

// at returns the address of a state, and how many states its page has from there on.
func (q *Queue) at(number int) (address unsafe.Pointer, leftInPage int) {
	page := int(scale(uint64(number), q.reciprocal))
	index := number - page*q.perPage
	return unsafe.Add(q.pages[page], index*q.size), q.perPage - index
}

// Read appends the states numbered from up to to.
func (q *Queue) Read(buffer []uint64, from, to int) []uint64 {
	if from < 0 || to > q.len {
		panic("stateset: no such state")
	}
	buffer = slices.Grow(buffer, (to-from)*q.words)
	for from < to {
		address, leftInPage := q.at(from)
		count := min(leftInPage, to-from)
		before := len(buffer)
		buffer = buffer[:before+count*q.words]
		q.loops.unpack(buffer[before:], address, q.size, q.lastMask, q.words)
		from += count
	}
	return buffer
}

// write stores some states, as many as left, from the one with a number on.
func (q *Queue) write(number, left int, states []uint64) {
	if number+left > q.len {
		panic("stateset: a write goes past the end of the queue")
	}
	words, size := q.words, q.size
	for left > 0 {
		address, leftInPage := q.at(number)
		count := min(leftInPage, left)
		// Packing by whole words runs over into the next state, which is written next. The last few states go byte by
		// byte instead, since another goroutine may own what follows them.
		byWords := max(0, count-q.overrun)
		q.loops.pack(address, size, states[:byWords*words], words)
		for i := byWords; i < count; i++ {
			for at := range size {
				word := states[i*words+at/8]
				*(*byte)(unsafe.Add(address, i*size+at)) = byte(word >> (8 * (at % 8)))
			}
		}
		states = states[count*words:]
		number += count
		left -= count
	}
}
