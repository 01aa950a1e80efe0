package stateset

import (
	"math"
	"sync"
)

const (
	hugePage = 2 << 20
	// Blocks below this size come from the Go heap, so that a small search makes no system call.
	mappedFrom = 256 << 10
	// An automatic budget first asks the system how much is free at this size, and again at each doubling or
	// each askEvery bytes, since other programs take memory too.
	askFrom  = 8 << 20
	askEvery = 128 << 20
	// assumedFree stands in where the system does not say.
	assumedFree = 4 << 30
	// addressable caps every budget, so that a 32-bit process stops before it runs out of addresses.
	addressable = math.MaxInt / 4 * 3
)

// Budget counts the bytes that a search holds. It is safe for concurrent use, and is consulted per block.
type Budget struct {
	mu                sync.Mutex
	limit, used, peak int64
	askAt             int64    // the usage past which the system is asked again how much is free
	mapped            []*Block // every block that was ever mapped, for Close
}

// NewBudget allows limit bytes, or for 0 most of what the machine and the process's cgroup have free.
func NewBudget(limit int64) *Budget {
	if limit > 0 {
		return &Budget{limit: min(limit, addressable), askAt: math.MaxInt64}
	}
	return &Budget{limit: addressable, askAt: askFrom}
}

// Reserve charges bytes, or reports that they do not fit. A negative number always fits.
func (b *Budget) Reserve(bytes int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes > 0 && b.used+bytes > b.askAt {
		// A quarter is left for the Go heap's garbage, the traces, and everybody else.
		b.limit = min(b.limit, (b.used+freeMemory())/4*3)
		b.askAt = b.used + bytes + min(b.used+bytes, askEvery)
	}
	if bytes > 0 && b.used+bytes > b.limit {
		return false
	}
	b.used += bytes
	if b.used < 0 {
		panic("stateset: more memory was released than reserved")
	}
	b.peak = max(b.peak, b.used)
	return true
}

// Release gives back bytes that were reserved.
func (b *Budget) Release(bytes int64) { b.Reserve(-bytes) }

// Usage is the bytes held now, and the most ever held.
func (b *Budget) Usage() (used, peak int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used, b.peak
}

// Close frees every block that is still held.
func (b *Budget) Close() {
	for _, block := range b.mapped {
		b.Free(block)
	}
}

// Block is zeroed memory, aligned to a cache line.
type Block struct {
	Bytes   []byte
	mapping []byte // nil on the Go heap
	charged int64  // what Free gives back to the budget
	dropped int    // bytes at the start that were given back to the system
}

// Alloc returns a block of size bytes, or nil if it does not fit.
func (b *Budget) Alloc(size int) *Block {
	if blocks := b.replace(nil, 1, size); blocks != nil {
		return blocks[0]
	}
	return nil
}

// replace allocates count blocks of size bytes, or returns nil. They succeed some old blocks, which the caller will copy
// in order, calling drop as it goes. Where dropped pages go back to the system, old and new are never held in full at
// once, so the budget is charged only for the difference.
func (b *Budget) replace(olds []*Block, count, size int) []*Block {
	bytes := int64(count) * int64(size)
	for _, old := range olds {
		bytes -= old.droppable()
	}
	if !b.Reserve(bytes) {
		return nil
	}
	blocks := make([]*Block, count)
	for i := range blocks {
		blocks[i] = b.obtain(size)
		if blocks[i] == nil {
			for _, block := range blocks {
				b.Free(block)
			}
			b.Release(bytes)
			return nil
		}
	}
	for _, block := range blocks {
		block.charged = int64(size)
	}
	for _, old := range olds {
		old.charged -= old.droppable()
	}
	return blocks
}

// obtain gets a block from the system, or nil, and charges nothing.
func (b *Budget) obtain(size int) *Block {
	if size < mappedFrom || !canMap {
		buffer := make([]byte, size+cacheLine)
		return &Block{Bytes: aligned(buffer, cacheLine, size)}
	}
	block := &Block{}
	block.mapping, block.Bytes = mapPages(size)
	if block.mapping == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.mapped = append(b.mapped, block)
	return block
}

// droppable is how much of a block is sure to have gone back to the system by the end of a copy.
func (b *Block) droppable() int64 {
	if b.mapping == nil || !canDrop {
		return 0
	}
	return max(0, b.charged-2*hugePage)
}

// drop says that the first size bytes will not be read again.
func (b *Block) drop(size int) {
	size &^= hugePage - 1
	if b.mapping != nil && size > b.dropped {
		dropPages(b.Bytes[b.dropped:size])
		b.dropped = size
	}
}

// Free gives a block back. It may be nil, or free already.
func (b *Budget) Free(block *Block) {
	if block == nil {
		return
	}
	if block.mapping != nil {
		unmapPages(block.mapping)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= block.charged
	*block = Block{}
}
