package main

import (
	"os"
	"syscall"
)

// peakMemory is the most bytes that a process had resident. Linux counts this program's own peak as its child's, so
// the input is measured before anything else has made that large.
func peakMemory(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // Maxrss has 32 bits on some systems.
}
