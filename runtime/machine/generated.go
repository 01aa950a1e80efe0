package machine

import "slices"

// Both back ends build routines from these functions. None panics on any operands, as a routine may compute a value
// from garbage on a path where it then ignores the result.

// SupportsGeneratedCodeVersion2 is named by generated code, so that code and runtime that disagree fail to build.
const SupportsGeneratedCodeVersion2 = true

// Peek is Bits without a branch, and yields garbage for an offset that is out of range.
func Peek(words []uint64, offset, width uint64) uint64 {
	last := uint64(len(words) - 1)
	low := words[min(offset/64, last)]
	high := words[min(offset/64+1, last)]
	return (low>>(offset%64) | high<<1<<(^offset%64)) & (1<<width - 1)
}

// Poke is SetBits, and does nothing for an offset that is out of range.
func Poke(words []uint64, offset, width, value uint64) {
	if offset <= 64*uint64(len(words))-width {
		SetBits(words, offset, width, value)
	}
}

// Select is yes if cond holds, else no. It compiles to no branch.
func Select(cond bool, yes, no uint64) uint64 {
	if cond {
		return yes
	}
	return no
}

// Quotient is x / y as int64s, or 0 if y is.
func Quotient(x, y uint64) uint64 {
	if y == 0 {
		return 0
	}
	return uint64(int64(x) / int64(y))
}

// Remainder is x % y as int64s, or 0 if y is.
func Remainder(x, y uint64) uint64 {
	if y == 0 {
		return 0
	}
	return uint64(int64(x) % int64(y))
}

// Grow makes room for more words at the end of Out. Its callers test for room first.
//
//go:noinline
func (w *Worker) Grow(words int) { w.Out = slices.Grow(w.Out, words) }

// Commit extends Out over words that were written past its end.
func (w *Worker) Commit(words uint64) { w.Out = w.Out[:len(w.Out)+int(words)] }
