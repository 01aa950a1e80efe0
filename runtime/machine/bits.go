package machine

// Ones is a mask of the low width bits.
func Ones(width int) uint64 { return 1<<uint(width) - 1 }

// WordsFor is the number of words that hold width bits. Even no bits take one.
func WordsFor(width int) int { return max(1, (width+63)/64) }

// Bits reads 1 to 64 bits, which may straddle two words.
func Bits(words []uint64, offset, width uint64) uint64 {
	word, shift := offset/64, offset%64
	x := words[word] >> shift
	if shift+width > 64 {
		x |= words[word+1] << (64 - shift)
	}
	return x & (1<<width - 1)
}

// SetBits writes 1 to 64 bits. The value must fit in them.
func SetBits(words []uint64, offset, width, value uint64) {
	word := offset / 64
	shift := offset % 64
	mask := uint64(1)<<width - 1
	words[word] = words[word]&^(mask<<shift) | value<<shift
	if shift+width > 64 {
		words[word+1] = words[word+1]&^(mask>>(64-shift)) | value>>(64-shift)
	}
}

// Bit is 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
