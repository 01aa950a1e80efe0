package stateset

import (
	"encoding/binary"
	"syscall"
)

// freeMemory is half of the machine's memory. macOS compresses and swaps, and has no figure for what is available.
func freeMemory() int64 {
	value, err := syscall.Sysctl("hw.memsize")
	if err != nil {
		return assumedFree
	}
	var size [8]byte // Sysctl takes the last zero byte for a terminator.
	copy(size[:], value)
	return int64(binary.LittleEndian.Uint64(size[:]) / 2)
}
